//go:build !arm64

package intrinsics

// GHASH with carry-less multiplication. Read as big-endian numbers, its blocks are those of POLYVAL with the key times x
// (RFC 8452, appendix A), and POLYVAL's product takes two more multiplications to reduce. A long input takes four blocks
// for each reduction, with the key's powers.

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

const (
	ghashSum, productLow, productMiddle, productHigh = X0, X1, X2, X3
	ghashFactor, ghashPart, ghashOrder, ghashModulus = X4, X5, X6, X7
	ghashKey                                         = X8 // its powers follow
	swapHalves                                       = 0b01_00_11_10
)

func (g *generator) ghash() {
	const class, stride = "com/sun/crypto/provider/GHASH", 4
	table := g.table(reversedBytes(), []byte{0: 1, 15: 0xc2})

	// One block at a time is what runs until a caller of processBlocks is compiled.
	g.routine(Name{class, "blockMult", "([J[J)V"})
	g.beginGHASH(arg0, arg1, table)
	g.accumulateProduct(ghashSum, ghashKey, true)
	g.reduceProduct(ghashSum)
	g.endGHASH(arg0)

	const data, offset, blocks, state, key = arg0, arg1, arg2, arg3, arg4
	g.routine(Name{class, "processBlocks", "([BII[J[J)V"})
	g.checkShort(blocks, elementsOf(4))
	g.ImulImm(S32, RAX, blocks, aesBlockSize)
	g.checkRange(data, latin1(), offset, RAX)
	g.beginGHASH(state, key, table)
	g.elementAddress(data, data, latin1(), offset)
	absorb := func(n int) {
		g.while(AboveEqual, blocks, Imm(n), func() {
			for i := n - 1; i >= 0; i-- { // the first block last, since it waits for the sum
				g.Movups(ghashFactor, At(data, int32(i*aesBlockSize)))
				g.Packed(Pshufb, ghashFactor, ghashOrder)
				if i == 0 {
					g.Packed(Pxor, ghashFactor, ghashSum)
				}
				g.accumulateProduct(ghashFactor, ghashKey+XMM(n-1-i), i == n-1)
			}
			g.reduceProduct(ghashSum)
			g.Add(S64, data, Imm(n*aesBlockSize))
			g.Sub(S32, blocks, Imm(n))
		})
	}
	few := g.NewLabel()
	g.branch(Below, S32, blocks, Imm(2*stride), few)
	for power := ghashKey + 1; power < ghashKey+stride; power++ {
		g.accumulateProduct(power-1, ghashKey, true)
		g.reduceProduct(power)
	}
	absorb(stride)
	g.Bind(few)
	absorb(1)
	g.endGHASH(state)
}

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
