package x86

// scalar returns op with the prefix that selects single or double precision.
func scalar(size Size, op opcode) opcode {
	requireWord(size)
	if size == S32 {
		return prefixF3 | op
	}
	return prefixF2 | op
}

func (a *Assembler) sse(op opcode, dst XMM, src Operand) {
	a.emit(S32, op, dst.field(), floatPlace(src))
}

// sseMove encodes the moves where op loads a register and op+1 stores one.
func (a *Assembler) sseMove(op opcode, dst, src Operand) {
	if x, ok := dst.(XMM); ok {
		a.sse(op, x, src)
	} else if x, ok := src.(XMM); ok {
		a.sse(op+1, x, dst)
	} else {
		panic("x86: one operand must be an XMM")
	}
}

// Movs moves a float or a double. Between registers it copies all 128 bits,
// which does not depend on the old value of dst.
func (a *Assembler) Movs(size Size, dst, src Operand) {
	_, toRegister := dst.(XMM)
	_, fromRegister := src.(XMM)
	if toRegister && fromRegister {
		a.sseMove(0x0f28, dst, src)
	} else {
		a.sseMove(scalar(size, 0x0f10), dst, src)
	}
}

// Movd moves raw bits between an XMM and a Register or memory.
func (a *Assembler) Movd(size Size, dst, src Operand) {
	requireWord(size)
	if x, ok := dst.(XMM); ok {
		a.emit(size, prefix66|0x0f6e, x.field(), integerPlace(size, src))
	} else if x, ok := src.(XMM); ok {
		a.emit(size, prefix66|0x0f7e, x.field(), integerPlace(size, dst))
	} else {
		panic("x86: one operand must be an XMM")
	}
}

// Movups moves 128 bits at any alignment.
func (a *Assembler) Movups(dst, src Operand) { a.sseMove(0x0f10, dst, src) }

// Adds sets dst to dst + src.
func (a *Assembler) Adds(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f58), dst, src) }

// Subs sets dst to dst - src.
func (a *Assembler) Subs(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f5c), dst, src) }

// Muls sets dst to dst * src.
func (a *Assembler) Muls(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f59), dst, src) }

// Divs sets dst to dst / src.
func (a *Assembler) Divs(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f5e), dst, src) }

// Mins sets dst to src unless dst is less.
func (a *Assembler) Mins(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f5d), dst, src) }

// Maxs sets dst to src unless dst is greater.
func (a *Assembler) Maxs(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f5f), dst, src) }

// Sqrts sets dst to the square root of src.
func (a *Assembler) Sqrts(size Size, dst XMM, src Operand) { a.sse(scalar(size, 0x0f51), dst, src) }

// Ucomis sets the flags as an unsigned Cmp does. A NaN makes Parity, Below and
// Equal all hold.
func (a *Assembler) Ucomis(size Size, dst XMM, src Operand) {
	requireWord(size)
	op := opcode(0x0f2e)
	if size == S64 {
		op |= prefix66
	}
	a.sse(op, dst, src)
}

// Xorps is a 128-bit exclusive or. An Address must be aligned to 16 bytes.
func (a *Assembler) Xorps(dst XMM, src Operand) { a.sse(0x0f57, dst, src) }

// Andps is a 128-bit and. An Address must be aligned to 16 bytes.
func (a *Assembler) Andps(dst XMM, src Operand) { a.sse(0x0f54, dst, src) }

// Cvtsi2s converts a signed integer to floating point.
func (a *Assembler) Cvtsi2s(to, from Size, dst XMM, src Operand) {
	requireWord(from)
	a.emit(from, scalar(to, 0x0f2a), dst.field(), integerPlace(from, src))
}

// Cvtts2si truncates to a signed integer. A NaN or an overflow gives the most
// negative integer.
func (a *Assembler) Cvtts2si(to, from Size, dst Register, src Operand) {
	requireWord(to)
	a.emit(to, scalar(from, 0x0f2c), dst.field(to), floatPlace(src))
}

// Cvts2s converts src from the other precision.
func (a *Assembler) Cvts2s(to Size, dst XMM, src Operand) {
	a.sse(scalar(S32+S64-to, 0x0f5a), dst, src)
}

// Rounds rounds to a whole number: mode 0 to the nearest even, 1 down, 2 up and
// 3 toward zero. It needs SSE4.1.
func (a *Assembler) Rounds(size Size, dst XMM, src Operand, mode uint8) {
	requireWord(size)
	op := prefix66 | 0x0f3a0a
	if size == S64 {
		op++
	}
	a.sse(op, dst, src)
	a.bytes(mode)
}

// Fma231 sets dst to x*y + dst, rounding once. It needs the FMA feature.
func (a *Assembler) Fma231(size Size, dst, x XMM, y Operand) {
	// The three-byte VEX prefix: C4, then ^R ^X ^B map:5, then W ^x:4 L prefix:2.
	const map0F38, implied66, double = 2, 1, 0x80
	requireWord(size)
	reg, rm := dst.field(), floatPlace(y)
	last := ^uint8(x)&15<<3 | implied66
	if size == S64 {
		last |= double
	}
	a.bytes(0xc4, ^(reg.rex|rm.rex)<<5|map0F38, last, 0xb9)
	a.modRM(reg, rm)
}
