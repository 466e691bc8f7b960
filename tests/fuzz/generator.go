package fuzz

import (
	"math"
	"slices"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

const (
	// mostCost bounds the statements that one call of a method runs.
	mostCost         = 600
	deepestRecursion = 3
	// mostCode is the size at which a method stops growing, which keeps its jumps within 16 bits.
	mostCode = 6000
)

// A generator writes one method.
type generator struct {
	*program
	code
	result    jtype
	self      *method // while it may still call itself
	locals    []local // those in scope
	maxLocals int

	statements int // left to write
	nesting    int // of statements
	repeats    int // bounds how often this place runs in one call
	cost       int
	counters   []local // of the loops around this place
	exits      []label // where break and continue may go
	canLeave   bool    // no monitor or finally block is in the way of a return
	operands   bool    // an outer expression has values on the stack, which a handler would lose
}

// A choice is one way to go on. It is left out if its weight is zero.
type choice struct {
	weight int
	emit   func()
}

func when(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}

// choose makes one of the choices, with the weights bent as this program bends them.
func (g *generator) choose(choices ...choice) {
	total := 0
	for i := range choices {
		bend := (g.seed + 1) * uint64(2*(len(choices)<<8+i)+1) * 0x9e3779b97f4a7c15
		choices[i].weight *= [8]int{1, 1, 6, 6, 6, 6, 6, 30}[(bend^bend>>29)*0xbf58476d1ce4e5b9>>61]
		total += choices[i].weight
	}
	n := g.IntN(total)
	for _, c := range choices {
		n -= c.weight
		if n < 0 {
			c.emit()
			return
		}
	}
}

func (g *generator) declare(t jtype, fixed bool) local {
	l := local{jtype: t, fixed: fixed}
	if n := len(g.locals); n > 0 {
		l.slot = g.locals[n-1].slot + g.locals[n-1].slots()
	}
	g.locals, g.maxLocals = append(g.locals, l), max(g.maxLocals, l.slot+t.slots())
	return l
}

// keep stores the top of the stack in a new variable.
func (g *generator) keep(t jtype, fixed bool) local {
	l := g.declare(t, fixed)
	g.store(l)
	return l
}

// scoped frees the variables that body declares, so that their slots get other types.
func (g *generator) scoped(body func()) {
	n := len(g.locals)
	body()
	g.locals = g.locals[:n]
}

// pick chooses among the items that fit, if there are any.
func pick[T any](g *generator, items []T, fits func(T) bool) (chosen T, ok bool) {
	seen := 0
	for _, item := range items {
		if fits(item) {
			seen++
			if g.oneIn(seen) {
				chosen = item
			}
		}
	}
	return chosen, seen > 0
}

func (g *generator) variable(t jtype) (local, bool) {
	return pick(g, g.locals, func(l local) bool { return l.jtype == t })
}

func (g *generator) assignable(t jtype) (local, bool) {
	return pick(g, g.locals, func(l local) bool { return l.jtype == t && !l.fixed })
}

func (g *generator) anyType() jtype { return oneOf(g.program, g.types...) }

// body writes a whole method. Some have more live variables than any CPU has registers.
func (g *generator) body(statements int) {
	g.statements = statements
	for range min(3*statements, oneOf(g.program, 2, 4, 6, 8, 30)) {
		t := g.anyType()
		g.expression(t, 1)
		g.keep(t, false)
		g.depth = 0
	}
	for g.statements > 0 {
		g.statement()
	}
	if statements > 0 {
		g.observeLocals(0)
	}
	g.leave()
}

func (g *generator) leave() {
	if g.result == tVoid {
		g.op(Return)
		return
	}
	g.expression(g.result.widened(), 2) // ireturn must narrow it
	g.op(g.result.op(Ireturn))
}

// observeLocals observes most of the variables from an index on.
func (g *generator) observeLocals(from int) {
	seen := slices.DeleteFunc(slices.Clone(g.locals[from:]), func(local) bool { return g.oneIn(4) })
	if len(seen) == 0 {
		return
	}
	g.observe(tLong, func() {
		for i, l := range seen {
			depth := g.depth
			g.load(l)
			g.toBits(l.jtype)
			if i > 0 {
				g.op(oneOf(g.program, Ladd, Lxor, Lsub))
				g.depth = depth
			} else {
				g.pushed(tInt)
			}
		}
	})
}

// observe mixes a value into the checksum.
func (g *generator) observe(t jtype, value func()) {
	depth := g.depth
	value()
	g.toBits(t)
	g.field(Getstatic, checksum())
	g.integer(tLong, 1_000_003)
	g.op(Lmul, Ladd)
	g.field(Putstatic, checksum())
	g.depth = depth
}

// toBits turns a value into a long. All NaNs give the same, since their bits are not specified.
func (g *generator) toBits(t jtype) {
	switch t {
	case tLong:
	case tDouble:
		g.invoke(Invokestatic, "java/lang/Double.doubleToLongBits:(D)J")
	case tFloat:
		g.invoke(Invokestatic, "java/lang/Float.floatToIntBits:(F)I")
		g.op(I2l)
	case tInt:
		g.op(I2l)
	default:
		null, done := g.newLabel(), g.newLabel()
		g.op(Dup)
		g.jump(Ifnull, null)
		switch {
		case t.isArray():
			g.op(Arraylength)
		case t == tNode:
			g.field(Getfield, nodeID())
		default:
			g.classOp(Instanceof, "A")
		}
		g.jump(Goto, done)
		g.bind(null)
		g.op(Pop, IconstM1)
		g.bind(done)
		g.op(I2l)
	}
}

func (g *generator) convert(from, to jtype) {
	if from != to {
		source, target := from.op(0), to.op(0)
		if target > source {
			target--
		}
		g.op(I2l + 3*source + target)
	}
}

// someInteger is often an edge value, or one that a compiler treats specially.
func (g *generator) someInteger(t jtype) int64 {
	bits := 32 * t.slots()
	var v int64
	switch g.IntN(8) {
	case 0, 1, 2:
		v = int64(g.IntN(12) - 2)
	case 3:
		v = 1<<g.IntN(bits) + int64(g.IntN(3)-1)
	case 4:
		v = -1<<g.IntN(bits) + int64(g.IntN(3)-1)
	case 5:
		v = oneOf[int64](g.program, 1<<(bits-1), 1<<(bits-1)-1, math.MinInt32, math.MaxInt32, math.MaxUint32, 0xff, 0xffff, 31, 32, 63, 64, 1000)
	default:
		v = int64(g.Uint64()) >> g.IntN(64)
	}
	return v << (64 - bits) >> (64 - bits)
}

func (g *generator) literal(t jtype) {
	switch {
	case t == tInt || t == tLong:
		g.integer(t, g.someInteger(t))
	case g.oneIn(3):
		g.float(t, oneOf(g.program, 0, math.Copysign(0, -1), 1, -1, 2, 0.5, math.NaN(), math.Inf(1), math.Inf(-1), 1<<31, -1<<31, 1<<63,
			math.MaxFloat32, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.MaxFloat64))
	default:
		g.float(t, float64(g.someInteger(tInt))/oneOf(g.program, 1.0, 2, 10))
	}
}

func (g *generator) text() {
	g.constant(tObject, classfile.TagString, classgen.U2(g.class.UTF8(oneOf(g.program, "", "a", "some text"))))
}
