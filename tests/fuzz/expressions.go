package fuzz

// Each function here pushes one value. Its level bounds how deep its operands nest.

import (
	"fmt"
	"strings"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
)

func (g *generator) expression(t jtype, level int) {
	depth, operands := g.depth, g.operands
	g.operands = true
	if level <= 0 || len(g.bytes) > mostCode {
		g.leaf(t)
	} else {
		g.compound(t, level-1)
	}
	g.depth, g.operands = depth, operands
	g.pushed(t)
}

func (g *generator) leaf(t jtype) {
	l, hasVariable := g.variable(t)
	f, _ := pick(g, g.statics, func(f field) bool { return f.widened() == t })
	g.choose(
		choice{when(hasVariable, 12), func() { g.load(l) }},
		choice{when(!t.isReference(), 3), func() { g.literal(t) }},
		choice{2, func() { g.field(Getstatic, f) }},
	)
}

func (g *generator) compound(t jtype, level int) {
	f, hasField := pick(g, g.fields, func(f field) bool { return f.widened() == t })
	array, hasArray := pick(g, g.arrays, func(a jtype) bool { return a.element().widened() == t })
	callee, hasCallee := g.callee(func(m *method) bool { return m.result.widened() == t })
	target, hasTarget := g.assignable(t)
	g.choose(
		choice{12, func() { g.leaf(t) }},
		choice{when(!t.isReference(), 40), func() { g.arithmetic(t, level) }},
		choice{when(t.isReference(), 14), func() { g.reference(t, level) }},
		choice{when(hasField, 7), func() {
			g.expression(tNode, level/2)
			g.field(Getfield, f)
		}},
		choice{when(hasArray, 8), func() {
			g.element(array, level)
			g.accessElement(array.element(), Iaload, "load:([TI)T")
		}},
		choice{when(hasCallee, 10), func() { g.call(callee, level) }},
		choice{4, func() {
			g.either(func(no label) { g.condition(level, no) }, func() { g.expression(t, level) }, func() { g.expression(t, level) })
		}},
		choice{when(hasTarget, 2), func() {
			g.expression(t, level)
			g.op(Dup + 3*Op(t.slots()-1))
			g.store(target)
		}},
		choice{2, func() { g.shuffle(t, level) }},
		choice{when(g.statements > 0 && g.nesting < 3, 1), func() {
			g.enclosed(g.block)
			g.expression(t, level)
		}},
	)
}

// either emits an if and its else.
func (g *generator) either(condition func(no label), yes, no func()) {
	otherwise, done, depth := g.newLabel(), g.newLabel(), g.depth
	condition(otherwise)
	g.depth = depth
	yes()
	g.jump(Goto, done)
	g.bind(otherwise)
	g.depth = depth
	no()
	g.bind(done)
}

// condition goes on if something holds, and else jumps.
func (g *generator) condition(level int, no label) {
	depth := g.depth
	relation := Op(g.IntN(6))
	g.choose(
		choice{6, func() {
			g.expression(tInt, level)
			g.expression(tInt, level/2)
			g.jump(IfIcmpeq+relation, no)
		}},
		choice{2, func() {
			g.expression(tInt, level)
			g.jump(Ifeq+relation, no)
		}},
		choice{3, func() {
			g.expression(tInt, level)
			g.int(1 << g.IntN(3))
			g.op(Iand)
			g.jump(oneOf(g.program, Ifeq, Ifne), no)
		}},
		choice{5, func() {
			g.comparison(level)
			g.jump(Ifeq+relation, no)
		}},
		choice{1, func() {
			g.expression(oneOf(g.program, tNode, tObject), level)
			g.jump(oneOf(g.program, Ifnull, Ifnonnull), no)
		}},
		choice{1, func() {
			t := oneOf(g.program, tNode, tObject, tInts)
			g.expression(t, level)
			g.expression(t, level)
			g.jump(oneOf(g.program, IfAcmpeq, IfAcmpne), no)
		}},
		choice{2, func() {
			g.instanceOf(level)
			g.jump(oneOf(g.program, Ifeq, Ifne), no)
		}},
		choice{3, func() { g.rarely(no) }},
		choice{when(level > 0, 2), func() {
			g.condition(level-1, no)
			g.condition(level-1, no)
		}},
		choice{when(level > 0, 2), func() {
			yes := g.newLabel()
			g.condition(level-1, yes)
			g.condition(level-1, no)
			g.bind(yes)
		}},
	)
	g.depth = depth
}

// rarely is a condition that holds in one late round, or from one on.
func (g *generator) rarely(no label) {
	g.op(Getstatic)
	g.u2(int(g.class.Ref(classfile.TagFieldref, "Fuzz.round:I")))
	g.int(Rounds/2 + g.IntN(Rounds/2))
	g.jump(oneOf(g.program, IfIcmpne, IfIcmplt), no)
}

func (g *generator) comparison(level int) {
	t := oneOf(g.program, tLong, tLong, tFloat, tDouble)
	g.expression(t, level)
	g.expression(t, level/2)
	if t == tLong {
		g.op(Lcmp)
	} else {
		g.op(Fcmpl + 2*Op(t.slots()-1) + Op(g.IntN(2)))
	}
}

func (g *generator) instanceOf(level int) {
	g.expression(oneOf(g.program, tObject, tObject, tNode), level)
	g.classOp(Instanceof, oneOf(g.program, "A", "B", "B", "C", "D", "I", "java/lang/Integer", "java/lang/Number",
		"java/lang/Comparable", "java/lang/Cloneable", "[I", "[LI;", string(tNodes), string(tObjects)))
}

func (g *generator) arithmetic(t jtype, level int) {
	integral := t == tInt || t == tLong
	operands := func(right jtype) {
		g.expression(t, level)
		if g.oneIn(3) {
			g.literal(right)
		} else {
			g.expression(right, level)
		}
	}
	g.choose(
		choice{14, func() {
			operands(t)
			g.op(t.op(oneOf(g.program, Iadd, Iadd, Isub, Imul)))
		}},
		choice{when(integral, 7), func() {
			operands(t)
			g.op(t.op(oneOf(g.program, Iand, Ior, Ixor)))
		}},
		choice{when(integral, 6), func() {
			operands(tInt)
			g.op(t.op(oneOf(g.program, Ishl, Ishr, Iushr)))
		}},
		choice{5, func() {
			operands(t)
			if integral && !g.oneIn(8) {
				g.nonZero(t)
			}
			g.op(t.op(oneOf(g.program, Idiv, Idiv, Irem)))
		}},
		choice{when(integral, 1), func() { g.quotientAndRemainder(t, level) }},
		choice{when(integral, 3), func() {
			g.expression(t, level)
			divisor := g.someInteger(t)
			if divisor == 0 {
				divisor = 7
			}
			g.integer(t, divisor)
			g.op(t.op(oneOf(g.program, Idiv, Irem)))
		}},
		choice{2, func() {
			g.expression(t, level)
			g.op(t.op(Ineg))
		}},
		choice{2, func() { // the same operand twice, or on both sides of an operation that undoes another
			g.expression(t, level)
			g.op(Dup + 3*Op(t.slots()-1))
			if g.oneIn(2) {
				g.pushed(t)
				g.expression(t, level)
				g.op(t.op(oneOf(g.program, Iadd, Isub)))
			}
			g.op(t.op(oneOf(g.program, Iadd, Isub, Imul)))
		}},
		choice{when(integral, 1), func() { g.rotation(t, level) }},
		choice{7, func() {
			from := oneOf(g.program, numbers()...)
			g.expression(from, level)
			g.convert(from, t)
		}},
		choice{when(t == tInt, 3), func() {
			g.expression(t, level)
			g.op(oneOf(g.program, I2b, I2c, I2s))
		}},
		choice{when(t == tInt, 1), func() { g.comparison(level) }},
		choice{when(t == tInt, 1), func() { g.instanceOf(level) }},
		choice{when(t == tInt, 2), func() {
			g.expression(oneOf(g.program, g.arrays...), level)
			g.op(Arraylength)
		}},
		choice{when(t == tInt, 1), func() {
			g.expression(tNode, level)
			g.field(Getfield, nodeID())
		}},
		choice{5, func() { g.libraryCall(t, level) }},
		choice{1, func() {
			class := g.box(t, level)
			g.invoke(Invokevirtual, fmt.Sprintf("%s.%sValue:()%s", class, []string{"int", "long", "float", "double"}[t.op(0)], t))
		}},
	)
}

func (g *generator) nonZero(t jtype) {
	g.integer(t, 1)
	g.op(t.op(Ior))
}

// rotation is x << n | x >>> -n, or something that only looks like it.
func (g *generator) rotation(t jtype, level int) {
	g.scoped(func() {
		g.expression(t, level)
		x, n := g.keep(t, true), g.IntN(66)
		g.load(x)
		g.int(n)
		g.op(t.op(Ishl))
		g.load(x)
		g.int(oneOf(g.program, -n, 32-n, 64-n))
		g.op(t.op(oneOf(g.program, Iushr, Iushr, Ishr)), t.op(oneOf(g.program, Ior, Ior, Ixor, Iadd)))
	})
}

func (g *generator) box(t jtype, level int) (class string) {
	class = "java/lang/" + []string{"Integer", "Long", "Float", "Double"}[t.op(0)]
	g.expression(t, level)
	g.invoke(Invokestatic, fmt.Sprintf("%s.valueOf:(%s)L%[1]s;", class, t))
	return class
}

// Methods of the JDK with exact results. T stands for the type of the result, and Box for its class.
const (
	forAllNumbers = "Math.min:(TT)T Math.max:(TT)T Math.abs:(T)T "
	forIntegers   = forAllNumbers + "Box.rotateLeft:(TI)T Box.rotateRight:(TI)T Box.reverseBytes:(T)T Box.highestOneBit:(T)T " +
		"Box.reverse:(T)T Math.addExact:(TT)T Math.floorMod:(TT)T Box.divideUnsigned:(TT)T "
	forInt = forIntegers + "Integer.bitCount:(I)I Long.bitCount:(J)I Integer.numberOfLeadingZeros:(I)I Long.numberOfLeadingZeros:(J)I " +
		"Integer.numberOfTrailingZeros:(I)I Long.numberOfTrailingZeros:(J)I Integer.compareUnsigned:(II)I Long.compare:(JJ)I " +
		"Long.compareUnsigned:(JJ)I Double.compare:(DD)I Float.floatToIntBits:(F)I Math.round:(F)I Long.hashCode:(J)I Integer.signum:(I)I"
	forLong   = forIntegers + "Math.multiplyHigh:(JJ)J Math.unsignedMultiplyHigh:(JJ)J Double.doubleToLongBits:(D)J Math.round:(D)J Integer.toUnsignedLong:(I)J"
	forFloat  = forAllNumbers + "Float.intBitsToFloat:(I)F Math.signum:(F)F"
	forDouble = forAllNumbers + "Double.longBitsToDouble:(J)D Math.sqrt:(D)D Math.floor:(D)D Math.ceil:(D)D Math.rint:(D)D"
)

func (g *generator) libraryCall(t jtype, level int) {
	class, member, _ := strings.Cut(oneOf(g.program, strings.Fields([]string{forInt, forLong, forFloat, forDouble}[t.op(0)])...), ".")
	if class == "Box" {
		class = []string{"Integer", "Long"}[t.op(0)]
	}
	name, descriptor, _ := strings.Cut(member, ":")
	descriptor = strings.ReplaceAll(descriptor, "T", string(t))
	parameters, _ := signature(descriptor)
	for _, p := range parameters {
		g.expression(p, level)
	}
	g.invoke(Invokestatic, "java/lang/"+class+"."+name+":"+descriptor)
}

// shuffle computes a value above another, and gets it down with one of the stack instructions.
func (g *generator) shuffle(t jtype, level int) {
	below := g.anyType()
	g.expression(below, level)
	g.expression(t, level)
	pop := func(t jtype) Op { return Pop + Op(t.slots()-1) }
	switch single := t.slots() == 1 && below.slots() == 1; {
	case single && g.oneIn(3):
		g.op(Swap, Pop)
	case single && g.oneIn(2):
		g.op(Dup2, Pop, Pop, DupX1, Pop2)
	default:
		g.op(Dup+3*Op(t.slots()-1)+Op(below.slots()), pop(t), pop(below))
	}
}

// quotientAndRemainder combines both of the same two values, in either order.
func (g *generator) quotientAndRemainder(t jtype, level int) {
	g.scoped(func() {
		g.expression(t, level)
		x := g.keep(t, true)
		g.expression(t, level)
		g.nonZero(t)
		y := g.keep(t, true)
		for _, op := range oneOf(g.program, []Op{Idiv, Irem}, []Op{Irem, Idiv}) {
			g.load(x)
			g.load(y)
			g.op(t.op(op))
		}
		g.op(t.op(Ixor))
	})
}
