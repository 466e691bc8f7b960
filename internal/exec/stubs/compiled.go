package stubs

// The stubs that compiled code needs.
//
// Compiled code passes a method's arguments in order, one to a word and floating-point ones as their bits: the first
// few in ArgumentRegisters, and the rest in the thread's block, where the callee reads them before anything else.
// Its calls are linked ones (masm.CallLinked), but for those of CallVM, CallVMLeaf and IsSubtype.

import (
	"slices"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// ArgumentRegisters hold the first arguments of a call from compiled code.
func ArgumentRegisters() [6]Register { return [...]Register{T2, T3, T0, T1, T4, T5} }

// Outgoing is where the argument of that position goes if it has no register.
func Outgoing(i int) Address {
	return At(Thread, unsafe.Offsetof(thread.Block{}.Outgoing)+8*uintptr(i))
}

// adapter is the compiled entry of a method that is not compiled: it pushes the arguments as the interpreter would.
func (g *Generator) adapter(s *Stubs) {
	const next, count, wide = T0, T1, T2
	var m object.Method
	s.Adapter = g.Start("adapter: compiled to interpreted")
	g.PushReturnAddress()
	g.Enter()
	for i, r := range ArgumentRegisters() {
		g.Move(S64, Outgoing(i), r)
	}
	g.LoadAddress(S64, next, Outgoing(0))
	g.ZeroExtend(S8, count, Metadata(Method, unsafe.Offsetof(m.ArgCount)))
	g.Move(S32, wide, Metadata(Method, unsafe.Offsetof(m.WideArgs)))
	pushed, narrow := g.NewLabel(), g.NewLabel()
	g.Branch(Equal, S32, count, Imm(0), pushed)
	again := g.Here()
	g.Move(S64, Tos, At(next, 0))
	g.Push(Tos)
	g.BranchBits(Equal, S32, wide, 1, narrow)
	g.Push(Tos)
	g.Bind(narrow)
	g.Compute(Ushr, S32, wide, Imm(1))
	g.Compute(Add, S64, next, Imm(8))
	g.Compute(Sub, S32, count, Imm(1))
	g.Branch(NotEqual, S32, count, Imm(0), again)
	g.Bind(pushed)
	g.LoadEntry(T1)
	g.CallTo(T1)
	g.Globals.AdapterReturn = g.Place()
	g.Leave()
	g.Return()
}

// slowPaths emits the ways into the runtime that keep every register.
func (g *Generator) slowPaths(s *Stubs) {
	save := func() {
		g.PushReturnAddress()
		g.Fence(Publish) // compiled code may owe one
		g.EachAllocatable(func(number int, r Operand) { g.MoveAny(At(SP, frame.RegisterOffset(number)), r) })
	}
	s.SaveAndCallVM = g.Start("save registers and CallVM")
	save()
	g.Jump(g.CallVMStub)
	s.SaveAndPoll = g.Start("save registers and poll")
	save()
	g.Jump(g.Label(s.Poll))
	s.Trap = g.Start("trap")
	save()
	g.JumpToVM(Deoptimize)
	s.Restore = g.Start("restore registers")
	g.PushReturnAddress()
	g.EachAllocatable(func(number int, r Operand) { g.MoveAny(r, At(SP, frame.RegisterOffset(number))) })
	g.Return()

	// A return came here in place of its frame's code. The return address is still in its slot.
	g.Globals.Redirected = g.Start("redirected return")
	g.Compute(Sub, S64, SP, Imm(8))
	g.JumpToVM(Deoptimize, Tos, FloatTos)
}

func (g *Generator) isSubtype(s *Stubs) {
	saved := []Register{Subclass, Superclass, T4, T5}
	super, no := At(SP, (len(saved)+1)*object.SlotSize), g.NewLabel()
	s.IsSubtype = g.Start("subtype check")
	for _, r := range saved {
		g.Push(r)
	}
	g.Move(S32, Superclass, super)
	g.Move(S32, Subclass, super.Plus(object.SlotSize))
	g.Move(S64, super, Imm(0))
	g.BranchUnlessSubtype(no)
	g.Move(S64, super, Imm(1))
	g.Bind(no)
	for _, r := range slices.Backward(saved) {
		g.Pop(r)
	}
	g.Return()
}
