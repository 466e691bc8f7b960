package fuzz

// Expressions that make, cast and call objects, and that index arrays.

import (
	"slices"
	"strings"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
)

func (g *generator) reference(t jtype, level int) {
	integer := func() { g.expression(tInt, level) }
	usual := func() { g.expression(t, level) }
	g.choose(
		choice{2, func() { g.either(g.rarely, func() { g.op(AconstNull) }, usual) }},
		choice{when(t == tNode, 10), func() { g.newNode(oneOf(g.program, "A", "B"), integer) }},
		choice{when(t == tNode, 3), func() { g.either(g.rarely, func() { g.newNode("C", integer) }, usual) }},
		choice{when(t != tObject, 3), func() { g.cast(t, level) }},
		choice{when(t == tObject, 10), func() {
			g.expression(oneOf(g.program, tNode, tNode, oneOf(g.program, g.arrays...)), level)
			g.classOp(Checkcast, tObject.class())
		}},
		choice{when(t == tObject, 4), func() { g.box(oneOf(g.program, numbers()...), level) }},
		choice{when(t == tObject, 1), g.text},
		choice{when(t == tObject, 1), g.newD},
		choice{when(t.isArray() && !t.element().isReference(), 6), func() {
			g.length(level)
			g.newArray(t)
		}},
		choice{when(t.isArray(), 2), func() {
			usual()
			g.invoke(Invokevirtual, string(t)+".clone:()Ljava/lang/Object;")
			g.classOp(Checkcast, t.class())
		}},
		choice{when(t.isArray(), 2), func() {
			usual()
			g.length(level)
			if t.element().isReference() {
				g.invoke(Invokestatic, "java/util/Arrays.copyOf:([Ljava/lang/Object;I)[Ljava/lang/Object;")
				g.classOp(Checkcast, t.class())
			} else {
				g.invoke(Invokestatic, "java/util/Arrays.copyOf:("+string(t)+"I)"+string(t))
			}
		}},
		choice{when(t == tInts, 1), func() {
			g.int(oneOf(g.program, 1, 2, 9))
			g.length(level)
			g.classOp(Multianewarray, "[[I")
			g.bytes = append(g.bytes, 2)
			g.op(Iconst0, Aaload)
		}},
		choice{when(t == tObjects && slices.Contains(g.arrays, tNodes), 3), func() { g.expression(tNodes, level) }},
	)
}

// newNode hides the class behind a cast, so that the verifier does not load it.
func (g *generator) newNode(class string, id func()) {
	g.classOp(New, class)
	g.op(Dup)
	g.pushed(tNode)
	g.pushed(tNode)
	id()
	g.invoke(Invokespecial, class+".<init>:(I)V")
	if class != "A" {
		g.classOp(Checkcast, "A")
	}
}

func (g *generator) newD() {
	g.classOp(New, "D")
	g.op(Dup)
	g.invoke(Invokespecial, "D.<init>:()V")
}

func (g *generator) newArray(t jtype) {
	const firstCode = 4
	g.op(Newarray)
	g.bytes = append(g.bytes, byte(firstCode+strings.Index("ZCFDBSIJ", string(t.element()))))
}

// length is that of a new array. On rare paths it is short or negative.
func (g *generator) length(level int) {
	g.choose(
		choice{4, func() { g.int(leastLength + g.IntN(9)) }},
		choice{3, func() {
			g.masked(level, 7)
			g.int(leastLength)
			g.op(Iadd)
		}},
		choice{1, func() { g.either(g.rarely, func() { g.int(g.IntN(5) - 1) }, func() { g.int(leastLength) }) }},
	)
}

func (g *generator) masked(level, mask int) {
	g.expression(tInt, level)
	g.int(mask)
	g.op(Iand)
}

// cast is mostly guarded by instanceof.
func (g *generator) cast(t jtype, level int) {
	class := t.class()
	if t == tNode {
		class = oneOf(g.program, "A", "A", "B")
	}
	g.scoped(func() {
		g.expression(tObject, level)
		o := g.keep(tObject, true)
		g.either(func(no label) {
			if g.oneIn(5) {
				g.rarely(no)
				return
			}
			g.load(o)
			g.classOp(Instanceof, class)
			g.jump(Ifeq, no)
		}, func() {
			g.load(o)
			g.classOp(Checkcast, class)
		}, func() { g.leaf(t) })
	})
}

// element pushes an array and an index, which is mostly in range.
func (g *generator) element(array jtype, level int) {
	g.expression(array, level/2)
	counter, inLoop := pick(g, g.counters, func(local) bool { return true })
	g.choose(
		choice{6, func() { g.int(g.IntN(oneOf(g.program, 2, leastLength))) }},
		choice{8, func() { g.masked(level, leastLength-1) }},
		choice{when(inLoop, 30), func() {
			g.load(counter)
			g.convert(counter.jtype, tInt)
			if g.oneIn(4) {
				g.int(oneOf(g.program, 1, 1, 2, -1))
				g.op(oneOf(g.program, Iadd, Iadd, Imul))
			}
		}},
		choice{2, func() {
			g.op(Dup, Arraylength, Iconst1, Isub)
			g.pushed(tInt)
		}},
		choice{2, func() {
			g.op(Dup, Arraylength)
			g.pushed(tInt)
			g.masked(level, oneOf(g.program, 0x7fffffff, 0x7fffffff, 0xff, -1))
			g.op(Swap, Irem)
		}},
		choice{2, func() {
			g.either(g.rarely, func() { g.expression(tInt, level) }, func() { g.int(g.IntN(leastLength)) })
		}},
	)
}

// callee picks a method that this place can afford to call.
func (g *generator) callee(fits func(*method) bool) (*method, bool) {
	if g.self != nil && g.repeats == 1 && fits(g.self) {
		return g.self, true
	}
	return pick(g, g.methods, func(m *method) bool { return fits(m) && g.cost+g.repeats*m.cost <= mostCost })
}

func (g *generator) call(m *method, level int) {
	if m == g.self {
		g.recurse(level)
		return
	}
	g.cost += g.repeats * m.cost
	op, owner, parameters := Invokestatic, "P.", m.parameters
	switch {
	case m.recursive:
		g.masked(level, deepestRecursion)
		parameters = parameters[1:]
	case m.virtual && g.oneIn(2):
		op, owner = Invokevirtual, "A."
		g.expression(tNode, max(level, 1))
	case m.virtual:
		op, owner = Invokeinterface, "I."
		g.either(func(no label) { g.condition(0, no) }, oneOf(g.program, g.newD, func() { g.expression(tNode, 1) }), func() { g.expression(tNode, level) })
	}
	g.arguments(parameters, level)
	g.invoke(op, owner+m.member)
}

func (g *generator) arguments(parameters []jtype, level int) {
	if len(parameters) > 4 {
		level = min(level, 1)
	}
	for _, t := range parameters {
		g.expression(t, g.IntN(level+1))
	}
}

// recurse is a method's one call of itself.
func (g *generator) recurse(level int) {
	m, depth := g.self, g.locals[0]
	g.self = nil
	g.either(func(no label) {
		g.load(depth)
		g.jump(Ifle, no)
	}, func() {
		g.load(depth)
		g.op(Iconst1, Isub)
		g.arguments(m.parameters[1:], level)
		g.invoke(Invokestatic, "P."+m.member)
	}, func() {
		if m.result != tVoid {
			g.leaf(m.result.widened())
		}
	})
}

// callSuper runs the implementation that the current one overrides.
func (g *generator) callSuper(m *method) {
	g.cost += m.cost
	g.discardOrObserve(m.result, func() {
		for _, l := range g.locals {
			g.load(l)
		}
		g.invoke(Invokespecial, g.class.Super+"."+m.member)
	})
}

func (g *generator) discardOrObserve(t jtype, value func()) {
	switch {
	case t == tVoid:
		value()
	case g.oneIn(4):
		value()
		g.op(Pop + Op(t.slots()-1))
	default:
		g.observe(t.widened(), value)
	}
}
