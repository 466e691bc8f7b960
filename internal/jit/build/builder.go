// Package build turns bytecode into a graph, and optimizes as it goes.
//
// The builder interprets a method abstractly, block by block, with SSA values in the locals and on the stack. A call
// that is worth inlining is interpreted in the same way, in a scope of its own. Each new value is first folded
// (fold.go) and looked up among those that dominate it (numbering.go), and each load among the loads and stores
// before it (memory.go). So a constant found by one step decides the next: a method handle's field gives its target,
// which is inlined, and so on.
//
// Code that has never run is not built. A Trap or a Guard stands in its place.
//
// The builder reads the heap and metadata, and so runs on a Java thread in the running state.
package build

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/interp"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Config is what stays the same from one compilation to the next.
type Config struct {
	Interpreter *interp.Interpreter
	Loaders     *loader.Registry
	Routines    map[backend.Name]backend.Routine
	// Has reports whether the CPU can do an operation.
	Has func(ir.Op) bool
	// MayInline lets the broker veto a callee.
	MayInline func(*object.Method) bool
	// CodeSize is the size of a method's compiled code, or zero.
	CodeSize func(*object.Method) int
	// FindingsOf returns what the surveys of a method have found, or nil.
	FindingsOf func(*object.Method) survey.Findings
	// IsOverridden reads Method.Overridden, which the broker guards.
	IsOverridden func(*object.Method) bool
	// StopsAt, which may be nil, says where a debugger has a breakpoint.
	StopsAt func(frame.Activation) bool
	// KeepsLocals keeps in frame states the locals that only a debugger will read.
	KeepsLocals bool
	// Without turns off "inline", "fold", "number", "loads", "thread", "catch" or "peel".
	Without func(optimization string) bool
}

// Request is a method to build.
type Request struct {
	Method *object.Method
	// LoopBCI is where to take over an interpreted frame that holds Locks locks, or compiled.NoLoop.
	LoopBCI, Locks int
	// Prune allows branches that were never taken to be left out.
	Prune bool
	// Hot says that the method has stayed hot, and is worth more inlining. Surveys asks for code that counts.
	Hot, Surveys bool
	// Findings are those of earlier surveys, or nil. MayGuess lets the code rely on them, but at the Wrong places.
	Findings survey.Findings
	MayGuess bool
	Wrong    map[survey.Place]bool
}

// Result is what the graph relies on.
type Result struct {
	// Objects are the graph's constants, and the mirrors of its classes that can be unloaded.
	Objects []object.Handle
	// Methods is compiled.Blob's, with repeats.
	Methods []arena.Ptr[object.Method]
	// NotOverridden are the methods that it takes to have no override.
	NotOverridden []*object.Method
	// CallSites pairs each mutable call site with the target that it is taken to have, as indexes of Objects.
	CallSites [][2]int
	// ChecksSession is compiled.Blob's.
	ChecksSession bool
	// Inlined counts the bytes of inlined bytecode.
	Inlined int
	// Plan is that of the survey, if one was asked for.
	Plan *survey.Plan
	// Guesses are the places for which compiled.Guess stands.
	Guesses []survey.Place
	// WantsSurvey says that a frequent call was left virtual in code that the findings do not cover.
	WantsSurvey bool
}

// Builder builds one graph at a time.
type Builder struct {
	Config
	analyses                                                  map[*object.Method]*analysis
	decoded                                                   []bc.Instruction // for analyze
	inlines, folds, numbers, forward, catches, threads, peels bool

	t       *thread.Thread
	g       *ir.Graph
	request Request
	result  Result
	stable  []int // for each of the Objects, how many levels of its array elements are @Stable

	*scope
	block ir.BlockID // zero where nothing is reachable
	// checkpoint is the latest state from which the interpreter could run everything since again, or zero.
	checkpoint ir.StateID
	numbering
	// lowBits has, for a remainder by a power of two, a cheaper value that is zero when it is.
	lowBits map[ir.ID]ir.ID
	// widened has, for a mask, the comparison that it was made from.
	widened  map[widening]ir.ID
	spare    []ir.ID // for the slots of frames
	counters int     // the values that serve the survey
	opened   int     // counts loops
}

// scope is the method that is being interpreted.
type scope struct {
	caller      *scope
	callerState ir.StateID
	method      *object.Method
	code        *analysis
	pool        classfile.Pool
	depth       int     // not counting the methods that are always inlined
	stackBytes  int     // that the interpreted frames up to this one would take
	scale       float32 // from a count in the method's profile to a frequency
	profile
	frameState
	bci, startTop int // of the current instruction

	plan    plan
	pending [][]edge // by bytecode block
	loops   []*loop  // likewise
	returns []edge
	throws  []edge
}

// New makes a builder.
func New(config Config) *Builder {
	return &Builder{Config: config, analyses: map[*object.Method]*analysis{}, lowBits: map[ir.ID]ir.ID{}, widened: map[widening]ir.ID{},
		inlines: !config.Without("inline"),
		folds:   !config.Without("fold"), numbers: !config.Without("number"), forward: !config.Without("loads"),
		catches: !config.Without("catch"), threads: !config.Without("thread"), peels: !config.Without("peel")}
}

// Forget drops what the builder knows of methods, because some are being unloaded.
func (b *Builder) Forget() { clear(b.analyses) }

func (b *Builder) analysis(m *object.Method) *analysis {
	const mostKept = 1500
	a := b.analyses[m]
	if a == nil {
		if len(b.analyses) >= mostKept {
			b.Forget()
		}
		if a = analyze(m, &b.decoded); b.KeepsLocals && a.err == nil {
			a.keepHeldLocals(m)
		}
		b.analyses[m] = a
	}
	return a
}

// refusal is the panic with which the builder gives up on a method.
type refusal struct{ error }

func refuse(reason string) { panic(refusal{errors.New(reason)}) }

// Build fills g. The result's handles are t's.
func (b *Builder) Build(t *thread.Thread, g *ir.Graph, request Request) (_ Result, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p.error
		default:
			panic(p)
		}
	}()
	g.Reset()
	b.t, b.g, b.request, b.result, b.stable, b.spare = t, g, request, Result{}, b.stable[:0], b.spare[:0]
	b.scope, b.checkpoint, b.counters = nil, 0, 0
	if request.Surveys {
		b.result.Plan = new(survey.Plan)
	}
	b.resetNumbering()
	clear(b.lowBits)
	clear(b.widened)
	b.enterBlock(b.newBlock(0, 1))
	m := request.Method
	if code := b.analysis(m); code.err != nil {
		return Result{}, code.err
	}
	if m.ArgCount > thread.MaxCompiledArguments {
		refuse("takes too many arguments")
	}
	if m.FrameBytes > thread.LargestUnchecked {
		refuse("has too large a frame")
	}
	b.result.Methods = append(b.result.Methods, arena.PtrTo(m))
	b.enterScope(m, 0)
	if request.LoopBCI == compiled.NoLoop {
		b.startMethod(b.parameters())
	} else {
		b.startLoop()
	}
	b.buildBlocks()
	return b.result, nil
}

func (b *Builder) enterScope(m *object.Method, callerState ir.StateID) {
	code := b.analysis(m)
	s := &scope{caller: b.scope, callerState: callerState, method: m, code: code, pool: m.Pool(), plan: b.planFor(m, code),
		stackBytes: int(m.FrameBytes + m.ArgBytes), scale: b.frequency() / float32(max(m.Calls, 1)),
		profile: b.profileFor(m), pending: make([][]edge, len(code.blocks)), loops: make([]*loop, len(code.blocks))}
	s.slots, s.top = b.newSlots(int(code.MaxLocals)+int(code.MaxStack)), int(code.MaxLocals)
	s.startTop = s.top
	if b.scope != nil {
		s.depth, s.stackBytes, s.memory = b.depth, s.stackBytes+b.stackBytes, b.memory
	}
	b.scope = s
	b.keepLoaded(m.Class())
}

func (b *Builder) parameters() (args []ir.ID) {
	var descriptors []string
	if !b.method.IsStatic() {
		descriptors = append(descriptors, "L;")
	}
	descriptors = slices.AppendSeq(descriptors, classfile.Parameters(b.method.Descriptor()))
	for i, descriptor := range descriptors {
		v := ir.Value{Op: ir.Param, Type: bitsType(ir.TypeOf(classfile.KindOf(descriptor))), Aux: int64(i)}
		if i == 0 && !b.method.IsStatic() {
			v.Flags = ir.NonNull
			if !b.method.Class().IsInterface() {
				v = typed(v, b.method.Class())
			}
		} else {
			v = b.declared(v, b.method.Class(), descriptor)
		}
		args = append(args, b.add(v))
	}
	for i, descriptor := range descriptors {
		args[i] = b.reinterpret(args[i], ir.TypeOf(classfile.KindOf(descriptor)))
	}
	return args
}

// startMethod binds the arguments of the current scope, and takes its lock.
func (b *Builder) startMethod(args []ir.ID) {
	local := 0
	for _, arg := range args {
		b.slots[local] = arg
		local += b.width(arg)
	}
	if b.method.Flags.Has(classfile.Synchronized) {
		if b.method.IsStatic() {
			b.lock(b.mirror(b.method.Class()), 0)
		} else {
			b.lock(args[0], 0)
		}
	}
	if b.caller == nil {
		b.add(ir.Value{Op: ir.Poll, Aux: 1, State: b.stateHere()})
	}
	b.countEntry()
	b.goTo(0)
}

// startLoop reads the locals of the interpreted frame.
func (b *Builder) startLoop() {
	bci := b.request.LoopBCI
	b.locks, b.bci = b.request.Locks, bci
	if block := int(b.code.blockAt[bci]); !slices.Contains(b.plan.order, block) { // the loop is in a handler
		b.plan = b.code.planFrom(block, nil)
	}
	references, err := frame.LiveReferences(b.method, bci)
	if err != nil {
		panic(refusal{err})
	}
	for local := range int(b.code.MaxLocals) {
		if !b.code.liveAt(bci).has(local) {
			continue
		}
		kind := b.code.kindOfLocal(local, bci)
		if kind == classfile.Reference && !slices.Contains(references, local) {
			b.slots[local] = b.null() // the collector took it for dead, so no code that can run reads it
		} else {
			b.slots[local] = b.add(ir.Value{Op: ir.Incoming, Type: ir.TypeOf(kind), Aux: int64(int(b.code.MaxLocals) - local - kind.Slots())})
		}
	}
	b.add(ir.Value{Op: ir.Poll, State: b.stateHere()})
	b.countEntry()
	b.goTo(bci)
}

// buildBlocks interprets the blocks of the current scope that anything leads to.
//
// One sweep does it, unless the code starts inside a nest of loops. Then the first sweep builds the rest of the
// current iteration of the loop around, and leaves the edge to that loop's header for the next sweep, which builds
// the loop whole; and so on outwards. Each loop so keeps a single entry.
func (b *Builder) buildBlocks() {
	for start := len(b.plan.order) - 1; start >= 0; start-- {
		if len(b.pending[b.plan.order[start]]) > 0 {
			b.sweepFrom(b.plan.order[start:])
		}
	}
}

// sweep builds some blocks in order. At a loop that can be entered in the middle, it first builds all the rest without the
// header, which so collects the edges from those entries, and then builds the rest again from there.
func (b *Builder) sweep(order []int) { b.sweepBeyond(order, 0) }

// sweepFrom is sweep for when no edge waits at any block but the first.
func (b *Builder) sweepFrom(order []int) { b.sweepBeyond(order, 1) }

func (b *Builder) sweepBeyond(order []int, settled int) {
	for i, index := range order {
		if i >= settled && slices.Contains(b.plan.bypassed, index) {
			b.sweep(order[i+1:])
			b.sweepFrom(order[i:])
			break
		}
		if len(b.pending[index]) == 0 {
			continue
		}
		b.arriveAt(index)
		if changes := b.plan.changes[index]; changes != nil {
			if b.peel(index) {
				continue
			}
			b.loops[index] = b.openLoop(changes, b.headerFrequency(&b.code.blocks[index]))
		}
		b.buildBlock(index)
	}
	for _, index := range order {
		if l := b.loops[index]; l != nil {
			b.closeLoop(l)
			b.loops[index] = nil
		}
	}
}

// arriveAt joins the edges that wait at a block.
func (b *Builder) arriveAt(index int) {
	if len(b.g.Values) > largestGraph {
		refuse("too large")
	}
	b.t.Yield()
	b.merge(b.pending[index])
	b.pending[index], b.bci, b.startTop = nil, b.code.blocks[index].start, b.top
}

func (b *Builder) buildBlock(index int) {
	end := b.code.blocks[index].end
	for b.block != 0 && b.bci < end {
		in := b.code.decode(b.bci)
		if b.StopsAt != nil && b.StopsAt(frame.Activation{Method: b.method, BCI: b.bci}) {
			b.stateHere()
			b.trap(compiled.Breakpoint)
		} else {
			b.instruction(&in)
		}
		b.bci, b.startTop = in.Next, b.top
	}
	if b.block != 0 {
		b.goTo(end)
	}
}

func (b *Builder) site() interp.Site { return b.Interpreter.SiteAt(b.method, b.bci) }

func (b *Builder) frequency() float32 { return b.g.Block(b.block).Frequency }

func (b *Builder) class(v ir.ID) *object.Class { return b.g.At(v).Class.In(b.t.Range()) }

func (b *Builder) typeOf(v ir.ID) ir.Type { return b.g.At(v).Type }

// keepLoaded makes the code die if a class is unloaded.
func (b *Builder) keepLoaded(c *object.Class) {
	if c.Loader.Get().Pins == 0 {
		b.objectIndex(c.Mirror().Get())
	}
}

func (b *Builder) objectIndex(o object.Object) int {
	i := slices.IndexFunc(b.result.Objects, func(h object.Handle) bool { return h.Get() == o })
	if i < 0 {
		i, b.result.Objects, b.stable = len(b.result.Objects), append(b.result.Objects, b.t.Handle(o)), append(b.stable, 0)
	}
	return i
}

// constantObject makes an object, or null, a constant.
func (b *Builder) constantObject(o object.Object) ir.ID {
	if o.IsNull() {
		return b.null()
	}
	id := b.g.Constant(ir.Object, ir.Ref, int64(b.objectIndex(o)))
	b.g.At(id).Class, b.g.At(id).Flags = arena.PtrTo(o.Class()), ir.NonNull|ir.Exact
	return id
}

// knownObject is the object that a value is known to be, or else null.
func (b *Builder) knownObject(v ir.ID) object.Object {
	// After a cast that always fails, v claims a class that the object does not have.
	if root := b.g.At(b.g.Root(v)); root.Op == ir.Object && b.class(b.g.Root(v)).IsSubtypeOf(b.class(v)) {
		return b.result.Objects[root.Aux].Get()
	}
	return object.Object{}
}

func (b *Builder) mirror(c *object.Class) ir.ID { return b.constantObject(c.Mirror().Get()) }

func (b *Builder) null() ir.ID { return b.g.Const(ir.Ref, 0) }

func (b *Builder) integer(n int64) ir.ID { return b.g.Const(ir.Int, n) }

func (b *Builder) classConstant(c *object.Class) ir.ID {
	b.keepLoaded(c)
	return b.integer(int64(arena.PtrTo(c)))
}
