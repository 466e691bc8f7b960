//go:build !arm64

package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

// The inputs of fill: a block, and 64 bits of copies of the element.
const fillTo, fillSize, fillPattern = R10, R11, RAX

func (g *generator) fills() {
	g.start("intrinsics: fill")
	fill := g.Here()
	g.fill()
	for shift, kinds := range []string{"BZ", "CS", "IF", "JD"} {
		v := elementsOf(uint8(shift))
		one, other := kinds[:1], kinds[1:]

		g.routine(Name{arrays, "fill", "([" + one + one + ")V"}, Name{arrays, "fill", "([" + other + other + ")V"})
		g.loadLength(fillSize, arg0, v)
		g.checkShort(fillSize, v)
		g.Lea(S64, fillTo, firstElement(arg0))
		g.toBytes(fillSize, v)
		g.repeat(fillPattern, arg1, v)
		g.Jmp(fill)

		const array, from, to, value = arg0, arg1, arg2, arg3
		g.routine(Name{arrays, "fill", "([" + one + "II" + one + ")V"}, Name{arrays, "fill", "([" + other + "II" + other + ")V"})
		g.checkEnd(array, v, to)
		g.Mov(S32, fillSize, to)
		g.Sub(S64, fillSize, from)
		g.checkShort(fillSize, v)
		g.elementAddress(fillTo, array, v, from)
		g.toBytes(fillSize, v)
		g.repeat(fillPattern, value, v)
		g.Jmp(fill)
	}

	const holder, offset, size, value = arg1, arg2, arg3, arg4
	g.routine(Name{unsafeClass, "setMemory0", "(Ljava/lang/Object;JJB)V"})
	g.checkShort(size, elementsOf(0))
	g.rawAddress(fillTo, holder, offset)
	g.Mov(S32, fillSize, size)
	g.repeat(fillPattern, value, elementsOf(0))
	g.Jmp(fill)
}

// fill writes a block in pieces that may overlap, as move does, and returns.
func (g *generator) fill() {
	tail := func(offset int32) Address { return Indexed(fillTo, fillSize, 1, -offset) }
	over16, over32, over64 := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.branch(Above, S32, fillSize, Imm(16), over16)
	for size := S64; size >= S8; size /= 2 {
		smaller := g.NewLabel()
		g.Cmp(S32, fillSize, Imm(size))
		g.JccShort(Below, smaller)
		g.Mov(size, At(fillTo, 0), fillPattern)
		g.Mov(size, tail(int32(size)), fillPattern)
		g.Ret()
		g.Bind(smaller)
	}
	g.Ret()

	g.Bind(over16)
	g.Movd(S64, X0, fillPattern)
	g.branch(Above, S32, fillSize, Imm(64), over64)
	g.Packed(Punpcklqdq, X0, X0)
	g.Movups(At(fillTo, 0), X0)
	g.Movups(tail(narrow), X0)
	g.branch(Above, S32, fillSize, Imm(32), over32)
	g.Ret()
	g.Bind(over32)
	g.Movups(At(fillTo, narrow), X0)
	g.Movups(tail(2*narrow), X0)
	g.Ret()

	const at, limit = RAX, RCX
	g.Bind(over64)
	g.spread(X0)
	g.moveVector(At(fillTo, 0), X0)
	g.Mov(S32, at, fillTo)
	g.Neg(S32, at)
	g.And(S32, at, Imm(g.width-1))
	g.Lea(S32, limit, At(fillSize, -2*g.width))
	g.while(Below, at, limit, func() {
		g.moveVector(Indexed(fillTo, at, 1, 0), X0)
		g.moveVector(Indexed(fillTo, at, 1, g.width), X0)
		g.Add(S32, at, Imm(2*g.width))
	})
	g.moveVector(tail(2*g.width), X0)
	g.moveVector(tail(g.width), X0)
	g.leaveVectors()
	g.Ret()
}
