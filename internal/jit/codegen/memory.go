package codegen

// Loads, stores, allocation and type checks.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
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
		e.macros.Move(S32, dst, e.field(args[0], object.ClassOffset))
	case ir.Length:
		e.macros.Move(S32, dst, e.field(args[0], object.LengthOffset))
	case ir.Metadata, ir.Mirror:
		if from := stubs.Metadata(gpr(args[0]), int(v.Aux)); v.Type == ir.Double {
			e.macros.MoveFloat(S64, register(in.Result), from)
		} else {
			e.macros.Move(S32, dst, from)
		}
	case ir.CurrentThread:
		e.macros.Move(S32, dst, inThread(unsafe.Offsetof(thread.Block{}.Current)))
	case ir.ThreadIdentity:
		e.macros.Move(S32, dst, inThread(unsafe.Offsetof(thread.Block{}.Identity)+uintptr(v.Aux)))
	case ir.LoadThread:
		e.macros.Move(S32, dst, inThread(uintptr(v.Aux)))
	case ir.StoreThread:
		e.macros.Move(S32, inThread(uintptr(v.Aux)), gpr(args[0]))
	case ir.LastLocked:
		e.macros.LoadLastLocked(dst)
	case ir.IsSubtype:
		e.isSubtype(dst, gpr(args[0]), e.operand(args[1]))
	case ir.Selected:
		e.selected(dst, gpr(args[0]), arena.Ptr[object.Method](v.Aux).In(e.Arena.Base()))
	case ir.Load, ir.LoadElement, ir.RawLoad:
		e.fetch(v, in.Result, args)
	case ir.Store, ir.StoreElement, ir.RawStore:
		e.store(v, args)
		e.owesFence = e.owesFence || v.Flags&ir.Immutable != 0
	case ir.CompareAndSwap, ir.FetchAndAdd, ir.Exchange:
		e.atomic(v, dst, args)
	case ir.Fence:
		e.macros.Fence(Ordering(v.Aux))
	case ir.New:
		slow, back := e.slowly(in, stubs.NewInstance, Imm(v.Class))
		e.allocate(in, stubs.Allocation{Size: Imm(v.Aux), Class: Imm(v.Class), Result: dst, Temp: scratch}, slow)
		back()
		e.fresh = in.Value
	case ir.NewArray:
		e.newArray(in, uint8(v.Aux), e.operand(args[0]), e.operand(args[1]))
	default:
		panic("codegen: no code for " + v.Op.String())
	}
}

// barrier marks the card of a reference that was stored in an old object.
func (e *Emitter) barrier(v *ir.Value, holder regalloc.Operand, at Address) {
	if v.Kind == classfile.Reference && holder.Value != e.fresh {
		e.macros.WriteBarrier(gpr(holder), at, scratch, e.detour)
	}
}

func (e *Emitter) newArray(in *regalloc.Instruction, shift uint8, class, length Operand) {
	const roundUp = object.ElementsOffset + 7
	dst, size := Register(in.Result), Operand(scratch)
	slow, back := e.slowly(in, stubs.NewArray, class, length)
	if n, isConstant := length.(Imm); isConstant {
		size = (n<<shift + roundUp) &^ 7
	} else {
		e.scale(length.(Register), shift, roundUp)
		e.macros.Compute(And, S64, scratch, Imm(^7))
	}
	e.allocate(in, stubs.Allocation{Size: size, Class: class, Length: length, Result: dst, Temp: scratch}, slow)
	back()
}

func (e *Emitter) allocate(in *regalloc.Instruction, a stubs.Allocation, slow Label) {
	a.Private = true
	e.macros.Allocate(a, slow)
	e.owesFence, e.private = true, in.Value
}

// fenceBefore keeps the headers of new objects and their final fields ahead of whatever could show them to another
// thread. It waits until then, so that one fence serves an object and its constructor. Slow paths have their own.
func (e *Emitter) fenceBefore(in *regalloc.Instruction, args []regalloc.Operand) {
	if !e.owesFence {
		return
	}
	switch v := e.g.At(in.Value); v.Op {
	case ir.Store, ir.StoreElement, ir.RawStore, ir.CompareAndSwap, ir.Exchange:
		if v.Kind != classfile.Reference || args[0].Value == e.private {
			return
		}
	case ir.Call, ir.CallIndirect, ir.NewMultiArray:
	default:
		if v.Op < ir.Jump {
			return
		}
	}
	e.macros.Fence(Publish)
	e.owesFence, e.private = false, 0
}

// extend loads an int of a kind, or a wider integer.
func (e *Emitter) extend(kind classfile.Kind, dst Register, from Operand) {
	switch size := sizeOfKind(kind); {
	case size >= S32:
		e.macros.Move(size, dst, from)
	case kind == classfile.Char:
		e.macros.ZeroExtend(size, dst, from)
	default:
		e.macros.SignExtend(S32, size, dst, from)
	}
}
