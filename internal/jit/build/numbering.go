package build

// Global value numbering, on the fly. Every pure value and every proven relation goes into one hash table, and an
// entry counts if its block dominates the current one. Blocks are built after their dominators, so the tree is known
// as it grows, and the path to the current block is kept by depth.

import (
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

type numbering struct {
	buckets [1024]ir.ID
	next    []ir.ID // in its bucket, by value
	tree    []treeNode
	path    []ir.BlockID
}

type treeNode struct {
	dominator ir.BlockID
	depth     int
}

func (n *numbering) resetNumbering() {
	clear(n.buckets[:])
	n.next, n.tree, n.path = n.next[:0], append(n.tree[:0], treeNode{depth: -1}), n.path[:0]
}

func (b *Builder) newBlock(dominator ir.BlockID, frequency float32) ir.BlockID {
	b.tree = append(b.tree, treeNode{dominator, b.tree[dominator].depth + 1})
	return b.g.NewBlock(frequency)
}

func (b *Builder) enterBlock(block ir.BlockID) {
	b.block = block
	depth := b.tree[block].depth
	known := min(len(b.path), depth+1)
	b.path = append(b.path[:known], make([]ir.BlockID, depth+1-known)...)
	for ; depth >= 0 && b.path[depth] != block; depth-- {
		b.path[depth], block = block, b.tree[block].dominator
	}
}

func (n *numbering) commonDominator(x, y ir.BlockID) ir.BlockID {
	for x != y {
		if n.tree[x].depth > n.tree[y].depth {
			x = n.tree[x].dominator
		} else {
			y = n.tree[y].dominator
		}
	}
	return x
}

func (b *Builder) bucket(v *ir.Value, args []ir.ID) *ir.ID {
	hash := uint32(v.Cond)
	if v.Op.IsPure() {
		hash += uint32(v.Op)*31 + uint32(v.Aux)*977
	}
	for _, arg := range args {
		hash = hash*8191 + uint32(b.g.Root(arg))
	}
	return &b.buckets[hash*0x9e3779b9>>22]
}

// find returns a dominating value like v. A Guard and an Assume of one relation are alike.
func (b *Builder) find(v *ir.Value, args ...ir.ID) ir.ID {
search:
	for id := *b.bucket(v, args); id != 0 && b.numbers; id = b.next[id] {
		old, oldArgs := b.g.At(id), b.g.Args(id)
		alike := old.Op == v.Op && old.Aux == v.Aux && old.Type == v.Type && old.Kind == v.Kind || !old.Op.IsPure() && !v.Op.IsPure()
		if depth := b.tree[old.Block].depth; !alike || old.Cond != v.Cond || len(oldArgs) != len(args) || depth >= len(b.path) || b.path[depth] != old.Block {
			continue
		}
		for i, arg := range args {
			if b.g.Root(arg) != b.g.Root(oldArgs[i]) {
				continue search
			}
		}
		return id
	}
	return 0
}

func (b *Builder) remember(id ir.ID) ir.ID {
	bucket := b.bucket(b.g.At(id), b.g.Args(id))
	b.next = append(b.next, make([]ir.ID, int(id)+1-len(b.next))...)
	b.next[id], *bucket = *bucket, id
	return id
}

// add appends a value to the current block.
func (b *Builder) add(v ir.Value, args ...ir.ID) ir.ID { return b.g.Append(b.block, v, args...) }

// effect appends a value that the interpreter must not do again.
func (b *Builder) effect(v ir.Value, args ...ir.ID) ir.ID {
	b.checkpoint = 0
	return b.add(v, args...)
}

// pure returns a value that depends only on its arguments, making it only if there is none yet.
func (b *Builder) pure(v ir.Value, args ...ir.ID) ir.ID {
	if id := b.find(&v, args...); id != 0 {
		return id
	}
	return b.remember(b.add(v, args...))
}

// relation is a comparison of two values.
type relation struct {
	cond ir.Cond
	x, y ir.ID
}

func (b *Builder) negate(r relation) relation {
	return relation{r.cond.Negate(b.typeOf(r.x)), r.x, r.y}
}

// proofOf returns the Guard or Assume that has shown a relation to hold, or zero.
func (b *Builder) proofOf(r relation) ir.ID {
	return b.find(&ir.Value{Op: ir.Guard, Cond: r.cond}, r.x, r.y)
}

// guard makes sure of a relation, and returns its proof: zero if it needs none. A null excuse lets it fail.
func (b *Builder) guard(r relation, reason compiled.Reason, excuse ...ir.ID) ir.ID {
	r, holds, known := b.simplify(r)
	if known && holds {
		return 0
	}
	v, args := ir.Value{Op: ir.Guard, Cond: r.cond, Aux: int64(reason)}, append([]ir.ID{r.x, r.y}, excuse...)
	if proof := b.proofOf(r); proof != 0 {
		return proof
	}
	if len(excuse) > 0 {
		if proof := b.find(&v, args...); proof != 0 {
			return proof
		}
	}
	v.State = b.stateSoFar()
	return b.remember(b.add(v, args...))
}

// refine is v with more known of it, thanks to a proof. It takes v's place in the frame.
func (b *Builder) refine(v, proof ir.ID, learn func(*ir.Value)) ir.ID {
	if proof == 0 {
		return v
	}
	old := b.g.At(v)
	pi := ir.Value{Op: ir.Pi, Type: old.Type, Class: old.Class, Flags: old.Flags & (ir.NonNull | ir.Exact)}
	if learn == nil {
		return b.add(pi, v, proof)
	}
	learn(&pi)
	id := b.add(pi, v, proof)
	for i, slot := range b.slots[:max(b.top, b.startTop)] {
		if slot == v && !b.g.At(v).Op.IsConstant() {
			b.slots[i] = id
		}
	}
	return id
}

func nonNull(v *ir.Value) { v.Flags |= ir.NonNull }

func (b *Builder) checkNull(v ir.ID) ir.ID {
	return b.refine(v, b.guard(relation{ir.NotEqual, v, b.null()}, compiled.RareCase), nonNull)
}
