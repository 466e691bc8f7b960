package intrinsics

// Conversions between bytes and UTF-16. They take (src, from, dst, to, count).

import . "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code

// What beginCoding leaves: the two blocks, the number of characters, and a zero index.
const codeFrom, codeTo, codeCount, codeIndex = temp0, temp1, arg4, result

func (g *generator) coders() {
	const fromBytes, fromChars = "([BI[BII)I", "([CI[BII)I"
	chars := elementsOf(1)
	g.start("intrinsics: inflate")
	inflate := g.Here()
	g.inflate()
	g.routine(Name{stringLatin1, "inflate", "([BI[CII)V"})
	g.beginCoding(latin1(), chars)
	g.macros.Jump(inflate)
	g.routine(Name{stringLatin1, "inflate", "([BI[BII)V"}, Name{stringUTF16, "inflate", "([BI[BII)V"})
	g.beginCoding(latin1(), utf16())
	g.macros.Jump(inflate)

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
		g.macros.Move(S32, compressLimit, coder.limit)
		g.macros.Jump(compress)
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
	g.macros.Compute(Xor, S32, codeIndex, codeIndex)
}

// inBlocks runs body on blocks of step characters and returns their count, unless they are too few for one block.
// The last block may overlap the one before. It destroys arg3.
func (g *generator) inBlocks(step int32, body func()) {
	const lastBlock = arg3
	tooFew := g.NewLabel()
	g.branch(Below, S32, codeCount, Imm(step), tooFew)
	g.macros.LoadAddress(S32, lastBlock, At(codeCount, -step))
	g.while(Below, codeIndex, lastBlock, func() {
		body()
		g.macros.Compute(Add, S32, codeIndex, Imm(step))
	})
	g.macros.Move(S32, codeIndex, lastBlock)
	body()
	g.macros.Move(S32, result, codeCount)
	g.Ret()
	g.Bind(tooFew)
}

func (g *generator) inflate() {
	from, to := Indexed(codeFrom, codeIndex, 1, 0), Indexed(codeTo, codeIndex, 2, 0)
	g.inflateBlocks(from, to)
	g.while(Below, codeIndex, codeCount, func() {
		g.macros.ZeroExtend(S8, arg2, from)
		g.macros.Move(S16, to, arg2)
		g.macros.Compute(Add, S32, codeIndex, Imm(1))
	})
	g.Ret()
}

// compressLimit holds the first character that compress refuses.
const compressLimit = arg0

// compress narrows characters up to the first that is too large, and returns how many it did.
func (g *generator) compress() {
	from, to := Indexed(codeFrom, codeIndex, 2, 0), Indexed(codeTo, codeIndex, 1, 0)
	oneByOne, done := g.NewLabel(), g.NewLabel()
	g.compressBlocks(from, to, oneByOne)
	g.Bind(oneByOne)
	g.while(Below, codeIndex, codeCount, func() {
		g.macros.ZeroExtend(S16, arg2, from)
		g.branch(AboveEqual, S32, arg2, compressLimit, done)
		g.macros.Move(S8, to, arg2)
		g.macros.Compute(Add, S32, codeIndex, Imm(1))
	})
	g.Bind(done)
	g.Ret()
}
