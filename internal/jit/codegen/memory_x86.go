//go:build !arm64

package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// An access to an element adds three registers: the range's base, the object and the position. An instruction adds two, so
// scratch holds the sum of the base and of whichever the next access shares.

// origin is a value times a scale. An object's scale is zero.
type origin struct {
	value ir.ID
	scale uint8
}

// indexing gives what an access multiplies its position by, and then adds.
func indexing(v *ir.Value) (scale uint8, first int32, isIndexed bool) {
	if v.Op == ir.LoadElement || v.Op == ir.StoreElement {
		return uint8(v.Kind.Size()), int32(object.ElementsOffset + int(v.Aux)*v.Kind.Size()), true
	}
	return 1 << v.Shift, int32(v.Offset), v.Op.IsRaw()
}

// address locates an access whose first arguments are an object and, unless it is to a field, a position.
// It may use scratch.
func (e *Emitter) address(v *ir.Value, args []regalloc.Operand) Address {
	holder := gpr(args[0])
	scale, first, isIndexed := indexing(v)
	switch {
	case !isIndexed:
		return stubs.Field(holder, int(int32(v.Aux)))
	case args[1].Reg == regalloc.NoReg:
		return stubs.Field(holder, int(first)+int(scale)*int(e.g.At(args[1].Value).Aux))
	case e.operand(args[0]) == Imm(0): // outside the heap
		return Indexed(base, gpr(args[1]), scale, first)
	}
	array, position := origin{value: args[0].Value}, origin{args[1].Value, scale}
	switch {
	case e.addressed == array:
	case args[0].Reg == regalloc.NoReg:
		e.move(ir.Ref, scratch, e.operand(args[0]))
		e.macros.LoadOrigin(scratch, scratch)
	case e.addressed == position || e.nextShares(position, array.value):
		if e.addressed != position {
			e.Lea(S64, scratch, Indexed(base, gpr(args[1]), scale, 0))
		}
		e.addressed = position
		return Indexed(scratch, holder, 1<<object.RefShift, first)
	default:
		e.macros.LoadOrigin(scratch, holder)
	}
	e.addressed = array
	return Indexed(scratch, gpr(args[1]), scale, first)
}

// nextShares reports whether the next access is soon, and to the same position of another object.
func (e *Emitter) nextShares(position origin, holder ir.ID) bool {
	const soon = 8
	for _, in := range e.rest[1:min(len(e.rest), soon)] {
		if scale, _, isIndexed := indexing(e.g.At(in.Value)); isIndexed {
			args := e.program.Operands(in.Args)
			return args[0].Value != holder && position == origin{args[1].Value, scale}
		}
	}
	return false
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
