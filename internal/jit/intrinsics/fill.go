package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code

// The inputs of fill: a block, and 64 bits of copies of the element.
const fillTo, fillSize, fillPattern = temp0, temp1, result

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
		g.macros.LoadAddress(S64, fillTo, firstElement(arg0))
		g.toBytes(fillSize, v)
		g.repeat(fillPattern, arg1, v)
		g.macros.Jump(fill)

		const array, from, to, value = arg0, arg1, arg2, arg3
		g.routine(Name{arrays, "fill", "([" + one + "II" + one + ")V"}, Name{arrays, "fill", "([" + other + "II" + other + ")V"})
		g.checkEnd(array, v, to)
		g.macros.Move(S32, fillSize, to)
		g.macros.Compute(Sub, S64, fillSize, from)
		g.checkShort(fillSize, v)
		g.elementAddress(fillTo, array, v, from)
		g.toBytes(fillSize, v)
		g.repeat(fillPattern, value, v)
		g.macros.Jump(fill)
	}

	const holder, offset, size, value = arg1, arg2, arg3, arg4
	g.routine(Name{unsafeClass, "setMemory0", "(Ljava/lang/Object;JJB)V"})
	g.checkShort(size, elementsOf(0))
	g.rawAddress(fillTo, holder, offset)
	g.macros.Move(S32, fillSize, size)
	g.repeat(fillPattern, value, elementsOf(0))
	g.macros.Jump(fill)
}

// fill writes a block in pieces that may overlap, as move does, and returns.
func (g *generator) fill() {
	tail := func(offset int32) Address { return Indexed(fillTo, fillSize, 1, -offset) }
	over16, over32, over64 := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.branch(Above, S32, fillSize, Imm(16), over16)
	for size := S64; size >= S8; size /= 2 {
		smaller := g.NewLabel()
		g.macros.BranchNear(Below, S32, fillSize, Imm(size), smaller)
		g.macros.Move(size, At(fillTo, 0), fillPattern)
		g.macros.Move(size, tail(int32(size)), fillPattern)
		g.Ret()
		g.Bind(smaller)
	}
	g.Ret()

	g.Bind(over16)
	g.macros.MoveBits(S64, v0, fillPattern)
	g.branch(Above, S32, fillSize, Imm(64), over64)
	g.spreadNarrow(v0)
	g.moveNarrow(At(fillTo, 0), v0)
	g.moveNarrow(tail(narrow), v0)
	g.branch(Above, S32, fillSize, Imm(32), over32)
	g.Ret()
	g.Bind(over32)
	g.moveNarrow(At(fillTo, narrow), v0)
	g.moveNarrow(tail(2*narrow), v0)
	g.Ret()

	const at, limit = result, arg3
	g.Bind(over64)
	g.spread(v0)
	g.moveVector(At(fillTo, 0), v0)
	g.macros.Move(S32, at, fillTo)
	g.macros.Negate(S32, at)
	g.macros.Compute(And, S32, at, Imm(g.width-1))
	g.macros.LoadAddress(S32, limit, At(fillSize, -2*g.width))
	g.while(Below, at, limit, func() {
		g.moveVector(Indexed(fillTo, at, 1, 0), v0)
		g.moveVector(Indexed(fillTo, at, 1, g.width), v0)
		g.macros.Compute(Add, S32, at, Imm(2*g.width))
	})
	g.moveVector(tail(2*g.width), v0)
	g.moveVector(tail(g.width), v0)
	g.leaveVectors()
	g.Ret()
}
