package opt

// A loop that does nothing but count is entered at its last iteration. The loop itself stays, and so deals with a counter
// that wraps, and with the variables that each iteration writes anew.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

const largestSkipped = 64

func skipIdleLoops(g *ir.Graph, _ *Options) {
	for l := range loops(g) {
		if s, ok := l.simple(largestSkipped); ok && s.onlyCounts() {
			s.skip()
		}
	}
}

func (s *simpleLoop) onlyCounts() bool {
	read := map[ir.ID]bool{}
	for _, v := range s.body {
		if !s.At(v).Op.IsPure() {
			return false
		}
		for _, arg := range s.Args(v) {
			read[arg] = true
		}
	}
	for _, phi := range s.phis {
		read[s.next(phi)] = true
	}
	return !slices.ContainsFunc(s.phis, func(phi ir.ID) bool {
		_, counts := s.increment(phi)
		return read[phi] && !counts
	})
}

// increment is what each iteration adds to an integer, or takes from it, if that is always the same.
func (s *simpleLoop) increment(phi ir.ID) (_ term, ok bool) {
	terms, ok := s.offsets(s.next(phi), phi)
	if !ok || len(terms) != 1 || s.At(phi).Type > ir.Long {
		return term{}, false
	}
	return terms[0], true
}

func (s *simpleLoop) skip() {
	span := s.compute(ir.Sub, s.compute(ir.Add, s.widen(s.limit), s.Const(ir.Long, s.beyond)), s.widen(s.first))
	if s.step != 1 {
		span = s.hoist(s.NewValue(ir.Value{Op: ir.Div, Type: ir.Long}, span, s.Const(ir.Long, s.step)))
	}
	skipped := s.hoist(s.NewValue(ir.Value{Op: ir.Max, Type: ir.Long}, span, s.Const(ir.Long, 0)))
	for _, phi := range s.phis {
		each, counts := s.increment(phi)
		if !counts {
			continue
		}
		t, times := s.At(phi).Type, skipped
		if t == ir.Int {
			times = s.before(ir.Convert, 0, skipped)
		}
		total := s.hoist(s.NewValue(ir.Value{Op: ir.Mul, Type: t}, times, each.value))
		first := s.hoist(s.NewValue(ir.Value{Op: each.op, Type: t}, s.Arg(phi, 0), total))
		s.Args(phi)[0] = first
	}
	for _, b := range s.Body(s.header) {
		s.Block(b).Frequency /= max(s.trips, 1)
	}
}
