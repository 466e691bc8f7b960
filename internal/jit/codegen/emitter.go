package codegen

// The code of a compiled method:
//
//	entry from the interpreter   loads the arguments from the stack, and falls through
//	entry from compiled code     builds the frame
//	the usual blocks, in order
//	the rare blocks
//	slow paths and traps
//	jump tables

import (
	"encoding/binary"
	"errors"
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Emitter is a backend.Emitter that reuses its memory.
type Emitter struct {
	Machine
	Arena *arena.Arena
	Stubs *stubs.Stubs
	Shaky bool

	native
	macros  *stubs.Generator // writes to the same code
	g       *ir.Graph
	program *regalloc.Program
	blob    *compiled.Blob
	sites   regalloc.SiteWriter

	entry     Label   // from compiled code
	labels    []Label // by block
	uses      []uint8 // by value, up to two
	next      ir.BlockID
	outOfLine []func()
	// fresh is an object that was allocated since the last safepoint, and so needs no write barrier: it is young, or the
	// runtime has marked its cards.
	fresh    ir.ID
	lastTrap trap
	// owesFence says that stores wait for fenceBefore. private is the last new object since that fenced.
	owesFence bool
	private   ir.ID

	// What is filled in once the code has its place. Each is named by the end of its four bytes.
	stubCalls []patch // the distance to a stub
	siteWords []patch // the offset of a site
	caseWords []caseWord
}

type patch struct{ end, target uint32 }

type caseWord struct {
	end, table uint32
	target     Label
}

// NewEmitter implements backend.Target.
func (m Machine) NewEmitter(a *arena.Arena, s *stubs.Stubs, shaky bool) backend.Emitter {
	e := &Emitter{Machine: m, Arena: a, Stubs: s, Shaky: shaky}
	e.macros = &stubs.Generator{Assembler: Over(&e.Assembler, stubs.BlockLayout())}
	e.macros.Baseline = m.Baseline
	return e
}

// Emit implements backend.Emitter.
func (e *Emitter) Emit(g *ir.Graph, program *regalloc.Program, blob *compiled.Blob) error {
	frameSize := -frame.SlotOffset(program.Slots - 1)
	if frameSize > thread.LargestUnchecked {
		return errors.New("has too large a frame")
	}
	e.Reset(0)
	e.owesFence, e.private = false, 0
	e.g, e.program, e.blob, e.lastTrap = g, program, blob, trap{}
	e.labels, e.outOfLine, e.stubCalls, e.siteWords, e.caseWords = e.labels[:0], e.outOfLine[:0], e.stubCalls[:0], e.siteWords[:0], e.caseWords[:0]
	e.sites.Reset(g, program, blob)

	if blob.LoopBCI == compiled.NoLoop {
		e.loadArguments(blob.Method.Get())
	}
	e.macros.PopReturnAddress()
	e.Align(entryAlignment)
	e.entry = e.Here()
	e.countUses()
	e.enterFrame(frameSize)
	layout := program.Layout(g)
	for range g.Blocks {
		e.labels = append(e.labels, e.NewLabel())
	}
	for i, b := range layout {
		e.next = 0
		if i+1 < len(layout) {
			e.next = layout[i+1]
		}
		e.block(b)
	}
	for i := 0; i < len(e.outOfLine); i++ {
		e.outOfLine[i]()
	}
	if e.Offset() >= BranchReach {
		return errors.New("has too much code")
	}
	return e.publish(e.OffsetOf(e.entry))
}

// countUses serves the CPUs' own files, in which a value with one use may leave its work to that.
func (e *Emitter) countUses() {
	g := e.g
	e.uses = slices.Grow(e.uses[:0], len(g.Values))[:len(g.Values)]
	clear(e.uses)
	use := func(v ir.ID) { e.uses[v] = min(e.uses[v]+1, 2) }
	var lastState ir.StateID
	for _, b := range g.Order {
		for _, v := range g.Block(b).Values {
			for _, arg := range g.Args(v) {
				use(arg)
			}
			if state := g.At(v).State; state != 0 && state != lastState {
				g.EachInState(state, use)
				lastState = state
			}
		}
	}
}

// loadArguments is the adapter from the interpreter, whose frame restores its own stack pointer after a call.
func (e *Emitter) loadArguments(m *object.Method) {
	at := int32(m.ArgBytes) + object.SlotSize
	for i := range int(m.ArgCount) {
		size := S32 << (m.WideArgs >> i & 1)
		at -= 2 * int32(size)
		if r := e.Argument(i); r != regalloc.NoReg {
			e.macros.Move(size, Register(r), At(SP, at))
		} else {
			e.macros.Move(size, scratch, At(SP, at))
			e.macros.Move(S64, stubs.Outgoing(i), scratch)
		}
	}
}

func (e *Emitter) block(b ir.BlockID) {
	// Align where a loop's back edge leads: to its header, or past that to its body. Each entry runs the padding.
	const fewestAligned = 6 // iterations
	switch block := e.g.Block(b); {
	case block.Frequency < 4 || block.Loop == 0:
	case e.g.Block(block.Loop).Frequency < fewestAligned*e.g.Block(e.g.Block(block.Loop).Preds[0]).Frequency:
	case e.onlyTests(block.Loop) && block.Preds[0] == block.Loop, !e.onlyTests(block.Loop) && b == block.Loop:
		e.Align(loopAlignment)
	}
	e.Bind(e.labels[b])
	e.fresh = 0
	e.beginBlock(b)
	for i := range e.program.Blocks[b].Instructions {
		in := &e.program.Blocks[b].Instructions[i]
		args := e.program.Operands(in.Args)
		if in.Value == 0 {
			e.move(e.typeOf(args[0]), e.operand(regalloc.Operand{Value: args[0].Value, Reg: in.Result}), e.operand(args[0]))
			e.emitted(in)
			continue
		}
		if v := e.g.At(in.Value); v.State != 0 && v.Op != ir.Guard {
			e.fresh = 0
		}
		e.fenceBefore(in, args)
		e.instruction(in, args)
		e.emitted(in)
		if in.Result != regalloc.NoReg && e.program.IsStoredAtBirth(in.Value) {
			e.move(e.g.At(in.Value).Type, e.home(in.Value), register(in.Result))
		}
	}
}

func (e *Emitter) label(b ir.BlockID) Label { return e.labels[e.program.Destination(e.g, b)] }

func (e *Emitter) jump(to ir.BlockID) {
	if e.program.Destination(e.g, to) != e.next {
		e.macros.Jump(e.label(to))
	}
}

// later returns a label for code that is emitted after the blocks.
func (e *Emitter) later(emit func()) Label {
	label := e.NewLabel()
	e.outOfLine = append(e.outOfLine, func() {
		e.Bind(label)
		emit()
	})
	return label
}

// detour is later for code that comes back to where the returned function is called.
func (e *Emitter) detour(emit func()) (Label, func()) {
	back := e.NewLabel()
	return e.later(func() {
		emit()
		e.macros.Jump(back)
	}), func() { e.Bind(back) }
}

// callStub calls a stub or a routine that is for compiled code alone.
func (e *Emitter) callStub(stub arena.Code) {
	e.macros.CallLinked(e.LabelAt(0))
	e.stubCalls = append(e.stubCalls, patch{e.Offset(), uint32(stub)})
}

// callSharedStub calls one that wants its return address on the stack.
func (e *Emitter) callSharedStub(stub arena.Code) {
	e.macros.Call(e.LabelAt(0))
	e.stubCalls = append(e.stubCalls, patch{e.Offset(), uint32(stub)})
}

// markSite follows a call with the no-op that leads to its description.
func (e *Emitter) markSite(in *regalloc.Instruction, reason compiled.Reason) {
	site := compiled.Site{Reason: reason}
	switch v := e.g.At(in.Value); {
	case v.Op == ir.Lock:
		site.Resumption = compiled.Locking
	case v.Op == ir.Poll && v.Aux != 0:
		site.Resumption = compiled.Entering
	case (v.Op == ir.Call || v.Op == ir.CallIndirect) && v.Flags&ir.Repeats == 0:
		site.Resumption, site.Result, site.Catches = compiled.AfterCall, uint8(v.Kind), v.Flags&ir.Catches != 0
	default:
		site.Result = uint8(classfile.Void)
	}
	e.siteWord(e.sites.Write(site, in))
}

func (e *Emitter) publish(entry uint32) error {
	code := e.Finish()
	firstSite, err := e.sites.Store(e.Arena)
	if err != nil {
		return err
	}
	start, err := e.Arena.ReserveCode(len(code))
	if err != nil {
		return err
	}
	set := func(end, word uint32) { binary.LittleEndian.PutUint32(code[end-4:], word) }
	for _, p := range e.stubCalls {
		aimCall(code[:p.end], p.target-uint32(start)-p.end)
	}
	for _, p := range e.siteWords {
		set(p.end, firstSite+p.target)
	}
	for _, c := range e.caseWords {
		set(c.end, e.OffsetOf(c.target)-c.table)
	}
	e.blob.Start, e.blob.Entry, e.blob.Size = start, start+arena.Code(entry), uint32(len(code))
	return e.Arena.WriteCode(start, code)
}

// instruction emits one value.
func (e *Emitter) instruction(in *regalloc.Instruction, args []regalloc.Operand) {
	switch v := e.g.At(in.Value); {
	case v.Op == ir.Phi || v.Op == ir.Keep || v.Op == ir.Overwritten:
	case e.leavesToNext(v, args):
	case v.Op.IsOnLanes():
		e.onLanes(in, args)
	case v.Op >= ir.Guard || v.Op <= ir.Incoming:
		e.control(in, args)
	case v.Op >= ir.ClassOf:
		e.memory(in, args)
	case v.Type.IsFloat():
		e.floating(v, Float(in.Result-firstFloat), args)
	default:
		e.integer(v, Register(in.Result), args)
	}
}
