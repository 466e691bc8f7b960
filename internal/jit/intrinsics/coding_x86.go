//go:build !arm64

package intrinsics

// Conversions between bytes and UTF-16. They take (src, from, dst, to, count), and use SSE2 on every CPU.

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

// What beginCoding leaves: the two blocks, the number of characters, and a zero index.
const codeFrom, codeTo, codeCount, codeIndex = R10, R11, arg4, RAX

func (g *generator) coders() {
	const fromBytes, fromChars = "([BI[BII)I", "([CI[BII)I"
	chars := elementsOf(1)
	g.start("intrinsics: inflate")
	inflate := g.Here()
	g.inflate()
	g.routine(Name{stringLatin1, "inflate", "([BI[CII)V"})
	g.beginCoding(latin1(), chars)
	g.Jmp(inflate)
	g.routine(Name{stringLatin1, "inflate", "([BI[BII)V"}, Name{stringUTF16, "inflate", "([BI[BII)V"})
	g.beginCoding(latin1(), utf16())
	g.Jmp(inflate)

	g.start("intrinsics: compress")
	compress := g.Here()
	g.compress()
	for _, coder := range []struct {
		src   view
		limit Imm
		names []Name
	}{
		{chars, 0x100, []Name{{stringUTF16, "compress", fromChars}, {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", fromChars}}},
		{utf16(), 0x100, []Name{{stringUTF16, "compress", fromBytes}, {stringCoding, "implEncodeISOArray", fromBytes}}},
		{chars, 0x80, []Name{{stringCoding, "implEncodeAsciiArray", fromChars}}},
	} {
		g.routine(coder.names...)
		g.beginCoding(coder.src, latin1())
		g.Mov(S32, compressLimit, coder.limit)
		g.Jmp(compress)
	}
}

func (g *generator) beginCoding(srcView, dstView view) {
	const src, from, dst, to = arg0, arg1, arg2, arg3
	g.checkRange(src, srcView, from, codeCount)
	g.checkRange(dst, dstView, to, codeCount)
	g.checkShort(codeCount, utf16())
	g.branch(Equal, S32, src, dst, g.fallBack)
	g.elementAddress(codeFrom, src, srcView, from)
	g.elementAddress(codeTo, dst, dstView, to)
	g.Xor(S32, codeIndex, codeIndex)
}

// inBlocks runs body on blocks of step characters and returns their count, unless they are too few for one block.
// The last block may overlap the one before. It destroys RCX.
func (g *generator) inBlocks(step int32, body func()) {
	const lastBlock = RCX
	tooFew := g.NewLabel()
	g.branch(Below, S32, codeCount, Imm(step), tooFew)
	g.Lea(S32, lastBlock, At(codeCount, -step))
	g.while(Below, codeIndex, lastBlock, func() {
		body()
		g.Add(S32, codeIndex, Imm(step))
	})
	g.Mov(S32, codeIndex, lastBlock)
	body()
	g.Mov(S32, RAX, codeCount)
	g.Ret()
	g.Bind(tooFew)
}

func (g *generator) inflate() {
	from, to := Indexed(codeFrom, codeIndex, 1, 0), Indexed(codeTo, codeIndex, 2, 0)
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
	g.while(Below, codeIndex, codeCount, func() {
		g.Movzx(S8, RDX, from)
		g.Mov(S16, to, RDX)
		g.Inc(S32, codeIndex)
	})
	g.Ret()
}

// compressLimit holds the first character that compress refuses.
const compressLimit = RSI

// compress narrows characters up to the first that is too large, and returns how many it did.
func (g *generator) compress() {
	const bias = X3
	from, to := Indexed(codeFrom, codeIndex, 2, 0), Indexed(codeTo, codeIndex, 1, 0)
	oneByOne, done := g.NewLabel(), g.NewLabel()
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
	g.Bind(oneByOne)
	g.while(Below, codeIndex, codeCount, func() {
		g.Movzx(S16, RDX, from)
		g.branch(AboveEqual, S32, RDX, compressLimit, done)
		g.Mov(S8, to, RDX)
		g.Inc(S32, codeIndex)
	})
	g.Bind(done)
	g.Ret()
}
