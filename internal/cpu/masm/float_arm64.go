package masm

import "github.com/bromovm/bromo/internal/cpu/arm64"

// MoveBits copies between a floating-point register and a general one, with no conversion.
func (a *Assembler) MoveBits(size Size, dst, src Operand) {
	if f, toFloat := dst.(Float); toFloat {
		a.cpu.FmovIn(size, f, src.(Register))
	} else {
		a.cpu.FmovOut(size, dst.(Register), src.(Float))
	}
}

// ComputeFloat sets dst to dst op src, for Add, Sub, Mul and Div.
func (a *Assembler) ComputeFloat(op Operator, size Size, dst, src Float) {
	a.cpu.Float([...]arm64.Scalar{Add: arm64.Fadd, Sub: arm64.Fsub, Mul: arm64.Fmul, Div: arm64.Fdiv}[op], size, dst, dst, src)
}

// SquareRoot sets dst to the root of src.
func (a *Assembler) SquareRoot(size Size, dst, src Float) {
	a.cpu.FloatUnary(arm64.Fsqrt, size, dst, src)
}

// NegateFloat flips the sign bit.
func (a *Assembler) NegateFloat(size Size, f Float) { a.cpu.FloatUnary(arm64.Fneg, size, f, f) }

// OrderFloats is Order for floating point, where a NaN gives unordered, which is -1 or 1.
func (a *Assembler) OrderFloats(size Size, dst Register, x, y Float, unordered int) {
	a.cpu.Fcmp(size, x, y)
	if unordered < 0 {
		a.signOf(dst, Less)
	} else {
		a.signOf(dst, Below)
	}
}

// IntegerToFloat converts a signed integer.
func (a *Assembler) IntegerToFloat(to, from Size, dst Float, src Register) {
	a.cpu.Scvtf(to, from, dst, src)
}

// FloatToFloat converts between float and double, in place.
func (a *Assembler) FloatToFloat(to Size, f Float) { a.cpu.Fcvt(to, f, f) }

// FloatToInteger truncates as Java does: it saturates, and NaN gives zero.
func (a *Assembler) FloatToInteger(to, from Size, dst Register, src Float) {
	a.cpu.Fcvtzs(to, from, dst, src)
}

// VectorsTruncateAsJava says whether converting lanes to ints saturates, and gives zero for NaN.
const VectorsTruncateAsJava = true
