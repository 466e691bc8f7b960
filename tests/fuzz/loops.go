package fuzz

import (
	"math"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
)

// A counted loop runs while its counter stands in a relation to its bound.
type counted struct {
	jtype
	start, bound func()
	relation     Op // as the instruction that compares with zero
	stride       int
	trips        int  // at most
	fueled       bool // the counter may overflow or miss its bound, so a second one ends the loop
	indexes      bool // the counter is mostly a valid index
}

func (g *generator) loop() {
	g.scoped(func() {
		if g.oneIn(8) {
			g.conditionalLoop()
		} else {
			g.countedLoop(g.chooseCounted())
		}
	})
}

func (g *generator) chooseCounted() counted {
	t := oneOf(g.program, tInt, tInt, tInt, tInt, tInt, tLong)
	constant := func(v int64) func() { return func() { g.integer(t, v) } }
	// invariant computes a value before the loop.
	invariant := func(value func()) func() {
		value()
		g.convert(tInt, t)
		l := g.keep(t, true)
		return func() { g.load(l) }
	}
	c := counted{jtype: t, stride: oneOf(g.program, 1, 1, 1, 1, 2, 3), trips: leastLength, indexes: true}
	low, high := constant(int64(g.IntN(2))), constant(int64(g.IntN(leastLength)))
	g.choose(
		choice{5, func() {}},
		choice{5, func() { high = invariant(func() { g.masked(1, leastLength-1) }) }},
		choice{2, func() {
			low = invariant(func() { g.masked(1, 3) })
			high = invariant(func() { g.either(g.rarely, func() { g.int(20) }, func() { g.int(leastLength - 1) }) })
		}},
		choice{5, func() {
			arrayType := oneOf(g.program, g.arrays...)
			g.expression(arrayType, 1)
			array, less := g.keep(arrayType, true), g.IntN(2)
			c.trips = 2 * leastLength
			high = func() {
				g.load(array)
				g.op(Arraylength)
				if less > 0 {
					g.op(Iconst1, Isub)
				}
				g.convert(tInt, t)
			}
		}},
		choice{when(g.repeats == 1 && g.cost < mostCost/4, 2), func() {
			c.trips, c.indexes = 20+g.IntN(80), false
			high = constant(int64(c.trips))
		}},
		choice{2, func() {
			edge := int64(math.MaxInt64) >> (64 - 32*t.slots())
			if g.oneIn(2) {
				edge = -edge + 5
			}
			low, high = constant(edge-int64(3+g.IntN(4))), constant(edge-int64(g.IntN(2)))
			c.fueled, c.indexes = true, false
		}},
		choice{2, func() { // the bound may change while the loop runs
			low = func() { g.expression(t, 0) }
			high, c.fueled, c.indexes = low, true, false
			c.stride = oneOf(g.program, 1, 2, 100, 1<<30)
		}},
	)
	c.start, c.bound, c.relation = low, high, oneOf(g.program, Iflt, Iflt, Iflt, Ifle)
	if g.oneIn(4) {
		c.start, c.bound, c.relation, c.stride = high, low, oneOf(g.program, Ifge, Ifgt), -c.stride
	}
	if g.oneIn(10) {
		c.relation, c.fueled = Ifne, true
	}
	return c
}

func (g *generator) countedLoop(c counted) {
	var fuel local
	if c.fueled {
		fuel = g.fuel(c.trips)
	}
	c.start()
	counter := g.keep(c.jtype, true)
	next, done, test := g.newLabel(), g.newLabel(), g.newLabel()
	branch := func(relation Op, target label) {
		g.load(counter)
		c.bound()
		if c.jtype == tLong {
			g.op(Lcmp)
			g.jump(relation, target)
		} else {
			g.jump(relation-Ifeq+IfIcmpeq, target)
		}
	}
	shape := oneOf(g.program, "test first", "test first", "test first", "jump to test", "test last")
	if shape == "jump to test" {
		g.jump(Goto, test)
	}
	head := g.here()
	if shape == "test first" {
		branch(Ifeq+((c.relation-Ifeq)^1), done)
	}
	if c.fueled {
		g.burn(fuel, done)
	}
	counters := g.counters
	if c.indexes {
		g.counters = append(g.counters, counter)
	}
	g.repeated(c.trips, next, done, g.block)
	g.counters = counters
	g.bind(next)
	g.increment(counter, c.stride)
	g.bind(test)
	if shape == "test first" {
		g.jump(Goto, head)
	} else {
		branch(c.relation, head)
	}
	g.bind(done)
	if g.oneIn(3) {
		g.observe(c.jtype, func() { g.load(counter) })
	}
}

// conditionalLoop sometimes has a second entry, which no Java source can give it.
func (g *generator) conditionalLoop() {
	const trips = 6
	fuel, head, middle, done := g.fuel(trips), g.newLabel(), g.newLabel(), g.newLabel()
	if g.oneIn(6) {
		g.condition(0, middle)
	}
	g.bind(head)
	g.burn(fuel, done)
	g.repeated(trips+1, head, done, func() {
		g.block()
		g.bind(middle)
		g.condition(1, oneOf(g.program, done, head))
		g.block()
	})
	g.jump(Goto, head)
	g.bind(done)
}

func (g *generator) fuel(trips int) local {
	g.int(trips)
	return g.keep(tInt, true)
}

func (g *generator) burn(fuel local, empty label) {
	g.increment(fuel, -1)
	g.load(fuel)
	g.jump(Iflt, empty)
}

// repeated writes the body of a loop.
func (g *generator) repeated(trips int, next, done label, body func()) {
	repeats, exits := g.repeats, g.exits
	g.repeats, g.exits = repeats*trips, append(g.exits, next, done)
	body()
	g.repeats, g.exits = repeats, exits
}
