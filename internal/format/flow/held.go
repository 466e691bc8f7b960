package flow

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// holdings tells which locals hold a reference on every path, whether or not it will be read again. Programs rely on
// such a local to keep its object, though the language does not promise it.
type holdings struct {
	words   int      // per set
	entries []uint64 // the set at the start of each block
}

// findHoldings gives up, and returns nil, on subroutines and on code that would take long. Liveness alone is right too.
func findHoldings(m Method, g *graph) *holdings {
	const mostWork = 1 << 20
	h := &holdings{words: (int(m.Code.MaxLocals) + 63) / 64}
	if g.hasSubroutines || h.words*len(g.blocks) > mostWork {
		return nil
	}
	h.entries = make([]uint64, h.words*len(g.blocks))
	for _, local := range ReferenceArguments(m.Descriptor, m.Static) {
		if local < int(m.Code.MaxLocals) {
			h.entry(0).add(local)
		}
	}
	reached, work := make([]bool, len(g.blocks)), newWorklist(len(g.blocks))
	reached[0] = true
	work.add(0)
	flowTo := func(to BlockID, held bitset) {
		if !reached[to] {
			reached[to] = true
			copy(h.entry(to), held)
			work.add(to)
		} else if h.entry(to).and(held) {
			work.add(to)
		}
	}
	held, throughout, spent := make(bitset, h.words), make(bitset, h.words), 0
	for id, ok := work.take(); ok; id, ok = work.take() {
		b := &g.blocks[id]
		spent += h.words*(2+len(b.Successors)+len(b.Catches)) + len(b.accesses)
		if spent > mostWork {
			return nil
		}
		copy(held, h.entry(id))
		copy(throughout, held)
		for _, a := range b.accesses {
			held.apply(a)
			if !held.has(int(a.local)) {
				throughout.remove(int(a.local))
			}
		}
		for _, to := range b.Successors {
			flowTo(to, held)
		}
		for _, c := range b.Catches {
			flowTo(c.Block, throughout)
		}
	}
	return h
}

func (h *holdings) entry(id BlockID) bitset { return h.entries[int(id)*h.words:][:h.words] }

// before returns the locals that hold references before the instruction of a block at bci.
func (h *holdings) before(id BlockID, b *Block, bci int) []int {
	held := slices.Clone(h.entry(id))
	for _, a := range b.accesses {
		if int(a.bci) < bci {
			held.apply(a)
		}
	}
	return slices.Collect(held.each)
}

// apply follows a store in a set of the locals that hold references.
func (s bitset) apply(a access) {
	if a.op == bytecode.Astore {
		s.add(int(a.local))
	} else if a.op.Stored() > 0 {
		s.remove(int(a.local))
	}
}

// ReferenceArguments lists the locals in which a method receives references.
func ReferenceArguments(descriptor string, static bool) []int {
	var locals []int
	next := 0
	if !static {
		locals, next = append(locals, 0), 1
	}
	for p := range classfile.Parameters(descriptor) {
		kind := classfile.KindOf(p)
		if kind == classfile.Reference {
			locals = append(locals, next)
		}
		next += kind.Slots()
	}
	return locals
}
