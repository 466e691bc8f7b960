package build

// The arithmetic of the Vector API, from the few operations that a CPU has on lanes. Each function returns zero for what
// it cannot build, and the JDK's own loop then does the work.

import (
	"math"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

// lanes builds operations on vectors of one kind of element.
type lanes struct {
	*Builder
	kind classfile.Kind
}

func (l lanes) as(kind classfile.Kind) lanes { return lanes{l.Builder, kind} }

func (l lanes) isFloat() bool { return ir.TypeOf(l.kind).IsFloat() }

func (l lanes) bits() int64 { return 8 * int64(l.kind.Size()) }

func integerOfSize(size int) classfile.Kind {
	return [...]classfile.Kind{1: classfile.Byte, 2: classfile.Short, 4: classfile.Int, 8: classfile.Long}[size]
}

func (l lanes) integers() lanes { return l.as(integerOfSize(l.kind.Size())) }

func (l lanes) make(op ir.Op, aux int64, args ...ir.ID) ir.ID {
	return l.pure(ir.Value{Op: op, Type: ir.Vector, Kind: l.kind, Aux: aux}, args...)
}

func (l lanes) each(op ir.Op, args ...ir.ID) ir.ID { return l.make(ir.Lanewise, int64(op), args...) }

func (l lanes) broadcast(bits ir.ID) ir.ID { return l.integers().make(ir.Broadcast, 0, bits) }

func (l lanes) all(bits int64) ir.ID { return l.broadcast(l.g.Const(ir.Long, bits)) }

func (l lanes) signs() ir.ID { return l.all(-1 << (l.bits() - 1)) }

func (l lanes) not(x ir.ID) ir.ID { return l.each(ir.Xor, x, l.all(-1)) }

func (l lanes) negate(x ir.ID) ir.ID {
	if l.isFloat() {
		return l.each(ir.Xor, x, l.signs())
	}
	return l.each(ir.Sub, l.all(0), x)
}

func (l lanes) abs(x ir.ID) ir.ID {
	if l.isFloat() {
		return l.each(ir.And, x, l.all(1<<(l.bits()-1)-1))
	}
	return l.combine(ir.Max, x, l.negate(x))
}

// combine is an operation on two vectors.
func (l lanes) combine(op ir.Op, x, y ir.ID) ir.ID {
	isShift := ir.Shl <= op && op <= ir.Ushr
	switch {
	case op == ir.Div && !l.isFloat(), isShift && (l.bits() < 32 || op == ir.Shr && l.kind == classfile.Long):
		return 0
	case op == ir.Min && l.isFloat(): // a NaN or a negative zero in either order shows in the union
		return l.each(ir.Or, l.each(op, x, y), l.each(op, y, x))
	case op == ir.Max && l.isFloat():
		return l.negate(l.combine(ir.Min, l.negate(x), l.negate(y)))
	case op == ir.Min && l.kind == classfile.Long:
		return l.each(ir.Select, l.compare(ir.Greater, x, y), y, x)
	case op == ir.Max && l.kind == classfile.Long:
		return l.each(ir.Select, l.compare(ir.Greater, x, y), x, y)
	case op == ir.Mul && l.kind == classfile.Byte:
		w := l.as(classfile.Short)
		odd := w.each(op, w.shiftBy(ir.Ushr, x, 8), w.shiftBy(ir.Ushr, y, 8))
		return w.each(ir.Or, w.each(ir.And, w.each(op, x, y), w.all(0xff)), w.shiftBy(ir.Shl, odd, 8))
	case op == ir.Mul && l.kind == classfile.Long:
		cross := l.each(ir.Add, l.each(op, l.shiftBy(ir.Ushr, x, 32), y), l.each(op, x, l.shiftBy(ir.Ushr, y, 32)))
		return l.each(ir.Add, l.each(op, x, y), l.shiftBy(ir.Shl, cross, 32))
	default:
		return l.each(op, x, y)
	}
}

func (l lanes) shiftBy(op ir.Op, x ir.ID, count int64) ir.ID { return l.shift(op, x, l.integer(count)) }

// shift moves every lane by one count, from zero to the lane's size.
func (l lanes) shift(op ir.Op, x, count ir.ID) ir.ID {
	switch {
	case op == ir.Shr && (l.kind == classfile.Byte || l.kind == classfile.Long):
		sign := l.shift(ir.Ushr, l.signs(), count)
		return l.each(ir.Sub, l.each(ir.Xor, l.shift(ir.Ushr, x, count), sign), sign)
	case l.kind == classfile.Byte:
		return l.each(ir.And, l.as(classfile.Short).shift(op, x, count), l.broadcast(l.binary(op, l.integer(0xff), count)))
	default:
		return l.make(ir.ShiftLanes, int64(op), x, l.as(classfile.Long).broadcast(l.convert(count, ir.Long)))
	}
}

func (l lanes) rotateLeft(x, count ir.ID) ir.ID {
	count = l.apply(ir.And, count, l.bits()-1)
	return l.each(ir.Or, l.shift(ir.Shl, x, count), l.shift(ir.Ushr, x, l.binary(ir.Sub, l.integer(l.bits()), count)))
}

// bitCount adds neighbouring fields, which double in width each time.
func (l lanes) bitCount(x ir.ID) ir.ID {
	long := l.as(classfile.Long)
	for width := int64(1); width < l.bits(); width *= 2 {
		low := long.all(int64(math.MaxUint64 / (uint64(1)<<width + 1)))
		x = long.each(ir.Add, long.each(ir.And, x, low), long.each(ir.And, long.shiftBy(ir.Ushr, x, width), low))
	}
	return x
}

// compare sets all the bits of each lane in which a relation holds.
func (l lanes) compare(cond ir.Cond, x, y ir.ID) ir.ID {
	switch {
	case cond >= ir.Below:
		return l.compare(cond-ir.Below+ir.Less, l.each(ir.Xor, x, l.signs()), l.each(ir.Xor, y, l.signs()))
	case cond == ir.Less || cond == ir.LessEqual:
		return l.compare(cond.Swap(), y, x)
	case cond == ir.NotEqual || cond == ir.GreaterEqual && !l.isFloat():
		return l.not(l.compare(cond.Negate(ir.Int), x, y))
	default:
		return l.pure(ir.Value{Op: ir.Lanewise, Type: ir.Vector, Kind: l.kind, Aux: int64(ir.Test), Cond: cond}, x, y)
	}
}

// cast converts the first lanes, as many as fit, to another kind.
func (l lanes) cast(x ir.ID, to classfile.Kind, unsigned bool) ir.ID {
	target, ints := l.as(to), l.as(classfile.Int)
	recast := func(x ir.ID) ir.ID { return target.make(ir.Recast, ir.Recasting(l.kind, unsigned), x) }
	switch {
	case l.kind == to:
		return x
	case l.isFloat() && target.isFloat(), l.kind == classfile.Int && target.isFloat(), !l.isFloat() && !target.isFloat() && target.bits() > l.bits():
		return recast(x)
	case l.kind == classfile.Float && to == classfile.Int: // the CPU gives the least int for NaN and for what is too large
		tooLarge := l.compare(ir.GreaterEqual, x, l.all(int64(math.Float32bits(1<<31))))
		return l.each(ir.And, l.each(ir.Xor, recast(x), tooLarge), l.compare(ir.Equal, x, x))
	case l.kind == classfile.Float && target.bits() < 32, l.bits() < 32 && target.isFloat():
		return ints.cast(l.cast(x, classfile.Int, false), to, false)
	case l.isFloat() || target.isFloat():
		return 0
	default:
		half := l.as(integerOfSize(l.kind.Size() / 2))
		return half.cast(half.make(ir.Recast, ir.Recasting(l.kind, false), l.each(ir.And, x, l.all(1<<half.bits()-1))), to, false)
	}
}

func (b *Builder) window(x ir.ID, from, bytes int) ir.ID {
	return b.pure(ir.Value{Op: ir.Window, Type: ir.Vector, Aux: ir.WindowOf(from, bytes)}, x)
}

// first is the bits of the lane that starts at a byte, sign-extended to a long.
func (l lanes) first(x ir.ID, at int) ir.ID {
	if at >= 8 {
		x = l.window(x, at&^7, 8)
	}
	word := l.pure(ir.Value{Op: ir.FirstWord, Type: ir.Long}, x)
	return l.apply(ir.Shr, l.apply(ir.Shl, word, 64-l.bits()-8*int64(at&7)), 64-l.bits())
}

// reduce combines the halves of a vector until one lane is left. The API allows a floating-point sum any order.
func (l lanes) reduce(op ir.Op, x ir.ID, bytes int) ir.ID {
	for bytes /= 2; bytes >= l.kind.Size(); bytes /= 2 {
		if bytes >= 8 {
			x = l.combine(op, x, l.window(x, bytes, bytes))
		} else {
			x = l.combine(op, x, l.as(classfile.Long).shiftBy(ir.Ushr, x, 8*int64(bytes)))
		}
	}
	return l.first(x, 0)
}

// toFlags turns the outcome of compare into a mask as Java holds it: a byte for each lane, of zero or one.
func (l lanes) toFlags(wide ir.ID) ir.ID {
	flags := l.integers().cast(l.each(ir.And, wide, l.all(1)), classfile.Byte, false)
	l.widened[widening{flags, l.kind.Size()}] = wide
	return flags
}

type widening struct {
	flags ir.ID
	size  int
}

// choose takes each lane from yes where a mask is set, and else from no.
func (l lanes) choose(flags, yes, no ir.ID) ir.ID {
	wide, bytes := l.widened[widening{flags, l.kind.Size()}], l.as(classfile.Byte)
	if wide == 0 {
		wide = bytes.cast(bytes.negate(flags), l.integers().kind, false)
	}
	return l.each(ir.Select, wide, yes, no)
}
