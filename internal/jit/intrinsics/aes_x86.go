//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

const roundKey, swapInts, counterOrder, counterStep = X14, X15, X11, X12

func (g *generator) aesTable() Label {
	return g.table([]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}, reversedBytes(), []byte{0: 1, 15: 0})
}

func (g *generator) beginAES(table Label) {
	g.LeaLabel(R11, table)
	g.Movups(swapInts, At(R11, 0))
}

// beginCounting is beginAES, and turns counterBlock into a number.
func (g *generator) beginCounting(table Label) {
	g.beginAES(table)
	g.Movups(counterOrder, At(R11, narrow))
	g.Movups(counterStep, At(R11, 2*narrow))
	g.reverseCounter()
}

func (g *generator) reverseCounter() { g.Packed(Pshufb, counterBlock, counterOrder) }

// count sets x to the counter's next block.
func (g *generator) count(x XMM) {
	g.Packed(Movdqa, x, counterBlock)
	g.Packed(Pshufb, x, counterOrder)
	g.Packed(Paddq, counterBlock, counterStep)
}

func reversedBytes() []byte { return []byte{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0} }

// round applies one round key to the first few vectors.
func (g *generator) round(op Packed, key Address, blocks int) {
	g.Movups(roundKey, key)
	g.Packed(Pshufb, roundKey, swapInts)
	for x := range XMM(blocks) {
		g.Packed(op, x, roundKey)
	}
}

// rounds applies the keys from nextKey on, until nextKey and lastKey no longer stand in a relation.
func (g *generator) rounds(op Packed, blocks int, more Condition) {
	again := g.Here()
	g.round(op, At(nextKey, 0), blocks)
	g.Add(S64, nextKey, Imm(aesBlockSize))
	g.branch(more, S64, nextKey, lastKey, again)
}

func (g *generator) encrypt(blocks int) {
	g.round(Pxor, At(firstKey, 0), blocks)
	g.Lea(S64, nextKey, At(firstKey, aesBlockSize))
	g.rounds(Aesenc, blocks, Below)
	g.round(Aesenclast, At(lastKey, 0), blocks)
}

func (g *generator) decrypt() {
	g.round(Pxor, At(firstKey, aesBlockSize), 1)
	g.Lea(S64, nextKey, At(firstKey, 2*aesBlockSize))
	g.rounds(Aesdec, 1, BelowEqual)
	g.round(Aesdeclast, At(firstKey, 0), 1)
}
