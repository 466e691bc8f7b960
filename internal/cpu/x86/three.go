package x86

// The forms with three operands, which leave their sources alone. The integer ones need BMI2, and keep the flags.

const vexF2 AVX = 3 << 8

func (a *Assembler) general(op AVX, size Size, dst, x Register, y Operand) {
	requireWord(size)
	if size == S64 {
		op |= vexW
	}
	a.vex(op, dst.field(size), XMM(x), integerPlace(size, y))
}

// Shlx sets dst to src << count.
func (a *Assembler) Shlx(size Size, dst, src, count Register) {
	a.general(vex0F38|vex66|0xf7, size, dst, count, src)
}

// Sarx sets dst to src >> count.
func (a *Assembler) Sarx(size Size, dst, src, count Register) {
	a.general(vex0F38|vexF3|0xf7, size, dst, count, src)
}

// Shrx sets dst to src >>> count.
func (a *Assembler) Shrx(size Size, dst, src, count Register) {
	a.general(vex0F38|vexF2|0xf7, size, dst, count, src)
}

// RotateRight is rorx.
func (a *Assembler) RotateRight(size Size, dst, src Register, count uint8) {
	a.general(vex0F3A|vexF2|0xf0, size, dst, 0, src)
	a.bytes(count)
}

// Scalar sets dst to x op y, for the first lane alone of an instruction such as Vaddps. It needs AVX.
func (a *Assembler) Scalar(packed AVX, size Size, dst, x XMM, y Operand) {
	prefix := vexF3
	if size == S64 {
		prefix = vexF2
	}
	a.Vector(packed&^vexL|prefix, dst, x, y)
}
