package fuzz

// Kernels are the loops that a compiler works hardest on: counted, free of calls, and indexing arrays that may be the
// same one by the counter plus an invariant.

import (
	"math"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
)

const longestKernel = 48

type kernel struct {
	*generator
	operands         []local
	counter, shifted local
	pitch            local
	margin           int
}

func (g *generator) kernel() {
	g.cost += longestKernel * g.repeats
	g.scoped(func() {
		k := kernel{generator: g}
		var array jtype
		for i := range 1 + g.IntN(3) {
			if i == 0 || g.oneIn(3) {
				array, _ = pick(g, g.arrays, func(t jtype) bool { return !t.element().isReference() })
			}
			if g.oneIn(2) {
				g.field(Getstatic, g.staticOf(array))
			} else {
				g.expression(array, g.IntN(2))
			}
			k.operands = append(k.operands, g.keep(array, true))
		}
		g.either(g.rarely, func() { g.leaf(tInt) }, func() { g.masked(0, 1) })
		k.shifted = g.keep(tInt, true)
		g.either(g.rarely, func() { g.int(oneOf(g.program, -1, 2, 5, 1<<24-1, 1<<28, math.MinInt32)) }, func() { g.masked(0, 1) })
		k.pitch = g.keep(tInt, true)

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
	stride, done := oneOf(k.program, 1, 1, 1, 1, 1, -1, -1, 2, -3), k.newLabel()
	var sums []local
	for range 1 + k.IntN(2) {
		t := oneOf(k.program, k.operands[0].element().widened(), k.operands[0].element().widened(), tInt, tLong)
		k.leaf(t)
		sums = append(sums, k.keep(t, true))
	}
	k.margin = margin
	if stride > 0 {
		k.int(margin / 2)
	} else {
		k.load(limit)
		k.op(Iconst1, Isub)
	}
	k.counter = k.keep(tInt, true)
	save, restore := k.cursor()
	save()
	head := k.here()
	restore()
	k.load(k.counter)
	if max(stride, -stride) == 1 && k.oneIn(4) {
		k.testForEnd(limit, stride, done)
	} else if stride > 0 {
		if k.oneIn(6) {
			k.int(1 + k.IntN(3))
			k.op(Iadd)
		}
		k.load(limit)
		k.jump(oneOf(k.program, IfIcmpge, IfIcmpge, IfIcmpge, IfIcmpge, IfIcmpge, []Op{IfIcmpge, IfIcmpge, IfIcmpgt}[margin]), done)
	} else {
		k.int(margin / 2)
		k.jump(IfIcmplt, done)
	}
	for range oneOf(k.program, 1, 1, 2, 3) {
		depth := k.depth
		if k.oneIn(8) { // a search, which now and then finds
			k.value(tInt, 1)
			k.int(oneOf(k.program, 15, 63))
			k.op(Iand)
			k.jump(Ifeq, done)
		}
		if k.oneIn(6) {
			k.testOrder(done)
		}
		if k.oneIn(6) {
			k.readColumn(oneOf(k.program, sums...))
		}
		if k.oneIn(3) {
			k.gather(oneOf(k.program, sums...))
		} else {
			k.provided(func(no label) {
				if k.oneIn(8) {
					k.compare(no)
				}
			}, func() {
				element := k.place()
				k.value(element.widened(), k.IntN(3))
				k.op(element.arrayOp(Iastore))
			})
		}
		k.depth = depth
	}
	k.increment(k.counter, stride)
	save()
	k.jump(Goto, head)
	k.bind(done)
	for _, sum := range append(sums, k.counter) {
		k.observe(sum.jtype, func() { k.load(sum) })
	}
}

// cursor sometimes keeps the counter in an object between iterations, as an iterator does.
func (k *kernel) cursor() (save, restore func()) {
	if !k.oneIn(4) {
		return func() {}, func() {}
	}
	k.int(1)
	k.newArray("[I")
	holder := k.keep(tHidden, true)
	save = func() {
		k.load(holder)
		k.op(Iconst0)
		k.load(k.counter)
		k.op(Iastore)
	}
	return save, func() {
		k.load(holder)
		k.op(Iconst0, Iaload)
		k.store(k.counter)
	}
}

// testForEnd ends the loop when the counter on the stack equals its end, or if it has started past that, soon after.
func (k *kernel) testForEnd(limit local, stride int, done label) {
	if stride > 0 {
		k.load(limit)
	} else {
		k.int(k.margin/2 - 1)
	}
	k.jump(IfIcmpeq, done)
	k.load(k.counter)
	k.int(stride * (longestKernel + 1))
	k.jump(map[int]Op{1: IfIcmpgt, -1: IfIcmplt}[stride], done)
}

// testOrder ends the loop if a value that is linear in the counter, and may wrap, passes a bound that it seldom does.
func (k *kernel) testOrder(done label) {
	k.load(k.counter)
	k.int(oneOf(k.program, 1, 1, -1, 3, 1<<16))
	k.op(Imul)
	k.load(k.shifted)
	k.op(Iadd)
	k.int(oneOf(k.program, 0, 0, 0, math.MaxInt32-10, math.MinInt32+10))
	k.op(Iadd)
	k.int(oneOf(k.program, -1, 0, 12, 200, -200))
	k.jump(IfIcmplt+Op(k.IntN(4)), done)
}

// readColumn takes in an element whose index is the counter times a variable.
func (k *kernel) readColumn(sum local) {
	array := oneOf(k.program, k.operands...)
	perhapsShift := func() {
		if k.oneIn(4) {
			k.load(k.shifted)
			k.op(oneOf(k.program, Iadd, Iadd, Isub))
		}
	}
	k.load(sum)
	k.load(array)
	k.load(k.counter)
	perhapsShift()
	k.load(k.pitch)
	k.op(Imul)
	perhapsShift()
	k.op(array.element().arrayOp(Iaload))
	k.convert(array.element().widened(), sum.jtype)
	k.combine(sum.jtype)
	k.store(sum)
}

// gather updates a variable as a reduction does, perhaps in only some iterations.
func (k *kernel) gather(sum local) {
	update := func() {
		k.load(sum)
		k.value(sum.jtype, k.IntN(2))
		k.combine(sum.jtype)
		k.store(sum)
	}
	k.scoped(func() {
		k.choose(
			choice{6, update},
			choice{1, func() { k.provided(k.compare, update) }},
			choice{when(sum.jtype == tInt, 2), func() {
				k.value(tInt, 1)
				v := k.keep(tInt, true)
				other := oneOf(k.program, func() { k.load(sum) }, func() { k.int(0) })
				k.provided(func(no label) {
					k.load(v)
					other()
					k.jump(IfIcmpeq+Op(k.IntN(6)), no)
				}, func() {
					k.load(v)
					if k.oneIn(2) {
						k.load(sum)
						k.combine(tInt)
					}
					k.store(sum)
				})
			}},
		)
	})
}

func (k *kernel) compare(no label) {
	t := oneOf(k.program, tInt, tInt, tInt, tLong)
	k.value(t, 0)
	if k.oneIn(4) {
		k.integer(t, oneOf[int64](k.program, 2, 4, -8, 3))
		k.op(t.op(Irem))
		k.integer(t, 0)
	} else {
		k.value(t, 0)
	}
	if t == tLong {
		k.op(Lcmp)
		k.jump(Ifeq+Op(k.IntN(6)), no)
	} else {
		k.jump(IfIcmpeq+Op(k.IntN(6)), no)
	}
}

// place pushes an array and an index that is no further from the counter than the loop's margin usually allows, or
// that stays the same. It returns the type of the element.
func (k *kernel) place() jtype {
	array := oneOf(k.program, k.operands...)
	k.load(array)
	if k.oneIn(16) {
		k.int(k.IntN(leastLength))
	} else if k.load(k.counter); k.margin > 0 && k.oneIn(2) {
		oneOf(k.program, func() { k.int(1) }, func() { k.load(k.shifted) })()
		k.op(oneOf(k.program, []Op{Iadd, Isub}[:k.margin]...))
	}
	return array.element()
}

func (k *kernel) value(t jtype, level int) {
	isInteger, operand := t == tInt || t == tLong, func() { k.value(t, level-1) }
	defer k.pushed(t)
	k.choose(
		choice{8, func() {
			element := k.place()
			k.op(element.arrayOp(Iaload))
			if element == "B" && k.oneIn(2) {
				k.int(0xff)
				k.op(Iand)
			}
			k.convert(element.widened(), t)
		}},
		choice{2, func() { k.leaf(t) }},
		choice{2, func() {
			k.load(k.counter)
			k.convert(tInt, t)
		}},
		choice{8 * level, func() {
			operand()
			operand()
			k.combine(t)
		}},
		choice{2 * level, func() {
			operand()
			k.unary(t)
		}},
		choice{when(isInteger, 2*level), func() {
			operand()
			oneOf(k.program, func() { k.int(k.IntN(70)) }, func() { k.value(tInt, 0) })()
			if k.oneIn(6) {
				k.invoke(Invokestatic, "java/lang/"+map[jtype]string{tInt: "Integer", tLong: "Long"}[t]+".rotateLeft:("+string(t+"I)"+t))
			} else {
				k.op(t.op(oneOf(k.program, Ishl, Ishr, Iushr)))
			}
		}},
		choice{level, func() {
			from := oneOf(k.program, numbers()...)
			k.value(from, level-1)
			k.convert(from, t)
		}},
		choice{when(isInteger, level), func() { k.either(k.compare, func() { k.leaf(t) }, func() { k.leaf(t) }) }},
		choice{when(!isInteger, level), func() {
			operand()
			operand()
			operand()
			k.invoke(Invokestatic, "java/lang/Math.fma:("+string(t+t+t+")"+t))
		}},
	)
}

func (k *kernel) unary(t jtype) {
	math := func(name string) { k.invoke(Invokestatic, "java/lang/Math."+name+":("+string(t+")"+t)) }
	k.choose(
		choice{1, func() { k.op(t.op(Ineg)) }},
		choice{1, func() { math("abs") }},
		choice{when(t == tInt, 2), func() { k.op(oneOf(k.program, I2b, I2c, I2s)) }},
		choice{when(t == tInt, 1), func() {
			k.int(oneOf(k.program, 3, 4, -10))
			k.op(oneOf(k.program, Idiv, Irem))
		}},
		choice{when(t == tDouble, 2), func() { math(oneOf(k.program, "sqrt", "floor", "ceil", "rint")) }},
	)
}

func (k *kernel) combine(t jtype) {
	switch {
	case k.oneIn(8):
		k.invoke(Invokestatic, "java/lang/Math."+oneOf(k.program, "min", "max")+":("+string(t+t+")"+t))
	case (t == tInt || t == tLong) && k.oneIn(3):
		k.op(t.op(oneOf(k.program, Iand, Ior, Ixor)))
	case (t == tFloat || t == tDouble) && k.oneIn(5):
		k.op(t.op(Idiv))
	default:
		k.op(t.op(oneOf(k.program, Iadd, Iadd, Isub, Imul)))
	}
}
