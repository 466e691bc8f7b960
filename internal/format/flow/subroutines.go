package flow

// A subroutine's callers may keep different things in the same local, so what is
// live inside it depends on the call. Each instruction is therefore copied once
// for each context in which it runs: the return addresses that a ret may yet
// use, and the slots that hold them. In a copy, a ret has exactly one target.
//
// The collector picks the copy whose context agrees with the frame. Stale slots
// can make several agree, but any of them will do. From the same instruction
// they follow the same paths up to a ret. There each has the slot in its context,
// or the method would have been refused, and both agree with the frame, so they
// return to the same place, and so on. The same locals are live in all.

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/bromovm/bromo/internal/format/bytecode"
)

// address is a return address in a slot.
type address struct {
	slot       int // a local; if negative, a stack slot, with -1 the top
	site       int // the bci to return to
	subroutine int // the bci that was called
}

// context is a set of return addresses, ordered by slot. It is never changed in place.
type context []address

// matches reports whether a frame, whose stack ends just below top, holds these addresses.
func (c context) matches(top int, slot func(int) uint32) bool {
	for _, a := range c {
		i := a.slot
		if i < 0 {
			i += top
		}
		if slot(i) != uint32(a.site) {
			return false
		}
	}
	return true
}

func (c context) without(drop func(address) bool) context {
	return slices.DeleteFunc(slices.Clone(c), drop)
}

func (c context) inLocals() context {
	return c.without(func(a address) bool { return a.slot < 0 })
}

// after returns where the addresses are once an instruction has run.
func (c context) after(in bytecode.Instruction, m Method) context {
	take, put := in.Op.Shuffle()
	pushes := len(put)
	if take == 0 {
		pops, result := in.Effect(m.Pool)
		take, pushes = pops, result.Slots()
	}
	var next context
	moved := func(a address, slot int) { next = append(next, address{slot, a.site, a.subroutine}) }
	for _, a := range c {
		switch {
		case a.slot >= 0:
			if a.slot < in.Index || a.slot >= in.Index+in.Op.Stored() {
				moved(a, a.slot)
			}
		case a.slot < -take:
			moved(a, a.slot+take-pushes)
		case in.Op == bytecode.Astore:
			moved(a, in.Index)
		default:
			for i := range len(put) {
				if int(put[i]) == a.slot+take {
					moved(a, i-pushes)
				}
			}
		}
	}
	if in.Op == bytecode.Jsr {
		next = append(next, address{-1, in.Next, in.Target})
	}
	slices.SortFunc(next, func(a, b address) int { return cmp.Compare(a.slot, b.slot) })
	return next
}

// copyCost is the share of maxGraphSize that a copy takes, besides its edges and context.
const copyCost = 4

type expander struct {
	method    Method
	original  []Block
	retReads  *liveness
	blocks    []Block
	origins   []BlockID // of each copy
	byContext map[string]BlockID
	size      int
}

// expandSubroutines replaces the graph's blocks by their reachable copies.
func (g *graph) expandSubroutines(m Method) error {
	retReads, err := findLiveness(g, bytecode.Ret)
	if err != nil {
		return err
	}
	e := expander{method: m, original: g.blocks, retReads: retReads, byContext: map[string]BlockID{}}
	e.copyOf(0, nil)
	g.copies = map[int][]BlockID{}
	for id := BlockID(0); int(id) < len(e.blocks); id++ {
		b := e.blocks[id]
		if err := e.link(&b, &e.original[e.origins[id]]); err != nil {
			return err
		}
		if e.size > maxGraphSize {
			return &Error{b.Start, "Subroutines nest beyond this VM's limit"}
		}
		e.blocks[id] = b
		g.copies[b.Start] = append(g.copies[b.Start], id)
	}
	g.blocks = e.blocks
	return nil
}

// link gives a copy its edges, and makes the copies that they lead to.
func (e *expander) link(b, original *Block) error {
	in := decodeAgain(e.method.Code, b.Start)
	successors, next := original.Successors, b.context.after(in, e.method)
	switch in.Op {
	case bytecode.Jsr:
		if slices.ContainsFunc(b.context, func(a address) bool { return a.subroutine == in.Target }) {
			return &Error{b.Start, "Recursive call to jsr entry"}
		}
		successors = successors[:1]
	case bytecode.Ret:
		i := slices.IndexFunc(next, func(a address) bool { return a.slot == in.Index })
		if i < 0 {
			return &Error{b.Start, "Illegal return from subroutine"}
		}
		site := next[i].site
		to, ok := e.originalAt(site)
		if !ok {
			return &Error{b.Start, "Falling off the end of the code"}
		}
		successors, next = []BlockID{to}, next.without(func(a address) bool { return a.site == site })
	default:
		b.fallsOff = original.fallsOff
	}
	for _, to := range successors {
		b.Successors = append(b.Successors, e.copyOf(to, next))
	}
	inLocals := b.context.inLocals()
	for _, c := range original.Catches {
		b.Catches = append(b.Catches, Catch{e.copyOf(c.Block, inLocals), c.Class})
	}
	return nil
}

func (e *expander) originalAt(bci int) (BlockID, bool) {
	i, ok := sort.Find(len(e.original), func(i int) int { return bci - e.original[i].Start })
	return BlockID(i), ok
}

func (e *expander) copyOf(origin BlockID, c context) BlockID {
	e.size += 1 + len(c)*len(c)
	if e.size > maxGraphSize {
		return 0 // the caller gives up
	}
	c = e.needed(origin, c)
	key := binary.AppendUvarint(nil, uint64(origin))
	for _, a := range c {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(a.slot)), int64(a.site))
	}
	id, ok := e.byContext[string(key)]
	if !ok {
		id = BlockID(len(e.blocks))
		o := &e.original[origin]
		e.blocks = append(e.blocks, Block{Start: o.Start, End: o.End, accesses: o.accesses, context: c})
		e.origins = append(e.origins, origin)
		e.byContext[string(key)] = id
		e.size += copyCost
	}
	return id
}

// needed drops the addresses in locals that no ret can read, from this block or
// from where the others return to. Otherwise each exception or jump out of a
// subroutine would copy the rest of the method.
func (e *expander) needed(origin BlockID, c context) context {
	keep := make([]bool, len(c))
	for from := []BlockID{origin}; len(from) > 0; from = from[1:] {
		for i, a := range c {
			if keep[i] || a.slot >= 0 && !e.retReads.atEntry(from[0], a.slot) {
				continue
			}
			keep[i] = true
			if site, ok := e.originalAt(a.site); ok {
				from = append(from, site)
			}
		}
	}
	var kept context
	for i, a := range c {
		if keep[i] {
			kept = append(kept, a)
		}
	}
	return kept
}
