package intrinsics

import (
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/runtime/object"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
)

// differences sets spare0 and spare1 to the bits in which the 16 bytes at two addresses differ.
func (g *generator) differences(x, y Address) {
	g.LoadPair(S64, spare0, spare1, x)
	g.LoadPair(S64, spare2, spare3, y)
	g.Eor(S64, spare0, spare0, spare2)
	g.Eor(S64, spare1, spare1, spare3)
}

// firstDifference turns those into the position of the first byte that differs, or 16, in spare0.
func (g *generator) firstDifference() {
	for _, r := range []Register{spare0, spare1} {
		g.Rbit(S64, r, r)
		g.Clz(S64, r, r)
	}
	g.Add(S32, spare1, spare1, spare0)
	g.Cmp(S32, spare0, Imm(64))
	g.Csel(Below, S32, spare0, spare0, spare1)
	g.Shift(LSR, S32, spare0, spare0, Imm(3))
}

// mismatch sets result to the offset of the first byte that differs, or jumps.
// It reads past the end only of blocks that are shorter than a vector.
func (g *generator) mismatch(same Label) {
	const at, lastBlock = result, arg2
	found, last := g.NewLabel(), g.NewLabel()
	compare := func() {
		g.Add(S64, spare1, left, at)
		g.Add(S64, spare3, right, at)
		g.differences(At(spare1, 0), At(spare3, 0))
	}
	g.Mov(S32, at, Imm(0))
	g.Subs(S32, lastBlock, compared, Imm(narrow))
	g.BIf(BelowEqual, last)
	again := g.Here()
	compare()
	g.Orr(S64, spare2, spare0, spare1)
	g.Cbnz(S64, spare2, found)
	g.Add(S32, at, at, Imm(narrow))
	g.branch(Below, S32, at, lastBlock, again)
	g.Mov(S32, at, lastBlock)
	g.Bind(last)
	compare()
	g.Bind(found)
	g.firstDifference()
	g.Add(S32, at, at, spare0)
	g.branch(AboveEqual, S32, at, compared, same)
}

// equalsNarrow sets result to whether two arrays start with the same bytes, which are at most a narrow vector's.
func (g *generator) equalsNarrow(a, b Register) {
	g.Add(S64, left, masm.Elements, Left(a, object.RefShift))
	g.Add(S64, right, masm.Elements, Left(b, object.RefShift))
	g.differences(At(left, 0), At(right, 0))
	g.firstDifference()
	g.macros.SetIf(AboveEqual, S32, result, spare0, compared)
}
