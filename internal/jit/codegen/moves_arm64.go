package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

func vector(o regalloc.Operand) Vector { return Vector(o.Reg - firstFloat) }

// fromSP names a frame's slot by the stack pointer, since only positive displacements go far.
func (e *Emitter) fromSP(place Operand) Operand {
	if at, ok := place.(Address); ok && at.Base == masm.FP && !at.Fits(S64) {
		return At(masm.SP, at.Disp+e.frameSize)
	}
	return place
}

// move copies between any two places, and leaves the flags alone.
func (e *Emitter) move(t ir.Type, to, from Operand) {
	size := sizeOf(t)
	_, toFloat := to.(Vector)
	_, toGeneral := to.(Register)
	_, fromFloat := from.(Vector)
	constant, isConstant := from.(Imm)
	switch {
	case to == from:
	case toFloat && isConstant && FitsFloat(size, constant):
		e.FmovConstant(size, to.(Vector), constant)
	case isConstant && (toFloat || toGeneral && MovLength(size, constant) > 2):
		e.LoadLiteral(size, to, e.literal(constant))
	case toFloat || fromFloat:
		e.macros.MoveFloat(size, e.fromSP(to), e.fromSP(from))
	default:
		e.macros.Move(size, e.fromSP(to), e.fromSP(from))
	}
}

func (e *Emitter) literal(bits Imm) Label {
	if e.literals[bits] == 0 {
		e.literals[bits] = e.later(func() { e.Data64(uint64(bits)) })
	}
	return e.literals[bits]
}
