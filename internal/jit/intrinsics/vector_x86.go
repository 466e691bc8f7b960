//go:build !arm64

package intrinsics

// Operations on vectors of the CPU's full width, so that each loop is written once for SSE2 and AVX2.

import (
	"golang.org/x/sys/cpu"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

type encoder = Assembler

// wide is the size of AVX2's vectors.
const wide = 32

// maskSize is that of what topBits gathers.
const maskSize = S32

func vectorWidth(baseline bool) int32 {
	if !baseline && cpu.X86.HasAVX2 {
		return wide
	}
	return narrow
}

func (g *generator) optionalRoutines() {
	if g.width == wide && HasSHA() {
		g.sha1()
		g.sha256()
	}
	if g.width == wide {
		g.sha512()
		g.crc32c()
		g.adler32()
		g.base64()
	}
	if g.width == wide && cpu.X86.HasAES && cpu.X86.HasPCLMULQDQ {
		g.aes()
		g.ghash()
	}
}

func (g *generator) moveNarrow(dst, src Operand) { g.Movups(dst, src) }

// loadVectors fills some registers in a row.
func (g *generator) loadVectors(first XMM, count int32, from Address) {
	for i := range count {
		g.moveVector(first+XMM(i), from.Plus(i*g.width))
	}
}

func (g *generator) storeVectors(first XMM, count int32, to Address) {
	for i := range count {
		g.moveVector(to.Plus(i*g.width), first+XMM(i))
	}
}

func (g *generator) andVectors(dst, src XMM) { g.vector(Pand, dst, src) }

func (g *generator) xorNarrow(dst, src XMM) { g.Packed(Pxor, dst, src) }

// spreadNarrow is spread, for 16 bytes.
func (g *generator) spreadNarrow(x XMM) { g.Packed(Punpcklqdq, x, x) }

// firstByte gives the position of the first byte that a mask of topBits has, which must have one.
func (g *generator) firstByte(dst, mask Register) { g.Bsf(S32, dst, mask) }

// thinMask leaves one bit of such a mask for each element.
func (g *generator) thinMask(mask Register, v view) {
	if v.shift != 0 {
		g.And(S32, mask, Imm(0x55555555))
	}
}

func (g *generator) moveVector(dst, src Operand) {
	if g.width == wide {
		g.WideMove(dst, src)
	} else {
		g.Movups(dst, src)
	}
}

// vector sets dst to dst op src.
func (g *generator) vector(op Packed, dst, src XMM) {
	if g.width == wide {
		g.Wide(op, dst, dst, src)
	} else {
		g.Packed(op, dst, src)
	}
}

// compareLanes sets each lane of dst to all ones if it equals that of src, and else to zero.
func (g *generator) compareLanes(v view, dst, src XMM) {
	if v.shift == 0 {
		g.vector(Pcmpeqb, dst, src)
	} else {
		g.vector(Pcmpeqw, dst, src)
	}
}

// topBits gathers the top bit of each byte.
func (g *generator) topBits(dst Register, src XMM) {
	if g.width == wide {
		g.WideMask(dst, src)
	} else {
		g.Pmovmskb(dst, src)
	}
}

// spread copies the low 64 bits of x to the rest of it.
func (g *generator) spread(x XMM) {
	if g.width == wide {
		g.WideUnary(Pbroadcastq, x, x)
	} else {
		g.Packed(Punpcklqdq, x, x)
	}
}

// leaveVectors must come between these operations and any SSE instruction. It keeps the flags.
func (g *generator) leaveVectors() {
	if g.width == wide {
		g.Vzeroupper()
	}
}

// sumLanes adds up the four ints of x, which it destroys, as it does spare.
func (g *generator) sumLanes(dst Register, x, spare XMM) {
	for _, swap := range []uint8{0b01_00_11_10, 0b10_11_00_01} {
		g.PackedSelect(Pshufd, spare, x, swap)
		g.Packed(Paddd, x, spare)
	}
	g.Movd(S32, dst, x)
}
