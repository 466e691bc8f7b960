package codegen

// Branches, guards, calls, polls and locks.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func inThread(offset uintptr) Address { return At(self, offset) }

func (e *Emitter) control(in *regalloc.Instruction, args []regalloc.Operand) {
	switch v := e.g.At(in.Value); v.Op {
	case ir.Param:
		if e.Argument(int(v.Aux)) == regalloc.NoReg {
			e.move(v.Type, register(in.Result), stubs.Outgoing(int(v.Aux)))
		}
	case ir.Incoming:
		e.move(v.Type, register(in.Result), At(FP, frame.LocalsOffset+int32(v.Aux)*object.SlotSize))
	case ir.Guard:
		e.guard(in, args)
	case ir.Count:
		e.count(survey.Word(v.Aux))
	case ir.CountClass:
		e.countClass(survey.Word(v.Aux), gpr(args[0]))
	case ir.Poll:
		e.poll(in)
	case ir.Lock:
		e.lock(in, gpr(args[0]))
	case ir.Unlock:
		e.unlock(Register(in.Temp))
	case ir.Call, ir.CallIndirect:
		e.call(in, args)
	case ir.Caught:
		caught := inThread(unsafe.Offsetof(thread.Block{}.Caught))
		e.macros.Move(S32, Register(in.Result), caught)
		if v.Type == ir.Ref {
			e.macros.Move(S32, caught, Imm(0))
		}
	case ir.NewMultiArray:
		e.request(stubs.NewMultiArrayOf, e.operand(args[0]), e.operand(args[1]))
		e.callSharedStub(e.Stubs.CallVM)
		e.markSite(in, compiled.NoTrap)
	case ir.Leaf:
		e.leaf(Routine(v.Aux), args)
	case ir.Vectors:
		e.vectors(&e.g.VectorLoops[v.Aux], args)
	case ir.Lane:
		e.move(v.Type, register(in.Result), laneResults(int(v.Aux)))
	case ir.Jump:
		e.edge(v.Block)
	case ir.If:
		yes, no, cond := e.g.Block(v.Block).Succs[0], e.g.Block(v.Block).Succs[1], v.Cond
		if e.program.Destination(e.g, yes) == e.next || e.program.Destination(e.g, no) != e.next && e.g.Block(no).Frequency > e.g.Block(yes).Frequency {
			yes, no, cond = no, yes, cond.Negate(e.typeOf(args[0]))
		}
		e.branch(cond, args, e.label(yes))
		e.jump(no)
	case ir.Switch:
		e.jumpTable(v, gpr(args[0]), Register(in.Temp))
	case ir.Return:
		if len(args) > 0 {
			e.load(resultRegister(e.typeOf(args[0])), args[0])
		}
		e.leaveVectors()
		e.leaveFrame()
	case ir.Trap:
		e.saveVectors(in)
		e.callStub(e.Stubs.Trap)
		e.markSite(in, compiled.Reason(v.Aux))
	case ir.Throw:
		e.saveVectors(in)
		e.move(ir.Ref, stubs.PendingException(), e.operand(args[0]))
		e.request(stubs.Unwind)
		e.callStub(e.Stubs.SaveAndCallVM)
		e.markSite(in, compiled.Unexpected)
	default:
		panic("codegen: no code for " + v.Op.String())
	}
}

// trap is a way out to the interpreter, which guards in a row can share.
type trap struct {
	state  ir.StateID
	live   regalloc.Span
	reason compiled.Reason
	label  Label
}

func (e *Emitter) trapFor(in *regalloc.Instruction, reason compiled.Reason) Label {
	if want := (trap{e.g.At(in.Value).State, in.Live, reason, e.lastTrap.label}); want != e.lastTrap || e.lastTrap.label == 0 {
		want.label = e.later(func() {
			e.saveVectors(in)
			e.callStub(e.Stubs.Trap)
			e.markSite(in, reason)
		})
		e.lastTrap = want
	}
	return e.lastTrap.label
}

func (e *Emitter) guard(in *regalloc.Instruction, args []regalloc.Operand) {
	v := e.g.At(in.Value)
	if e.Shaky {
		e.countDown(inThread(unsafe.Offsetof(thread.Block{}.Shake)), e.trapFor(in, compiled.RareCase))
	}
	failed, back := e.trapFor(in, compiled.Reason(v.Aux)), func() {}
	if trap := failed; len(args) > 2 {
		failed, back = e.detour(func() { e.macros.Branch(NotEqual, S32, gpr(args[2]), Imm(0), trap) })
	}
	e.branch(v.Cond.Negate(e.typeOf(args[0])), args, failed)
	back()
}

// caseTable lays out a Switch's targets, as distances of 32 bits from the table's start.
func (e *Emitter) caseTable(v *ir.Value) Label {
	return e.later(func() {
		table := e.Offset()
		for _, way := range e.g.Tables[v.Aux] {
			e.Data32(0)
			e.caseWords = append(e.caseWords, caseWord{e.Offset(), table, e.label(e.g.Block(v.Block).Succs[way])})
		}
	})
}

const entryCell = unsafe.Offsetof(object.Method{}.CompiledEntry)

func (e *Emitter) call(in *regalloc.Instruction, args []regalloc.Operand) {
	v := e.g.At(in.Value)
	callee, routine := v.Callee()
	// Code that awaits no better stage has no need to look for one in its own cell.
	isRecursive := callee == e.blob.Method && routine == 0 && e.blob.LoopBCI == compiled.NoLoop && !e.g.IsSampled
	moves := make([]transfer, 0, 8)
	if v.Op == ir.CallIndirect {
		args, moves = args[:len(args)-1], append(moves, transfer{ir.Int, Method, e.operand(args[len(args)-1])})
	} else if !isRecursive {
		moves = append(moves, transfer{ir.Int, Method, Imm(callee)})
	}
	for i, arg := range args {
		if r := e.Argument(i); r != regalloc.NoReg {
			moves = append(moves, transfer{e.typeOf(arg), Register(r), e.operand(arg)})
		} else {
			e.move(e.typeOf(arg), scratch, e.operand(arg))
			e.macros.Move(S64, stubs.Outgoing(i), scratch)
		}
	}
	e.shuffle(moves)
	e.leaveVectors()
	switch {
	case routine != 0:
		e.callStub(routine)
	case isRecursive:
		e.macros.CallLinked(e.entry)
	default:
		e.callEntry(v)
	}
	e.markSite(in, compiled.NoTrap)
}

// request readies a CallVM with arguments of 32 bits.
func (e *Emitter) request(routine Routine, args ...Operand) {
	for i, arg := range args {
		e.move(ir.Int, scratch, arg)
		e.macros.Move(S64, inThread(unsafe.Offsetof(thread.Block{}.Arguments)+8*uintptr(i)), scratch)
	}
	e.macros.Request(routine)
}

func (e *Emitter) leaf(routine Routine, args []regalloc.Operand) {
	for i, arg := range args {
		e.move(e.typeOf(arg), inThread(unsafe.Offsetof(thread.Block{}.Arguments)+8*uintptr(i)), e.operand(arg))
	}
	e.request(-routine)
	e.callSharedStub(e.Stubs.CallVMLeaf)
}

// slowly is a detour through the runtime that keeps every register but the instruction's result.
func (e *Emitter) slowly(in *regalloc.Instruction, routine Routine, args ...Operand) (Label, func()) {
	return e.detour(func() {
		e.saveVectors(in)
		defer e.restoreVectors(in)
		if routine == stubs.Poll {
			e.callStub(e.Stubs.SaveAndPoll)
		} else {
			e.request(routine, args...)
			e.callStub(e.Stubs.SaveAndCallVM)
		}
		e.markSite(in, compiled.NoTrap)
		if in.Result == regalloc.NoReg {
			e.callStub(e.Stubs.Restore)
			return
		}
		e.macros.Move(S32, scratch, Tos)
		e.callStub(e.Stubs.Restore)
		e.macros.Move(S32, Register(in.Result), scratch)
	})
}

func (e *Emitter) poll(in *regalloc.Instruction) {
	slow, back := e.slowly(in, stubs.Poll)
	e.macros.Poll(SP, slow)
	if e.g.IsSampled {
		e.countDown(inThread(unsafe.Offsetof(thread.Block{}.UntilSample)), slow)
	}
	back()
}

func (e *Emitter) lock(in *regalloc.Instruction, ref Register) {
	slow, back := e.slowly(in, stubs.MonitorEnter, ref)
	e.macros.Lock(ref, scratch, slow, e.detour)
	back()
}

func (e *Emitter) unlock(ref Register) {
	wake, back := e.detour(func() { // it reaches no safepoint, and so needs no site
		e.request(stubs.WakeContender, ref)
		e.callStub(e.Stubs.SaveAndCallVM)
		e.callStub(e.Stubs.Restore)
	})
	e.macros.UnlockLast(ref, scratch, wake)
	back()
}
