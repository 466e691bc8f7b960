package x86

// Mov copies src to dst. It never changes the flags, so zero is a real move.
func (a *Assembler) Mov(size Size, dst, src Operand) {
	value, isImm := src.(Imm)
	if !isImm {
		a.eitherWay(size, 0x88, dst, src)
		return
	}
	r, isRegister := dst.(Register)
	if isRegister && size == S64 && value == Imm(uint32(value)) {
		size = S32 // Writing the low half clears the high one.
	}
	switch {
	case isRegister && size == S64 && !fitsInt32(int64(value)):
		a.emitShort(S64, 0xb8, r)
		a.Data64(uint64(value))
		return
	case isRegister && size == S8:
		a.emitShort(S8, 0xb0, r)
	case isRegister && size != S64:
		a.emitShort(size, 0xb8, r)
	default:
		a.emitSized(size, 0xc6, extension(0), integerPlace(size, dst))
	}
	a.immediate(size, value.signed(size))
}

// eitherWay encodes the families where op stores a register and op+2 loads one.
func (a *Assembler) eitherWay(size Size, op opcode, dst, src Operand) {
	if _, fromMemory := src.(Address); fromMemory {
		a.fromRegister(size, op+2, src, dst)
	} else {
		a.fromRegister(size, op, dst, src)
	}
}

// eitherOrder encodes the instructions whose operands commute.
func (a *Assembler) eitherOrder(size Size, op opcode, dst, src Operand) {
	if _, fromMemory := src.(Address); fromMemory {
		dst, src = src, dst
	}
	a.fromRegister(size, op, dst, src)
}

func (a *Assembler) fromRegister(size Size, op opcode, rm, reg Operand) {
	r, ok := reg.(Register)
	if !ok {
		panic("x86: operand must be a Register")
	}
	a.emitSized(size, op, r.field(size), integerPlace(size, rm))
}

// arithmetic encodes the eight classic operations, which differ by a digit.
func (a *Assembler) arithmetic(digit uint8, size Size, dst, src Operand) {
	family := opcode(digit) << 3
	imm, isImm := src.(Imm)
	if !isImm {
		a.eitherWay(size, family, dst, src)
		return
	}
	value, rm := imm.signed(size), integerPlace(size, dst)
	switch {
	case size != S8 && fitsInt8(value):
		a.emit(size, 0x83, extension(digit), rm)
		size = S8
	case rm.isAccumulator():
		a.head(size, (family + 4).sized(size), 0)
	default:
		a.emitSized(size, 0x80, extension(digit), rm)
	}
	a.immediate(size, value)
}

// Add sets dst to dst + src.
func (a *Assembler) Add(size Size, dst, src Operand) { a.arithmetic(0, size, dst, src) }

// Or sets dst to dst | src.
func (a *Assembler) Or(size Size, dst, src Operand) { a.arithmetic(1, size, dst, src) }

// Adc sets dst to dst + src + carry.
func (a *Assembler) Adc(size Size, dst, src Operand) { a.arithmetic(2, size, dst, src) }

// Sbb sets dst to dst - src - carry.
func (a *Assembler) Sbb(size Size, dst, src Operand) { a.arithmetic(3, size, dst, src) }

// And sets dst to dst & src.
func (a *Assembler) And(size Size, dst, src Operand) { a.arithmetic(4, size, dst, src) }

// Sub sets dst to dst - src.
func (a *Assembler) Sub(size Size, dst, src Operand) { a.arithmetic(5, size, dst, src) }

// Xor sets dst to dst ^ src.
func (a *Assembler) Xor(size Size, dst, src Operand) { a.arithmetic(6, size, dst, src) }

// Cmp sets the flags from dst - src.
func (a *Assembler) Cmp(size Size, dst, src Operand) { a.arithmetic(7, size, dst, src) }

// Test sets the flags from dst & src.
func (a *Assembler) Test(size Size, dst, src Operand) {
	imm, isImm := src.(Imm)
	if !isImm {
		a.eitherOrder(size, 0x84, dst, src)
		return
	}
	if rm := integerPlace(size, dst); rm.isAccumulator() {
		a.head(size, opcode(0xa8).sized(size), 0)
	} else {
		a.emitSized(size, 0xf6, extension(0), rm)
	}
	a.immediate(size, imm.signed(size))
}

// Xchg swaps its operands, atomically if one is in memory.
func (a *Assembler) Xchg(size Size, dst, src Operand) { a.eitherOrder(size, 0x86, dst, src) }

// Xadd adds the register src to dst, and leaves the old dst in src.
func (a *Assembler) Xadd(size Size, dst, src Operand) { a.fromRegister(size, 0x0fc0, dst, src) }

// Cmpxchg stores the register src if dst equals RAX, and else loads dst into RAX.
func (a *Assembler) Cmpxchg(size Size, dst, src Operand) { a.fromRegister(size, 0x0fb0, dst, src) }

// Movzx zero-extends src to all 64 bits of dst.
func (a *Assembler) Movzx(from Size, dst Register, src Operand) {
	if from >= S32 {
		a.emitWide(from, 0x8b, dst, src)
		return
	}
	a.emit(S32, opcode(0x0fb6).sized(from), dst.field(S32), integerPlace(from, src))
}

// Movsx sign-extends src into dst.
func (a *Assembler) Movsx(to, from Size, dst Register, src Operand) {
	switch {
	case from > to:
		panic("x86: Movsx cannot narrow")
	case from == to:
		a.Mov(to, dst, src)
	case from == S32:
		a.emitWide(to, 0x63, dst, src)
	default:
		a.emit(to, opcode(0x0fbe).sized(from), dst.field(to), integerPlace(from, src))
	}
}

// Lea sets dst to the address itself.
func (a *Assembler) Lea(size Size, dst Register, src Address) { a.emitWide(size, 0x8d, dst, src) }

// LeaLabel sets dst to the absolute address of a label, relative to RIP.
func (a *Assembler) LeaLabel(dst Register, target Label) {
	a.head(S64, 0x8d, dst.field(S64).rex)
	a.bytes(uint8(dst&7)<<3 | rmRIP)
	a.displacement(S32, target)
}

func (a *Assembler) unary(op opcode, digit uint8, size Size, operand Operand) {
	a.emitSized(size, op, extension(digit), integerPlace(size, operand))
}

// Inc adds one, and keeps the carry flag.
func (a *Assembler) Inc(size Size, dst Operand) { a.unary(0xfe, 0, size, dst) }

// Dec subtracts one, and keeps the carry flag.
func (a *Assembler) Dec(size Size, dst Operand) { a.unary(0xfe, 1, size, dst) }

// Not inverts every bit.
func (a *Assembler) Not(size Size, dst Operand) { a.unary(0xf6, 2, size, dst) }

// Neg sets dst to -dst.
func (a *Assembler) Neg(size Size, dst Operand) { a.unary(0xf6, 3, size, dst) }

// Mul sets RDX:RAX to the unsigned product of RAX and src.
func (a *Assembler) Mul(size Size, src Operand) { a.unary(0xf6, 4, size, src) }

// ImulWide sets RDX:RAX to the signed product of RAX and src.
func (a *Assembler) ImulWide(size Size, src Operand) { a.unary(0xf6, 5, size, src) }

// Div divides RDX:RAX by src, unsigned: the quotient is in RAX, the remainder in RDX.
func (a *Assembler) Div(size Size, src Operand) { a.unary(0xf6, 6, size, src) }

// Idiv is the signed Div. It faults on overflow as well as on zero.
func (a *Assembler) Idiv(size Size, src Operand) { a.unary(0xf6, 7, size, src) }

// Imul sets dst to dst * src.
func (a *Assembler) Imul(size Size, dst Register, src Operand) { a.emitWide(size, 0x0faf, dst, src) }

// ImulImm sets dst to src * factor.
func (a *Assembler) ImulImm(size Size, dst Register, src Operand, factor int32) {
	value := Imm(factor).signed(size)
	if fitsInt8(value) {
		a.emitWide(size, 0x6b, dst, src)
		size = S8
	} else {
		a.emitWide(size, 0x69, dst, src)
	}
	a.immediate(size, value)
}

func (a *Assembler) shift(digit uint8, size Size, dst, count Operand) {
	if r, ok := count.(Register); ok && r == RCX {
		a.unary(0xd2, digit, size, dst)
		return
	}
	switch n, ok := count.(Imm); {
	case !ok:
		panic("x86: a shift count is an Imm or RCX")
	case n == 1:
		a.unary(0xd0, digit, size, dst)
	default:
		a.unary(0xc0, digit, size, dst)
		a.immediate(S8, n.signed(S8))
	}
}

// Rol rotates left by an Imm or by RCX.
func (a *Assembler) Rol(size Size, dst, count Operand) { a.shift(0, size, dst, count) }

// Ror rotates right by an Imm or by RCX.
func (a *Assembler) Ror(size Size, dst, count Operand) { a.shift(1, size, dst, count) }

// Shl shifts left by an Imm or by RCX.
func (a *Assembler) Shl(size Size, dst, count Operand) { a.shift(4, size, dst, count) }

// Shr shifts right by an Imm or by RCX, filling with zeros.
func (a *Assembler) Shr(size Size, dst, count Operand) { a.shift(5, size, dst, count) }

// Sar shifts right by an Imm or by RCX, filling with the sign.
func (a *Assembler) Sar(size Size, dst, count Operand) { a.shift(7, size, dst, count) }

// SignExtendAccumulator fills RDX with the sign of RAX, ready for Idiv.
func (a *Assembler) SignExtendAccumulator(size Size) {
	if size == S8 {
		panic("x86: instruction has no byte form")
	}
	a.head(size, 0x99, 0)
}

// Cmov copies src to dst if cond holds. It reads src either way.
func (a *Assembler) Cmov(cond Condition, size Size, dst Register, src Operand) {
	a.emitWide(size, 0x0f40+opcode(cond), dst, src)
}

// Set sets the byte dst to 1 if cond holds, and else to 0.
func (a *Assembler) Set(cond Condition, dst Operand) {
	a.emit(S8, 0x0f90+opcode(cond), extension(0), integerPlace(S8, dst))
}

// Bswap reverses the bytes of a 32-bit or 64-bit register.
func (a *Assembler) Bswap(size Size, r Register) {
	requireWord(size)
	a.emitShort(size, 0x0fc8, r)
}

// Popcnt counts the set bits. It needs the POPCNT feature.
func (a *Assembler) Popcnt(size Size, dst Register, src Operand) {
	a.emitWide(size, prefixF3|0x0fb8, dst, src)
}

// Lzcnt counts the leading zeros. A CPU without LZCNT runs it as Bsr.
func (a *Assembler) Lzcnt(size Size, dst Register, src Operand) {
	a.emitWide(size, prefixF3|0x0fbd, dst, src)
}

// Tzcnt counts the trailing zeros. A CPU without BMI1 runs it as Bsf.
func (a *Assembler) Tzcnt(size Size, dst Register, src Operand) {
	a.emitWide(size, prefixF3|0x0fbc, dst, src)
}

// Bsf finds the lowest set bit, and sets the zero flag if there is none.
func (a *Assembler) Bsf(size Size, dst Register, src Operand) { a.emitWide(size, 0x0fbc, dst, src) }

// Bsr finds the highest set bit, and sets the zero flag if there is none.
func (a *Assembler) Bsr(size Size, dst Register, src Operand) { a.emitWide(size, 0x0fbd, dst, src) }

// Btc flips one bit, and leaves its old value in the carry flag.
func (a *Assembler) Btc(size Size, dst Operand, bit uint8) { a.bitTest(7, size, dst, bit) }

// Bts copies a bit to the carry flag, and sets it.
func (a *Assembler) Bts(size Size, dst Operand, bit uint8) { a.bitTest(5, size, dst, bit) }

// NopWithWord is a no-op of seven bytes, whose last four are free to hold data.
func (a *Assembler) NopWithWord() { a.bytes(0x0f, 0x1f, 0x80, 0, 0, 0, 0) }

func (a *Assembler) bitTest(operation byte, size Size, dst Operand, bit uint8) {
	if size == S8 {
		panic("x86: instruction has no byte form")
	}
	a.emit(size, 0x0fba, extension(operation), integerPlace(size, dst))
	a.bytes(bit)
}

func requireWord(size Size) {
	if size != S32 && size != S64 {
		panic("x86: size must be S32 or S64")
	}
}

// Prefetch starts to load a line.
func (a *Assembler) Prefetch(at Address) { a.emit(S32, 0x0f18, extension(1), integerPlace(S8, at)) }
