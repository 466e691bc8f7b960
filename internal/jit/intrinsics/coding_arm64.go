package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code

func (g *generator) inflateBlocks(from, to Address) {
	g.inBlocks(16, func() {
		g.moveNarrow(V0, from)
		g.ShiftLanes(Vushll, All(S8), V1, V0, 0)
		g.ShiftLanes(Vushll, Low(S8), V0, V0, 0)
		g.storeVectors(V0, 2, to)
	})
	g.inBlocks(4, func() {
		g.macros.MoveFloat(S32, V0, from)
		g.ShiftLanes(Vushll, Low(S8), V0, V0, 0)
		g.macros.MoveFloat(S64, to, V0)
	})
}

// compressBlocks jumps before a block that has too large a character.
func (g *generator) compressBlocks(from, to Address, oneByOne Label) {
	const forbidden = V3
	check := func(x Vector) {
		g.Lanes(Vcmtst, All(S16), V2, x, forbidden)
		g.LanesUnary(Vxtn, Low(S8), V2, V2)
		g.FmovOut(S64, spare0, V2)
		g.Cbnz(S64, spare0, oneByOne)
	}
	g.Neg(S32, spare0, compressLimit) // a power of two
	g.Dup(S16, forbidden, spare0)
	g.inBlocks(16, func() {
		g.loadVectors(V0, 2, from)
		g.Lanes(Vorr, All(S8), V2, V0, V1)
		check(V2)
		g.Lanes(Vuzp1, All(S8), V0, V0, V1)
		g.moveNarrow(to, V0)
	})
	g.inBlocks(4, func() {
		g.macros.MoveFloat(S64, V0, from)
		check(V0)
		g.LanesUnary(Vxtn, Low(S8), V0, V0)
		g.macros.MoveFloat(S32, to, V0)
	})
}
