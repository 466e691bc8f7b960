//go:build !arm64

package codegen

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// address locates an access whose first arguments are an object and, unless it is to a field, a position.
// It may use scratch.
func (e *Emitter) address(v *ir.Value, args []regalloc.Operand) Address {
	holder, scale, first := gpr(args[0]), 1, 0
	switch v.Op {
	case ir.Load, ir.Store:
		return stubs.Field(holder, int(int32(v.Aux)))
	case ir.LoadElement, ir.StoreElement:
		scale, first = v.Kind.Size(), object.ElementsOffset+int(v.Aux)*v.Kind.Size()
	}
	if args[1].Reg == regalloc.NoReg {
		return stubs.Field(holder, first+scale*int(e.g.At(args[1].Value).Aux))
	}
	if e.addressed != args[0].Value {
		e.macros.LoadOrigin(scratch, holder)
		e.addressed = args[0].Value
	}
	return Indexed(scratch, gpr(args[1]), uint8(scale), int32(first))
}

func (e *Emitter) store(v *ir.Value, args []regalloc.Operand) {
	at, size := e.address(v, args), sizeOfKind(v.Kind)
	switch value := e.operand(args[len(args)-1]).(type) {
	case XMM:
		e.Movs(size, at, value)
	case Imm:
		unused := 64 - 8*size
		e.Mov(size, at, value<<unused>>unused)
	default:
		e.Mov(size, at, value)
		e.barrier(v, args[0], at)
	}
}

func (e *Emitter) atomic(v *ir.Value, dst Register, args []regalloc.Operand) {
	e.move(v.Type, dst, e.operand(args[2]))
	switch at, size := e.address(v, args), sizeOf(v.Type); v.Op {
	case ir.CompareAndSwap:
		e.Lock()
		e.Cmpxchg(size, at, gpr(args[3]))
		e.barrier(v, args[0], at)
	case ir.FetchAndAdd:
		e.macros.FetchAndAdd(size, at, dst)
	default:
		e.Xchg(size, at, dst)
		e.barrier(v, args[0], at)
	}
}

// firstProbe sets dst to the offset of the entry where a class's Supertypes has super, unless another took it first.
func (e *Emitter) firstProbe(dst, class Register, super *object.Class) {
	e.Mov(S32, dst, Imm(int32(super.Hash)))
	e.And(S32, dst, stubs.Metadata(class, unsafe.Offsetof(super.SupertypesMask)))
	e.Add(S32, dst, stubs.Metadata(class, unsafe.Offsetof(super.Supertypes)))
}

// isSubtype decides the usual cases in line, and leaves the rest to the stub.
func (e *Emitter) isSubtype(dst, class Register, super Operand) {
	slow, back := e.detour(func() {
		e.Push(class)
		e.Push(super)
		e.callSharedStub(e.Stubs.IsSubtype)
		e.Pop(dst)
		e.Pop(scratch)
	})
	var known *object.Class
	if offset, isConstant := super.(Imm); isConstant {
		known = arena.Ptr[object.Class](offset).In(e.Arena.Base())
	}
	done := e.NewLabel()
	switch {
	case known != nil && known.IsInterface():
		e.firstProbe(dst, class, known)
		e.Mov(S32, dst, stubs.Metadata(dst, 0))
		e.Test(S32, dst, dst)
		e.JccShort(Equal, done)
		e.Cmp(S32, dst, super)
	case super == Imm(0) || known != nil:
		e.Cmp(S32, class, super)
	default:
		e.Mov(S32, dst, stubs.Metadata(super.(Register), unsafe.Offsetof(known.DisplayOffset)))
		e.Add(S32, dst, class)
		e.Cmp(S32, class, super)
		e.Mov(S32, dst, stubs.Metadata(dst, 0))
		e.Cmov(Equal, S32, dst, class)
		e.Cmp(S32, dst, super)
	}
	e.Jcc(NotEqual, slow)
	e.Mov(S32, dst, Imm(1))
	e.Bind(done)
	back()
}

func (e *Emitter) selected(dst, class Register, m *object.Method) {
	var c object.Class
	holder, done := Imm(m.Holder), e.NewLabel()
	probeOn, found := e.detour(func() {
		again := e.Here()
		e.Mov(S32, scratch, dst)
		e.Mov(S32, dst, stubs.Metadata(dst, 0))
		e.Test(S32, dst, dst)
		e.Jcc(Equal, done)
		e.Lea(S32, dst, At(scratch, int32(unsafe.Sizeof(object.Supertype{}))))
		e.Sub(S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.Supertypes)))
		e.And(S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.SupertypesMask)))
		e.Add(S32, dst, stubs.Metadata(class, unsafe.Offsetof(c.Supertypes)))
		e.Cmp(S32, stubs.Metadata(dst, 0), holder)
		e.Jcc(NotEqual, again)
	})
	e.firstProbe(dst, class, m.Class())
	e.Cmp(S32, stubs.Metadata(dst, 0), holder)
	e.Jcc(NotEqual, probeOn)
	found()
	e.Mov(S32, dst, stubs.Metadata(dst, unsafe.Offsetof(object.Supertype{}.Selected)))
	e.Mov(S32, dst, stubs.Metadata(dst, 4*int(m.VtableIndex)))
	e.Bind(done)
}

// field is a field of an object, for an instruction that follows at once.
func (e *Emitter) field(holder regalloc.Operand, offset int) Address {
	return stubs.Field(gpr(holder), offset)
}

// fetch is a load. Each of this CPU's acquires, as each store releases.
func (e *Emitter) fetch(v *ir.Value, dst regalloc.Reg, args []regalloc.Operand) {
	if at := e.address(v, args); v.Type.IsFloat() {
		e.Movs(sizeOf(v.Type), register(dst), at)
	} else {
		e.extend(v.Kind, Register(dst), at)
	}
}

// scale sets scratch to an int shifted left, plus a constant.
func (e *Emitter) scale(x Register, shift uint8, plus Imm) {
	e.Mov(S32, scratch, plus)
	e.Lea(S64, scratch, Indexed(scratch, x, 1<<shift, 0))
}
