package interp

// When there is a compiler to feed, some instructions are longer and count in their own words. Threads race on the
// counts, which are only hints. With -Xint none of this is generated.
//
//	conditional branch   word 2 times taken, word 3 times not taken
//	call                 words 3 to 6 two receiver classes, each with a count; word 7 the count of all others
//	loop                 word 1 iterations left until the runtime is told
//
// A method's entry counts its calls in the method itself.

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/stubs"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	branchTaken, branchNotTaken = 2, 3
	receivers, otherReceivers   = 3, 7
	loopCountdown               = 1
)

// Thresholds say when the interpreter first tells the runtime of a method and of a loop.
type Thresholds struct{ Calls, Iterations uint32 }

// lengths are the words of the instructions that can have a profile.
type lengths struct{ branch, call, loop int }

func lengthsFor(profiling bool) lengths {
	if profiling {
		return lengths{branchNotTaken + 1, otherReceivers + 1, loopCountdown + 1}
	}
	return lengths{2, 3, 1}
}

func (g *generator) count(word int) {
	if g.profiling {
		g.Compute(Add, S32, g.word(word), Imm(1))
	}
}

// profileReceiver counts a receiver's class in the first row that has it or is free.
func (g *generator) profileReceiver(class Register) {
	if !g.profiling {
		return
	}
	first, done := g.NewLabel(), g.NewLabel()
	g.Branch(NotEqual, S32, class, g.word(receivers), g.later(func() {
		second, other := g.NewLabel(), g.NewLabel()
		claim := func(row int, taken Label) {
			g.Branch(NotEqual, S32, g.word(row), Imm(0), taken)
			g.Move(S32, g.word(row), class)
		}
		full := g.NewLabel()
		claim(receivers, full)
		g.Jump(first)
		g.Bind(full)
		g.Branch(Equal, S32, class, g.word(receivers+2), second)
		claim(receivers+2, other)
		g.Bind(second)
		g.count(receivers + 3)
		g.Jump(done)
		g.Bind(other)
		g.count(otherReceivers)
		g.Jump(done)
	}))
	g.Bind(first)
	g.count(receivers + 1)
	g.Bind(done)
}

// countCall counts a call of the method in the Method register, and jumps if the runtime wants to know.
func (g *generator) countCall(hot Label) {
	var m object.Method
	g.Move(S32, Tos, methodField(unsafe.Offsetof(m.Calls)))
	g.Compute(Add, S32, Tos, Imm(1))
	g.Move(S32, methodField(unsafe.Offsetof(m.Calls)), Tos)
	g.Branch(Above, S32, Tos, methodField(unsafe.Offsetof(m.CallLimit)), hot)
}

// countIteration counts at an opLoop, and jumps if the runtime wants to know.
func (g *generator) countIteration(at Address, hot Label) {
	g.Move(S32, Tos, at)
	g.Compute(Sub, S32, Tos, Imm(1))
	g.Move(S32, at, Tos)
	g.Branch(LessEqual, S32, Tos, Imm(0), hot)
}

// hotLoop tells the runtime of a loop. If that has compiled code for it, the code takes the frame's place: it finds
// the locals where a method finds its arguments.
func (g *generator) hotLoop(otherwise Label) {
	g.callVM(stubs.HotLoop)
	g.Branch(Equal, S64, Tos, Imm(0), otherwise)
	g.Leave()
	g.JumpTo(Tos)
}

// Resumptions are where an interpreted frame that deoptimization has built goes on.
type Resumptions struct {
	// Again runs the frame's instruction.
	Again      arena.Code
	AfterCalls [states]arena.Code
}

// AfterCall finishes the frame's call instruction, with a result of that kind.
func (r *Resumptions) AfterCall(result classfile.Kind) arena.Code {
	return r.AfterCalls[stateOf(result)]
}

func (g *generator) resumptions() (r Resumptions) {
	resume := func(s state, advance int) arena.Code {
		at := g.Start("resume")
		g.Move(S64, SP, At(FP, frame.SPOffset))
		g.restoreState()
		g.dispatch(s, advance)
		return at
	}
	r.Again = resume(void, 0)
	for s := range states {
		r.AfterCalls[s] = resume(s, g.call*wordSize)
	}
	return r
}

// SiteAt returns a bytecode's own instruction, past any opLoop before it.
func (in *Interpreter) SiteAt(m *object.Method, bci int) Site {
	s := Site{in, m, WordOf(m, bci)}
	if s.op() == opLoop {
		s.at += in.loop
	}
	return s
}

// Word is the index of the instruction in its method's threaded code.
func (s Site) Word() int { return s.at }

func (s Site) load(i int) uint32 { return atomic.LoadUint32(s.word(i)) }

// op is the quick operation of an instruction whose class was being initialized when it last ran.
func (s Site) op() Op {
	word := s.load(0)
	if op := s.in.unfused(word); op < opEarlyField || op > opEarlyNew {
		return op
	}
	return Op(word >> 16)
}

// HasRun reports whether an instruction that needs resolving has been resolved. Its class may not be initialized yet.
func (s Site) HasRun() bool { return s.op() >= opLoop || s.op() == Op(bc.Newarray) }

// Operand is a word of what an instruction resolved to: a cell, a class or the bits of a constant.
func (s Site) Operand(i int) uint32 { return s.load(1 + i) }

// Branch returns the counts of a conditional branch.
func (s Site) Branch() (taken, notTaken uint32) { return s.load(branchTaken), s.load(branchNotTaken) }

// Callee tells what a resolved call does. The method of a CallVirtual may be nil: it is the one that the pool names.
func (s Site) Callee() (kind CallKind, m *object.Method, appendix object.Cell) {
	base := arena.BaseOf(s.method)
	kind = s.callKind()
	switch kind {
	case CallVirtual:
	case CallChecked:
		kind, m = CallKind(s.checkedCall().kind), s.checkedCall().method.Get()
	case CallHandle, CallDynamic:
		target := arena.Ptr[link.Target](s.load(2)).In(base)
		m, appendix = target.Method.Get(), target.Appendix
	default:
		m = arena.Ptr[object.Method](s.load(2)).In(base)
	}
	return kind, m, appendix
}

func (s Site) callKind() CallKind { return CallKind((s.op() - opCalls) / Op(states)) }

func (s Site) checkedCall() *checkedCall {
	return arena.Ptr[checkedCall](s.load(2)).In(arena.BaseOf(s.method))
}

// RequiredInterface is what a resolved call checks its receiver for, or nil.
func (s Site) RequiredInterface() *object.Class {
	if s.callKind() != CallChecked {
		return nil
	}
	return s.checkedCall().required.Get()
}

// Receiver is a class that a call has seen. The class may have been unloaded since.
type Receiver struct {
	Class arena.Ptr[object.Class]
	Count uint32
}

// Receivers returns the profile of a virtual or interface call.
func (s Site) Receivers() (seen [2]Receiver, others uint32) {
	for i := range seen {
		seen[i] = Receiver{arena.Ptr[object.Class](s.load(receivers + 2*i)), s.load(receivers + 2*i + 1)}
	}
	return seen, s.load(otherReceivers)
}

// SetCountdown sets how many more iterations an opLoop runs before it tells the runtime.
func (s Site) SetCountdown(iterations int32) {
	atomic.StoreUint32(s.word(loopCountdown), uint32(iterations))
}

// HasTranslated reports whether a method has threaded code, which it gets when it is first called.
func (in *Interpreter) HasTranslated(m *object.Method) bool {
	entry := arena.Code(atomic.LoadUint32((*uint32)(&m.InterpreterEntry)))
	return entry == in.entries.Plain || entry == in.entries.Locking || entry == in.entries.Synchronized ||
		slices.Contains(in.entries.Elementary[elementary.Exp:], entry)
}
