//go:build !arm64

package intrinsics

// These use SSE2 on every CPU.

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

func (g *generator) inflateBlocks(from, to Address) {
	g.Packed(Pxor, X2, X2)
	g.inBlocks(16, func() {
		g.Movups(X0, from)
		g.Packed(Movdqa, X1, X0)
		g.Packed(Punpcklbw, X0, X2)
		g.Packed(Punpckhbw, X1, X2)
		g.Movups(to, X0)
		g.Movups(to.Plus(narrow), X1)
	})
	g.inBlocks(4, func() {
		g.Movd(S32, X0, from)
		g.Packed(Punpcklbw, X0, X2)
		g.Movd(S64, to, X0)
	})
}

// compressBlocks jumps before a block that has too large a character.
func (g *generator) compressBlocks(from, to Address, oneByOne Label) {
	const bias = X3
	// A saturating sum with the bias has its top bit set exactly for the characters that are too large.
	check := func(x XMM) {
		g.Packed(Paddusw, x, bias)
		g.Pmovmskb(RDX, x)
		g.Test(S32, RDX, Imm(0xaaaa))
		g.Jcc(NotEqual, oneByOne)
	}
	g.Mov(S32, RDX, Imm(0x8000))
	g.Sub(S32, RDX, compressLimit)
	g.ImulImm(S32, RDX, RDX, 0x10001)
	g.Movd(S32, bias, RDX)
	g.PackedSelect(Pshufd, bias, bias, 0)
	g.inBlocks(16, func() {
		g.Movups(X0, from)
		g.Movups(X1, from.Plus(narrow))
		g.Packed(Movdqa, X2, X0)
		g.Packed(Por, X2, X1)
		check(X2)
		g.Packed(Packuswb, X0, X1)
		g.Movups(to, X0)
	})
	g.inBlocks(4, func() {
		g.Movd(S64, X0, from)
		g.Packed(Movdqa, X2, X0)
		check(X2)
		g.Packed(Packuswb, X0, X0)
		g.Movd(S32, to, X0)
	})
}
