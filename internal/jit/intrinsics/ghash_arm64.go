package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code

// With the bits of each byte reversed, a block is a little-endian polynomial, and x^128 is x^7 + x^2 + x + 1.

func (g *generator) ghashTable() Label { return g.table([]byte{0: 0x87, 7: 0}) }

// orderBlock turns a block's bytes into a factor.
func (g *generator) orderBlock(x Vector) { g.LanesUnary(Vrbit, All(S8), x, x) }

// orderLongs does that for a pair of longs with the high half first, and undoes it.
func (g *generator) orderLongs(x Vector) {
	g.LanesUnary(Vrev64, All(S8), x, x)
	g.orderBlock(x)
}

// beginGHASH checks and loads the state and the key.
func (g *generator) beginGHASH(state, key Register, table Label) {
	g.checkLength(state, 2)
	g.checkLength(key, 2)
	g.Adr(temp1, table)
	g.moveNarrow(ghashModulus, At(temp1, 0))
	g.moveNarrow(ghashSum, firstElement(state))
	g.moveNarrow(ghashKey, firstElement(key))
	g.orderLongs(ghashSum)
	g.orderLongs(ghashKey)
}

func (g *generator) endGHASH(state Register) {
	g.orderLongs(ghashSum)
	g.moveNarrow(firstElement(state), ghashSum)
	g.Ret()
}

// addTerm adds the product of one half of x and the same half of y to sum.
func (g *generator) addTerm(sum Vector, half Arrangement, x, y Vector) {
	g.Lanes(Vpmull, half, ghashPart, x, y)
	g.xorNarrow(sum, ghashPart)
}

// accumulateProduct adds x times y to the product, which the first one starts.
func (g *generator) accumulateProduct(x, y Vector, first bool) {
	term := g.addTerm
	if first {
		term = func(sum Vector, half Arrangement, x, y Vector) { g.Lanes(Vpmull, half, sum, x, y) }
	}
	g.Ext(spareVector, y, y, 8)
	term(productLow, Low(S64), x, y)
	term(productHigh, All(S64), x, y)
	term(productMiddle, Low(S64), x, spareVector)
	g.addTerm(productMiddle, All(S64), x, spareVector)
}

// reduceProduct folds the product's highest 64 bits into those below, twice.
func (g *generator) reduceProduct(dst Vector) {
	const zero = spareVector
	g.FmovConstant(S64, zero, 0)
	for _, parts := range [][2]Vector{{productHigh, productMiddle}, {productMiddle, productLow}} {
		from, into := parts[0], parts[1]
		g.addTerm(into, All(S64), from, ghashModulus)
		g.Ext(from, zero, from, 8) // its low half is the high half of the next
		g.xorNarrow(into, from)
	}
	g.Vmov(dst, productLow)
}
