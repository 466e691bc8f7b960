package amd64

// Loads, stores, allocation and type checks.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func (e *Emitter) memory(in *regalloc.Instruction, args []regalloc.Operand) {
	dst := Register(in.Result)
	switch v := e.g.At(in.Value); v.Op {
	case ir.ClassOf:
		e.Mov(S32, dst, stubs.Field(gpr(args[0]), object.ClassOffset))
	case ir.Length:
		e.Mov(S32, dst, stubs.Field(gpr(args[0]), object.LengthOffset))
	case ir.Metadata, ir.Mirror:
		e.Mov(S32, dst, stubs.Metadata(gpr(args[0]), int(v.Aux)))
	case ir.CurrentThread:
		e.Mov(S32, dst, inThread(unsafe.Offsetof(thread.Block{}.Current)))
	case ir.LoadThread:
		e.Mov(S32, dst, inThread(uintptr(v.Aux)))
	case ir.StoreThread:
		e.Mov(S32, inThread(uintptr(v.Aux)), gpr(args[0]))
	case ir.LastLocked:
		e.macros.LoadLastLocked(dst)
	case ir.IsSubtype:
		e.isSubtype(dst, gpr(args[0]), e.operand(args[1]))
	case ir.Selected:
		e.selected(dst, gpr(args[0]), arena.Ptr[object.Method](v.Aux).In(e.Arena.Base()))
	case ir.Load, ir.LoadElement, ir.RawLoad:
		if at := e.address(v, args); v.Type.IsFloat() {
			e.Movs(sizeOf(v.Type), register(in.Result), at)
		} else {
			e.extend(v.Kind, dst, at)
		}
		e.fenceIf(v, ir.Ordered, masm.Acquire)
	case ir.Store, ir.StoreElement, ir.RawStore:
		e.fenceIf(v, ir.Ordered, masm.Release)
		e.store(v, args)
		e.fenceIf(v, ir.Immutable, masm.Release)
	case ir.CompareAndSwap, ir.FetchAndAdd, ir.Exchange:
		e.atomic(v, dst, args)
	case ir.Fence:
		e.macros.Fence(masm.Ordering(v.Aux))
	case ir.New:
		slow, back := e.slowly(in, stubs.NewInstance, Imm(v.Class))
		e.macros.Allocate(stubs.Allocation{Size: Imm(v.Aux), Class: Imm(v.Class), Result: dst, Temp: scratch}, slow)
		back()
		e.fresh = in.Value
	case ir.NewArray:
		e.newArray(in, uint8(v.Aux), e.operand(args[0]), e.operand(args[1]))
	default:
		panic("amd64: no code for " + v.Op.String())
	}
}

func (e *Emitter) fenceIf(v *ir.Value, flag ir.Flags, order masm.Ordering) {
	if v.Flags&flag != 0 {
		e.macros.Fence(order)
	}
}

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

// barrier marks the card of a reference that was stored in an old object.
func (e *Emitter) barrier(v *ir.Value, holder regalloc.Operand, at Address) {
	if v.Kind == classfile.Reference && holder.Value != e.fresh {
		e.macros.WriteBarrier(gpr(holder), at, scratch, e.detour)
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

func (e *Emitter) newArray(in *regalloc.Instruction, shift uint8, class, length Operand) {
	const roundUp = object.ElementsOffset + 7
	dst, size := Register(in.Result), Operand(scratch)
	slow, back := e.slowly(in, stubs.NewArray, class, length)
	if n, isConstant := length.(Imm); isConstant {
		size = (n<<shift + roundUp) &^ 7
	} else {
		e.Mov(S32, scratch, Imm(roundUp))
		e.Lea(S64, scratch, Indexed(scratch, length.(Register), 1<<shift, 0))
		e.And(S64, scratch, Imm(^7))
	}
	e.macros.Allocate(stubs.Allocation{Size: size, Class: class, Length: length, Result: dst, Temp: scratch}, slow)
	back()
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
		e.callStub(e.Stubs.IsSubtype)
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
