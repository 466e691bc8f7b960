//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

func (g *generator) swapInts(r Register) { g.Rol(S64, r, Imm(32)) }

// addRow adds yLimbs limbs times a factor to as many others, and leaves the carry. It destroys RAX, RCX and RDX.
func (g *generator) addRow() {
	step := func(offset int32) {
		g.Mov(S64, RAX, Indexed(rowSource, RCX, 8, offset))
		g.Mul(S64, rowFactor)
		g.Add(S64, RAX, Indexed(rowSum, RCX, 8, offset))
		g.Adc(S64, RDX, Imm(0))
		g.Add(S64, RAX, rowCarry)
		g.Adc(S64, RDX, Imm(0))
		g.Mov(S64, Indexed(rowSum, RCX, 8, offset), RAX)
		g.Mov(S64, rowCarry, RDX)
	}
	pairs := g.NewLabel()
	g.Xor(S32, rowCarry, rowCarry)
	g.Mov(S32, RCX, yLimbs)
	g.Neg(S64, RCX)
	g.Test(S32, RCX, Imm(1))
	g.Jcc(Equal, pairs)
	step(0)
	g.Inc(S64, RCX)
	g.Bind(pairs)
	g.while(NotEqual, RCX, Imm(0), func() {
		step(0)
		step(8)
		g.Add(S64, RCX, Imm(2))
	})
}

// addCarries adds the row's carry, and the last overflow, to the limb after the row. It leaves the next overflow.
func (g *generator) addCarries(overflow Register) {
	g.Neg(S32, overflow) // into the carry flag
	g.Adc(S64, At(rowSum, 0), rowCarry)
	g.Set(Below, overflow)
	g.Movzx(S8, overflow, overflow)
}

// subtractRow puts the difference of two rows on top of the stack, and jumps if that is negative.
func (g *generator) subtractRow(overflow Register, negative Label) {
	g.Mov(S32, RCX, yLimbs)
	g.Neg(S64, RCX)
	g.Xor(S32, RDX, RDX)
	next := g.Here()
	g.Mov(S64, RAX, Indexed(rowSum, RCX, 8, 0))
	g.Sbb(S64, RAX, Indexed(rowSource, RCX, 8, 0))
	g.Mov(S64, Indexed(RSP, RDX, 8, 0), RAX)
	g.Inc(S32, RDX)
	g.Inc(S64, RCX)
	g.Jcc(NotEqual, next)
	g.Sbb(S32, overflow, Imm(0))
	g.Jcc(Below, negative)
}
