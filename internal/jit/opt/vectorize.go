package opt

// Vectorizing. A loop that counts by one, and has no branch or check left in it, gets a main loop that runs its body
// on a vector of iterations at a time. Its arrays must be indexed by the counter plus invariants, and every other phi
// must be an integer reduction: floating-point sums would round differently in another order.
//
// Running one access for a whole vector before the next access changes the result only if the later access, in an
// earlier iteration, touches the same element, and one of the two is a store. Where that depends on which arrays and
// offsets turn up, it is tested before the loop, and the old loop then does all the work.

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

const (
	largestVectorized = 120 // values
	// longestStrip is how many iterations run between two polls.
	longestStrip = 1 << 14
	mostHazards  = 12
)

// stream is a run of elements at the counter plus some terms plus a constant.
type stream struct {
	array ir.ID
	terms []term
	first int64 // the constant of its first access
}

type access struct {
	stream   int
	constant int64
	kind     classfile.Kind
	isStore  bool
}

// reduction is a phi that only gathers values with an associative operation.
type reduction struct {
	phi ir.ID
	op  ir.Op
}

type vectorizer struct {
	simpleLoop
	translation
	streams    []stream
	accesses   []access
	hazards    [][2]access // the earlier and the later
	reductions []reduction
	// fixedLoads read the same element in each iteration, unless a store to their array changes it.
	fixedLoads []ir.ID
}

func vectorize(g *ir.Graph, o *Options) {
	changed := false
	for l := range loops(g) {
		s, ok := l.simple(largestVectorized)
		if !ok || o.CanRun == nil || s.step != 1 && s.step != -1 {
			continue
		}
		for _, width := range s.laneWidths() {
			v := vectorizer{simpleLoop: s}
			v.Lanes = ir.VectorBytes / width
			if s.trips >= float32(v.Lanes) && v.plan() && o.CanRun(&v.VectorLoop) {
				v.rewrite()
				changed = true
				break
			}
		}
	}
	if changed {
		g.Analyze()
		removePhis(g, o)
	}
}

// laneWidths lists the sizes to try for the widest lane, the best first. It is empty if the loop has work that no
// vector can do.
func (s *simpleLoop) laneWidths() []int {
	elements, widest := 0, 4
	for _, id := range slices.Concat(s.phis, s.body) {
		v := s.At(id)
		if v.Op == ir.LoadElement || v.Op == ir.StoreElement {
			elements = max(elements, v.Kind.Size())
		} else if v.Op != ir.Phi && !v.Op.IsPure() {
			return nil
		}
		if v.Type == ir.Ref || v.Kind == classfile.Reference {
			return nil
		} else if v.Type.IsWide() {
			widest = 8
		}
	}
	widest = max(widest, elements)
	if widest == 4 && 0 < elements && elements < 4 {
		return []int{elements, widest}
	}
	return []int{widest}
}

// plan translates the loop into steps, and reports whether that worked. It leaves the graph as it is.
func (v *vectorizer) plan() bool {
	v.steps, v.Down = map[ir.ID]ir.StepID{}, v.step < 0
	for _, id := range v.body {
		if op := v.At(id).Op; op == ir.LoadElement || op == ir.StoreElement {
			v.access(id)
		}
	}
	for _, phi := range v.phis {
		if phi != v.phi {
			v.reduce(phi)
		}
	}
	if counter := v.steps[v.phi]; counter != 0 {
		v.update(counter, ir.Add, v.constant(ir.Int, v.step*int64(v.Lanes)))
	}
	if v.poll != 0 {
		v.EachInState(v.At(v.poll).State, func(held ir.ID) {
			v.need(!v.varies(held) || slices.ContainsFunc(v.phis, func(phi ir.ID) bool { return v.next(phi) == held }))
		})
	}
	return !v.failed && len(v.Steps) > 0 && len(v.hazards) <= mostHazards
}

func (v *vectorizer) access(id ir.ID) {
	value, array, index := *v.At(id), v.Arg(id, 0), v.Arg(id, 1)
	if !v.varies(array) && !v.varies(index) && value.Op == ir.LoadElement {
		v.fixedLoads, v.steps[id] = append(v.fixedLoads, id), v.broadcast(id)
		return
	}
	terms, follows := v.offsets(index, v.phi)
	v.need(follows && !v.varies(array))
	if v.failed {
		return
	}
	a := access{kind: value.Kind, isStore: value.Op == ir.StoreElement}
	terms = slices.DeleteFunc(terms, func(t term) bool {
		const largest = 1 << 16
		n, isConstant := v.Bits(t.value)
		isConstant = isConstant && t.op == ir.Add && -largest < n && n < largest
		if isConstant {
			a.constant += n
		}
		return isConstant
	})
	a.stream = slices.IndexFunc(v.streams, func(s stream) bool { return s.array == array && slices.Equal(s.terms, terms) })
	if a.stream < 0 {
		a.stream, v.streams, v.Streams = len(v.streams), append(v.streams, stream{array, terms, a.constant}), append(v.Streams, a.kind.Size())
	}
	v.need(v.Streams[a.stream] == a.kind.Size())
	for _, earlier := range v.accesses {
		v.order(earlier, a)
	}
	v.accesses = append(v.accesses, a)

	step := ir.Step{Op: value.Op, Type: ir.TypeOf(a.kind), Size: a.kind.Size(), Unsigned: a.kind == classfile.Char,
		Stream: a.stream, Aux: a.constant - v.streams[a.stream].first}
	if a.isStore {
		step.Args[0] = v.lanes(v.unnarrowed(v.Arg(id, 2), step.Size))
	}
	v.steps[id] = v.add(step)
	v.need(v.intWidth() == 4 || step.Size == v.intWidth())
}

// order makes sure that two accesses can each run for a whole vector, or notes that this must be tested.
func (v *vectorizer) order(earlier, later access) {
	if earlier.kind != later.kind || !earlier.isStore && !later.isStore {
		return
	}
	if slices.Equal(v.streams[earlier.stream].terms, v.streams[later.stream].terms) {
		if distance := (later.constant - earlier.constant) * v.step; distance <= 0 || distance >= int64(v.Lanes) {
			return
		}
		v.need(earlier.stream != later.stream)
	}
	if pair := [2]access{earlier, later}; !slices.Contains(v.hazards, pair) {
		v.hazards = append(v.hazards, pair)
	}
}

// reduce follows a phi's next value back to the phi, and gathers what joins on the way into a vector of partial results.
func (v *vectorizer) reduce(phi ir.ID) {
	follows := map[ir.ID]bool{phi: true}
	for _, id := range v.body {
		follows[id] = slices.ContainsFunc(v.Args(id), func(arg ir.ID) bool { return follows[arg] })
	}
	t, r := v.At(phi).Type, reduction{phi: phi}
	var partial ir.StepID
	for at := v.next(phi); at != phi && !v.failed; {
		l := v.link(at, follows)
		op := l.op
		if op == ir.Sub {
			op = ir.Add
		}
		neutral, associates := identity(op, t)
		v.need(associates && (r.op == op || partial == 0))
		if v.failed {
			return
		}
		if partial == 0 {
			r.op, partial = op, v.add(ir.Step{Op: ir.Param, Type: t, Aux: v.parameter(v.Const(t, neutral))})
			v.Step(partial).Once, v.changing = true, append(v.changing, partial)
		}
		operand := v.lanes(l.operand)
		if l.choice != 0 {
			ways := [2]ir.StepID{v.constant(t, neutral), v.constant(t, neutral)}
			ways[l.way] = operand
			operand = v.choose(l.choice, ways[0], ways[1])
		}
		v.update(partial, l.op, operand)
		at = l.rest
	}
	v.need(partial != 0 && v.intWidth() == 4)
	v.reductions, v.Results = append(v.reductions, r), append(v.Results, partial)
}

// link is one value of a reduction: rest op operand. If there is a choice, that is one way of a Select, and rest is
// the other.
type link struct {
	op                    ir.Op
	rest, operand, choice ir.ID
	way                   int
}

func (v *vectorizer) link(at ir.ID, follows map[ir.ID]bool) (l link) {
	op, args := v.At(at).Op, v.Args(at)
	switch {
	case !follows[at]:
	case op == ir.Select && (follows[args[0]] || follows[args[1]]):
		if extreme := extremeOf(v.Graph, at); follows[args[0]] {
			return link{op: extreme, rest: args[0], operand: args[1]}
		} else {
			return link{op: extreme, rest: args[1], operand: args[0]}
		}
	case op == ir.Select:
		for way := range 2 {
			if v.At(args[2+way]).Op == ir.Select || args[2+way] == args[3-way] {
				continue
			}
			l = v.link(args[2+way], follows)
			if l.rest == args[3-way] {
				l.choice, l.way = at, way
				return l
			}
		}
	case len(args) == 2 && op != ir.Phi && follows[args[0]]:
		return link{op: op, rest: args[0], operand: args[1]}
	case op.Commutes():
		return link{op: op, rest: args[1], operand: args[0]}
	}
	return link{}
}

// extremeOf is Min or Max if a Select amounts to that.
func extremeOf(g *ir.Graph, choice ir.ID) ir.Op {
	cond, args := g.At(choice).Cond, g.Args(choice)
	if args[0] == args[3] && args[1] == args[2] {
		cond = cond.Swap()
	} else if args[0] != args[2] || args[1] != args[3] {
		return ir.Select
	}
	switch cond {
	case ir.Less, ir.LessEqual:
		return ir.Min
	case ir.Greater, ir.GreaterEqual:
		return ir.Max
	default:
		return ir.Select
	}
}

// identity is the value that changes nothing under an operation, if the order of its operands does not matter.
func identity(op ir.Op, t ir.Type) (value int64, associates bool) {
	largest := ^signBit(t)
	value, associates = map[ir.Op]int64{ir.Add: 0, ir.Or: 0, ir.Xor: 0, ir.Mul: 1, ir.And: -1, ir.Min: largest, ir.Max: ^largest}[op]
	return value, associates && !t.IsFloat()
}

// offset computes before the loop how far a stream is from the counter, with a constant.
func (v *vectorizer) offset(s stream, constant int64) ir.ID {
	sum := v.integer(constant)
	for _, t := range s.terms {
		if sum == v.integer(0) && t.op == ir.Add {
			sum = t.value
		} else {
			sum = v.before(t.op, 0, sum, t.value)
		}
	}
	return sum
}

// safeBound is the main loop's bound, or one that keeps it from running if the accesses would get out of order.
func (v *vectorizer) safeBound() ir.ID {
	bound, never := v.bound(int64(v.Lanes)), v.integer(math.MinInt32)
	if v.Down {
		never = v.integer(math.MaxInt32)
	}
	for _, pair := range v.hazards {
		if v.Down {
			slices.Reverse(pair[:])
		}
		earlier, later := v.streams[pair[0].stream], v.streams[pair[1].stream]
		ifSame := never
		if !slices.Equal(earlier.terms, later.terms) {
			gap := v.before(ir.Sub, 0, v.offset(later, pair[1].constant-pair[0].constant-1), v.offset(earlier, 0))
			ifSame = v.before(ir.Select, ir.Below, gap, v.integer(int64(v.Lanes-1)), never, bound)
		}
		bound = v.before(ir.Select, ir.Equal, earlier.array, later.array, ifSame, bound)
	}
	for _, load := range v.fixedLoads {
		for _, a := range v.accesses {
			if a.isStore && a.kind == v.At(load).Kind {
				bound = v.before(ir.Select, ir.Equal, v.Arg(load, 0), v.streams[a.stream].array, never, bound)
			}
		}
	}
	return bound
}

func (v *vectorizer) rewrite() {
	bound := v.safeBound()
	var offsets []ir.ID
	for _, s := range v.streams {
		offsets = append(offsets, v.offset(s, s.first))
	}
	v.addMainLoop(bound, v.Lanes, func(m *mainLoop) {
		body, values := m.at, m.values
		compute := func(op ir.Op, t ir.Type, args ...ir.ID) ir.ID {
			return v.Append(body, ir.Value{Op: op, Type: t}, args...)
		}
		start, advance := values[v.phi], ir.Add
		low, high := start, v.limit
		if v.Down {
			low, high, advance = high, low, ir.Sub
			values[v.phi] = compute(ir.Add, ir.Int, start, v.integer(int64(1-v.Lanes))) // that of the first lane
		}
		count := compute(ir.And, ir.Int, compute(ir.Sub, ir.Int, high, low), v.integer(int64(-v.Lanes)))
		if strip := v.integer(longestStrip); v.poll != 0 {
			count = v.Append(body, ir.Value{Op: ir.Select, Type: ir.Int, Cond: ir.Below}, count, strip, count, strip)
		}
		args := []ir.ID{count}
		for i, s := range v.streams {
			args = append(args, s.array, values[v.phi])
			if offsets[i] != v.integer(0) {
				args[len(args)-1] = compute(ir.Add, ir.Int, values[v.phi], offsets[i])
			}
		}
		for _, load := range v.fixedLoads {
			values[load] = v.copyValue(body, load, values)
		}
		v.VectorLoops = append(v.VectorLoops, v.VectorLoop)
		v.Append(body, ir.Value{Op: ir.Vectors, Aux: int64(len(v.VectorLoops) - 1)}, append(args, v.substitute(v.parameters, values, nil)...)...)

		values[v.phi] = compute(advance, ir.Int, start, count)
		for i, r := range v.reductions {
			t := v.At(r.phi).Type
			for lane := range v.Lanes {
				part := v.Append(body, ir.Value{Op: ir.Lane, Type: t, Aux: int64(i*ir.VectorBytes + lane*v.Step(v.Results[i]).Width)})
				values[r.phi] = compute(r.op, t, values[r.phi], part)
			}
		}
		for _, phi := range v.phis {
			values[v.next(phi)] = values[phi]
		}
		if v.poll != 0 {
			v.copyValue(body, v.poll, values)
		}
	})
}
