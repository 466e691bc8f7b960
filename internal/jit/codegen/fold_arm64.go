package codegen

// One instruction can shift and add, multiply and add, shift and mask, or mask and test. A value that only the next
// instruction uses leaves its work to that, if the two fit. Its arguments are still in their registers then.

import (
	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// leavesToNext reports whether the next instruction will do the work of the current one, and arranges for that.
func (e *Emitter) leavesToNext(v *ir.Value, args []regalloc.Operand) bool {
	if v.Op < ir.Add || v.Op > ir.Ushr || v.Type.IsFloat() {
		return false
	}
	in, next := &e.rest[0], &e.rest[1]
	if e.folded != nil || next.Value == 0 || e.uses[in.Value] != 1 || e.program.Homes[in.Value] != regalloc.NoHome || len(args) != 2 {
		return false
	}
	user, operands := e.g.At(next.Value), e.program.Operands(next.Args)
	if len(operands) < 2 || operands[0].Value != in.Value && operands[1].Value != in.Value {
		return false
	}
	constant, byConstant := e.operand(args[1]).(Imm)
	other, withConstant := e.operand(operands[1]).(Imm)
	mayBeSecond := !withConstant && (operands[1].Value == in.Value || user.Op.Commutes())
	fits := false
	switch isShift := ir.Shl <= v.Op && v.Op <= ir.Ushr && byConstant; user.Op {
	case ir.Add, ir.Sub:
		fits = mayBeSecond && (isShift || v.Op == ir.Mul && !byConstant)
	case ir.And, ir.Or, ir.Xor:
		isField := user.Op == ir.And && v.Op == ir.Ushr && other > 0 && other&(other+1) == 0
		fits = isShift && (mayBeSecond || isField)
	case ir.If, ir.Guard, ir.Test, ir.Select:
		fits = v.Op == ir.And && withConstant && other == 0 && user.Cond <= ir.NotEqual && (!byConstant || FitsLogical(sizeOf(v.Type), constant))
	}
	if fits {
		e.folded = in
	}
	return fits
}
