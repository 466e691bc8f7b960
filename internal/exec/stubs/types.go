package stubs

// Subtype checks and method selection, as object.Class describes them.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The registers of a subtype check.
const (
	Subclass   = T2
	Superclass = T3
)

// BranchUnlessSubtype jumps unless Subclass is a subtype of Superclass. It destroys T4 and T5.
func (g *Generator) BranchUnlessSubtype(no Label) {
	yes := g.NewLabel()
	g.Branch(Equal, S32, Subclass, Superclass, yes)
	g.Move(S32, T4, Metadata(Superclass, unsafe.Offsetof(object.Class{}.DisplayOffset)))
	g.Compute(Add, S32, T4, Subclass)
	g.Branch(Equal, S32, Superclass, Metadata(T4, 0), yes)
	g.Branch(NotEqual, S32, Metadata(Superclass, unsafe.Offsetof(object.Class{}.DisplayOffset)), Imm(object.NoDisplayOffset), no)
	g.Call(g.Label(g.Stubs.SecondarySubtype))
	g.Branch(Equal, S32, T4, Imm(0), no)
	g.Bind(yes)
}

// secondarySubtype sets T4 to zero unless Subclass is a subtype of Superclass. It destroys only T5.
func (g *Generator) secondarySubtype() {
	component := unsafe.Offsetof(object.Class{}.Component)
	elements, secondary, yes, no := g.NewLabel(), g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.Push(Subclass)
	g.Push(Superclass)
	again := g.Here()
	g.Branch(Equal, S32, Metadata(Superclass, component), Imm(0), elements)
	g.Move(S32, Superclass, Metadata(Superclass, component))
	g.Move(S32, Subclass, Metadata(Subclass, component))
	g.Branch(Equal, S32, Subclass, Superclass, yes)
	g.Branch(NotEqual, S32, Subclass, Imm(0), again)
	g.Jump(no)

	g.Bind(elements)
	g.Move(S32, T4, Metadata(Superclass, unsafe.Offsetof(object.Class{}.DisplayOffset)))
	g.Branch(Equal, S32, T4, Imm(object.NoDisplayOffset), secondary)
	g.Compute(Add, S32, T4, Subclass)
	g.Branch(Equal, S32, Superclass, Metadata(T4, 0), yes)
	g.Jump(no)
	g.Bind(secondary)
	g.probe(Subclass, Superclass, no)
	for _, outcome := range []struct {
		label  Label
		result Imm
	}{{yes, 1}, {no, 0}} {
		g.Bind(outcome.label)
		g.Move(S32, T4, outcome.result)
		g.Pop(Superclass)
		g.Pop(Subclass)
		g.Return()
	}
}

// probe sets T5 to the entry for super in a class's Supertypes, or jumps. It destroys T4.
func (g *Generator) probe(class, super Register, missing Label) {
	var c object.Class
	found := g.NewLabel()
	g.Move(S32, T4, Metadata(super, unsafe.Offsetof(c.Hash)))
	again := g.Here()
	g.Compute(And, S32, T4, Metadata(class, unsafe.Offsetof(c.SupertypesMask)))
	g.Move(S32, T5, Metadata(class, unsafe.Offsetof(c.Supertypes)))
	g.Compute(Add, S32, T5, T4)
	g.Branch(Equal, S32, super, Metadata(T5, unsafe.Offsetof(object.Supertype{}.Class)), found)
	g.Compute(Add, S32, T4, Imm(unsafe.Sizeof(object.Supertype{})))
	g.Branch(NotEqual, S32, Metadata(T5, unsafe.Offsetof(object.Supertype{}.Class)), Imm(0), again)
	g.Jump(missing)
	g.Bind(found)
}

// SelectVirtual sets Method to the entry of a class's vtable at an index.
func (g *Generator) SelectVirtual(class, index Register) {
	g.LoadAddress(S32, Method, Indexed(class, index, 4, 0))
	g.Move(S32, Method, Metadata(Method, object.VtableOffset))
}

// SelectInterface sets dst to the method that a class runs for the interface method in Method, or jumps if that
// is not known yet. It destroys T3, T4 and T5.
func (g *Generator) SelectInterface(dst, class Register, unknown Label) {
	var m object.Method
	g.Move(S32, T3, Metadata(Method, unsafe.Offsetof(m.Holder)))
	g.probe(class, T3, unknown)
	g.Move(S32, T5, Metadata(T5, unsafe.Offsetof(object.Supertype{}.Selected)))
	g.Move(S32, T4, Metadata(Method, unsafe.Offsetof(m.VtableIndex)))
	g.LoadAddress(S32, T5, Indexed(T5, T4, 4, 0))
	g.Move(S32, dst, Metadata(T5, 0))
	g.Branch(Equal, S32, dst, Imm(0), unknown)
}
