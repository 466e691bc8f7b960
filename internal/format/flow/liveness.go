package flow

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
)

// liveness tells which locals one kind of instruction may read before they are
// next stored to. Only locals that it reads somewhere get a bit, so the sets
// stay small however many locals a method declares.
type liveness struct {
	reader  bytecode.Op
	locals  []uint16 // the local of each bit, ascending
	words   int      // per set
	entries []uint64 // the set at the start of each block
}

func findLiveness(g *graph, reader bytecode.Op) (*liveness, error) {
	l := &liveness{reader: reader}
	for i := range g.blocks {
		for _, a := range g.blocks[i].accesses {
			if a.op != reader {
				continue
			}
			if bit, found := slices.BinarySearch(l.locals, a.local); !found {
				l.locals = slices.Insert(l.locals, bit, a.local)
			}
		}
	}
	l.words = (len(l.locals) + 63) / 64
	l.entries = make([]uint64, l.words*len(g.blocks))

	predecessors := g.predecessors()
	work := newWorklist(len(g.blocks))
	for id := range g.blocks {
		work.add(BlockID(id))
	}
	live, spent := make(bitset, l.words), int64(0)
	for id, ok := work.take(); ok; id, ok = work.take() {
		b := &g.blocks[id]
		spent += int64(l.words*(2+len(b.Successors)+len(b.Catches)) + len(b.accesses) + len(predecessors[id]))
		if spent > g.workLimit {
			return nil, errTooComplex(b.Start)
		}
		l.compute(live, b, 0)
		if !slices.Equal(live, l.entry(id)) {
			copy(l.entry(id), live)
			for _, from := range predecessors[id] {
				work.add(from)
			}
		}
	}
	return l, nil
}

func (l *liveness) entry(id BlockID) bitset { return l.entries[int(id)*l.words:][:l.words] }

// compute sets live to the locals that are live before the first instruction of b at or after bci.
func (l *liveness) compute(live bitset, b *Block, bci int) {
	clear(live)
	for _, to := range b.Successors {
		live.or(l.entry(to))
	}
	for _, a := range slices.Backward(b.accesses) {
		if int(a.bci) < bci {
			break
		}
		bit, tracked := slices.BinarySearch(l.locals, a.local)
		switch {
		case a.op == l.reader:
			live.add(bit)
		case tracked && a.op.Stored() > 0:
			live.remove(bit)
		}
	}
	// Any instruction may throw, so no store hides a local from a handler.
	for _, c := range b.Catches {
		live.or(l.entry(c.Block))
	}
}

// before returns the locals that are live before the instruction of b at bci, ascending.
func (l *liveness) before(b *Block, bci int) []int {
	live := make(bitset, l.words)
	l.compute(live, b, bci)
	var locals []int
	for bit := range live.each {
		locals = append(locals, int(l.locals[bit]))
	}
	return locals
}

func (l *liveness) atEntry(id BlockID, local int) bool {
	bit, tracked := slices.BinarySearch(l.locals, uint16(local))
	return tracked && l.entry(id).has(bit)
}

// predecessors returns, for each block, the blocks with an edge to it.
func (g *graph) predecessors() [][]BlockID {
	counts, total := make([]int32, len(g.blocks)), 0
	g.eachEdge(func(_, to BlockID) {
		counts[to]++
		total++
	})
	lists, room := make([][]BlockID, len(g.blocks)), make([]BlockID, total)
	for id, n := range counts {
		lists[id], room = room[:0], room[n:]
	}
	g.eachEdge(func(from, to BlockID) { lists[to] = append(lists[to], from) })
	return lists
}

func (g *graph) eachEdge(visit func(from, to BlockID)) {
	for from := range g.blocks {
		for _, to := range g.blocks[from].Successors {
			visit(BlockID(from), to)
		}
		for _, c := range g.blocks[from].Catches {
			visit(BlockID(from), c.Block)
		}
	}
}
