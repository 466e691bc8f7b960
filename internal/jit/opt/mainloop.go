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

// straightLoop is a counted loop whose header only tests the counter, and whose body does not branch.
type straightLoop struct {
	loop
	counter
	phis []ir.ID
	body []ir.ID // without its jumps and its poll
	poll ir.ID   // or zero
	// trips is the usual number of iterations.
	trips float32
}

func (l loop) straight() (s straightLoop, ok bool) {
	header := l.Block(l.header)
	if s.counter, ok = l.counter(); !ok || len(header.Preds) != 2 || len(header.Values) != len(l.Phis(l.header))+1 {
		return s, false
	}
	s.loop, s.phis, s.trips = l, l.Phis(l.header), header.Frequency/l.Block(header.Preds[0]).Frequency
	for _, b := range l.Body(l.header)[1:] {
		block := l.Block(b)
		if len(block.Succs) != 1 || len(block.Preds) != 1 {
			return s, false
		}
		s.body = append(s.body, block.Values[:len(block.Values)-1]...)
	}
	if n := len(s.body); n > 0 && l.At(s.body[n-1]).Op == ir.Poll {
		s.body, s.poll = s.body[:n-1], s.body[n-1]
	}
	return s, true
}

// next is the value that a phi takes in the following iteration.
func (s *straightLoop) next(phi ir.ID) ir.ID { return s.Arg(phi, 1) }

func (s *straightLoop) integer(n int64) ir.ID { return s.Const(ir.Int, n) }

// before computes an int before the loop.
func (s *straightLoop) before(op ir.Op, cond ir.Cond, args ...ir.ID) ir.ID {
	return s.hoist(s.NewValue(ir.Value{Op: op, Type: ir.Int, Cond: cond}, args...))
}

// bound is the value short of which the counter has at least so many iterations to go.
func (s *straightLoop) bound(iterations int64) ir.ID {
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

// addMainLoop makes a loop that does so many iterations in a trip. fill writes its body and its poll, and turns the
// values that the old loop's phis stand for at its start into those at its end.
func (s *straightLoop) addMainLoop(bound ir.ID, iterations int, fill func(body ir.BlockID, values map[ir.ID]ir.ID)) {
	entry := s.Block(s.header).Preds[0]
	entries, all := s.Block(entry).Frequency, s.Block(s.header).Frequency
	header, body, exit := s.NewBlock(all/float32(iterations)+entries), s.NewBlock(all/float32(iterations)), s.NewBlock(entries)
	for _, b := range s.Body(s.header) {
		s.Block(b).Frequency *= min(1, float32(iterations)/2/s.trips)
	}
	s.Block(entry).Succs = s.Block(entry).Succs[:0]
	s.Connect(entry, header)
	s.Connect(header, body)
	s.Connect(header, exit)
	s.Connect(body, header)
	s.Append(exit, ir.Value{Op: ir.Jump})
	s.Block(exit).Succs, s.Block(s.header).Preds[0] = append(s.Block(exit).Succs, s.header), exit

	values := map[ir.ID]ir.ID{}
	for _, phi := range s.phis {
		values[phi] = s.Append(header, *s.At(phi), s.Arg(phi, 0), 0)
		s.Args(phi)[0] = values[phi]
	}
	cond := ir.Less
	if s.step < 0 {
		cond = ir.Greater
	}
	s.Append(header, ir.Value{Op: ir.If, Cond: cond}, values[s.phi], bound)
	fill(body, values)
	for _, phi := range s.phis {
		s.Args(s.Arg(phi, 0))[1] = values[phi]
	}
	s.Append(body, ir.Value{Op: ir.Jump})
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
