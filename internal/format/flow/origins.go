package flow

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
)

// origins tells which instruction pushed each stack slot, for helpful null messages.
//
// To word them as HotSpot does, it knows as little as HotSpot does: it sweeps
// the code in order, stops at the failed instruction once a path to it is known, and
// does not follow a ret.
type origins struct {
	method Method
	before []originState // by bci
	size   int           // slots recorded so far
	grew   bool
}

type originState struct {
	reached bool
	stack   []int32 // for each slot the bci that pushed it, or manyOrigins; never changed in place
	stored  uint64  // which of the first 64 locals the latest path here has overwritten
}

const (
	manyOrigins = -1

	// maxOriginSlots bounds the work on methods with deep stacks.
	maxOriginSlots = 1_000_000
)

func findOrigins(m Method, goal int) *origins {
	code := m.Code.Bytes
	o := &origins{method: m, before: make([]originState, len(code))}
	o.reach(0, originState{reached: true})
	for i := range m.Code.Handlers.Len() {
		o.reach(int(m.Code.Handlers.At(i).Target), originState{reached: true, stack: []int32{manyOrigins}})
	}
	for o.grew {
		o.grew = false
		for bci := 0; bci < len(code); {
			in, err := bytecode.Decode(code, bci)
			if err != nil || bci == goal && o.before[goal].reached || o.size > maxOriginSlots {
				return o
			}
			o.visit(in)
			bci = in.Next
		}
	}
	return o
}

func (o *origins) visit(in bytecode.Instruction) {
	o.size++
	state := o.before[in.BCI]
	if !state.reached || !state.step(in, o.method) {
		return
	}
	if in.Op.FallsThrough() {
		state = o.reach(in.Next, state)
	}
	for target := range in.Targets() {
		state = o.reach(target, state)
	}
}

// step applies an instruction, and reports whether the stack had its operands.
func (s *originState) step(in bytecode.Instruction, m Method) bool {
	if in.Op == bytecode.Checkcast {
		return true // a cast value is still described by where it came from
	}
	take, put := in.Op.Shuffle()
	fresh := 0
	if take == 0 {
		pops, result := in.Effect(m.Pool)
		take, fresh = pops, result.Slots()
	}
	base := len(s.stack) - take
	if base < 0 {
		return false
	}
	stack := slices.Clip(s.stack[:base])
	for i := range len(put) {
		stack = append(stack, s.stack[base+int(put[i])])
	}
	for range fresh {
		stack = append(stack, int32(in.BCI))
	}
	s.stack = stack
	s.stored |= (1<<in.Op.Stored() - 1) << in.Index
	return true
}

// reach merges a state into the one before bci, and returns the result.
func (o *origins) reach(bci int, s originState) originState {
	if uint(bci) >= uint(len(o.before)) {
		return s
	}
	old := o.before[bci]
	if old.reached && len(old.stack) == len(s.stack) {
		s.stack = slices.Clone(s.stack)
		for i, origin := range old.stack {
			if s.stack[i] != origin {
				s.stack[i] = manyOrigins
			}
		}
	}
	o.grew = o.grew || !old.reached
	o.size += len(s.stack)
	o.before[bci] = s
	return s
}

// of returns the instruction that pushed the slot which lies depth below the top before bci.
func (o *origins) of(bci, depth int) (bytecode.Instruction, bool) {
	stack := o.before[bci].stack
	if depth >= len(stack) || stack[len(stack)-1-depth] == manyOrigins {
		return bytecode.Instruction{}, false
	}
	return decodeAgain(o.method.Code, int(stack[len(stack)-1-depth])), true
}

// unchanged reports whether a local still has its first value before bci.
func (o *origins) unchanged(bci, local int) bool {
	return local < 64 && o.before[bci].stored&(1<<local) == 0
}
