package fuzz

// Kernels are the loops that a compiler works hardest on: counted, free of calls, and indexing arrays that may be the
// same one by the counter plus an invariant.

import (
	. "github.com/bromovm/bromo/internal/bytecode" //nolint:staticcheck // the notation of generated code
)

const longestKernel = 48

type kernel struct {
	*generator
	array            jtype
	operands         []local
	counter, shifted local
}

func (g *generator) kernel() {
	g.cost += longestKernel * g.repeats
	g.scoped(func() {
		k := kernel{generator: g}
		k.array, _ = pick(g, g.arrays, func(t jtype) bool { return !t.element().isReference() })
		for range 1 + g.IntN(3) {
			g.expression(k.array, g.IntN(2))
			k.operands = append(k.operands, g.keep(k.array, true))
		}
		g.either(g.rarely, func() { g.leaf(tInt) }, func() { g.masked(0, 1) })
		k.shifted = g.keep(tInt, true)

		// The limit suits all the arrays, or on a rare path only the first.
		margin := oneOf(g.program, 0, 1, 2, 2, 2, 2)
		g.int(longestKernel)
		for i, array := range k.operands {
			g.provided(func(no label) {
				if i > 0 && g.oneIn(4) {
					late := g.newLabel()
					g.rarely(late)
					g.jump(Goto, no)
					g.bind(late)
				}
			}, func() {
				g.load(array)
				g.op(Arraylength)
				g.invoke(Invokestatic, "java/lang/Math.min:(II)I")
			})
		}
		g.int(margin)
		g.op(Isub)
		k.loop(g.keep(tInt, true), margin)
	})
}

func (k *kernel) loop(limit local, margin int) {
	t, stride, done := k.array.element().widened(), oneOf(k.program, 1, 1, 1, 1, -1, 2, -3), k.newLabel()
	k.leaf(t)
	sum := k.keep(t, true)
	if stride > 0 {
		k.int(margin / 2)
	} else {
		k.load(limit)
		k.op(Iconst1, Isub)
	}
	k.counter = k.keep(tInt, true)
	head := k.here()
	if k.load(k.counter); stride > 0 {
		k.load(limit)
		k.jump(IfIcmpge, done)
	} else {
		k.int(margin / 2)
		k.jump(IfIcmplt, done)
	}
	for range 1 + k.IntN(3) {
		depth := k.depth
		if k.oneIn(3) {
			k.load(sum)
			k.value(t, margin, 2)
			k.combine(t)
			k.store(sum)
		} else {
			k.place(margin)
			k.value(t, margin, 2)
			k.op(k.array.element().arrayOp(Iastore))
		}
		k.depth = depth
	}
	k.increment(k.counter, stride)
	k.jump(Goto, head)
	k.bind(done)
	k.observe(t, func() { k.load(sum) })
}

// place pushes an array and an index that is no further from the counter than the loop's margin usually allows.
func (k *kernel) place(margin int) {
	k.load(oneOf(k.program, k.operands...))
	if k.load(k.counter); margin > 0 && k.oneIn(2) {
		oneOf(k.program, func() { k.int(1) }, func() { k.load(k.shifted) })()
		k.op(oneOf(k.program, []Op{Iadd, Isub}[:margin]...))
	}
}

func (k *kernel) value(t jtype, margin, level int) {
	switch n := k.IntN(6 + 4*level); {
	case n < 4:
		k.place(margin)
		k.op(k.array.element().arrayOp(Iaload))
	case n == 4:
		k.leaf(t)
	case n == 5:
		k.load(k.counter)
		k.convert(tInt, t)
	default:
		k.value(t, margin, level-1)
		k.value(t, margin, level-1)
		k.combine(t)
	}
}

func (k *kernel) combine(t jtype) {
	switch {
	case k.oneIn(8):
		k.invoke(Invokestatic, "java/lang/Math."+oneOf(k.program, "min", "max")+":("+string(t+t+")"+t))
	case (t == tInt || t == tLong) && k.oneIn(3):
		k.op(t.op(oneOf(k.program, Iand, Ior, Ixor)))
	default:
		k.op(t.op(oneOf(k.program, Iadd, Iadd, Isub, Imul)))
	}
}
