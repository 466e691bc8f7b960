package opt

// Escape analysis. An object is local if it is only the holder in accesses to known places, is locked, is asked its
// class or length or compared with null, or is part of a frame state. Paths that never ran are not in the graph, so
// what happens to it there does not count.
//
// A phi can be a local object too, which takes over the fields of whichever input arrives. That input must then be
// dead, or the two would have different identities. Some inputs may be real objects of the same class, such as a
// cached box: their fields are loaded on the way in, and so must be ones that never change.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// longestLocalArray is in elements.
const longestLocalArray = 16

type escapeAnalysis struct {
	*ir.Graph
	*Options
	local []bool // by value, as it was when the round began
	// merges are the local phis, and classes has the class of each.
	merges  []ir.ID
	classes map[ir.ID]arena.Ptr[object.Class]
	// held has the objects that this code has locked at the start of each block. It is nil if none may be local.
	held [][]ir.ID
}

func (a *escapeAnalysis) isLocal(v ir.ID) bool { return int(v) < len(a.local) && a.local[v] }

func (a *escapeAnalysis) classOf(v ir.ID) arena.Ptr[object.Class] {
	if a.At(v).Op == ir.Phi && a.isLocal(v) {
		return a.classes[v]
	}
	return a.At(v).Class
}

// findLocalObjects finds at most so many, and counts them.
func (a *escapeAnalysis) findLocalObjects(most int) (count int) {
	a.local = make([]bool, len(a.Values))
	hasLocks := false
	for id := range each(a.Graph) {
		switch v := a.At(id); v.Op {
		case ir.New:
			a.local[id] = v.Aux <= compiled.MaxSlot
		case ir.NewArray:
			length, isConstant := a.Bits(a.Arg(id, 1))
			a.local[id] = isConstant && uint64(length) <= longestLocalArray && v.Flags&ir.Exact != 0 && !a.Without("arrays")
		case ir.Lock:
			hasLocks = true
		}
	}
	if !slices.Contains(a.local, true) {
		return 0
	}
	if hasLocks && !a.Without("locks") {
		a.held = followLocks(a.Graph)
	}
	if !a.Without("merges") {
		a.findMerges()
	}
	for v := range each(a.Graph) {
		for i, arg := range a.Args(v) {
			a.local[arg] = a.local[arg] && a.keepsLocal(v, i)
		}
	}
	for v := range each(a.Graph) {
		if a.local[v] && a.At(v).Op != ir.Phi {
			count++
			a.local[v] = count <= most
		}
	}
	for a.dropMerges() {
	}
	count = 0
	for _, isLocal := range a.local {
		if isLocal {
			count++
		}
	}
	return count
}

// keepsLocal reports whether a use of an argument needs no real object.
func (a *escapeAnalysis) keepsLocal(user ir.ID, position int) bool {
	v, args := a.At(user), a.Args(user)
	made := a.At(args[position]).Op
	switch v.Op {
	case ir.Load, ir.Store: // the header and a reference's referent are read with no field named
		return position == 0 && v.Aux>>32 > 0 && !a.IsPayload(v) && (made == ir.New || made == ir.Phi && v.Op == ir.Load)
	case ir.LoadElement, ir.StoreElement:
		if position > 0 || made != ir.NewArray {
			return false
		}
		index, isConstant := a.Bits(args[1])
		return isConstant && 0 <= index && index < a.At(a.Arg(args[0], 1)).Aux && int64(v.Kind.Size()) == 1<<a.At(args[0]).Aux
	case ir.Length:
		return made == ir.NewArray
	case ir.ClassOf:
		return true
	case ir.Guard, ir.If, ir.Test:
		return position == 2 || args[1-position] == a.Const(ir.Ref, 0) || args[0] == args[1]
	case ir.Lock:
		return a.held != nil && made != ir.Phi && !slices.ContainsFunc(a.merges, func(phi ir.ID) bool { return slices.Contains(a.Args(phi), args[0]) })
	case ir.Phi:
		return a.classes[user] != 0 && made != ir.NewArray
	default:
		return false
	}
}

// findMerges takes each phi that a local instance can reach to be local, and of that instance's class.
func (a *escapeAnalysis) findMerges() {
	a.classes = map[ir.ID]arena.Ptr[object.Class]{}
	for again := true; again; {
		again = false
		for _, b := range a.Order {
			for _, phi := range a.Phis(b) {
				for _, input := range a.Args(phi) {
					if !a.local[phi] && a.local[input] && a.At(input).Op != ir.NewArray && a.classOf(input) != 0 {
						a.local[phi], a.classes[phi], a.merges, again = true, a.classOf(input), append(a.merges, phi), true
					}
				}
			}
		}
	}
}

// dropMerges gives up the phis that cannot be local, and their inputs. It reports whether there were any.
func (a *escapeAnalysis) dropMerges() bool {
	count := len(a.merges)
	fresh, mixed := a.reachedBy(func(v ir.ID) bool { return a.local[v] && a.At(v).Op == ir.New }), a.reachedBy(func(v ir.ID) bool { return !a.local[v] })
	a.merges = slices.DeleteFunc(a.merges, func(phi ir.ID) bool {
		if a.local[phi] && fresh[phi] && a.inputsFit(phi) && (!mixed[phi] || !a.readsChangingField(phi)) {
			return false
		}
		a.local[phi] = false
		for _, input := range a.Args(phi) {
			a.local[input] = false
		}
		return true
	})
	return len(a.merges) < count
}

// reachedBy finds the local phis that can stand for a value of some sort.
func (a *escapeAnalysis) reachedBy(isSource func(ir.ID) bool) map[ir.ID]bool {
	reached := map[ir.ID]bool{}
	for count := -1; count < len(reached); {
		count = len(reached)
		for _, phi := range a.merges {
			if slices.ContainsFunc(a.Args(phi), func(v ir.ID) bool { return reached[v] || isSource(v) }) {
				reached[phi] = true
			}
		}
	}
	return reached
}

func (a *escapeAnalysis) inputsFit(phi ir.ID) bool {
	const known = ir.NonNull | ir.Exact
	b := a.At(phi).Block
	for i, input := range a.Args(phi) {
		if a.classOf(input) != a.classes[phi] || !a.local[input] && a.At(input).Flags&known != known {
			return false
		}
		shared := slices.ContainsFunc(a.Phis(b), func(other ir.ID) bool { return other != phi && a.Arg(other, i) == input })
		if a.local[input] && (shared || a.isLiveAt(input, b)) {
			return false
		}
	}
	return true
}

// isLiveAt reports whether a value that reaches a block is used after that, other than by the block's phis.
func (a *escapeAnalysis) isLiveAt(v ir.ID, start ir.BlockID) bool {
	seen := make([]bool, len(a.Blocks))
	for work := []ir.BlockID{start}; len(work) > 0; work = work[1:] {
		b, used := work[0], false
		if seen[b] || b == a.At(v).Block {
			continue
		}
		seen[b] = true
		for _, user := range a.Block(b).Values[len(a.Phis(b)):] {
			used = used || slices.Contains(a.Args(user), v)
			a.EachInState(a.At(user).State, func(held ir.ID) { used = used || held == v })
		}
		for _, next := range a.Block(b).Succs {
			edge := slices.Index(a.Block(next).Preds, b)
			used = used || slices.ContainsFunc(a.Phis(next), func(phi ir.ID) bool { return a.Arg(phi, edge) == v })
		}
		if used {
			return true
		}
		work = append(work, a.Block(b).Succs...)
	}
	return false
}

// readsChangingField reports whether a field that is loaded through a phi might be set after the merge.
func (a *escapeAnalysis) readsChangingField(phi ir.ID) bool {
	var read, written []int64
	for id := range each(a.Graph) {
		switch v := a.At(id); {
		case v.Op == ir.Load && a.Arg(id, 0) == phi:
			read = append(read, v.Place())
			if v.Flags&ir.Immutable == 0 {
				return true
			}
		case v.Op == ir.Store && !a.local[a.Arg(id, 0)]:
			if holder := a.At(a.Arg(id, 0)); holder.Op != ir.New || holder.Block != v.Block {
				written = append(written, v.Place())
			}
		}
	}
	return slices.ContainsFunc(read, func(place int64) bool { return slices.Contains(written, place) })
}

// followLocks finds the objects that the code has locked at the start of each block, or nil if paths disagree.
// It also answers each LastLocked that it can. A lock that has been elided holds null.
func followLocks(g *ir.Graph) [][]ir.ID {
	atStart, known := make([][]ir.ID, len(g.Blocks)), make([]bool, len(g.Blocks))
	answers := map[ir.ID]ir.ID{}
	for _, b := range g.Order {
		held := atStart[b]
		for _, v := range g.Block(b).Values {
			held = afterLocking(g, held, v)
			if g.At(v).Op == ir.LastLocked && len(held) > 0 {
				answers[v] = held[len(held)-1]
			}
		}
		for _, next := range g.Block(b).Succs {
			if known[next] && !slices.Equal(atStart[next], held) {
				return nil
			}
			atStart[next], known[next] = held, true
		}
	}
	for v, answer := range answers {
		g.Replace(v, answer)
	}
	g.Clean()
	return atStart
}

func afterLocking(g *ir.Graph, held []ir.ID, v ir.ID) []ir.ID {
	switch op := g.At(v).Op; {
	case op == ir.Lock:
		return append(slices.Clip(held), g.Arg(v, 0))
	case op == ir.Unlock && len(held) > 0: // else it was taken by the frame that loop code replaced
		return held[:len(held)-1]
	default:
		return held
	}
}
