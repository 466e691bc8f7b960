package flow

import (
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// shape names an operand stack by which of its slots are references. Shapes are
// the nodes of a trie, so pushing, popping and comparing take constant time,
// and one can be kept for every instruction.
type shape int32

const (
	unreached shape = iota
	empty
)

type shapeNode struct {
	below                    shape
	withValue, withReference shape // made on demand
	depth                    int32
}

// stacks holds the shape before each instruction.
type stacks struct {
	nodes []shapeNode
	byBCI []shape
}

func (s *stacks) before(bci int) shape {
	if uint(bci) >= uint(len(s.byBCI)) {
		return unreached
	}
	return s.byBCI[bci]
}

func (s *stacks) depth(x shape) int           { return int(s.nodes[x].depth) }
func (s *stacks) below(x shape) shape         { return s.nodes[x].below }
func (s *stacks) topIsReference(x shape) bool { return s.nodes[s.below(x)].withReference == x }

func (s *stacks) push(x shape, reference bool) shape {
	child := &s.nodes[x].withValue
	if reference {
		child = &s.nodes[x].withReference
	}
	if *child != unreached {
		return *child
	}
	y := shape(len(s.nodes))
	*child = y
	s.nodes = append(s.nodes, shapeNode{below: x, depth: s.nodes[x].depth + 1})
	return y
}

// meet returns the shape with references where two of the same depth both have them.
func (s *stacks) meet(x, y shape) shape {
	var both []bool
	for ; x != y; x, y = s.below(x), s.below(y) {
		both = append(both, s.topIsReference(x) && s.topIsReference(y))
	}
	for i := len(both) - 1; i >= 0; i-- {
		x = s.push(x, both[i])
	}
	return x
}

// step returns the shape after an instruction, or unreached if the stack underflows.
func (s *stacks) step(x shape, in bytecode.Instruction, pool classfile.Pool) shape {
	if take, put := in.Op.Shuffle(); take > 0 {
		if take > s.depth(x) {
			return unreached
		}
		var taken [4]bool
		for i := take - 1; i >= 0; i-- {
			taken[i], x = s.topIsReference(x), s.below(x)
		}
		for i := range len(put) {
			x = s.push(x, taken[put[i]])
		}
		return x
	}
	pops, result := in.Effect(pool)
	if pops > s.depth(x) {
		return unreached
	}
	for range pops {
		x = s.below(x)
	}
	for range result.Slots() {
		x = s.push(x, result == classfile.Reference)
	}
	return x
}

// stackFinder carries shapes along the edges of a graph until they settle.
type stackFinder struct {
	*stacks
	graph   *graph
	entries []shape
	work    worklist
	spent   int64
}

func findStacks(m Method, g *graph) (*stacks, error) {
	s := &stacks{nodes: make([]shapeNode, empty+1, 32), byBCI: make([]shape, len(m.Code.Bytes))}
	f := stackFinder{s, g, make([]shape, len(g.blocks)), newWorklist(len(g.blocks)), 0}
	f.entries[0] = empty
	f.work.add(0)
	for id, ok := f.work.take(); ok; id, ok = f.work.take() {
		if err := f.visit(m, id); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (f *stackFinder) visit(m Method, id BlockID) error {
	b, x := &f.graph.blocks[id], f.entries[id]
	f.spent += int64(shapeWork*(b.End-b.Start) + len(b.Catches))
	if f.spent > f.graph.workLimit {
		return errTooComplex(b.Start)
	}
	if b.fallsOff {
		return &Error{b.Start, "Falling off the end of the code"}
	}
	// Copies of an instruction share one shape. Only stack maps can let two
	// shapes meet, and code with subroutines is verified without them.
	if old := f.byBCI[b.Start]; f.graph.hasSubroutines && old != unreached && old != x {
		return &Error{b.Start, "Mismatched stack types"}
	}
	for bci := b.Start; bci < b.End; {
		f.byBCI[bci] = x
		in := decodeAgain(m.Code, bci)
		x = f.step(x, in, m.Pool)
		switch {
		case x == unreached:
			return &Error{bci, "Unable to pop operand off an empty stack"}
		case f.depth(x) > int(m.Code.MaxStack):
			return &Error{bci, "Stack size too large"}
		}
		bci = in.Next
	}
	for _, to := range b.Successors {
		if err := f.reach(to, x); err != nil {
			return err
		}
	}
	for _, c := range b.Catches {
		if m.Code.MaxStack == 0 {
			return &Error{b.Start, "Stack size too large"}
		}
		if err := f.reach(c.Block, f.push(empty, true)); err != nil {
			return err
		}
	}
	return nil
}

func (f *stackFinder) reach(id BlockID, x shape) error {
	old := f.entries[id]
	if old != unreached && old != x {
		bci := f.graph.blocks[id].Start
		if f.depth(old) != f.depth(x) {
			return &Error{bci, "Inconsistent stack height"}
		}
		f.spent += shapeWork * int64(f.depth(x))
		if f.spent > f.graph.workLimit {
			return errTooComplex(bci)
		}
		x = f.meet(old, x)
	}
	if x != old {
		f.entries[id] = x
		f.work.add(id)
	}
	return nil
}
