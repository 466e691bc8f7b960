//go:build !arm64

package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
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

// scan advances the index in RAX to the first element, of those at R10, for which mark sets a top bit in X0.
// If there is none before end, RAX ends up at or past end. It destroys R13.
func (g *generator) scan(v view, end Register, mark func()) {
	found, done := g.NewLabel(), g.NewLabel()
	again := g.Here()
	g.moveVector(X0, Indexed(R10, RAX, v.scale(), 0))
	mark()
	g.topBits(R13, X0)
	g.branch(NotEqual, S32, R13, Imm(0), found)
	g.Add(S32, RAX, Imm(g.width>>v.shift))
	g.branch(Below, S32, RAX, end, again)
	g.JmpShort(done)
	g.Bind(found)
	g.Bsf(S32, R13, R13)
	g.toElements(R13, v)
	g.Add(S32, RAX, R13)
	g.Bind(done)
	g.leaveVectors()
}

func (g *generator) countPositives() {
	const array, from, count = arg0, arg1, arg2
	g.pureRoutine(Name{stringCoding, "countPositives", "([BII)I"})
	g.checkRange(array, latin1(), from, count)
	g.checkShort(count, latin1())
	g.elementAddress(R10, array, latin1(), from)
	g.Xor(S32, RAX, RAX)
	g.scan(latin1(), count, func() {})
	g.Cmp(S32, RAX, count)
	g.Cmov(Above, S32, RAX, count)
	g.Ret()
}

// indexOfChar searches the start even of a long text, where a match is usually near.
func (g *generator) indexOfChar(class string, v view) {
	const text, char, from, end, stop = arg0, arg1, arg2, arg3, R11
	none, missed := g.NewLabel(), g.NewLabel()
	g.pureRoutine(Name{class, "indexOfChar", "([BIII)I"})
	g.branch(GreaterEqual, S32, from, end, none)
	g.checkEnd(text, v, end)
	g.branch(Less, S32, from, Imm(0), g.fallBack)
	if v.halved {
		g.branch(Above, S32, char, Imm(0xffff), none)
	}
	g.Lea(S32, stop, At(from, longest>>v.shift))
	g.Cmp(S32, stop, end)
	g.Cmov(Above, S32, stop, end)
	g.repeat(RAX, char, v)
	g.Movd(S64, X1, RAX)
	g.spread(X1)
	g.Lea(S64, R10, firstElement(text))
	g.Mov(S32, RAX, from)
	g.scan(v, stop, func() { g.compareLanes(v, X0, X1) })
	g.branch(AboveEqual, S32, RAX, stop, missed)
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
	const at, lastStart, span, budget, places, place, k, char = RSI, RDI, R10, R11, RAX, R13, R9, R8
	none, candidates, differs := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.pureRoutine(name)
	g.checkEnd(text, v, textCount)
	g.checkEnd(pattern, patternView, patternCount)
	g.branch(Equal, S32, patternCount, Imm(0), g.fallBack)
	g.branch(Less, S32, from, Imm(0), g.fallBack)
	g.branch(Above, S32, patternCount, textCount, none)
	g.saveArguments()
	g.Sub(S32, textCount, patternCount)
	g.Lea(S64, at, firstElement(text))
	g.Lea(S64, lastStart, Indexed(at, textCount, v.scale(), 0))
	g.Lea(S64, at, Indexed(at, from, v.scale(), 0))
	g.Lea(S64, pattern, firstElement(pattern))
	g.Lea(S32, span, At(patternCount, -1))
	for i, end := range []Address{At(pattern, 0), Indexed(pattern, span, patternView.scale(), 0)} {
		g.Movzx(patternView.size(), char, end)
		g.repeat(RAX, char, v)
		g.Movd(S64, X2+XMM(i), RAX)
	}
	g.spread(X2)
	g.spread(X3)
	g.Mov(S32, budget, Imm(longest))

	again := g.Here()
	g.branch(Above, S64, at, lastStart, none)
	g.Sub(S32, budget, Imm(g.width))
	g.Jcc(Less, g.restoreAndFallBack)
	g.moveVector(X0, At(at, 0))
	g.moveVector(X1, Indexed(at, span, v.scale(), 0))
	g.compareLanes(v, X0, X2)
	g.compareLanes(v, X1, X3)
	g.vector(Pand, X0, X1)
	g.topBits(places, X0)
	if v.shift != 0 {
		g.And(S32, places, Imm(0x55555555)) // one bit for each character
	}
	examine := g.Here()
	g.branch(NotEqual, S32, places, Imm(0), candidates)
	g.Add(S64, at, Imm(g.width))
	g.Jmp(again)

	g.Bind(candidates)
	g.Bsf(S32, place, places)
	g.Add(S64, place, at)
	g.branch(Above, S64, place, lastStart, none)
	g.Sub(S32, budget, span)
	g.Jcc(Less, g.restoreAndFallBack)
	g.Mov(S32, k, Imm(1))
	g.while(Below, k, span, func() {
		g.Movzx(patternView.size(), char, Indexed(pattern, k, patternView.scale(), 0))
		g.branch(NotEqual, v.size(), char, Indexed(place, k, v.scale(), 0), differs)
		g.Inc(S32, k)
	})
	g.leaveVectors()
	g.Mov(S32, text, stubs.Outgoing(0))
	g.Lea(S64, text, firstElement(text))
	g.Mov(S64, RAX, place)
	g.Sub(S64, RAX, text)
	g.toElements(RAX, v)
	g.Ret()

	g.Bind(differs)
	g.Lea(S32, place, At(places, -1))
	g.And(S32, places, place)
	g.Jmp(examine)
	g.Bind(none)
	g.leaveVectors()
	g.returnInt(-1)
}
