//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

func (g *generator) addToCRC32C(size Size, from Address) { g.Crc32c(size, checksum, from) }

// adler32 adds a vector's bytes to a, and to b each byte times its distance from the vector's end, plus the vector's
// size times what a was before. The sums are 64 bits wide between runs, so one division at the end will do.
func (g *generator) adler32() {
	const (
		modulus, longestRun                        = 65521, 4096 // the lanes' total stays within 32 bits
		a, b, run, table                           = R8, R9, R10, R11
		sums, weighted, earlier, bytes, part, zero = X0, X1, X2, X3, X4, X5
	)
	var distances []byte
	for i := range byte(wide) {
		distances = append(distances, wide-i)
	}
	constants := g.table(distances, []byte{1, 0}, []byte{1, 0})

	g.beginChecksum("Adler32", "updateByteBuffer", false)
	g.Movzx(S16, a, checksum)
	g.Mov(S32, b, checksum)
	g.Shr(S32, b, Imm(16))
	g.LeaLabel(table, constants)
	g.while(AboveEqual, summedCount, Imm(wide), func() {
		g.Mov(S32, run, Imm(longestRun))
		g.Cmp(S32, summedCount, run)
		g.Cmov(Below, S32, run, summedCount)
		g.And(S32, run, Imm(-wide))
		g.Sub(S32, summedCount, run)
		g.Mov(S32, RAX, run)
		g.Imul(S64, RAX, a)
		g.Add(S64, b, RAX)
		for _, x := range []XMM{sums, weighted, earlier, zero} {
			g.vector(Pxor, x, x)
		}
		again := g.Here()
		g.WideMove(bytes, At(summedAt, 0))
		g.vector(Paddd, earlier, sums)
		g.Wide(Psadbw, part, bytes, zero)
		g.vector(Paddd, sums, part)
		g.Wide(Pmaddubsw, part, bytes, At(table, 0))
		g.Wide(Pmaddwd, part, part, At(table, wide))
		g.vector(Paddd, weighted, part)
		g.Add(S64, summedAt, Imm(wide))
		g.Sub(S32, run, Imm(wide))
		g.Jcc(NotEqual, again)

		for _, x := range []XMM{sums, weighted, earlier} {
			g.WideUpperHalf(part, x)
			g.vector(Paddd, x, part)
		}
		g.leaveVectors()
		g.sumLanes(RAX, earlier, part)
		g.ImulImm(S64, RAX, RAX, wide)
		g.Add(S64, b, RAX)
		g.sumLanes(RAX, weighted, part)
		g.Add(S64, b, RAX)
		g.sumLanes(RAX, sums, part)
		g.Add(S64, a, RAX)
	})
	g.while(NotEqual, summedCount, Imm(0), func() {
		g.Movzx(S8, RAX, At(summedAt, 0))
		g.Add(S64, a, RAX)
		g.Add(S64, b, a)
		g.Inc(S64, summedAt)
		g.Dec(S32, summedCount)
	})
	g.Mov(S32, RCX, Imm(modulus))
	for _, sum := range []Register{a, b} {
		g.Mov(S64, RAX, sum)
		g.Xor(S32, RDX, RDX)
		g.Div(S64, RCX)
		g.Mov(S32, sum, RDX)
	}
	g.Shl(S32, b, Imm(16))
	g.Lea(S32, RAX, Indexed(a, b, 1, 0))
	g.Ret()
}
