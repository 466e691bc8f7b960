package arm64

// Scalar is an operation on floating-point numbers.
type Scalar uint32

// Those from Fabs on take one operand.
const (
	Fadd Scalar = 0x1e202800
	Fsub Scalar = 0x1e203800
	Fmul Scalar = 0x1e200800
	Fdiv Scalar = 0x1e201800
	Fmax Scalar = 0x1e204800
	Fmin Scalar = 0x1e205800

	Fabs   Scalar = 0x1e20c000
	Fneg   Scalar = 0x1e214000
	Fsqrt  Scalar = 0x1e21c000
	Frintn Scalar = 0x1e244000
	Frintp Scalar = 0x1e24c000
	Frintm Scalar = 0x1e254000
)

// Float sets d to n op m.
func (a *Assembler) Float(op Scalar, size Size, d, n, m Vector) {
	a.emit(uint32(op) | size.wide()<<22 | fields(d, n, m))
}

// FloatUnary sets d to op n.
func (a *Assembler) FloatUnary(op Scalar, size Size, d, n Vector) { a.Float(op, size, d, n, 0) }

// Fmadd sets d to addend + n*m, rounding once.
func (a *Assembler) Fmadd(size Size, d, n, m, addend Vector) {
	a.Float(0x1f000000|Scalar(addend)<<10, size, d, n, m)
}

// Fcmp sets the flags. A NaN reads as Overflow, and also as Less and Above.
func (a *Assembler) Fcmp(size Size, n, m Vector) { a.Float(0x1e202000, size, 0, n, m) }

// Fcvt converts between float and double.
func (a *Assembler) Fcvt(to Size, d, n Vector) {
	a.emit(0x1e224000 | (1-to.wide())<<22 | to.wide()<<15 | fields(d, n, none))
}

func crossing(op uint32, integer, float Size) uint32 {
	return op | integer.wide()<<31 | float.wide()<<22
}

// Scvtf converts a signed integer.
func (a *Assembler) Scvtf(to, from Size, d Vector, n Register) {
	a.emit(crossing(0x1e220000, from, to) | fields(d, n, none))
}

// Fcvtzs truncates to an integer as Java does: it saturates, and NaN gives zero.
func (a *Assembler) Fcvtzs(to, from Size, d Register, n Vector) {
	a.emit(crossing(0x1e380000, to, from) | fields(d, n, none))
}

// FmovIn copies the bits of a general register, with zeroes above.
func (a *Assembler) FmovIn(size Size, d Vector, n Register) {
	a.emit(crossing(0x1e270000, size, size) | fields(d, n, none))
}

// FmovOut copies bits to a general register.
func (a *Assembler) FmovOut(size Size, d Register, n Vector) {
	a.emit(crossing(0x1e260000, size, size) | fields(d, n, none))
}

// smallFloat encodes the bits of a number that has an exponent from -3 to 4, and four bits of fraction.
func smallFloat(size Size, i Imm) (field uint32, fits bool) {
	fraction, bias := 23, uint64(127)
	if size == S64 {
		fraction, bias = 52, 1023
	}
	n := uint64(i)
	exponent := n >> fraction & (2*bias + 1)
	field = uint32(n>>(size.bits()-1)&1<<7 | n>>(fraction-4)&0x7f)
	return field, n&(1<<(fraction-4)-1) == 0 && bias-3 <= exponent && exponent <= bias+4
}

// FitsFloat reports whether FmovConstant can make the number that has these bits.
func FitsFloat(size Size, i Imm) bool {
	_, fits := smallFloat(size, i)
	return fits || i == 0
}

// FmovConstant makes the number that has these bits. Zero clears the whole vector.
func (a *Assembler) FmovConstant(size Size, d Vector, i Imm) {
	need(FitsFloat(size, i), "constant does not fit")
	if field, _ := smallFloat(size, i); i != 0 {
		a.Float(0x1e201000|Scalar(field)<<13, size, d, 0, 0)
	} else {
		a.emit(0x6f00e400 | uint32(d))
	}
}
