//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

const reversed = 0b00_01_10_11 // selects a vector's words from last to first

// beginSHA starts a routine whose table begins with the order of a message vector's bytes, and loads the block.
func (g *generator) beginSHA(class string, stateWords Imm, table Label) {
	g.beginDigest(class, shaBlockSize, stateWords)
	g.LeaLabel(shaTable, table)
	for i := range 4 {
		g.Movups(schedule(i), At(shaBlock, int32(narrow*i)))
		g.Packed(Pshufb, schedule(i), At(shaTable, 0))
	}
}

func (g *generator) sha1() {
	const abcd, e, earlier, firstABCD, firstE = X1, X2, X3, X4, X5
	g.Align(narrow)
	table := g.Here()
	g.Data64(0x08090a0b_0c0d0e0f)
	g.Data64(0x00010203_04050607)

	g.beginSHA("SHA", 5, table)
	g.Movups(firstABCD, At(shaState, 0))
	g.PackedSelect(Pshufd, firstABCD, firstABCD, reversed)
	g.Movd(S32, firstE, At(shaState, 16))
	g.PackedSelect(Pshufd, firstE, firstE, reversed)
	g.Packed(Movdqa, abcd, firstABCD)
	for i := range 20 {
		w := schedule(i)
		if i >= 4 {
			g.Packed(Sha1msg1, w, schedule(i+1))
			g.Packed(Pxor, w, schedule(i+2))
			g.Packed(Sha1msg2, w, schedule(i+3))
		}
		if i == 0 {
			g.Packed(Movdqa, e, firstE)
			g.Packed(Paddd, e, w)
		} else { // e is what a was four rounds ago, rotated
			g.Packed(Movdqa, e, earlier)
			g.Packed(Sha1nexte, e, w)
		}
		g.Packed(Movdqa, earlier, abcd)
		g.PackedSelect(Sha1rnds4, abcd, e, uint8(i/5))
	}
	g.Packed(Sha1nexte, earlier, firstE)
	g.Packed(Paddd, abcd, firstABCD)
	g.PackedSelect(Pshufd, abcd, abcd, reversed)
	g.PackedSelect(Pshufd, earlier, earlier, reversed)
	g.Movups(At(shaState, 0), abcd)
	g.Movd(S32, At(shaState, 16), earlier)
	g.Ret()
}

// sha256 keeps the state as the instruction wants it: from the top word down, a b e f and c d g h.
func (g *generator) sha256() {
	const input, abef, cdgh, spare, low, high = X0, X1, X2, X3, X4, X5
	g.Align(narrow)
	table := g.Here()
	g.Data64(0x04050607_00010203)
	g.Data64(0x0c0d0e0f_08090a0b)
	constants := sha2Constants()
	for _, k := range constants[:64] {
		g.Data32(uint32(k >> 32))
	}

	g.beginSHA("SHA2", 8, table)
	g.Movups(low, At(shaState, 0))
	g.Movups(high, At(shaState, narrow))
	g.PackedSelect(Pshufd, spare, low, reversed)
	g.PackedSelect(Pshufd, abef, high, reversed)
	g.Packed(Movdqa, cdgh, abef)
	g.Packed(Punpckhqdq, abef, spare)
	g.Packed(Punpcklqdq, cdgh, spare)
	for i := range 16 {
		w := schedule(i)
		if i >= 4 {
			g.Packed(Sha256msg1, w, schedule(i+1))
			g.Packed(Movdqa, spare, schedule(i+3))
			g.PackedSelect(Palignr, spare, schedule(i+2), 4)
			g.Packed(Paddd, w, spare)
			g.Packed(Sha256msg2, w, schedule(i+3))
		}
		g.Packed(Movdqa, input, At(shaTable, int32(narrow*(i+1))))
		g.Packed(Paddd, input, w)
		g.Packed(Sha256rnds2, cdgh, abef)
		g.Packed(Punpckhqdq, input, input)
		g.Packed(Sha256rnds2, abef, cdgh)
	}
	g.Packed(Movdqa, spare, cdgh)
	g.Packed(Punpckhqdq, spare, abef)
	g.Packed(Punpcklqdq, cdgh, abef)
	for i, half := range [][2]XMM{{spare, low}, {cdgh, high}} {
		g.PackedSelect(Pshufd, half[0], half[0], reversed)
		g.Packed(Paddd, half[0], half[1])
		g.Movups(At(shaState, int32(narrow*i)), half[0])
	}
	g.Ret()
}
