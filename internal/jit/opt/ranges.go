package opt

// A check of the bounds or the order of an index that is linear in a loop's counter is replaced with checks at the counter's two
// ends, before the loop. Those are made in 64 bits. An int index is exact there, and if that is in range, so is the same
// value in 32 bits. A long index may wrap, but changes by too little to pass from one end's range to the other's.

import (
	"math"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// largestSlope keeps a counter's 41 bits, times the slope, well within 64.
const largestSlope = 1 << 16

// A pitch is a slope that is known only when the loop starts, such as the width of a matrix whose column is read.
// These keep an int counter and its terms, times the pitch, well within 64 bits.
const largestPitch, mostTerms = 1 << 24, 4

func predicateRanges(g *ir.Graph, o *Options) {
	for l := range loops(g) {
		c, ok := l.counter()
		if !ok || l.usualTrips() < fewestTrips {
			continue
		}
		l.wager = compiled.OutOfRange
		r := ranger{loop: l, counter: c, hasLost: l.losses(o) > 0}
		for _, b := range l.blocksToWagerOn(o) {
			for _, id := range g.Block(b).Values {
				switch v := g.At(id); {
				case v.Op != ir.Guard || b == l.header:
				case v.Cond == ir.Below:
					r.predicateBounds(id)
				case ir.Less <= v.Cond && v.Cond <= ir.LessEqual && g.At(g.Arg(id, 0)).Type == ir.Int && !r.hasLost:
					r.predicateOrder(id)
				}
			}
		}
	}
	g.Clean()
}

// ranger serves one counted loop.
type ranger struct {
	loop
	counter
	extremes [2]ir.ID // of the counter, once they are needed
	hasLost  bool
}

// span returns the lowest and the highest value of an index that is compared with an invariant, or zeros.
func (r *ranger) span(index, other ir.ID) (low, high ir.ID) {
	if r.varies(r.Root(other)) {
		return 0, 0
	}
	slope := r.slope(index, r.phi)
	if slope == 0 {
		pitch := r.pitch(index, r.phi)
		if pitch == 0 || r.hasLost { // perhaps because it is negative
			return 0, 0
		}
		r.require(ir.Below, r.widen(pitch), r.Const(ir.Long, largestPitch))
	}
	if r.extremes[0] == 0 {
		r.extremes = r.onStride(r.counter, r.ends(r.counter))
	}
	low, high = r.valueAt(index, r.phi, r.extremes[0]), r.valueAt(index, r.phi, r.extremes[1])
	if slope < 0 {
		return high, low
	}
	return low, high
}

func (r *ranger) predicateBounds(guard ir.ID) {
	index, length := r.Arg(guard, 0), r.Arg(guard, 1)
	low, high := r.span(index, length)
	if low == 0 {
		return
	}
	r.require(ir.GreaterEqual, low, r.Const(ir.Long, 0))
	if r.At(index).Type == ir.Long {
		r.require(ir.Less, low, r.Const(ir.Long, 1<<62))
	}
	r.Replace(guard, r.require(ir.Less, high, r.widen(length)))
}

// predicateOrder serves a signed comparison of ints.
func (r *ranger) predicateOrder(guard ir.ID) {
	cond, index, other := r.At(guard).Cond, r.Arg(guard, 0), r.Arg(guard, 1)
	if r.varies(r.Root(other)) {
		cond, index, other = cond.Swap(), other, index
	}
	low, high := r.span(index, other)
	if low == 0 {
		return
	}
	// The comparison keeps one end from wrapping, and the counter itself wraps at neither.
	nearest, furthest, within, edge := high, low, ir.GreaterEqual, int64(math.MinInt32)
	if cond == ir.Greater || cond == ir.GreaterEqual {
		nearest, furthest, within, edge = low, high, ir.LessEqual, math.MaxInt32
	}
	proof := r.require(cond, nearest, r.widen(other))
	if r.Root(index) != r.phi {
		r.require(within, furthest, r.Const(ir.Long, edge))
	}
	r.Replace(guard, proof)
}

// onStride draws a counter's far end in to the last value that its steps can land on.
func (l loop) onStride(c counter, ends [2]ir.ID) [2]ir.ID {
	stride := max(c.step, -c.step)
	if stride == 1 || len(l.Args(c.phi)) > 2 { // several back edges may have several steps
		return ends
	}
	span, unit := l.compute(ir.Sub, ends[1], ends[0]), l.Const(ir.Long, stride)
	if stride&(stride-1) == 0 {
		span = l.compute(ir.And, span, l.Const(ir.Long, -stride))
	} else { // one more stride keeps a loop that does not run from seeming to
		strides := l.hoist(l.NewValue(ir.Value{Op: ir.Div, Type: ir.Long}, l.compute(ir.Add, span, unit), unit))
		span = l.compute(ir.Sub, l.compute(ir.Mul, strides, unit), unit)
	}
	if c.step > 0 {
		return [2]ir.ID{ends[0], l.compute(ir.Add, ends[0], span)}
	}
	return [2]ir.ID{l.compute(ir.Sub, ends[1], span), ends[1]}
}

// slope is how much a value grows with the counter, or zero if it is not linear in that.
func (l loop) slope(v, phi ir.ID) int64 {
	v = l.Root(v)
	op := l.At(v).Op
	switch {
	case v == phi:
		return 1
	case op == ir.Convert && l.At(v).Type == ir.Long && l.Root(l.Arg(v, 0)) == phi: // any other int may have wrapped
		return 1
	case op != ir.Add && op != ir.Sub && op != ir.Mul && op != ir.Shl:
		return 0
	}
	x, y := l.Root(l.Arg(v, 0)), l.Root(l.Arg(v, 1))
	if factor, scales := l.factor(v); scales {
		if slope := l.slope(x, phi) * factor; max(slope, -slope) <= largestSlope {
			return slope
		}
		return 0
	}
	switch {
	case op == ir.Mul || op == ir.Shl || l.varies(x) == l.varies(y):
		return 0
	case l.varies(x):
		return l.slope(x, phi)
	case op == ir.Add:
		return l.slope(y, phi)
	default:
		return -l.slope(y, phi)
	}
}

// pitch is the variable p of an int (counter ± invariants) * p ± invariants, or zero if the value is not one.
func (l loop) pitch(v, phi ir.ID) ir.ID {
	product, after := l.withoutTerms(v)
	if l.At(product).Op != ir.Mul || l.At(product).Type != ir.Int {
		return 0
	}
	x, pitch := l.Root(l.Arg(product, 0)), l.Root(l.Arg(product, 1))
	if l.varies(pitch) {
		x, pitch = pitch, x
	}
	counter, before := l.withoutTerms(x)
	if counter != phi || l.varies(pitch) || l.At(pitch).Op.IsConstant() || len(before)+len(after) > mostTerms {
		return 0
	}
	return pitch
}

// factor is the small constant by which a Mul or a Shl multiplies.
func (l loop) factor(v ir.ID) (factor int64, scales bool) {
	n, isConstant := l.Bits(l.Arg(v, 1))
	switch op := l.At(v).Op; {
	case isConstant && op == ir.Mul && -largestSlope <= n && n <= largestSlope:
		return n, true
	case isConstant && op == ir.Shl && 0 <= n && n <= 16:
		return 1 << n, true
	default:
		return 0, false
	}
}

// valueAt computes a linear value before the loop, as a long, for one value of the counter.
func (l loop) valueAt(v, phi, counter ir.ID) ir.ID {
	v = l.Root(v)
	switch {
	case !l.varies(v):
		return l.widen(v)
	case v == phi || l.At(v).Op == ir.Convert:
		return counter
	}
	x := l.valueAt(l.Arg(v, 0), phi, counter)
	if factor, scales := l.factor(v); scales {
		return l.compute(ir.Mul, x, l.Const(ir.Long, factor))
	}
	return l.compute(l.At(v).Op, x, l.valueAt(l.Arg(v, 1), phi, counter))
}
