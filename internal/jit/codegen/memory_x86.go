//go:build !arm64

package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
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
	if e.operand(args[0]) == Imm(0) { // outside the heap
		return Indexed(base, gpr(args[1]), 1, 0)
	}
	if e.addressed != args[0].Value {
		if args[0].Reg == regalloc.NoReg {
			holder = scratch
			e.move(ir.Ref, holder, e.operand(args[0]))
		}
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
