package opt

// Unrolling. A small loop that usually runs long gets a main loop with several copies of its body, and one test and
// one poll for them all. A copy that would leave the loop early, which it must do before it has any effect, hands
// its iteration to the old loop instead. So the code after the loop still sees only the old loop's values.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

const (
	largestUnrolled = 64 // values, in all the copies
	mostCopies      = 4
	leastTrips      = 4 // of the main loop
	largestStep     = 1 << 10
)

func unroll(g *ir.Graph, o *Options) {
	if g.IsSampled { // if it matters, the loop is soon compiled again
		return
	}
	var dominators *ir.Dominators
	for l := range loops(g) {
		s, ok := l.simple(largestUnrolled / 2)
		if !ok || s.trips < 2*leastTrips || max(s.step, -s.step) > largestStep || slices.ContainsFunc(s.body, s.isSlow) || s.leavesAfterEffect() {
			continue
		}
		if dominators == nil {
			dominators = new(g.Dominators())
		}
		copies := min(largestUnrolled/len(s.body), int(min(s.trips/leastTrips, mostCopies)))
		s.addMainLoop(s.bound(int64(copies)), copies, func(m *mainLoop) {
			u := unroller{m, *dominators, copies, m.values[m.phi], map[ir.ID]ir.ID{}}
			for n := range copies {
				u.copyBody(n)
			}
		})
	}
	if dominators != nil {
		g.Analyze()
		removePhis(g, o)
	}
}

// isSlow reports whether an operation dwarfs what unrolling saves.
func (s *simpleLoop) isSlow(id ir.ID) bool {
	op := s.At(id).Op
	return op == ir.Div || op == ir.Rem || op == ir.Sqrt || op == ir.New || op == ir.NewArray ||
		op >= ir.CompareAndSwap && op != ir.Guard && op != ir.If
}

func (s *simpleLoop) leavesAfterEffect() bool {
	hadEffect := false
	return slices.ContainsFunc(s.body, func(id ir.ID) bool {
		v := s.At(id)
		hadEffect = hadEffect || v.Op.HasEffect() && v.Op != ir.Guard && v.Op != ir.If
		return v.Op == ir.If && hadEffect && slices.ContainsFunc(s.Block(v.Block).Succs, func(b ir.BlockID) bool { return !s.InLoop(b, s.header) })
	})
}

type unroller struct {
	*mainLoop
	dominators ir.Dominators
	copies     int
	start      ir.ID // the counter in the first copy
	// firstIndexes has the index of each access in the first copy.
	firstIndexes map[ir.ID]ir.ID
}

func (u *unroller) copyBody(n int) {
	twins, latch := map[ir.BlockID]ir.BlockID{u.blocks[0]: u.at}, u.Block(u.header).Preds[1]
	for _, b := range u.blocks[1:] {
		twins[b] = u.NewBlock(u.Block(b).Frequency / float32(u.copies))
		for _, pred := range u.Block(b).Preds {
			u.Block(twins[b]).Preds = append(u.Block(twins[b]).Preds, twins[pred])
		}
	}
	for _, b := range u.blocks {
		for _, id := range u.Block(b).Values {
			if (id != u.poll || n == u.copies-1) && id != u.End(latch) {
				u.values[id] = u.copyInto(twins[b], id, int64(n), u.dominators.Dominates(b, latch))
			}
		}
		for _, next := range u.Block(b).Succs {
			if twin, isInside := twins[next]; isInside {
				u.Block(twins[b]).Succs = append(u.Block(twins[b]).Succs, twin)
			} else if next != u.header {
				u.leave(twins[b], u.Block(next).Frequency/float32(u.copies))
			}
		}
	}
	nexts := make([]ir.ID, len(u.phis))
	for i, phi := range u.phis {
		nexts[i] = u.next(phi)
	}
	for i, next := range u.substitute(nexts, u.values, nil) {
		u.values[u.phis[i]] = next
	}
	u.at = twins[latch]
}

// copyInto computes each copy's counter from the first, and mostly needs none for an index.
func (u *unroller) copyInto(b ir.BlockID, id ir.ID, n int64, alwaysRuns bool) ir.ID {
	if id == u.next(u.phi) {
		return u.Append(b, *u.At(id), u.start, u.integer((n+1)*u.step))
	}
	twin := u.copyValue(b, id, u.values)
	if op := u.At(id).Op; !alwaysRuns || op != ir.LoadElement && op != ir.StoreElement {
		return twin
	}
	if _, follows := u.offsets(u.Arg(id, 1), u.phi); follows { // both indexes are in range, so neither has wrapped around
		if n == 0 {
			u.firstIndexes[id] = u.Arg(twin, 1)
		}
		u.Args(twin)[1], u.At(twin).Aux = u.firstIndexes[id], n*u.step
	}
	return twin
}
