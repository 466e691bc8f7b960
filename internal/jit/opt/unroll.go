package opt

// Unrolling. A small straight loop that usually runs long gets a main loop with several copies of its body, and one
// test and one poll for them all.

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

func unroll(g *ir.Graph, _ *Options) {
	changed := false
	for l := range loops(g) {
		s, ok := l.straight()
		if !ok || max(s.step, -s.step) > largestStep || slices.ContainsFunc(s.body, s.isSlow) {
			continue
		}
		if copies := min(mostCopies, largestUnrolled/len(s.body), int(min(s.trips/leastTrips, mostCopies))); copies > 1 {
			s.unroll(copies)
			changed = true
		}
	}
	if changed {
		g.Analyze()
	}
}

// isSlow reports whether an operation dwarfs what unrolling saves.
func (s *straightLoop) isSlow(id ir.ID) bool {
	v := s.At(id)
	return v.Op == ir.Div || v.Op == ir.Rem || v.Op == ir.Sqrt || v.Op == ir.New || v.Op == ir.NewArray ||
		v.Op >= ir.CompareAndSwap && v.Op != ir.Guard
}

func (s *straightLoop) unroll(copies int) {
	s.addMainLoop(s.bound(int64(copies)), copies, func(body ir.BlockID, values map[ir.ID]ir.ID) {
		start, firstIndexes := values[s.phi], map[ir.ID]ir.ID{}
		for n := range int64(copies) {
			for _, id := range s.body {
				if id == s.next(s.phi) { // each copy's counter comes from the first, so that most are never needed
					values[id] = s.Append(body, *s.At(id), start, s.integer((n+1)*s.step))
					continue
				}
				twin := s.copyValue(body, id, values)
				if values[id] = twin; !s.followsCounter(id) {
					continue
				}
				// Both indexes are in range, so they differ by just the steps between them.
				if n == 0 {
					firstIndexes[id] = s.Arg(twin, 1)
				}
				s.Args(twin)[1], s.At(twin).Aux = firstIndexes[id], n*s.step
			}
			nexts := make([]ir.ID, len(s.phis))
			for i, phi := range s.phis {
				nexts[i] = s.next(phi)
			}
			if n == int64(copies)-1 && s.poll != 0 { // its state may name a phi, which must not have moved on
				s.copyValue(body, s.poll, values)
			}
			for i, next := range s.substitute(nexts, values, nil) {
				values[s.phis[i]] = next
			}
		}
	})
}

// followsCounter reports whether a value accesses an element at the counter plus invariants.
func (s *straightLoop) followsCounter(id ir.ID) bool {
	if op := s.At(id).Op; op != ir.LoadElement && op != ir.StoreElement {
		return false
	}
	_, follows := s.offsets(s.Arg(id, 1), s.phi)
	return follows
}
