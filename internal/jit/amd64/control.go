package amd64

// Branches, guards, calls, polls and locks.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func inThread(offset uintptr) Address { return At(self, int32(offset)) }

func (e *Emitter) control(in *regalloc.Instruction, args []regalloc.Operand) {
	switch v := e.g.At(in.Value); v.Op {
	case ir.Param:
		if e.Argument(int(v.Aux)) == regalloc.NoReg {
			e.move(v.Type, register(in.Result), stubs.Outgoing(int(v.Aux)))
		}
	case ir.Incoming:
		e.move(v.Type, register(in.Result), At(RBP, frame.LocalsOffset+int32(v.Aux)*object.SlotSize))
	case ir.Guard:
		e.guard(in, args)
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
		e.Mov(S32, Register(in.Result), caught)
		if v.Type == ir.Ref {
			e.Mov(S32, caught, Imm(0))
		}
	case ir.NewMultiArray:
		e.request(stubs.NewMultiArrayOf, e.operand(args[0]), e.operand(args[1]))
		e.callStub(e.Stubs.CallVM)
		e.markSite(in, compiled.NoTrap)
	case ir.Remainder:
		e.remainder(v.Type, args)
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
		e.Leave()
		e.Ret()
	case ir.Trap:
		e.callStub(e.Stubs.Trap)
		e.markSite(in, compiled.Reason(v.Aux))
	case ir.Throw:
		e.move(ir.Ref, stubs.PendingException(), e.operand(args[0]))
		e.request(stubs.Unwind)
		e.callStub(e.Stubs.SaveAndCallVM)
		e.markSite(in, compiled.Unexpected)
	default:
		panic("amd64: no code for " + v.Op.String())
	}
}

// compare sets the flags from two integers or references, and returns the condition that stands for a relation.
func (e *Emitter) compare(cond ir.Cond, args []regalloc.Operand) Condition {
	size, x, y := sizeOf(e.typeOf(args[0])), gpr(args[0]), e.operand(args[1])
	if y == Imm(0) {
		e.Test(size, x, x)
	} else {
		e.Cmp(size, x, y)
	}
	return [...]Condition{Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual, Below, AboveEqual, Above, BelowEqual}[cond]
}

// branch jumps if a relation holds. Comparing with a NaN sets the flags of "below", "equal" and "parity" at once.
func (e *Emitter) branch(cond ir.Cond, args []regalloc.Operand, target Label) {
	t := e.typeOf(args[0])
	if !t.IsFloat() {
		e.Jcc(e.compare(cond, args), target)
		return
	}
	x, y, relation := xmm(args[0]), xmm(args[1]), cond.Relation()
	if isLess := relation == ir.Less || relation == ir.LessEqual; isLess != (cond&ir.OrUnordered != 0) {
		x, y, cond = y, x, cond.Swap()
	}
	e.Ucomis(sizeOf(t), x, y)
	switch cond {
	case ir.Equal:
		unordered := e.NewLabel()
		e.JccShort(Parity, unordered)
		e.Jcc(Equal, target)
		e.Bind(unordered)
	case ir.NotEqual | ir.OrUnordered:
		e.Jcc(NotEqual, target)
		e.Jcc(Parity, target)
	default:
		e.Jcc([...]Condition{Equal, NotEqual, Below, AboveEqual, Above, BelowEqual}[cond.Relation()], target)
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
		e.Sub(S32, inThread(unsafe.Offsetof(thread.Block{}.Shake)), Imm(1))
		e.Jcc(Sign, e.trapFor(in, compiled.RareCase))
	}
	failed, back := e.trapFor(in, compiled.Reason(v.Aux)), func() {}
	if trap := failed; len(args) > 2 {
		failed, back = e.detour(func() {
			e.Test(S32, gpr(args[2]), gpr(args[2]))
			e.Jcc(NotEqual, trap)
		})
	}
	e.branch(v.Cond.Negate(e.typeOf(args[0])), args, failed)
	back()
}

func (e *Emitter) jumpTable(v *ir.Value, index, temp Register) {
	e.LeaLabel(scratch, e.later(func() {
		table := e.Offset()
		for _, way := range e.g.Tables[v.Aux] {
			e.Data32(0)
			e.caseWords = append(e.caseWords, caseWord{e.Offset(), table, e.label(e.g.Block(v.Block).Succs[way])})
		}
	}))
	e.Movsx(S64, S32, temp, Indexed(scratch, index, 4, 0))
	e.Add(S64, temp, scratch)
	e.JmpTo(temp)
}

func (e *Emitter) call(in *regalloc.Instruction, args []regalloc.Operand) {
	v := e.g.At(in.Value)
	method := Operand(Imm(v.Aux))
	if v.Op == ir.CallIndirect {
		args, method = args[:len(args)-1], e.operand(args[len(args)-1])
	}
	moves := append(make([]transfer, 0, 8), transfer{ir.Int, masm.Method, method})
	for i, arg := range args {
		if r := e.Argument(i); r != regalloc.NoReg {
			moves = append(moves, transfer{e.typeOf(arg), Register(r), e.operand(arg)})
		} else {
			e.move(e.typeOf(arg), scratch, e.operand(arg))
			e.Mov(S64, stubs.Outgoing(i), scratch)
		}
	}
	e.shuffle(moves)
	cell := int32(unsafe.Offsetof(object.Method{}.CompiledEntry))
	if routine, ok := e.g.Routines[arena.Ptr[object.Method](v.Aux)]; ok {
		e.callStub(routine)
	} else {
		if v.Op == ir.Call {
			e.macros.LoadAcquire(S32, RAX, At(base, int32(v.Aux)+cell))
		} else {
			e.macros.LoadAcquire(S32, RAX, Indexed(base, masm.Method, 1, cell))
		}
		e.Add(S64, RAX, base)
		e.CallTo(RAX)
	}
	e.markSite(in, compiled.NoTrap)
}

// request readies a CallVM with arguments of 32 bits.
func (e *Emitter) request(routine masm.Routine, args ...Operand) {
	for i, arg := range args {
		e.move(ir.Int, scratch, arg)
		e.Mov(S64, inThread(unsafe.Offsetof(thread.Block{}.Arguments)+8*uintptr(i)), scratch)
	}
	e.Mov(S64, scratch, Imm(routine))
}

func (e *Emitter) remainder(t ir.Type, args []regalloc.Operand) {
	for i, arg := range args {
		e.move(e.typeOf(arg), inThread(unsafe.Offsetof(thread.Block{}.Arguments)+8*uintptr(i)), e.operand(arg))
	}
	if t == ir.Float {
		e.request(-stubs.FloatRemainder)
	} else {
		e.request(-stubs.DoubleRemainder)
	}
	e.callStub(e.Stubs.CallVMLeaf)
}

// slowly is a detour through the runtime that keeps every register but the instruction's result.
func (e *Emitter) slowly(in *regalloc.Instruction, routine masm.Routine, args ...Operand) (Label, func()) {
	return e.detour(func() {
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
		e.Mov(S32, scratch, RAX)
		e.callStub(e.Stubs.Restore)
		e.Mov(S32, Register(in.Result), scratch)
	})
}

func (e *Emitter) poll(in *regalloc.Instruction) {
	slow, back := e.slowly(in, stubs.Poll)
	e.macros.Poll(RSP, slow)
	back()
}

func (e *Emitter) lock(in *regalloc.Instruction, ref Register) {
	slow, back := e.slowly(in, stubs.MonitorEnter, ref)
	e.macros.Lock(ref, scratch, slow)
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
