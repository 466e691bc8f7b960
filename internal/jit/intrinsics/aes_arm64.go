package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code

// This CPU adds a round's key first, and mixes the columns in an instruction of their own.

const roundKey, counterStep = V14, V12

func (g *generator) aesTable() Label { return g.table([]byte{8: 1, 15: 0}) }

func (g *generator) beginAES(Label) {}

// beginCounting is beginAES, and turns counterBlock into two numbers.
func (g *generator) beginCounting(table Label) {
	g.Adr(temp1, table)
	g.Load(S128, counterStep, At(temp1, 0))
	g.reverseCounter()
}

func (g *generator) reverseCounter() { g.LanesUnary(Vrev64, All(S8), counterBlock, counterBlock) }

// count sets x to the counter's next block.
func (g *generator) count(x Vector) {
	g.LanesUnary(Vrev64, All(S8), x, counterBlock)
	g.Lanes(Vadd, All(S64), counterBlock, counterBlock, counterStep)
}

func (g *generator) loadRoundKey(key Address) {
	g.Load(S128, roundKey, key)
	g.LanesUnary(Vrev32, All(S8), roundKey, roundKey)
}

// rounds applies the keys from nextKey up to end, and then a last one, to the first few vectors.
func (g *generator) rounds(substitute, mix SIMD, blocks int, end Register, last Address) {
	round := func(ops ...SIMD) {
		g.loadRoundKey(After(nextKey, aesBlockSize))
		for x := range Vector(blocks) {
			for i, op := range ops {
				g.LanesUnary(op, All(S8), x, [...]Vector{roundKey, x}[i])
			}
		}
	}
	again := g.Here()
	round(substitute, mix)
	g.branch(Below, S64, nextKey, end, again)
	round(substitute)
	g.loadRoundKey(last)
	for x := range Vector(blocks) {
		g.xorNarrow(x, roundKey)
	}
}

func (g *generator) encrypt(blocks int) {
	g.Mov(S64, nextKey, firstKey)
	g.Sub(S64, spare0, lastKey, Imm(aesBlockSize))
	g.rounds(Aese, Aesmc, blocks, spare0, At(lastKey, 0))
}

func (g *generator) decrypt() {
	g.Add(S64, nextKey, firstKey, Imm(aesBlockSize))
	g.rounds(Aesd, Aesimc, 1, lastKey, At(firstKey, 0))
}
