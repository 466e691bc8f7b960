package interp

// Templates for calls and returns. They use the CPU's own call and return, so that its predictor can pair them.
//
// A call has the size of its arguments in word 1, and in word 2 its method, its vtable index or its link.Target.
// The caller records where its operand stack will end once the arguments are gone, and goes back to that afterwards,
// so a callee may do as it likes with the stack below.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func call(kind CallKind) func(*generator) {
	return func(g *generator) {
		const above, receiver = T0, Tos
		locateArguments := func() { g.Compute(Add, S64, g.loadWord(above, 1), SP) }
		locateArguments()
		if kind != CallStatic && kind != CallDynamic {
			g.Move(S32, receiver, At(above, -object.SlotSize))
			g.checkNull(receiver)
		}
		switch kind {
		case CallVirtual:
			g.LoadClass(T1, receiver)
			g.profileReceiver(T1)
			g.SelectVirtual(T1, g.loadWord(T2, 2))
		case CallInterface:
			g.LoadClass(T1, receiver)
			g.profileReceiver(T1)
			g.loadWord(Method, 2)
			g.selectInterface(locateArguments)
		case CallChecked:
			g.LoadClass(T1, receiver)
			g.checkAndSelect(locateArguments)
		case CallHandle, CallDynamic:
			g.pushAppendix(g.loadWord(T1, 2))
		default:
			g.loadWord(Method, 2)
		}
		g.saveState(above)
		g.LoadEntry(T1)
		g.CallTo(T1)
		g.Move(S64, SP, At(FP, frame.SPOffset))
		g.restoreState()
	}
}

// selectInterface replaces Method with the one that the class in T1 runs for it. It keeps T0, or calls reload.
func (g *generator) selectInterface(reload func()) {
	selected := g.NewLabel()
	g.SelectInterface(Tos, T1, g.later(func() {
		g.callVM(stubs.SelectMethod, T1, Method)
		reload()
		g.Jump(selected)
	}))
	g.Bind(selected)
	g.Move(S32, Method, Tos)
}

// checkAndSelect sets Method to what a checkedCall runs on the class in T1.
func (g *generator) checkAndSelect(reload func()) {
	const call = Tos
	var c checkedCall
	kind, virtual, done := stubs.Metadata(call, unsafe.Offsetof(c.kind)), g.NewLabel(), g.NewLabel()
	g.loadWord(call, 2)
	g.Move(S32, stubs.Subclass, T1)
	g.Move(S32, stubs.Superclass, stubs.Metadata(call, unsafe.Offsetof(c.required)))
	g.BranchUnlessSubtype(g.thrower(stubs.ThrowWrongReceiver, stubs.Subclass, stubs.Superclass))
	g.profileReceiver(T1)
	g.Move(S32, Method, stubs.Metadata(call, unsafe.Offsetof(c.method)))
	g.Branch(Equal, S32, kind, Imm(CallDirect), done)
	g.Branch(Equal, S32, kind, Imm(CallVirtual), virtual)
	g.selectInterface(reload)
	g.Jump(done)
	g.Bind(virtual)
	g.Move(S32, T2, methodField(unsafe.Offsetof(object.Method{}.VtableIndex)))
	g.SelectVirtual(T1, T2)
	g.Bind(done)
}

// pushAppendix loads the method of a link.Target, and pushes its appendix if it has one.
func (g *generator) pushAppendix(target Register) {
	none := g.NewLabel()
	g.Move(S32, Method, stubs.Metadata(target, unsafe.Offsetof(link.Target{}.Method)))
	g.Move(S32, target, stubs.Metadata(target, unsafe.Offsetof(link.Target{}.Appendix)))
	g.Branch(Equal, S32, target, Imm(0), none)
	g.Move(S32, target, stubs.Metadata(target, 0))
	g.Push(target)
	g.Bind(none)
}

// returnVoid may end a constructor, whose final fields must be visible before the object is.
func (g *generator) returnVoid() {
	g.Fence(Publish)
	g.returnToCaller()
}

func (g *generator) returnToCaller() {
	g.Leave()
	g.Return()
}
