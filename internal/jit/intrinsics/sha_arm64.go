package intrinsics

import (
	"math"

	. "github.com/bromovm/bromo/internal/cpu/arm64"
) //nolint:staticcheck // the notation of generated code

// beginSHA starts a routine, and loads the block.
func (g *generator) beginSHA(class string, stateWords Imm) {
	g.beginDigest(class, shaBlockSize, stateWords)
	g.loadVectors(schedule(0), 4, At(shaBlock, 0))
	for i := range 4 {
		g.LanesUnary(Vrev32, All(S8), schedule(i), schedule(i))
	}
}

func (g *generator) sha1() {
	const abcd, e, input, constant, firstABCD, firstE = V0, V1, V3, V4, V5, V6 // e takes turns with the next register
	words := All(S32)
	g.beginSHA("SHA", 5)
	g.Load(S128, firstABCD, At(shaState, 0))
	g.Load(S32, firstE, At(shaState, narrow))
	g.Vmov(abcd, firstABCD)
	g.Vmov(e, firstE)
	for i := range 20 {
		w := schedule(i)
		if i%5 == 0 {
			g.Mov(S32, spare0, Imm(math.Sqrt([...]float64{2, 3, 5, 10}[i/5])*(1<<30)))
			g.Dup(S32, constant, spare0)
		}
		if i >= 4 {
			g.Lanes(Sha1su0, words, w, schedule(i+1), schedule(i+2))
			g.LanesUnary(Sha1su1, words, w, schedule(i+3))
		}
		g.Lanes(Vadd, words, input, w, constant)
		g.LanesUnary(Sha1h, words, e+Vector(1-i%2), abcd)
		g.Lanes([...]SIMD{Sha1c, Sha1p, Sha1m, Sha1p}[i/5], words, abcd, e+Vector(i%2), input)
	}
	g.Lanes(Vadd, words, abcd, abcd, firstABCD)
	g.Lanes(Vadd, words, e, e, firstE)
	g.Store(S128, abcd, At(shaState, 0))
	g.Store(S32, e, At(shaState, narrow))
	g.Ret()
}

func (g *generator) sha256() {
	const abcd, efgh, first, earlier, input = V0, V1, V2, V4, V5
	words := All(S32)
	table, constants := g.Here(), sha2Constants()
	for _, k := range constants[:64] {
		g.Data32(uint32(k >> 32))
	}

	g.beginSHA("SHA2", 8)
	g.Adr(shaTable, table)
	g.loadVectors(first, 2, At(shaState, 0))
	g.Vmov(abcd, first)
	g.Vmov(efgh, first+1)
	for i := range 16 {
		w := schedule(i)
		if i >= 4 {
			g.LanesUnary(Sha256su0, words, w, schedule(i+1))
			g.Lanes(Sha256su1, words, w, schedule(i+2), schedule(i+3))
		}
		g.Load(S128, input, At(shaTable, int32(i*narrow)))
		g.Lanes(Vadd, words, input, input, w)
		g.Vmov(earlier, abcd)
		g.Lanes(Sha256h, words, abcd, efgh, input)
		g.Lanes(Sha256h2, words, efgh, earlier, input)
	}
	g.Lanes(Vadd, words, abcd, abcd, first)
	g.Lanes(Vadd, words, efgh, efgh, first+1)
	g.storeVectors(abcd, 2, At(shaState, 0))
	g.Ret()
}
