package stubs

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Generator is a macro-assembler that knows objects, classes and threads.
type Generator struct {
	*Assembler
	Stubs   *Stubs
	Globals *object.Globals
	arena   *arena.Arena
}

// NewGenerator starts a piece of start-up code. Nothing else may append code until it is published.
func NewGenerator(a *arena.Arena, s *Stubs) *Generator {
	g := &Generator{Stubs: s, Globals: object.GlobalsOf(a.Base()), arena: a, Assembler: New(uint32(a.NextCode()), BlockLayout())}
	g.CallVMStub, g.CallVMLeafStub = g.Label(s.CallVM), g.Label(s.CallVMLeaf)
	return g
}

// BlockLayout tells a macro-assembler where a thread's block has the words that it uses.
func BlockLayout() ThreadLayout {
	var b thread.Block
	anchor := unsafe.Offsetof(b.Anchor)
	return ThreadLayout{
		AnchorSP: anchor + unsafe.Offsetof(b.Anchor.SP), AnchorFP: anchor + unsafe.Offsetof(b.Anchor.FP),
		Arguments: unsafe.Offsetof(b.Arguments), Limit: unsafe.Offsetof(b.Limit), Base: unsafe.Offsetof(b.Base),
		GoSP: unsafe.Offsetof(b.GoSP), GoBP: unsafe.Offsetof(b.GoBP), Landing: unsafe.Offsetof(b.Landing),
	}
}

// Publish puts the code in the range.
func (g *Generator) Publish() error { return Install(g.arena, g.Finish()) }

// Install puts start-up code, which was assembled for the range's NextCode, there.
func Install(a *arena.Arena, code []byte) error {
	at, err := a.ReserveCode(len(code))
	if err != nil {
		return err
	}
	object.GlobalsOf(a.Base()).FirstCompiled = a.NextCode()
	return a.WriteCode(at, code)
}

// Label names code that is in the range already.
func (g *Generator) Label(at arena.Code) Label { return g.LabelAt(uint32(at)) }

// Place is where the next instruction will lie.
func (g *Generator) Place() arena.Code { return arena.Code(g.Offset()) }

// Start begins a named piece of code.
func (g *Generator) Start(name string) arena.Code {
	g.Align(16)
	g.Stubs.Symbols.Add(Symbol{name, g.Place()})
	return g.Place()
}

// PendingException is the thread's slot for it.
func PendingException() Address { return At(Thread, unsafe.Offsetof(thread.Block{}.Pending)) }

// Field is a field of the object that a register refers to.
func Field[T ~int | ~uint32](ref Register, offset T) Address {
	return Indexed(Base, ref, 1<<object.RefShift, offset)
}

// Metadata is a field of the metadata record at the offset in a register.
func Metadata[T ~int | ~uintptr](record Register, offset T) Address {
	return Indexed(Base, record, 1, offset)
}

// LoadClass loads the class of an object that is not null.
func (g *Generator) LoadClass(dst, ref Register) { g.Move(S32, dst, Field(ref, object.ClassOffset)) }

// LoadEntry loads the address in the entry cell of the method in the Method register.
func (g *Generator) LoadEntry(dst Register) {
	if g.Stubs.Steppable {
		g.Move(S32, dst, At(Thread, unsafe.Offsetof(thread.Block{}.EntryCell)))
		g.Compute(Add, S32, dst, Method)
		g.LoadAcquire(S32, dst, Metadata(dst, unsafe.Offsetof(object.Method{}.Entry)))
	} else {
		g.LoadAcquire(S32, dst, Metadata(Method, unsafe.Offsetof(object.Method{}.Entry)))
	}
	g.Compute(Add, S64, dst, Base)
}

// JumpToMethod passes a call on to the method in the Method register. It destroys T1.
func (g *Generator) JumpToMethod() {
	g.LoadEntry(T1)
	g.JumpTo(T1)
}

// CallWithArguments calls a routine from a new frame that holds only the method's arguments.
func (g *Generator) CallWithArguments(r Routine, args ...Operand) {
	g.EnterWithArguments()
	g.CallVM(r, args...)
}

// EnterWithArguments builds that frame.
func (g *Generator) EnterWithArguments() {
	g.Enter()
	g.Push(Method)
	g.Push(Imm(0))
	g.Push(Imm(0))
	g.Move(S64, At(FP, frame.SPOffset), SP)
}
