//go:build !arm64

package intrinsics

// Read as big-endian numbers, GHASH's blocks are those of POLYVAL with the key times x (RFC 8452, appendix A), and
// POLYVAL's product takes two more multiplications to reduce.

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

const swapHalves = 0b01_00_11_10

func (g *generator) ghashTable() Label { return g.table(reversedBytes(), []byte{0: 1, 15: 0xc2}) }

// orderBlock turns a block's bytes into a factor.
func (g *generator) orderBlock(x XMM) { g.Packed(Pshufb, x, ghashOrder) }

// beginGHASH checks and loads the state and the key, which are pairs of longs with the high half first.
func (g *generator) beginGHASH(state, key Register, table Label) {
	g.checkLength(state, 2)
	g.checkLength(key, 2)
	g.LeaLabel(R11, table)
	g.Movups(ghashOrder, At(R11, 0))
	g.Movups(ghashModulus, At(R11, narrow))
	g.Movups(ghashSum, firstElement(state))
	g.PackedSelect(Pshufd, ghashSum, ghashSum, swapHalves)

	// The key times x, with no branch on its bits.
	const high, low, overflow = RAX, R10, R11
	g.Lea(S64, low, firstElement(key))
	g.Mov(S64, high, At(low, 0))
	g.Mov(S64, low, At(low, 8))
	g.Add(S64, low, low)
	g.Adc(S64, high, high)
	g.Sbb(S64, overflow, overflow)
	g.Movd(S64, ghashKey, low)
	g.Movd(S64, ghashPart, high)
	g.Packed(Punpcklqdq, ghashKey, ghashPart)
	g.Movd(S64, ghashPart, overflow)
	g.Packed(Punpcklqdq, ghashPart, ghashPart)
	g.Packed(Pand, ghashPart, ghashModulus)
	g.Packed(Pxor, ghashKey, ghashPart)
}

func (g *generator) endGHASH(state Register) {
	g.PackedSelect(Pshufd, ghashSum, ghashSum, swapHalves)
	g.Movups(firstElement(state), ghashSum)
	g.Ret()
}

// accumulateProduct adds x times y to the product, which the first one starts.
func (g *generator) accumulateProduct(x, y XMM, first bool) {
	for i, term := range []struct {
		sum    XMM
		halves uint8
	}{{productLow, 0x00}, {productHigh, 0x11}, {productMiddle, 0x01}, {productMiddle, 0x10}} {
		part := ghashPart
		if first && i < 3 {
			part = term.sum
		}
		g.Packed(Movdqa, part, x)
		g.PackedSelect(Pclmulqdq, part, y, term.halves)
		if part != term.sum {
			g.Packed(Pxor, term.sum, part)
		}
	}
}

// reduceProduct folds the product's lowest 64 bits into the next 128, twice.
func (g *generator) reduceProduct(dst XMM) {
	for _, parts := range [][2]XMM{{productLow, productMiddle}, {productMiddle, productHigh}} {
		from, into := parts[0], parts[1]
		g.PackedSelect(Pshufd, ghashPart, from, swapHalves)
		g.PackedSelect(Pclmulqdq, from, ghashModulus, 0x10)
		g.Packed(Pxor, into, ghashPart)
		g.Packed(Pxor, into, from)
	}
	g.Packed(Movdqa, dst, productHigh)
}
