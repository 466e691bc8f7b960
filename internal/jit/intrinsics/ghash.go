package intrinsics

// GHASH with carry-less multiplication. A long input takes four blocks for each reduction, with the key's powers.

import . "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code

const (
	ghashSum, productLow, productMiddle, productHigh Float = 0, 1, 2, 3
	ghashFactor, ghashPart, ghashOrder, ghashModulus Float = 4, 5, 6, 7
	ghashKey                                               = v8 // its powers follow
)

func (g *generator) ghash() {
	const class, stride = "com/sun/crypto/provider/GHASH", 4
	table := g.ghashTable()

	// One block at a time is what runs until a caller of processBlocks is compiled.
	g.routine(Name{class, "blockMult", "([J[J)V"})
	g.beginGHASH(arg0, arg1, table)
	g.accumulateProduct(ghashSum, ghashKey, true)
	g.reduceProduct(ghashSum)
	g.endGHASH(arg0)

	const data, offset, blocks, state, key = arg0, arg1, arg2, arg3, arg4
	g.routine(Name{class, "processBlocks", "([BII[J[J)V"})
	g.checkShort(blocks, elementsOf(4))
	g.macros.Move(S32, result, blocks)
	g.toBytes(result, elementsOf(4))
	g.checkRange(data, latin1(), offset, result)
	g.beginGHASH(state, key, table)
	g.elementAddress(data, data, latin1(), offset)
	absorb := func(n int) {
		g.while(AboveEqual, blocks, Imm(n), func() {
			for i := n - 1; i >= 0; i-- { // the first block last, since it waits for the sum
				g.moveNarrow(ghashFactor, At(data, int32(i*aesBlockSize)))
				g.orderBlock(ghashFactor)
				if i == 0 {
					g.xorNarrow(ghashFactor, ghashSum)
				}
				g.accumulateProduct(ghashFactor, ghashKey+Float(n-1-i), i == n-1)
			}
			g.reduceProduct(ghashSum)
			g.macros.Compute(Add, S64, data, Imm(n*aesBlockSize))
			g.macros.Compute(Sub, S32, blocks, Imm(n))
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
