package opt

// Moving work out of loops. A loop is entered from one block, its header's first predecessor.
//
// A check can be made there too, in the state in which the loop is entered. That is a wager (wagers.go).

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// usualShare is the part of a loop's iterations in which a block must run for its work to be worth hoisting.
const usualShare = 0.3

// fewestTrips is how often a loop's header must usually run, for the checks of its ends to cost less than they save.
const fewestTrips = 3

type loop struct {
	*ir.Graph
	header ir.BlockID
	// wager is the reason for the checks that are put before it.
	wager compiled.Reason
}

// loops yields the loops, inner ones first.
func loops(g *ir.Graph) func(yield func(loop) bool) {
	return func(yield func(loop) bool) {
		for _, b := range slices.Backward(g.Order) {
			if g.Block(b).Loop == b && !yield(loop{g, b, compiled.Hoisted}) {
				return
			}
		}
	}
}

func (l loop) varies(v ir.ID) bool { return l.InLoop(l.At(v).Block, l.header) }

// usualBlocks lists the blocks of the loop itself that most iterations run.
func (l loop) usualBlocks() []ir.BlockID {
	return slices.DeleteFunc(slices.Clone(l.Body(l.header)), func(b ir.BlockID) bool {
		return l.Block(b).Loop != l.header || l.Block(b).Frequency < usualShare*l.Block(l.header).Frequency
	})
}

func (l loop) hoist(v ir.ID) ir.ID {
	l.MoveToEnd(l.Block(l.header).Preds[0], v)
	if l.At(v).Op == ir.Guard {
		l.At(v).State, l.At(v).Aux = l.Block(l.header).State, int64(l.wager)
	}
	return v
}

// hoistNew puts a pure value or a check before the loop, unless one like it is there.
func (l loop) hoistNew(v ir.Value, args ...ir.ID) ir.ID {
	for _, id := range l.Block(l.Block(l.header).Preds[0]).Values {
		if old := l.At(id); old.Op == v.Op && old.Type == v.Type && old.Cond == v.Cond && slices.Equal(l.Args(id), args) {
			return id
		}
	}
	return l.hoist(l.NewValue(v, args...))
}

// usualTrips is how often the header runs each time that the loop is entered.
func (l loop) usualTrips() float32 {
	header := l.Block(l.header)
	return header.Frequency / l.Block(header.Preds[0]).Frequency
}

// writes returns the places that the loop stores to, and whether it may also change any that is not immutable.
func (l loop) writes() (places []int64, anything bool) {
	for _, b := range l.Body(l.header) {
		for _, id := range l.Block(b).Values {
			v := l.At(id)
			if v.Op == ir.Store || v.Op == ir.StoreElement || v.Op == ir.RawStore || v.Op == ir.Overwritten {
				places = append(places, v.Place())
			}
			anything = anything || changesAnything(v)
		}
	}
	return places, anything
}

// changesAnything reports whether any place that is not immutable may hold something else after a value.
func changesAnything(v *ir.Value) bool {
	switch v.Op {
	case ir.Store, ir.StoreElement:
		return false
	case ir.RawStore:
		return v.Place() == 0
	case ir.Call, ir.CallIndirect, ir.CompareAndSwap, ir.FetchAndAdd, ir.Exchange, ir.Fence, ir.Lock, ir.StoreVector:
		return v.Flags&ir.ReadOnly == 0
	default:
		return v.Flags&ir.Ordered != 0
	}
}

func hoistInvariants(g *ir.Graph, o *Options) {
	for l := range loops(g) {
		places, anything := l.writes()
		mayWager := l.blocksToWagerOn(o)
		for _, b := range l.usualBlocks() {
			g.Block(b).Values = slices.DeleteFunc(g.Block(b).Values, func(id ir.ID) bool {
				v := g.At(id)
				movable := v.Op.IsPure() || v.Op == ir.Guard && slices.Contains(mayWager, b)
				if v.Op == ir.Load || v.Op == ir.LoadElement {
					movable = v.Flags&ir.Ordered == 0 && (!anything || v.Flags&ir.Immutable != 0) && !slices.Contains(places, v.Place())
				}
				movable = movable && !slices.ContainsFunc(g.Args(id), l.varies)
				if movable {
					l.hoist(id)
				}
				return movable
			})
		}
	}
}

// counter is a loop's int or long that moves one way, and is compared with a limit in the header.
type counter struct {
	phi, first, limit ir.ID
	// beyond is what to add to the limit to get the last value for which the body can run.
	beyond int64
	step   int64 // the largest
}

func (l loop) counter() (c counter, ok bool) {
	end := l.End(l.header)
	if l.At(end).Op != ir.If || l.At(l.Arg(end, 0)).Type > ir.Long {
		return c, false
	}
	cond, succs := l.At(end).Cond, l.Block(l.header).Succs
	if l.InLoop(succs[0], l.header) == l.InLoop(succs[1], l.header) {
		return c, false
	} else if l.InLoop(succs[1], l.header) {
		cond = cond.Negate(ir.Int)
	}
	c.phi, c.limit = l.Root(l.Arg(end, 0)), l.Root(l.Arg(end, 1))
	if l.varies(c.limit) {
		c.phi, c.limit, cond = c.limit, c.phi, cond.Swap()
	}
	if l.At(c.phi).Op != ir.Phi || l.At(c.phi).Block != l.header || l.varies(c.limit) || cond < ir.Less || cond > ir.LessEqual {
		return c, false
	}
	up := cond == ir.Less || cond == ir.LessEqual
	c.first, c.beyond = l.Arg(c.phi, 0), map[ir.Cond]int64{ir.Less: -1, ir.Greater: 1}[cond]
	for _, next := range l.Args(c.phi)[1:] {
		next = l.Root(next)
		if l.At(next).Op != ir.Add || l.Root(l.Arg(next, 0)) != c.phi {
			return c, false
		}
		step, isConstant := l.Bits(l.Arg(next, 1))
		if !isConstant || step > 0 != up || step == 0 || step != int64(int32(step)) {
			return c, false
		}
		if step > c.step == up {
			c.step = step
		}
	}
	return c, true
}

// term is an invariant that is added to a counter, or subtracted.
type term struct {
	op    ir.Op
	value ir.ID
}

// offsets writes an index as the counter plus invariants, if it can.
func (l loop) offsets(index, phi ir.ID) (terms []term, ok bool) {
	rest, terms := l.withoutTerms(index)
	return terms, rest == phi
}

// withoutTerms takes off a value the invariants that are added to it last, or subtracted.
func (l loop) withoutTerms(v ir.ID) (rest ir.ID, terms []term) {
	for {
		v = l.Root(v)
		op := l.At(v).Op
		if op != ir.Add && op != ir.Sub {
			return v, terms
		}
		x, y := l.Root(l.Arg(v, 0)), l.Root(l.Arg(v, 1))
		if op == ir.Add && l.varies(y) {
			x, y = y, x
		}
		if l.varies(y) {
			return v, terms
		}
		v, terms = x, append(terms, term{op, y})
	}
}

// ends returns the lowest and the highest value of a counter in the body, as longs.
func (l loop) ends(c counter) [2]ir.ID {
	if l.At(c.phi).Type == ir.Long { // nothing overflows then
		const largest = 1 << 40
		for _, end := range []ir.ID{c.first, c.limit} {
			l.require(ir.Below, l.compute(ir.Add, l.Root(end), l.Const(ir.Long, largest)), l.Const(ir.Long, 2*largest))
		}
	}
	first, last := l.widen(c.first), l.compute(ir.Add, l.widen(c.limit), l.Const(ir.Long, c.beyond))
	mayWrap := l.At(c.phi).Type == ir.Int && c.beyond+c.step != 0
	if c.step < 0 {
		if mayWrap {
			l.require(ir.GreaterEqual, last, l.Const(ir.Long, math.MinInt32-c.step))
		}
		return [2]ir.ID{last, first}
	}
	if mayWrap {
		l.require(ir.LessEqual, last, l.Const(ir.Long, math.MaxInt32-c.step))
	}
	return [2]ir.ID{first, last}
}

func (l loop) widen(v ir.ID) ir.ID {
	if n, isConstant := l.Bits(v); isConstant {
		return l.Const(ir.Long, n)
	}
	if l.At(v).Type == ir.Long {
		return l.Root(v)
	}
	return l.hoistNew(ir.Value{Op: ir.Convert, Type: ir.Long}, l.Root(v))
}

func (l loop) compute(op ir.Op, x, y ir.ID) ir.ID {
	a, isFirst := l.Bits(x)
	b, isSecond := l.Bits(y)
	switch folded, _ := op.Evaluate(ir.Long, a, b); {
	case isFirst && isSecond:
		return l.Const(ir.Long, folded)
	case isSecond && b == 0 && op != ir.Mul:
		return x
	default:
		return l.hoistNew(ir.Value{Op: op, Type: ir.Long}, x, y)
	}
}

// require returns the proof of a relation: a guard before the loop, or any constant if it plainly holds.
func (l loop) require(cond ir.Cond, x, y ir.ID) ir.ID {
	a, isFirst := l.Bits(x)
	if b, isSecond := l.Bits(y); isSecond && (isFirst && cond.Holds(a, b) || cond == ir.GreaterEqual && b <= 0 && isNatural(l.Graph, x, deepestSign)) {
		return x
	}
	return l.hoistNew(ir.Value{Op: ir.Guard, Cond: cond}, x, y)
}

// mostUnpolled bounds the work between two polls, in operations: a millisecond or two.
const mostUnpolled = 1 << 23

// unpollShortLoops takes the poll out of a counted inner loop, after a check that it will end soon.
func unpollShortLoops(g *ir.Graph, o *Options) {
	for l := range loops(g) {
		c, ok := l.counter()
		l.wager = compiled.LongLoop
		if !ok || g.IsSampled || l.losses(o) >= MostLosses { // sampled code is found hot by its polls
			continue
		}
		var polls []ir.ID
		size := int64(0)
		for _, b := range l.Body(l.header) {
			for _, v := range g.Block(b).Values {
				switch op := g.At(v).Op; {
				case g.Block(b).Loop != l.header, op == ir.Call, op == ir.CallIndirect, op == ir.NewArray, op == ir.NewMultiArray, op == ir.Leaf:
					ok = false
				case op == ir.Poll:
					polls = append(polls, v)
				case op != ir.Pi && op != ir.Phi && op != ir.Assume:
					size++
				}
			}
		}
		// A loop that has usually run long, or that a search leaves long before its limit, would fail the check.
		usual, longest := l.usualTrips(), mostUnpolled/size
		if limit, fixed := g.Bits(c.limit); !ok || len(polls) == 0 || usual < fewestTrips || usual > float32(longest/8) || fixed && max(limit, -limit) > longest {
			continue
		}
		ends := l.ends(c)
		if l.losses(o) == 0 { // these checks are mostly there already, or can leave an outer loop
			l.require(ir.GreaterEqual, ends[0], g.Const(ir.Long, 0))
			l.require(ir.Less, ends[1], g.Const(ir.Long, longest))
		} else {
			l.require(ir.Less, l.compute(ir.Sub, ends[1], ends[0]), g.Const(ir.Long, longest))
		}
		for _, poll := range polls {
			g.At(poll).Op = ir.Removed
		}
	}
	g.Clean()
}
