//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

// hashVectors leaves fewer than 16 elements.
func (g *generator) hashVectors(h hashed, weights Label) {
	if g.width != wide {
		return
	}
	const lanes, table, by8, by32, elements = hashLanes, R11, X4, X5, X6
	done, fewer := g.NewLabel(), g.NewLabel()
	accumulate := func(sums int, factor XMM) {
		g.while(AboveEqual, hashCount, Imm(sums*lanes), func() {
			for i := range XMM(sums) {
				from := At(hashAt, int32(i)*lanes<<h.view.shift)
				switch {
				case h.view.size() == S32:
					g.WideMove(elements, from)
				case h.signed:
					g.WideUnary([...]Packed{Pmovsxbd, Pmovsxwd}[h.view.shift], elements, from)
				default:
					g.WideUnary([...]Packed{Pmovzxbd, Pmovzxwd}[h.view.shift], elements, from)
				}
				g.vector(Pmulld, i, factor)
				g.vector(Paddd, i, elements)
			}
			g.ImulImm(S32, hash, hash, power31(sums*lanes))
			g.Add(S64, hashAt, Imm(sums*lanes<<h.view.shift))
			g.Sub(S32, hashCount, Imm(sums*lanes))
		})
	}
	g.branch(Below, S32, hashCount, Imm(2*lanes), done)
	g.LeaLabel(table, weights)
	g.WideUnary(Pbroadcastd, by8, At(table, wide))
	g.vector(Pxor, X0, X0)
	g.branch(Below, S32, hashCount, Imm(8*lanes), fewer)
	g.WideUnary(Pbroadcastd, by32, At(table, wide+4))
	for x := X1; x <= X3; x++ {
		g.vector(Pxor, x, x)
	}
	accumulate(4, by32)
	for x := X1; x <= X3; x++ {
		g.vector(Pmulld, X0, by8)
		g.vector(Paddd, X0, x)
	}
	g.Bind(fewer)
	accumulate(1, by8)
	g.Wide(Pmulld, X0, X0, At(table, 0))
	g.WideUpperHalf(X1, X0)
	g.leaveVectors()
	g.Packed(Paddd, X0, X1)
	g.sumLanes(RCX, X0, X1)
	g.Add(S32, hash, RCX)
	g.Bind(done)
}
