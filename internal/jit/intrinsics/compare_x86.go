//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

// mismatch sets RAX to the offset of the first byte that differs, or jumps. It destroys RDX.
// It reads past the end only of blocks that are shorter than a vector.
func (g *generator) mismatch(same Label) {
	const at, bits = RAX, RDX
	found, last := g.NewLabel(), g.NewLabel()
	compare := func() {
		g.moveVector(X0, Indexed(left, at, 1, 0))
		g.moveVector(X1, Indexed(right, at, 1, 0))
		g.vector(Pcmpeqb, X0, X1)
		g.topBits(bits, X0)
		g.Xor(S32, bits, Imm(1)<<g.width-1)
	}
	g.Xor(S32, at, at)
	g.Sub(S32, compared, Imm(g.width))
	g.Jcc(BelowEqual, last)
	again := g.Here()
	compare()
	g.Jcc(NotEqual, found)
	g.Add(S32, at, Imm(g.width))
	g.branch(Below, S32, at, compared, again)
	g.Mov(S32, at, compared)
	g.Bind(last)
	compare()
	g.Bind(found)
	g.leaveVectors()
	g.Bsf(S32, bits, bits)
	g.Jcc(Equal, same)
	g.Add(S32, at, bits)
	g.Add(S32, compared, Imm(g.width))
	g.branch(AboveEqual, S32, at, compared, same)
}

// equalsNarrow sets result to whether two arrays start with the same bytes, which are at most a narrow vector's.
func (g *generator) equalsNarrow(a, b Register) {
	g.Movups(X0, firstElement(a))
	g.Movups(X1, firstElement(b))
	g.Packed(Pcmpeqb, X0, X1)
	g.Pmovmskb(RDX, X0)
	g.Xor(S32, RAX, RAX)
	g.Not(S32, RDX)
	g.Tzcnt(S32, RDX, RDX) // never of zero, so any CPU gets it right
	g.Cmp(S32, RDX, compared)
	g.Set(AboveEqual, RAX)
}
