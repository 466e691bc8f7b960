package codegen

// Subtype checks and the selection of interface methods.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// firstProbe sets dst to the offset of the entry where a class's Supertypes has super, unless another took it first.
func (e *Emitter) firstProbe(dst, class Register, super *object.Class) {
	e.macros.Move(S32, dst, Imm(int32(super.Hash)))
	e.macros.Compute(And, S32, dst, stubs.Metadata(class, unsafe.Offsetof(super.SupertypesMask)))
	e.macros.Compute(Add, S32, dst, stubs.Metadata(class, unsafe.Offsetof(super.Supertypes)))
}

// isSubtype decides the usual cases in line, and leaves the rest to the stub.
func (e *Emitter) isSubtype(dst, class Register, super Operand) {
	slow, back := e.detour(func() {
		e.macros.Push(class)
		e.macros.Push(super)
		e.callSharedStub(e.Stubs.IsSubtype)
		e.macros.Pop(dst)
		e.macros.Pop(scratch)
	})
	var known *object.Class
	if offset, isConstant := super.(Imm); isConstant {
		known = arena.Ptr[object.Class](offset).In(e.Arena.Base())
	}
	found, done := dst, e.NewLabel()
	switch {
	case known != nil && known.IsInterface():
		e.firstProbe(dst, class, known)
		e.macros.Move(S32, dst, stubs.Metadata(dst, 0))
		e.macros.BranchNear(Equal, S32, dst, Imm(0), done)
	case super == Imm(0) || known != nil:
		found = class
	default:
		e.macros.Move(S32, dst, stubs.Metadata(super.(Register), unsafe.Offsetof(known.DisplayOffset)))
		e.macros.Compute(Add, S32, dst, class)
		e.macros.Move(S32, dst, stubs.Metadata(dst, 0))
		e.macros.MoveIf(Equal, S32, class, super, dst, class)
	}
	e.macros.Branch(NotEqual, S32, found, super, slow)
	e.macros.Move(S32, dst, Imm(1))
	e.Bind(done)
	back()
}

func (e *Emitter) selected(dst, class Register, m *object.Method) {
	var c object.Class
	holder, done := Imm(m.Holder), e.NewLabel()
	probeOn, found := e.detour(func() {
		again := e.Here()
		e.macros.Move(S32, scratch, dst)
		e.macros.Move(S32, dst, stubs.Metadata(dst, 0))
		e.macros.Branch(Equal, S32, dst, Imm(0), done)
		e.macros.LoadAddress(S32, dst, At(scratch, int32(unsafe.Sizeof(object.Supertype{}))))
		e.macros.Compute(Sub, S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.Supertypes)))
		e.macros.Compute(And, S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.SupertypesMask)))
		e.macros.Compute(Add, S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.Supertypes)))
		e.macros.Branch(NotEqual, S32, stubs.Metadata(dst, 0), holder, again)
	})
	e.firstProbe(dst, class, m.Class())
	e.macros.Branch(NotEqual, S32, stubs.Metadata(dst, 0), holder, probeOn)
	found()
	e.macros.Move(S32, dst, stubs.Metadata(dst, unsafe.Offsetof(object.Supertype{}.Selected)))
	e.macros.Move(S32, dst, stubs.Metadata(dst, 4*int(m.VtableIndex)))
	e.Bind(done)
}
