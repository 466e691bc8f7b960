package intrinsics

import (
	"github.com/bromovm/bromo/internal/cpu/masm"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
)

func (g *generator) swapInts(r Register) { g.Shift(ROR, S64, r, r, Imm(32)) }

// eachLimb runs body with spare0 counting up to zero, as an index from the end of a row. It keeps the flags.
func (g *generator) eachLimb(body func(source, sum Address)) {
	g.Neg(S64, spare0, yLimbs)
	again := g.Here()
	body(Indexed(rowSource, spare0, 8, 0), Indexed(rowSum, spare0, 8, 0))
	g.Add(S64, spare0, spare0, Imm(1))
	g.Cbnz(S64, spare0, again)
}

// addRow adds yLimbs limbs times a factor to as many others, and leaves the carry.
func (g *generator) addRow() {
	const low, high, old = spare1, spare2, spare3
	g.Mov(S64, rowCarry, Imm(0))
	g.eachLimb(func(source, sum Address) {
		g.Load(S64, high, source)
		g.Load(S64, old, sum)
		g.Mul(S64, low, high, rowFactor)
		g.Umulh(high, high, rowFactor)
		g.Adds(S64, low, low, old)
		g.Adc(S64, high, high, ZR)
		g.Adds(S64, low, low, rowCarry)
		g.Adc(S64, rowCarry, high, ZR)
		g.Store(S64, low, sum)
	})
}

// addCarries adds the row's carry, and the last overflow, to the limb after the row. It leaves the next overflow.
func (g *generator) addCarries(overflow Register) {
	g.Load(S64, spare0, At(rowSum, 0))
	g.Adds(S64, spare0, spare0, overflow)
	g.Cset(AboveEqual, overflow)
	g.Adds(S64, spare0, spare0, rowCarry)
	g.Adc(S64, overflow, overflow, ZR)
	g.Store(S64, spare0, At(rowSum, 0))
}

// subtractRow puts the difference of two rows on top of the stack, and jumps if that is negative.
func (g *generator) subtractRow(overflow Register, negative Label) {
	const to = spare3
	g.Subs(S64, to, masm.SP, Imm(0)) // with no borrow
	g.eachLimb(func(source, sum Address) {
		g.Load(S64, spare1, sum)
		g.Load(S64, spare2, source)
		g.Sbcs(S64, spare1, spare1, spare2)
		g.Store(S64, spare1, After(to, 8))
	})
	g.Sbcs(S64, ZR, overflow, ZR)
	g.BIf(Below, negative)
}
