// Package stubs generates the two doors between Go and Java: the call stub, and CallVM (rule R2).
// It also holds the operations on objects that all generated code shares.
package stubs

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Stubs locates a VM's stubs.
type Stubs struct {
	CallStub, CallStubReturn arena.Code
	// CallStubCatch is where an exception, in the VM result, leaves an entry frame.
	CallStubCatch arena.Code

	CallVM, CallVMLeaf, Resume, ResumeLeaf arena.Code
	// Suspend returns to Go and keeps the Java stack, and Continue calls the last frame's native again.
	Suspend, Continue arena.Code
	// Poll is called in place of CallVM after a poll failed.
	Poll arena.Code
	// ForwardException throws the pending exception in the frame whose return address is on top of the stack.
	ForwardException arena.Code
	// SecondarySubtype is the slow half of BranchUnlessSubtype.
	SecondarySubtype arena.Code

	// Adapter is the compiled entry of a method that has no compiled code.
	Adapter arena.Code
	// Compiled code's slow paths call one of the first two, and then Restore. Trap does not come back.
	SaveAndCallVM, SaveAndPoll, Restore, Trap arena.Code
	// IsSubtype takes a class and a superclass on the stack, leaves 1 or 0 in place of the second, and keeps every register.
	IsSubtype arena.Code

	Symbols SymbolTable
	// Steppable, if set before the interpreter is generated, makes that one which a debugger can stop and step.
	Steppable bool
}

// Generate emits the stubs into a range.
func Generate(a *arena.Arena) (*Stubs, error) {
	s := &Stubs{}
	g := NewGenerator(a, s)
	g.callStub(s)
	g.callVM(s)
	g.callVMLeaf(s)
	g.suspension(s)
	s.SecondarySubtype = g.Start("secondary subtype check")
	g.secondarySubtype()
	g.adapter(s)
	g.slowPaths(s)
	g.isSubtype(s)
	g.Globals.Adapter, g.Globals.CallVM = s.Adapter, s.CallVM
	g.Globals.UnpreparedEntry, g.Globals.CallStubReturn = g.unpreparedEntry(), s.CallStubReturn
	return s, g.Publish()
}

// Prepare points a new thread at the stubs.
func (s *Stubs) Prepare(t *thread.Thread) {
	t.CallStub, t.Resume, t.ResumeLeaf = s.CallStub.Address(t.Range()), s.Resume.Address(t.Range()), s.ResumeLeaf.Address(t.Range())
	t.SuspendStub, t.ContinueStub = s.Suspend.Address(t.Range()), s.Continue.Address(t.Range())
}

// callStub builds the entry frame that package frame draws, and calls the entry point.
func (g *Generator) callStub(s *Stubs) {
	const wrapper, result, resultType, entry, parameters, count = T3, T2, T0, T1, T4, T5
	s.CallStub = g.Start("call stub")
	g.TakeLanding()
	g.LeaveGoStack()
	g.Move(S64, SP, parameters)
	g.Push(Imm(0))
	g.Push(Imm(0))
	g.Move(S64, FP, SP)
	for _, input := range []Register{wrapper, result, resultType, Method, entry, parameters, count, Thread} {
		g.Push(input)
	}
	g.Move(S64, Base, At(Thread, unsafe.Offsetof(thread.Block{}.Base)))

	pushed := g.NewLabel()
	g.Branch(Equal, S32, count, Imm(0), pushed)
	next := g.Here()
	g.Push(At(parameters, 0))
	g.Compute(Add, S64, parameters, Imm(object.SlotSize))
	g.Compute(Sub, S32, count, Imm(1))
	g.Branch(NotEqual, S32, count, Imm(0), next)
	g.Bind(pushed)
	g.CallTo(entry)

	s.CallStubReturn = g.Place()
	store := g.NewLabel()
	g.Move(S64, result, At(FP, frame.ResultOffset))
	for _, float := range []classfile.Kind{classfile.Float, classfile.Double} {
		other := g.NewLabel()
		g.Branch(NotEqual, S32, At(FP, frame.ResultTypeOffset), Imm(float), other)
		g.MoveBits(Size(float.Size()), Tos, FloatTos)
		g.Jump(store)
		g.Bind(other)
	}
	g.Bind(store)
	g.Move(S64, At(result, 0), Tos)
	g.ReturnToGo()

	s.CallStubCatch = g.Start("call stub: catch")
	g.Move(S32, PendingException(), Tos)
	g.ReturnToGo()
}

func (g *Generator) callVM(s *Stubs) {
	s.CallVM = g.Start("CallVM")
	g.CallVMStub = g.Here()
	g.refill()
	g.SetLastJavaFrame()
	g.Land()

	// Go parks the goroutine before any Go statement runs, so a safepoint must not have to wait for one.
	s.Poll = g.Start("poll")
	g.SetLastJavaFrame()
	g.Fence(Release) // a collector that sees the state reads the anchor
	g.Move(S32, At(Thread, unsafe.Offsetof(thread.Block{}.State)), Imm(thread.Polling))
	g.Request(Poll)
	g.Land()

	s.Resume = g.Start("CallVM: resume")
	forward, vmResult := g.NewLabel(), At(Thread, unsafe.Offsetof(thread.Block{}.VMResult))
	g.LeaveGoStack()
	g.ResetLastJavaFrame()
	g.Move(S64, Base, At(Thread, unsafe.Offsetof(thread.Block{}.Base)))
	g.Branch(NotEqual, S32, PendingException(), Imm(0), forward)
	g.Move(S32, Tos, vmResult) // a routine sets at most one of its two results
	g.Move(S32, vmResult, Imm(0))
	g.Compute(Or, S64, Tos, At(Thread, unsafe.Offsetof(thread.Block{}.Result)))
	g.MoveBits(S64, FloatTos, Tos)
	g.Return()

	s.ForwardException = g.Start("forward exception")
	g.Bind(forward)
	g.JumpToVM(Unwind)
}

// callVMLeaf keeps the interpreter's registers too, since nothing can move them.
func (g *Generator) callVMLeaf(s *Stubs) {
	leafSP := At(Thread, unsafe.Offsetof(thread.Block{}.LeafSP))
	s.CallVMLeaf = g.Start("CallVMLeaf")
	g.CallVMLeafStub = g.Here()
	for _, r := range []Register{FP, Base, PC, Table} {
		g.Push(r)
	}
	g.Move(S64, leafSP, SP)
	g.Land()

	s.ResumeLeaf = g.Start("CallVMLeaf: resume")
	g.LeaveGoStack()
	g.Move(S64, SP, leafSP)
	for _, r := range []Register{Table, PC, Base, FP} {
		g.Pop(r)
	}
	g.Move(S64, Tos, At(Thread, unsafe.Offsetof(thread.Block{}.Result)))
	g.MoveBits(S64, FloatTos, Tos)
	g.Return()
}

// suspension emits the two stubs of thread/suspend.go, which leave the anchor alone, and that of package continuation.
func (g *Generator) suspension(s *Stubs) {
	s.Suspend = g.Start("suspend")
	g.LeaveGoStack()
	g.ReturnToGo()

	s.Continue = g.Start("continue")
	g.Request(CallNative)
	g.Land()

	g.Globals.Continuations.Thaw = g.Start("thaw")
	g.JumpToVM(Thaw)
}

// unpreparedEntry is the entry of every method until its first call has given it the right one.
func (g *Generator) unpreparedEntry() arena.Code {
	at := g.Start("entry: unprepared")
	g.CallWithArguments(Prepare)
	g.Move(S32, Method, At(FP, frame.MethodOffset))
	g.Leave()
	g.JumpToMethod()
	return at
}
