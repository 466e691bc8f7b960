package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code

// hashVectors leaves fewer than 16 elements. Its vector of eight sums is two registers.
func (g *generator) hashVectors(h hashed, weights Label) {
	const sums, elements, factors, by8, table = V0, V2, V4, V6, temp1
	widen, done := Vushll, g.NewLabel()
	if h.signed {
		widen = Vsshll
	}
	g.branch(Below, S32, hashCount, Imm(2*hashLanes), done)
	g.Adr(table, weights)
	g.loadVectors(factors, 2, At(table, 0))
	g.Load(S32, spare1, At(table, 4*hashLanes))
	g.Dup(S32, by8, spare1)
	g.FmovConstant(S64, sums, 0)
	g.FmovConstant(S64, sums+1, 0)
	g.while(AboveEqual, hashCount, Imm(hashLanes), func() {
		next := After(hashAt, hashLanes<<h.view.shift)
		if h.view.size() == S32 {
			g.LoadPair(S128, elements, elements+1, next)
		} else {
			g.Load(hashLanes*h.view.size(), elements, next)
			if h.view.size() == S8 {
				g.ShiftLanes(widen, Low(S8), elements, elements, 0)
			}
			g.ShiftLanes(widen, All(S16), elements+1, elements, 0)
			g.ShiftLanes(widen, Low(S16), elements, elements, 0)
		}
		for half := range Vector(2) {
			g.Lanes(Vmla, All(S32), elements+half, sums+half, by8)
			g.Vmov(sums+half, elements+half)
		}
		g.Mul(S32, hash, hash, spare1)
		g.Sub(S32, hashCount, hashCount, Imm(hashLanes))
	})
	g.Lanes(Vmul, All(S32), sums, sums, factors)
	g.Lanes(Vmla, All(S32), sums, sums+1, factors+1)
	g.LanesUnary(Vaddv, All(S32), sums, sums)
	g.FmovOut(S32, spare0, sums)
	g.Add(S32, hash, hash, spare0)
	g.Bind(done)
}
