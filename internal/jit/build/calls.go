package build

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/interp"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Each function here that makes a call returns its result: zero if that is void, or if nothing is reachable after it.

func (b *Builder) invoke(site interp.Site, op bc.Op, index classfile.Index) {
	kind, m, appendix := site.Callee()
	if kind == interp.CallVirtual {
		m = link.Resolved[object.Method](b.method.Class(), index)
	}
	args := b.newSlots(int(m.ArgCount))
	count := len(args)
	if appendix != 0 {
		count--
		args[count] = b.constantObject(appendix.In(b.t.Range()).Get())
	}
	for i := count - 1; i >= 0; i-- {
		args[i] = b.pop()
	}
	if op != bc.Invokestatic && op != bc.Invokedynamic {
		args[0] = b.checkNull(args[0])
	}
	var result ir.ID
	if kind == interp.CallVirtual || kind == interp.CallInterface {
		result = b.callSelected(selection{m, site.RequiredInterface()}, args, &site)
	} else {
		b.require(args, site.RequiredInterface())
		result = b.call(m, args)
	}
	if result != 0 {
		b.push(result)
	}
}

// selection is a call that chooses its method by the receiver's class.
type selection struct {
	method *object.Method
	// required is an interface that the receiver must have although the method does not imply it, or nil.
	required *object.Class
}

// require checks that a call's receiver has an interface, if there is one.
func (b *Builder) require(args []ir.ID, face *object.Class) {
	if face != nil {
		b.guard(b.isInstance(args[0], face), compiled.RareCase)
	}
}

// selected is the method that a class is known to run for m, or nil.
func selected(class *object.Class, m *object.Method) *object.Method {
	switch holder := m.Class(); {
	case class == nil || !class.IsSubtypeOf(holder) || class.IsInterface():
		return nil
	case m.IsFinal():
		return m
	case !holder.IsInterface():
		return class.Vtable()[m.VtableIndex].Get()
	case class.Flags.Has(classfile.Abstract):
		return nil
	default:
		return class.Probe(holder).SelectedAt(int(m.VtableIndex)).Load()
	}
}

// callSelected makes a virtual or interface call. It tries the receiver's known class, then the class hierarchy,
// then the site's profile if there is one.
func (b *Builder) callSelected(s selection, args []ir.ID, site *interp.Site) ir.ID {
	m := s.method
	target := selected(b.class(args[0]), m)
	if target == nil && !m.Class().IsInterface() {
		target = m
	}
	switch {
	case target == nil:
	case b.g.At(args[0]).Flags&ir.Exact != 0 || target.IsFinal():
		b.require(args, s.required)
		return b.call(target, args)
	case !target.IsAbstract() && !target.Class().IsInterface() && !b.IsOverridden(target):
		b.result.NotOverridden = append(b.result.NotOverridden, target)
		b.require(args, s.required)
		return b.call(target, args)
	}
	var likely []interp.Receiver
	var others uint32
	if site != nil {
		likely, others = b.likelyReceivers(*site, s, b.class(args[0]))
	}
	return b.callLikely(s, args, likely, others)
}

// likelyReceivers picks the classes worth testing for, and counts the calls that they leave.
func (b *Builder) likelyReceivers(site interp.Site, s selection, bound *object.Class) (likely []interp.Receiver, others uint32) {
	seen, others := site.Receivers()
	if seen[1].Count > seen[0].Count {
		seen[0], seen[1] = seen[1], seen[0]
	}
	total := uint64(seen[0].Count) + uint64(seen[1].Count) + uint64(others)
	polymorphic := others > 0
	for _, r := range seen {
		c := b.Loaders.Live(r.Class)
		switch {
		case c != nil && bound != nil && !c.IsSubtypeOf(bound): // another caller's
		case selected(c, s.method) != nil && (s.required == nil || c.IsSubtypeOf(s.required)) && (!polymorphic || uint64(r.Count)*10 >= total*3):
			b.keepLoaded(c)
			likely = append(likely, r)
		default:
			others += r.Count
		}
	}
	if !b.request.Prune {
		others++
	}
	return likely, others
}

func (b *Builder) callLikely(s selection, args []ir.ID, likely []interp.Receiver, others uint32) ir.ID {
	if len(likely) == 0 {
		b.require(args, s.required)
		return b.callThroughTable(s.method, args)
	}
	c := likely[0].Class.In(b.t.Range())
	is := relation{ir.Equal, b.classOf(args[0]), b.classConstant(c)}
	callAs := func(proof ir.ID) ir.ID {
		args := slices.Clone(args)
		args[0] = b.refine(args[0], proof, exactly(c))
		return b.call(selected(c, s.method), args)
	}
	rest := float32(others)
	for _, r := range likely[1:] {
		rest += float32(r.Count)
	}
	if rest == 0 {
		return callAs(b.guard(is, compiled.Unexpected))
	}
	share := float32(likely[0].Count) / (float32(likely[0].Count) + rest)
	return b.either(is, share, func() ir.ID { return callAs(b.proofOf(is)) }, func() ir.ID { return b.callLikely(s, args, likely[1:], others) })
}

// either builds two ways to get a result within one instruction.
func (b *Builder) either(r relation, share float32, yes, no func() ir.ID) ir.ID {
	var edges []edge
	way := func(build func() ir.ID) func() {
		return func() {
			if result := build(); b.block != 0 {
				edges = append(edges, b.leaveWith(result))
			}
		}
	}
	b.stateSoFar()
	frame := b.copyFrame()
	b.fork(r, [2]float32{b.frequency() * share, b.frequency() * (1 - share)}, way(yes), way(no))
	return b.resume(frame, edges)
}

// resume goes on in a frame from where some edges, each with at most a result, meet.
func (b *Builder) resume(frame frameState, edges []edge) (result ir.ID) {
	b.block = 0
	if len(edges) == 0 {
		return 0
	}
	b.merge(edges)
	if b.top > 0 {
		result = b.slots[0]
	}
	frame.memory = b.memory
	b.frameState = frame
	return result
}

func (b *Builder) callThroughTable(m *object.Method, args []ir.ID) ir.ID {
	var method ir.ID
	if class := b.classOf(args[0]); m.Class().IsInterface() {
		b.keepLoaded(m.Class())
		method = b.add(ir.Value{Op: ir.Selected, Type: ir.Int, Aux: int64(arena.PtrTo(m))}, class)
		b.guard(relation{ir.NotEqual, method, b.integer(0)}, compiled.RareCase)
	} else {
		method = b.metadata(class, object.VtableOffset+4*uintptr(m.VtableIndex))
	}
	return b.emitCall(ir.Value{Op: ir.CallIndirect}, m, append(slices.Clip(args), method))
}

// emitCall adds a call whose result is like m's.
func (b *Builder) emitCall(v ir.Value, m *object.Method, args []ir.ID) ir.ID {
	if len(args) > thread.MaxCompiledArguments {
		refuse("passes too many arguments")
	}
	words := b.newSlots(len(args))
	for i, arg := range args {
		words[i] = b.reinterpret(arg, bitsType(b.typeOf(arg)))
	}
	v.Type, v.Kind = ir.TypeOf(m.Kind), m.Kind
	if v.State == 0 {
		v.State = b.stateAt(b.bci, b.top)
	}
	if v.Flags&ir.ReadOnly == 0 {
		b.forgetMemory()
	}
	callee := m
	if v.Op == ir.CallIndirect || m.Is(object.Polymorphic) {
		callee = nil
	}
	thrown := b.thrownShare(callee)
	if thrown > 0 && v.Flags&ir.Repeats == 0 {
		v.Flags |= ir.Catches
	}
	id := b.effect(b.declared(v, m.Class(), classfile.Result(m.Descriptor())), words...)
	if v.Flags&ir.Catches != 0 {
		b.catchAfterCall(thrown)
	}
	if v.Type == ir.None {
		return 0
	}
	return id
}

// callOutOfLine calls m, or the routine that stands in for it.
func (b *Builder) callOutOfLine(v ir.Value, m *object.Method, args []ir.ID) ir.ID {
	b.keepLoaded(m.Class())
	v.Op, v.Aux = ir.Call, int64(arena.PtrTo(m))
	if routine, ok := b.routine(m); ok {
		b.g.Routines[arena.PtrTo(m)] = routine.Entry
		if routine.Pure {
			v.Flags |= ir.ReadOnly
		}
		for _, member := range routine.Members {
			args = append(slices.Clip(args), b.member(member))
		}
	}
	return b.emitCall(v, m, args)
}

func (b *Builder) routine(m *object.Method) (backend.Routine, bool) {
	if !m.Class().DefiningLoader().IsBoot() || m.Is(object.Watched) {
		return backend.Routine{}, false
	}
	routine, ok := b.Routines[backend.Name{Class: m.Class().Name(), Method: m.Name(), Descriptor: m.Descriptor()}]
	return routine, ok
}

// member is an offset that a routine needs. A class that is not loaded is zero, which no object has for its class.
func (b *Builder) member(m backend.Member) ir.ID {
	c := b.Loaders.Loaded(b.Loaders.Boot(), m.Class)
	switch {
	case c == nil:
		return b.integer(0)
	case m.Field == "":
		return b.integer(int64(arena.PtrTo(c)))
	default:
		return b.integer(int64(c.FieldOffset(m.Class, m.Field)))
	}
}

// call calls exactly m.
func (b *Builder) call(m *object.Method, args []ir.ID) ir.ID {
	if m.Is(object.Polymorphic) {
		return b.callLinker(m, args)
	}
	if m.Class().DefiningLoader().IsBoot() && !m.Is(object.Watched) {
		if result, ok := b.intrinsic(m, args); ok {
			return result
		}
	}
	if _, hasRoutine := b.routine(m); hasRoutine || !b.shouldInline(m) {
		return b.callOutOfLine(ir.Value{}, m, args)
	}
	b.result.Inlined += len(b.analysis(m).Bytes)
	before := b.stateSoFar() // a check early in the callee then needs no frame of the callee's
	b.enterScope(m, b.stateAt(b.bci, b.top))
	if !b.isAlwaysInlined(m) {
		b.depth++
	}
	b.startMethod(args)
	if b.plan.changes[0] == nil && !m.Flags.Has(classfile.Synchronized) {
		b.pending[0][0].checkpoint = before
	}
	b.buildBlocks()
	returns, throws := b.returns, b.throws
	b.scope = b.caller
	b.catchFromInlined(throws)
	result := b.resume(b.frameState, returns)
	if result != 0 && m.Name() == "valueOf" && len(args) == 1 {
		b.noteBox(m, result, args[0])
	}
	return result
}

// noteBox remembers what Integer.valueOf and its like have boxed, whether the box is new or from their cache.
// A box that is only unboxed again is then unused.
func (b *Builder) noteBox(valueOf *object.Method, box, value ir.ID) {
	class, kind := valueOf.Class(), classfile.KindOf(valueOf.Descriptor()[1:])
	if class.Name() != link.BoxName(kind) || kind == classfile.Boolean || b.g.At(box).Op != ir.Phi || b.g.At(box).Block != b.block {
		return
	}
	exactly(class)(b.g.At(box))
	for _, input := range b.g.Args(box) {
		exactly(class)(b.g.At(b.g.Root(input))) // the cache is full
	}
	load := fieldAccess(ir.Load, class.DeclaredField("value", ""))
	b.note(b.fact(&load, []ir.ID{box}), value)
}

// The limits of inlining. Sizes are in bytes of bytecode, and frequencies are relative to the compiled method's entry.
const (
	trivialSize   = 12
	smallSize     = 40
	hotSize       = 330
	warmFrequency = 0.02
	hotFrequency  = 0.2
	largeCode     = 1800 // bytes of machine code, beyond which a callee is left as it is
	deepest       = 10
	longestChain  = 60
	valueBudget   = 1800
	mostValues    = 7000
)

func (b *Builder) isAlwaysInlined(m *object.Method) bool {
	return m.Is(object.ForceInline) || len(b.analysis(m).Bytes) <= trivialSize ||
		m.Is(object.HiddenFrame) && strings.HasPrefix(m.Class().Name(), "java/lang/invoke/")
}

func (b *Builder) shouldInline(m *object.Method) bool {
	if !b.inlines || !b.Interpreter.HasTranslated(m) || m.Is(object.DontInline) || !b.MayInline(m) ||
		m.Is(object.ChangesCurrentThread) && !b.changesCurrentThread() ||
		b.stackBytes+int(m.FrameBytes+m.ArgBytes) > thread.LargestUnchecked || len(b.g.Values) > mostValues {
		return false
	}
	recursion, chain := 0, 0
	for s := b.scope; s != nil; s = s.caller {
		chain++
		if s.method == m && !m.Is(object.HiddenFrame) {
			recursion++
		}
	}
	size, frequency := len(m.Code().Bytes), b.frequency()
	switch {
	case recursion > 1 || chain >= longestChain || size > hotSize && !m.Is(object.ForceInline|object.HiddenFrame) || b.analysis(m).err != nil:
		return false
	case b.isAlwaysInlined(m):
		return true
	case b.depth >= deepest || len(b.g.Values) > valueBudget || frequency < warmFrequency || b.CodeSize(m) > largeCode:
		return false
	default:
		return size <= smallSize || frequency >= hotFrequency && size <= hotSize
	}
}

// callLinker goes straight to the method that a method handle or a MemberName names, if that is a constant.
func (b *Builder) callLinker(linker *object.Method, args []ir.ID) ir.ID {
	offsets, name, passed := &b.t.Globals.Offsets, linker.Name(), args
	var member ir.ID
	switch name {
	case "invokeBasic":
		member = b.hiddenField(b.hiddenField(args[0], offsets.HandleForm, classfile.Reference), offsets.FormEntry, classfile.Reference)
	case "linkToNative":
		return b.callOutOfLine(ir.Value{}, linker, args)
	default:
		member, passed = args[len(args)-1], slices.Clone(args[:len(args)-1])
		if name != "linkToStatic" {
			passed[0] = b.checkNull(passed[0])
		}
	}
	selects := name == "linkToVirtual" || name == "linkToInterface"
	if o := b.knownObject(member); !o.IsNull() {
		if m := link.MemberMethod(b.t, o); selects {
			return b.callSelected(selection{method: m}, passed, nil)
		} else {
			return b.call(m, passed)
		}
	}
	if selects {
		return b.callOutOfLine(ir.Value{}, linker, args)
	}
	method := b.hiddenField(b.hiddenField(member, offsets.MemberMethod, classfile.Reference), offsets.MethodTarget, classfile.Int)
	return b.emitCall(ir.Value{Op: ir.CallIndirect}, linker, append(slices.Clip(passed), method))
}
