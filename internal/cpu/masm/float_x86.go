//go:build !arm64

package masm

import "github.com/bromovm/bromo/internal/cpu/x86"

// MoveFloat copies between floating-point registers and memory.
func (a *Assembler) MoveFloat(size Size, dst, src Operand) { a.cpu.Movs(size, dst, src) }

// MoveBits copies between a floating-point register and a general one, with no conversion.
func (a *Assembler) MoveBits(size Size, dst, src Operand) { a.cpu.Movd(size, dst, src) }

// ComputeFloat sets dst to dst op src, for Add, Sub, Mul and Div.
func (a *Assembler) ComputeFloat(op Operator, size Size, dst Float, src Operand) {
	switch op {
	case Add:
		a.cpu.Adds(size, dst, src)
	case Sub:
		a.cpu.Subs(size, dst, src)
	case Mul:
		a.cpu.Muls(size, dst, src)
	case Div:
		a.cpu.Divs(size, dst, src)
	default:
		panic("masm: no such floating-point operation")
	}
}

// SquareRoot sets dst to the root of src.
func (a *Assembler) SquareRoot(size Size, dst, src Float) { a.cpu.Sqrts(size, dst, src) }

// NegateFloat flips the sign bit.
func (a *Assembler) NegateFloat(size Size, f Float) {
	a.cpu.Movd(size, Scratch, f)
	a.cpu.Btc(size, Scratch, uint8(size)*8-1)
	a.cpu.Movd(size, f, Scratch)
}

// OrderFloats is Order for floating point, where a NaN gives unordered, which is -1 or 1.
func (a *Assembler) OrderFloats(size Size, dst Register, x, y Float, unordered int) {
	// A NaN reads as "below".
	if unordered < 0 {
		a.cpu.Ucomis(size, x, y)
		a.signOf(dst, Above, Below)
	} else {
		a.cpu.Ucomis(size, y, x)
		a.signOf(dst, Below, Above)
	}
}

// IntegerToFloat converts a signed integer.
func (a *Assembler) IntegerToFloat(to, from Size, dst Float, src Register) {
	a.cpu.Xorps(dst, dst) // the conversion would otherwise wait for dst's old value
	a.cpu.Cvtsi2s(to, from, dst, src)
}

// FloatToFloat converts between float and double, in place.
func (a *Assembler) FloatToFloat(to Size, f Float) { a.cpu.Cvts2s(to, f, f) }

// FloatToInteger truncates as Java does: it saturates, and NaN gives zero. It destroys F1.
func (a *Assembler) FloatToInteger(to, from Size, dst Register, src Float) {
	nan, done := a.NewLabel(), a.NewLabel()
	a.cpu.Cvtts2si(to, from, dst, src)
	a.cpu.Cmp(to, dst, Imm(1)) // overflows only for the most negative integer, which also means "out of range"
	a.cpu.JccShort(x86.NoOverflow, done)
	a.cpu.Xorps(F1, F1)
	a.cpu.Ucomis(from, src, F1)
	a.cpu.JccShort(x86.Parity, nan)
	a.cpu.JccShort(Below, done)
	a.cpu.Not(to, dst)
	a.cpu.JmpShort(done)
	a.Bind(nan)
	a.cpu.Xor(S32, dst, dst)
	a.Bind(done)
}

// VectorsTruncateAsJava says whether converting lanes to ints saturates, and gives zero for NaN.
const VectorsTruncateAsJava = false

// MoveVector copies the low 16 bytes of a float register to memory, or back.
func (a *Assembler) MoveVector(dst, src Operand) { a.cpu.Movups(dst, src) }
