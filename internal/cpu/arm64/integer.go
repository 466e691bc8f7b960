package arm64

import "math/bits"

// FitsArithmetic reports whether an addition, a subtraction or a comparison can carry a constant.
func FitsArithmetic(i Imm) bool {
	n := uint64(max(i, -i))
	return n < 1<<12 || n&^(0xfff<<12) == 0
}

// FitsLogical reports whether And, Orr, Eor and Tst can carry a constant.
func FitsLogical(size Size, i Imm) bool {
	_, fits := bitPattern(size, i)
	return fits
}

// bitPattern encodes a constant that repeats one element of 2 to 64 bits, in which the ones form a run that may wrap.
func bitPattern(size Size, i Imm) (field uint32, fits bool) {
	n := uint64(i)
	if size < S64 {
		n = n<<32 | n&(1<<32-1)
	}
	if n == 0 || ^n == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(n &^ bits.RotateLeft64(n, 1))
	turned := bits.RotateLeft64(n, -start)
	ones := bits.TrailingZeros64(^turned)
	element := min(ones+bits.TrailingZeros64(turned>>ones), 64)
	if bits.RotateLeft64(n, element) != n {
		return 0, false
	}
	return uint32(element/64<<22 | -start&(element-1)<<16 | (-2*element|(ones-1))&63<<10), true
}

func secondRegister(size Size, m Operand) uint32 {
	if r, isPlain := m.(Register); isPlain {
		return uint32(r) << 16
	}
	s := m.(Shifted)
	need(uint32(s.Count) < size.bits(), "shift is too long")
	return uint32(s.Shift)<<22 | uint32(s.Register)<<16 | uint32(s.Count)<<10
}

const subtracts, setsFlags = 1 << 30, 1 << 29

func (a *Assembler) arithmetic(op uint32, size Size, d, n Register, m Operand) {
	i, isConstant := m.(Imm)
	if !isConstant {
		a.emit(0x0b000000 | op | size.wide()<<31 | secondRegister(size, m) | fields(d, n, none))
		return
	}
	i = i.Signed(size)
	need(FitsArithmetic(i), "constant is too large")
	need(n != ZR && (d != ZR || op&setsFlags != 0), "ZR would be the stack pointer")
	if i < 0 {
		op, i = op^subtracts, -i
	}
	if i >= 1<<12 {
		op, i = op|1<<22, i>>12
	}
	a.emit(0x11000000 | op | size.wide()<<31 | uint32(i)<<10 | fields(d, n, none))
}

// Add sets d to n + m.
func (a *Assembler) Add(size Size, d, n Register, m Operand) { a.arithmetic(0, size, d, n, m) }

// GetSP copies the CPU's stack pointer, which has ZR's number.
func (a *Assembler) GetSP(d Register) { a.emit(0x91000000 | fields(d, ZR, none)) }

// SetSP changes it.
func (a *Assembler) SetSP(n Register) { a.emit(0x91000000 | fields(ZR, n, none)) }

// Adds is Add, and sets the flags.
func (a *Assembler) Adds(size Size, d, n Register, m Operand) { a.arithmetic(setsFlags, size, d, n, m) }

// Sub sets d to n - m.
func (a *Assembler) Sub(size Size, d, n Register, m Operand) { a.arithmetic(subtracts, size, d, n, m) }

// Subs is Sub, and sets the flags.
func (a *Assembler) Subs(size Size, d, n Register, m Operand) {
	a.arithmetic(subtracts|setsFlags, size, d, n, m)
}

// Cmp sets the flags from n - m.
func (a *Assembler) Cmp(size Size, n Register, m Operand) { a.Subs(size, ZR, n, m) }

// Neg sets d to -m.
func (a *Assembler) Neg(size Size, d, m Register) { a.Sub(size, d, ZR, m) }

// Adc sets d to n + m + the carry.
func (a *Assembler) Adc(size Size, d, n, m Register) { a.sized(0x1a000000, size, d, n, m) }

// Sbcs sets d to n - m - the borrow, and sets the flags.
func (a *Assembler) Sbcs(size Size, d, n, m Register) { a.sized(0x7a000000, size, d, n, m) }

func (a *Assembler) logical(op uint32, size Size, d, n Register, m Operand) {
	i, isConstant := m.(Imm)
	if !isConstant {
		a.sized(0x0a000000|op<<29|secondRegister(size, m), size, d, n, none)
		return
	}
	pattern, fits := bitPattern(size, i)
	need(fits, "constant is no pattern of bits")
	a.sized(0x12000000|op<<29|pattern, size, d, n, none)
}

// And sets d to n & m.
func (a *Assembler) And(size Size, d, n Register, m Operand) { a.logical(0, size, d, n, m) }

// Orr sets d to n | m.
func (a *Assembler) Orr(size Size, d, n Register, m Operand) { a.logical(1, size, d, n, m) }

// Eor sets d to n ^ m.
func (a *Assembler) Eor(size Size, d, n Register, m Operand) { a.logical(2, size, d, n, m) }

// Tst sets the flags from n & m.
func (a *Assembler) Tst(size Size, n Register, m Operand) { a.logical(3, size, ZR, n, m) }

// Mvn sets d to ^m.
func (a *Assembler) Mvn(size Size, d, m Register) { a.sized(0x2a200000, size, d, ZR, m) }

func (a *Assembler) sized(op uint32, size Size, d, n, m Register) {
	a.emit(op | size.wide()<<31 | fields(d, n, m))
}

// Mov copies a register, or makes a constant in MovLength instructions.
func (a *Assembler) Mov(size Size, d Register, m Operand) {
	const movn, movz, movk = 0x12800000, 0x52800000, 0x72800000
	i, isConstant := m.(Imm)
	if !isConstant {
		a.Orr(size, d, ZR, m)
		return
	}
	count, filler := halfWords(size, i)
	if count > 1 && FitsLogical(size, i) {
		a.Orr(size, d, ZR, i)
		return
	}
	op, inverted := uint32(movz), filler
	if filler != 0 {
		op = movn
	}
	for part := range size.bits() / 16 {
		if half := uint16(i >> (16 * part)); half != filler || count == 0 && part == 0 {
			a.sized(op|part<<21|uint32(half^inverted)<<5, size, d, none, none)
			op, inverted = movk, 0
		}
	}
}

// MovLength is the number of instructions that Mov takes for a constant.
func MovLength(size Size, i Imm) int {
	if count, _ := halfWords(size, i); count > 1 && !FitsLogical(size, i) {
		return count
	}
	return 1
}

// halfWords counts the parts of a constant that differ from the commoner of all zeroes and all ones.
func halfWords(size Size, i Imm) (count int, filler uint16) {
	var notZeroes, notOnes int
	for part := range size.bits() / 16 {
		half := uint16(i >> (16 * part))
		notZeroes, notOnes = notZeroes+int(min(half, 1)), notOnes+int(min(^half, 1))
	}
	if notOnes < notZeroes {
		return notOnes, 0xffff
	}
	return notZeroes, 0
}

const sbfm, ubfm = 0x13000000, 0x53000000

func (a *Assembler) bitField(op uint32, size Size, d, n Register, rotation, last uint32) {
	a.sized(op|size.wide()<<22|rotation<<16|last<<10, size, d, n, none)
}

// Shift moves the bits of n by a count, of which only the low 5 or 6 bits matter.
func (a *Assembler) Shift(kind Shift, size Size, d, n Register, count Operand) {
	i, isConstant := count.(Imm)
	last := size.bits() - 1
	switch by := uint32(i) & last; {
	case !isConstant:
		a.sized(0x1ac02000|uint32(kind)<<10, size, d, n, count.(Register))
	case kind == LSL:
		a.bitField(ubfm, size, d, n, -by&last, last-by)
	case kind == LSR:
		a.bitField(ubfm, size, d, n, by, last)
	case kind == ASR:
		a.bitField(sbfm, size, d, n, by, last)
	default:
		a.sized(0x13800000|size.wide()<<22|by<<10, size, d, n, n)
	}
}

// Ubfx sets d to width bits of n, from the lowest on.
func (a *Assembler) Ubfx(size Size, d, n Register, lowest, width uint32) {
	need(width > 0 && lowest+width <= size.bits(), "field is too wide")
	a.bitField(ubfm, size, d, n, lowest, lowest+width-1)
}

// Uxt widens the low 8 or 16 bits of n with zeroes.
func (a *Assembler) Uxt(from Size, d, n Register) { a.Ubfx(S32, d, n, 0, 8*uint32(from)) }

// Sxt widens the low bits of n with their sign.
func (a *Assembler) Sxt(to, from Size, d, n Register) {
	a.bitField(sbfm, to, d, n, 0, 8*uint32(from)-1)
}

// Madd sets d to addend + n*m.
func (a *Assembler) Madd(size Size, d, n, m, addend Register) {
	a.sized(0x1b000000|uint32(addend)<<10, size, d, n, m)
}

// Msub sets d to minuend - n*m.
func (a *Assembler) Msub(size Size, d, n, m, minuend Register) {
	a.sized(0x1b008000|uint32(minuend)<<10, size, d, n, m)
}

// Mul sets d to n*m.
func (a *Assembler) Mul(size Size, d, n, m Register) { a.Madd(size, d, n, m, ZR) }

// Smull sets d to the whole product of two signed ints.
func (a *Assembler) Smull(d, n, m Register) { a.emit(0x9b207c00 | fields(d, n, m)) }

// Smulh sets d to the upper half of the product of two signed longs.
func (a *Assembler) Smulh(d, n, m Register) { a.emit(0x9b407c00 | fields(d, n, m)) }

// Umulh is Smulh for unsigned ones.
func (a *Assembler) Umulh(d, n, m Register) { a.emit(0x9bc07c00 | fields(d, n, m)) }

// Sdiv divides signed integers. It never traps, and overflows as Java does.
func (a *Assembler) Sdiv(size Size, d, n, m Register) { a.sized(0x1ac00c00, size, d, n, m) }

// Udiv divides unsigned integers.
func (a *Assembler) Udiv(size Size, d, n, m Register) { a.sized(0x1ac00800, size, d, n, m) }

// Clz counts leading zeroes.
func (a *Assembler) Clz(size Size, d, n Register) { a.sized(0x5ac01000, size, d, n, none) }

// Rbit reverses bits.
func (a *Assembler) Rbit(size Size, d, n Register) { a.sized(0x5ac00000, size, d, n, none) }

// Rev reverses bytes.
func (a *Assembler) Rev(size Size, d, n Register) {
	a.sized(0x5ac00800|size.wide()<<10, size, d, n, none)
}

// Crc32 adds some bytes of m to the checksum n, with Castagnoli's polynomial or else zlib's.
func (a *Assembler) Crc32(castagnoli bool, size Size, d, n, m Register) {
	op := 0x1ac04000 | size.log()<<10
	if castagnoli {
		op |= 1 << 12
	}
	a.sized(op, size, d, n, m)
}

// Csel sets d to yes if the flags meet a condition, and else to no.
func (a *Assembler) Csel(c Condition, size Size, d, yes, no Register) {
	a.sized(0x1a800000|uint32(c)<<12, size, d, yes, no)
}

// Cset sets d to 1 if the flags meet a condition, and else to 0.
func (a *Assembler) Cset(c Condition, d Register) {
	a.sized(0x1a800400|uint32(c.Negate())<<12, S32, d, ZR, ZR)
}

// Cneg sets d to -n if the flags meet a condition, and else to n.
func (a *Assembler) Cneg(c Condition, size Size, d, n Register) {
	a.sized(0x5a800400|uint32(c.Negate())<<12, size, d, n, n)
}
