package opt

// Vectorizing and unrolling both put a main loop before a counted one, which stays to do the iterations that are left.
//
//	before:  bound = the limit, less a margin for the iterations that one trip does
//	header:  phis; if the counter has reached the bound, go to the old loop with them
//	body:    several iterations; go to header

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// simpleLoop is a counted inner loop with one back edge, whose header only tests the counter.
type simpleLoop struct {
	loop
	counter
	phis   []ir.ID
	blocks []ir.BlockID // after the header
	body   []ir.ID      // without its jumps and its poll
	poll   ir.ID        // or zero
	// trips is the usual number of iterations.
	trips float32
}

func (l loop) simple(largest int) (s simpleLoop, ok bool) {
	header := l.Block(l.header)
	if s.counter, ok = l.counter(); !ok || l.At(s.phi).Type != ir.Int || len(header.Preds) != 2 || len(header.Values) != len(l.Phis(l.header))+1 {
		return s, false
	}
	s.loop, s.phis, s.blocks = l, l.Phis(l.header), l.Body(l.header)[1:]
	s.trips = l.usualTrips()
	for _, b := range s.blocks {
		block := l.Block(b)
		s.body = append(s.body, block.Values...)
		if l.At(l.End(b)).Op == ir.Jump {
			s.body = s.body[:len(s.body)-1]
		}
		if block.Loop != l.header || len(s.body) > largest {
			return s, false
		}
	}
	if n := len(s.body); l.At(s.body[n-1]).Op == ir.Poll {
		s.body, s.poll = s.body[:n-1], s.body[n-1]
	}
	return s, true
}

// next is the value that a phi takes in the following iteration.
func (s *simpleLoop) next(phi ir.ID) ir.ID { return s.Arg(phi, 1) }

func (s *simpleLoop) integer(n int64) ir.ID { return s.Const(ir.Int, n) }

// before computes an int before the loop.
func (s *simpleLoop) before(op ir.Op, cond ir.Cond, args ...ir.ID) ir.ID {
	return s.hoist(s.NewValue(ir.Value{Op: op, Type: ir.Int, Cond: cond}, args...))
}

// bound is the value short of which the counter has at least so many iterations to go.
func (s *simpleLoop) bound(iterations int64) ir.ID {
	margin := (iterations - 1) * s.step
	saturate, edge := ir.Max, math.MinInt32+margin
	if s.step < 0 {
		saturate, edge = ir.Min, math.MaxInt32+margin
	}
	if limit, isConstant := s.Bits(s.limit); isConstant && limit > edge == (s.step > 0) {
		return s.integer(limit - margin)
	}
	limit := s.limit
	if s.At(limit).Op != ir.Length || s.step < 0 {
		limit = s.before(saturate, 0, limit, s.integer(edge))
	}
	return s.before(ir.Add, 0, limit, s.integer(-margin))
}

// mainLoop is one whose body is being written.
type mainLoop struct {
	*simpleLoop
	at ir.BlockID
	// values has what stands for each of the old loop's values.
	values map[ir.ID]ir.ID
	exit   ir.BlockID
	// carried has, for each of the old loop's phis, its value on each edge to the exit.
	carried [][]ir.ID
}

// addMainLoop makes a loop that does so many iterations in a trip. fill writes its body and its poll, and turns the
// values of the old loop's phis at its start into those at its end.
func (s *simpleLoop) addMainLoop(bound ir.ID, iterations int, fill func(*mainLoop)) {
	entry := s.Block(s.header).Preds[0]
	entries, trips := s.Block(entry).Frequency, s.Block(s.header).Frequency/float32(iterations)
	header := s.NewBlock(trips + entries)
	m := &mainLoop{simpleLoop: s, at: s.NewBlock(trips), values: map[ir.ID]ir.ID{}, exit: s.NewBlock(entries), carried: make([][]ir.ID, len(s.phis))}
	s.Block(entry).Succs = s.Block(entry).Succs[:0]
	s.Connect(entry, header)
	for _, phi := range s.phis {
		m.values[phi] = s.Append(header, *s.At(phi), s.Arg(phi, 0), 0)
	}
	cond := ir.Less
	if s.step < 0 {
		cond = ir.Greater
	}
	s.Append(header, ir.Value{Op: ir.If, Cond: cond}, m.values[s.phi], bound)
	s.Connect(header, m.at)
	m.leave(header, entries)

	fill(m)
	s.Append(m.at, ir.Value{Op: ir.Jump})
	s.Connect(m.at, header)
	for i, phi := range s.phis {
		s.Args(s.Block(header).Values[i])[1] = m.values[phi]
		left := s.Append(m.exit, *s.At(phi), m.carried[i]...)
		s.Args(phi)[0] = left
	}
	s.Append(m.exit, ir.Value{Op: ir.Jump})
	s.Block(m.exit).Succs, s.Block(s.header).Preds[0] = append(s.Block(m.exit).Succs, s.header), m.exit
	for _, b := range s.Body(s.header) {
		s.Block(b).Frequency *= min(1, float32(iterations)/2/s.trips)
	}
}

// leave gives a block one more successor, which has the old loop go on from the start of the current iteration.
func (m *mainLoop) leave(from ir.BlockID, frequency float32) {
	edge := m.NewBlock(frequency)
	m.Connect(from, edge)
	m.Append(edge, ir.Value{Op: ir.Jump})
	m.Connect(edge, m.exit)
	for i, phi := range m.phis {
		m.carried[i] = append(m.carried[i], m.values[phi])
	}
}

// copyValue appends a copy of a value, in whose arguments and state some values stand for others.
func (l loop) copyValue(to ir.BlockID, v ir.ID, values map[ir.ID]ir.ID) ir.ID {
	twin := *l.At(v)
	twin.State = l.copyState(twin.State, values, map[ir.ID]ir.ID{})
	return l.Append(to, twin, l.substitute(l.Args(v), values, nil)...)
}

// copyState keeps in objects its copy of each Virtual, so that two references to one still agree.
func (l loop) copyState(s ir.StateID, values, objects map[ir.ID]ir.ID) ir.StateID {
	if s == 0 {
		return 0
	}
	state := l.States[s]
	state.Caller = l.copyState(state.Caller, values, objects)
	return l.NewState(state, l.substitute(l.Slots(s), values, objects))
}

func (l loop) substitute(list []ir.ID, values, objects map[ir.ID]ir.ID) []ir.ID {
	list = slices.Clone(list)
	for i, v := range list {
		if with, ok := values[v]; ok {
			list[i] = with
		} else if l.At(v).Op == ir.Virtual {
			if objects[v] == 0 {
				fields := l.substitute(l.Args(v), values, objects)
				objects[v] = l.NewValue(*l.At(v), fields...)
			}
			list[i] = objects[v]
		}
	}
	return list
}
