//go:build !arm64

package intrinsics

// Operations on vectors of the CPU's full width, so that each loop is written once for SSE2 and AVX2.

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

// The widths of a vector, in bytes.
const (
	narrow = 16
	wide   = 32
)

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

// repeat fills all 64 bits of dst, which is not value, with copies of an element. It destroys R13.
func (g *generator) repeat(dst, value Register, v view) {
	g.Movzx(v.size(), dst, value)
	if v.size() != S64 {
		g.Mov(S64, R13, Imm(^uint64(0)/(1<<(8*v.size())-1)))
		g.Imul(S64, dst, R13)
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
