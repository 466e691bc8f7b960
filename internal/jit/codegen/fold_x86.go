//go:build !arm64

package codegen

// One instruction can load and compare, load and compute, or mask and test. A value that only the next instruction uses
// leaves its work to that, if the two fit. Its arguments are still in their registers then.

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// folded is a value that has not been computed: what is in a place, or those of its bits that are in a mask.
type folded struct {
	value       ir.ID
	place, mask Operand
}

// source is operand for an instruction that can take a folded value.
func (e *Emitter) source(o regalloc.Operand) Operand {
	if o.Value == e.folded.value {
		return e.folded.place
	}
	return e.operand(o)
}

// leavesToNext reports whether the next instruction will do the work of the current one, and arranges for that.
func (e *Emitter) leavesToNext(v *ir.Value, args []regalloc.Operand) bool {
	in := &e.rest[0]
	if e.folded.value != 0 || e.uses[in.Value] != 1 || e.program.Homes[in.Value] != regalloc.NoHome {
		return false
	}
	next := &e.rest[1]
	user, operands := e.g.At(next.Value), e.program.Operands(next.Args)
	if next.Value == 0 || len(operands) < 2 || operands[0].Value != in.Value && operands[1].Value != in.Value {
		return false
	}
	isSecond := operands[1].Value == in.Value
	switch user.Op {
	case ir.If, ir.Guard, ir.Test, ir.Select:
		if _, isInMemory := e.operand(operands[1]).(Address); isInMemory || v.Type.IsFloat() {
			return false
		}
		if v.Op == ir.And && user.Cond <= ir.NotEqual && e.operand(operands[1]) == Imm(0) {
			return e.foldMask(in.Value, args)
		}
		return e.foldLoad(in.Value, args)
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Div:
		if v.Op == ir.LoadElement && v.Kind == classfile.Byte && user.Op == ir.And && e.operand(operands[1]) == Imm(0xff) {
			e.folded = folded{value: in.Value, place: e.address(v, args)}
			return true
		}
		// An integer result in any other register might overwrite the address first.
		return isSecond && (v.Type.IsFloat() || user.Op != ir.Div && next.Result == operands[0].Reg) && e.foldLoad(in.Value, args)
	case ir.Lanewise:
		// An int position is an array's. Other memory can fault, and only a plain move is stepped over then.
		isFromArray := v.Op == ir.LoadVector && v.Aux == ir.VectorBytes && e.typeOf(args[1]) == ir.Int
		if op := ir.Op(user.Aux); !isSecond || !isFromArray || op == ir.Select || op == ir.Test {
			return false
		}
		e.folded = folded{value: in.Value, place: e.address(v, args)}
		return true
	default:
		return false
	}
}

func (e *Emitter) foldMask(id ir.ID, args []regalloc.Operand) bool {
	mask := e.operand(args[1])
	if constant, isConstant := mask.(Imm); args[1].Reg != regalloc.NoReg || isConstant && constant == Imm(int32(constant)) {
		e.folded = folded{id, gpr(args[0]), mask}
	}
	return e.folded.value != 0
}

func (e *Emitter) foldLoad(id ir.ID, args []regalloc.Operand) bool {
	switch v := e.g.At(id); {
	case v.Op == ir.ClassOf:
		e.folded = folded{value: id, place: e.field(args[0], object.ClassOffset)}
	case v.Op == ir.Length:
		e.folded = folded{value: id, place: e.field(args[0], object.LengthOffset)}
	case v.Op == ir.Metadata:
		e.folded = folded{value: id, place: stubs.Metadata(gpr(args[0]), int(v.Aux))}
	case (v.Op == ir.Load || v.Op == ir.LoadElement) && sizeOfKind(v.Kind) >= S32:
		e.folded = folded{value: id, place: e.address(v, args)}
	}
	return e.folded.value != 0
}
