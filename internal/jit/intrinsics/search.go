package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
)

func (g *generator) searches() {
	g.countPositives()
	g.indexOfChar(stringLatin1, latin1())
	g.indexOfChar(stringUTF16, utf16())
	g.indexOf(Name{stringLatin1, "indexOf", "([BI[BII)I"}, latin1(), latin1())
	g.indexOf(Name{stringUTF16, "indexOfUnsafe", "([BI[BII)I"}, utf16(), utf16())
	g.indexOf(Name{stringUTF16, "indexOfLatin1Unsafe", "([BI[BII)I"}, utf16(), latin1())
}

// scan advances the index in result to the first element, of those at temp0, for which mark sets a top bit in v0.
// If there is none before end, result ends up at or past end. It destroys temp2.
func (g *generator) scan(v view, end Register, mark func()) {
	found, done := g.NewLabel(), g.NewLabel()
	again := g.Here()
	g.moveVector(v0, Indexed(temp0, result, v.scale(), 0))
	mark()
	g.topBits(temp2, v0)
	g.branch(NotEqual, maskSize, temp2, Imm(0), found)
	g.macros.Compute(Add, S32, result, Imm(g.width>>v.shift))
	g.branch(Below, S32, result, end, again)
	g.macros.Jump(done)
	g.Bind(found)
	g.firstByte(temp2, temp2)
	g.toElements(temp2, v)
	g.macros.Compute(Add, S32, result, temp2)
	g.Bind(done)
	g.leaveVectors()
}

func (g *generator) countPositives() {
	const array, from, count = arg0, arg1, arg2
	g.pureRoutine(Name{stringCoding, "countPositives", "([BII)I"})
	g.checkRange(array, latin1(), from, count)
	g.checkShort(count, latin1())
	g.elementAddress(temp0, array, latin1(), from)
	g.macros.Compute(Xor, S32, result, result)
	g.scan(latin1(), count, func() {})
	g.macros.MoveIf(Above, S32, result, count, result, count)
	g.Ret()
}

// indexOfChar searches the start even of a long text, where a match is usually near.
func (g *generator) indexOfChar(class string, v view) {
	const text, char, from, end, stop = arg0, arg1, arg2, arg3, temp1
	none, missed := g.NewLabel(), g.NewLabel()
	g.pureRoutine(Name{class, "indexOfChar", "([BIII)I"})
	g.branch(GreaterEqual, S32, from, end, none)
	g.checkEnd(text, v, end)
	g.branch(Less, S32, from, Imm(0), g.fallBack)
	if v.halved {
		g.branch(Above, S32, char, Imm(0xffff), none)
	}
	g.macros.LoadAddress(S32, stop, At(from, longest>>v.shift))
	g.macros.MoveIf(Above, S32, stop, end, stop, end)
	g.repeat(result, char, v)
	g.macros.MoveBits(S64, v1, result)
	g.spread(v1)
	g.macros.LoadAddress(S64, temp0, firstElement(text))
	g.macros.Move(S32, result, from)
	g.scan(v, stop, func() { g.compareLanes(v, v0, v1) })
	g.branch(AboveEqual, S32, result, stop, missed)
	g.Ret()
	g.Bind(missed)
	g.branch(NotEqual, S32, stop, end, g.fallBack)
	g.Bind(none)
	g.returnInt(-1)
}

// indexOf finds, a vector at a time, the places where both the first and the last character of the pattern match,
// and compares the rest there. All work counts against a budget, since it can be quadratic.
func (g *generator) indexOf(name Name, v, patternView view) {
	const text, textCount, pattern, patternCount, from = arg0, arg1, arg2, arg3, arg4
	const at, lastStart, span, budget, places, place, k, char = arg0, arg1, temp0, temp1, result, temp2, arg5, arg4
	none, candidates, differs := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.pureRoutine(name)
	g.checkEnd(text, v, textCount)
	g.checkEnd(pattern, patternView, patternCount)
	g.branch(Equal, S32, patternCount, Imm(0), g.fallBack)
	g.branch(Less, S32, from, Imm(0), g.fallBack)
	g.branch(Above, S32, patternCount, textCount, none)
	g.saveArguments()
	g.macros.Compute(Sub, S32, textCount, patternCount)
	g.macros.LoadAddress(S64, at, firstElement(text))
	g.macros.LoadAddress(S64, lastStart, Indexed(at, textCount, v.scale(), 0))
	g.macros.LoadAddress(S64, at, Indexed(at, from, v.scale(), 0))
	g.macros.LoadAddress(S64, pattern, firstElement(pattern))
	g.macros.LoadAddress(S32, span, At(patternCount, -1))
	for i, end := range []Address{At(pattern, 0), Indexed(pattern, span, patternView.scale(), 0)} {
		g.macros.ZeroExtend(patternView.size(), char, end)
		g.repeat(result, char, v)
		g.macros.MoveBits(S64, v2+Float(i), result)
	}
	g.spread(v2)
	g.spread(v3)
	g.macros.Move(S32, budget, Imm(longest))

	again := g.Here()
	g.branch(Above, S64, at, lastStart, none)
	g.macros.Compute(Sub, S32, budget, Imm(g.width))
	g.branch(Less, S32, budget, Imm(0), g.restoreAndFallBack)
	g.moveVector(v0, At(at, 0))
	g.moveVector(v1, Indexed(at, span, v.scale(), 0))
	g.compareLanes(v, v0, v2)
	g.compareLanes(v, v1, v3)
	g.andVectors(v0, v1)
	g.topBits(places, v0)
	g.thinMask(places, v)
	examine := g.Here()
	g.branch(NotEqual, maskSize, places, Imm(0), candidates)
	g.macros.Compute(Add, S64, at, Imm(g.width))
	g.macros.Jump(again)

	g.Bind(candidates)
	g.firstByte(place, places)
	g.macros.Compute(Add, S64, place, at)
	g.branch(Above, S64, place, lastStart, none)
	g.macros.Compute(Sub, S32, budget, span)
	g.branch(Less, S32, budget, Imm(0), g.restoreAndFallBack)
	g.macros.Move(S32, k, Imm(1))
	g.while(Below, k, span, func() {
		g.macros.ZeroExtend(patternView.size(), char, Indexed(pattern, k, patternView.scale(), 0))
		g.branch(NotEqual, v.size(), char, Indexed(place, k, v.scale(), 0), differs)
		g.macros.Compute(Add, S32, k, Imm(1))
	})
	g.leaveVectors()
	g.macros.Move(S32, text, stubs.Outgoing(0))
	g.macros.LoadAddress(S64, text, firstElement(text))
	g.macros.Move(S64, result, place)
	g.macros.Compute(Sub, S64, result, text)
	g.toElements(result, v)
	g.Ret()

	g.Bind(differs)
	g.macros.LoadAddress(maskSize, place, At(places, -1))
	g.macros.Compute(And, maskSize, places, place)
	g.macros.Jump(examine)
	g.Bind(none)
	g.leaveVectors()
	g.returnInt(-1)
}
