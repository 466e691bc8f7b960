package regalloc

import (
	"math/bits"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

type valueSet []uint64

func (s valueSet) has(v ir.ID) bool { return s[v>>6]>>(v&63)&1 != 0 }
func (s valueSet) add(v ir.ID)      { s[v>>6] |= 1 << (v & 63) }
func (s valueSet) remove(v ir.ID)   { s[v>>6] &^= 1 << (v & 63) }

func (s valueSet) union(other valueSet) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s valueSet) each(yield func(ir.ID) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(ir.ID(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func (s RegSet) size() int { return bits.OnesCount32(uint32(s)) }

// liveness knows where values are live and used. A position counts values along the graph's order, and each block
// has one of its own before its first value. Constants are never live.
type liveness struct {
	graph      *ir.Graph
	words      int
	sets       []uint64 // a valueSet for each block: what is live on entry, less its own phis
	scratch    valueSet
	references valueSet
	starts     []int32 // by block
	born, dies []int32 // by value: bounds on where it is live

	// The positions at which each value is wanted in a register, as runs of one list.
	firstUse, uses []int32

	// The distinct values of each state and of its callers, as runs of one list, made on demand.
	stateSpans []Span
	stateLists []ir.ID
	listedIn   []ir.StateID

	deaths    []ir.ID
	deathEnds []int32
}

func (l *liveness) liveIn(b ir.BlockID) valueSet {
	return l.sets[int(l.graph.Block(b).Index)*l.words:][:l.words]
}

func (l *liveness) end(b ir.BlockID) int32 { return l.starts[b] + int32(len(l.graph.Block(b).Values)) }

func (l *liveness) stateValues(s ir.StateID) []ir.ID {
	if span := &l.stateSpans[s]; span.end == 0 && s != 0 {
		span.start = int32(len(l.stateLists))
		l.graph.EachInState(s, func(v ir.ID) {
			if op := l.graph.At(v).Op; l.listedIn[v] != s && !op.IsConstant() && op != ir.Virtual {
				l.listedIn[v], l.stateLists = s, append(l.stateLists, v)
			}
		})
		span.end = int32(len(l.stateLists))
	}
	return l.stateLists[l.stateSpans[s].start:l.stateSpans[s].end]
}

// liveOut leaves in scratch what is live at the end of a block.
func (l *liveness) liveOut(b ir.BlockID) valueSet {
	g := l.graph
	clear(l.scratch)
	for _, next := range g.Block(b).Succs {
		l.scratch.union(l.liveIn(next))
		for _, phi := range g.Phis(next) {
			if arg := g.Arg(phi, slices.Index(g.Block(next).Preds, b)); !g.At(arg).Op.IsConstant() {
				l.scratch.add(arg)
			}
		}
	}
	return l.scratch
}

// analyze finds liveness in one backward pass: in SSA form, whatever is live into a loop is live throughout it.
func (l *liveness) analyze(g *ir.Graph) {
	values := len(g.Values)
	l.graph, l.words = g, values/64+1
	l.sets, l.scratch, l.references = resize(l.sets, len(g.Order)*l.words, 0), resize(l.scratch, l.words, 0), resize(l.references, l.words, 0)
	l.stateSpans, l.stateLists, l.listedIn = resize(l.stateSpans, len(g.States), Span{}), append(l.stateLists[:0], 0), resize(l.listedIn, values, 0)
	l.starts, l.born, l.dies = resize(l.starts, len(g.Blocks), 0), resize(l.born, values, 0), resize(l.dies, values, 0)
	position := int32(0)
	for _, b := range g.Order {
		l.starts[b] = position
		position = l.end(b) + 1
	}
	for _, b := range slices.Backward(g.Order) {
		live := l.liveOut(b)
		for i, v := range slices.Backward(g.Block(b).Values) {
			value := g.At(v)
			l.born[v] = l.starts[b] + int32(i) + 1
			if value.Type == ir.Ref {
				l.references.add(v)
			}
			live.remove(v)
			if value.Op == ir.Phi {
				continue
			}
			for _, arg := range g.Args(v) {
				if !g.At(arg).Op.IsConstant() {
					live.add(arg)
				}
			}
			for _, held := range l.stateValues(value.State) {
				live.add(held)
			}
		}
		copy(l.liveIn(b), live)
		if g.Block(b).Loop == b {
			for _, inside := range g.Body(b)[1:] {
				l.liveIn(inside).union(live)
			}
		}
	}
	l.findUses(position)
}

func (l *liveness) findUses(positions int32) {
	g := l.graph
	eachUse := func(use func(v ir.ID, position int32)) {
		for _, b := range g.Order {
			block := g.Block(b)
			for i, v := range block.Values {
				if op := g.At(v).Op; op != ir.Phi && op != ir.Keep {
					for _, arg := range g.Args(v) {
						use(arg, l.starts[b]+int32(i)+1)
					}
				}
			}
			for _, next := range block.Succs {
				for _, phi := range g.Phis(next) {
					use(g.Arg(phi, slices.Index(g.Block(next).Preds, b)), l.end(b))
				}
			}
		}
	}
	l.firstUse = resize(l.firstUse, len(g.Values)+2, 0)
	eachUse(func(v ir.ID, _ int32) { l.firstUse[v+2]++ })
	for i := 1; i < len(l.firstUse); i++ {
		l.firstUse[i] += l.firstUse[i-1]
	}
	l.uses = resize(l.uses, int(l.firstUse[len(l.firstUse)-1]), positions)
	eachUse(func(v ir.ID, position int32) {
		l.uses[l.firstUse[v+1]] = position
		l.firstUse[v+1]++
	})
}

// findDeaths returns a function that lists the values that are dead after a block's value of some index, but were not
// before it. It also notes where each value was last seen live, as blocks are taken in order.
func (l *liveness) findDeaths(b ir.BlockID) func(index int) []ir.ID {
	g, live := l.graph, l.liveOut(b)
	for v := range live.each {
		l.dies[v] = l.end(b)
	}
	values := g.Block(b).Values
	l.deaths, l.deathEnds = l.deaths[:0], resize(l.deathEnds, len(values)+1, 0)
	for i, v := range slices.Backward(values) {
		use := func(used []ir.ID) {
			for _, u := range used {
				if !live.has(u) && !g.At(u).Op.IsConstant() {
					live.add(u)
					l.deaths, l.dies[u] = append(l.deaths, u), l.starts[b]+int32(i)+1
				}
			}
		}
		if value := g.At(v); value.Op != ir.Phi {
			if value.Type != ir.None {
				use([]ir.ID{v})
			}
			use(g.Args(v))
			use(l.stateValues(value.State))
		}
		l.deathEnds[i] = int32(len(l.deaths))
	}
	return func(i int) []ir.ID { return l.deaths[l.deathEnds[i+1]:l.deathEnds[i]] }
}

// The distances that stand for a use after the current loop, and for none.
const (
	afterLoop = 1 << 20
	never     = 1 << 30
)

// distance tells how soon a value is next wanted in a register, going round the current loop if need be.
func (a *Allocator) distance(v ir.ID) int32 {
	uses := a.uses[a.firstUse[v]:a.firstUse[v+1]]
	next, _ := slices.BinarySearch(uses, a.position+1)
	penalty := int32(0)
	for header := a.g.Block(a.block).Loop; header != 0; header = a.g.Block(header).Outer {
		start, end := a.starts[header], a.end(a.g.Order[a.g.Block(header).Last])
		if next < len(uses) && uses[next] <= end {
			break
		}
		if again, _ := slices.BinarySearch(uses, start); again < next && a.born[v] < start {
			return penalty + end - a.position + uses[again] - start
		}
		penalty += afterLoop
	}
	if next == len(uses) {
		return never
	}
	return penalty + uses[next] - a.position
}
