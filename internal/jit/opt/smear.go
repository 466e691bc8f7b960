package opt

// Bounds checks of one array in one block, whose indexes differ by constants, are replaced with two at the first of them:
// of the least index and of the greatest. That is a wager (wagers.go).

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// neighbours are checks of a base plus constants. The base is zero for constant indexes.
type neighbours struct {
	base, length ir.ID
	checks       []ir.ID
	least, most  int64
}

func mergeBoundsChecks(g *ir.Graph, o *Options) {
	for _, b := range g.Order {
		for _, n := range findNeighbours(g, b) {
			if ends := n.ends(); len(n.checks) > len(ends) && o.lossesAt(g, g.At(n.checks[0]).State, compiled.Neighbours) == 0 {
				n.merge(g, ends)
			}
		}
	}
	g.Clean()
}

func findNeighbours(g *ir.Graph, b ir.BlockID) (all []neighbours) {
	const furthest = 1 << 16
	for _, id := range g.Block(b).Values {
		v := g.At(id)
		if v.Op != ir.Guard || v.Cond != ir.Below || compiled.Reason(v.Aux) != compiled.RareCase || g.At(g.Arg(id, 0)).Type != ir.Int {
			continue
		}
		base, offset := splitIndex(g, g.Arg(id, 0))
		length := g.Root(g.Arg(id, 1))
		if limit, isConstant := g.Bits(length); max(offset, -offset) > furthest || g.At(length).Op != ir.Length && (!isConstant || limit < 0) {
			continue
		}
		i := slices.IndexFunc(all, func(n neighbours) bool { return n.base == base && n.length == length })
		if i < 0 {
			i, all = len(all), append(all, neighbours{base: base, length: length, least: offset, most: offset})
		}
		n := &all[i]
		n.checks, n.least, n.most = append(n.checks, id), min(n.least, offset), max(n.most, offset)
	}
	return all
}

func splitIndex(g *ir.Graph, index ir.ID) (base ir.ID, offset int64) {
	index = g.Root(index)
	if n, isConstant := g.Bits(index); isConstant {
		return 0, n
	}
	if g.At(index).Op == ir.Add {
		if n, isConstant := g.Bits(g.Arg(index, 1)); isConstant {
			return g.Root(g.Arg(index, 0)), n
		}
	}
	return index, 0
}

func (n neighbours) ends() []int64 {
	if n.base == 0 && n.least >= 0 {
		return []int64{n.most}
	}
	return []int64{n.least, n.most}
}

func (n neighbours) merge(g *ir.Graph, ends []int64) {
	first := *g.At(n.checks[0])
	insert := func(v ir.Value, args ...ir.ID) ir.ID {
		v.Block = first.Block
		id, block := g.NewValue(v, args...), g.Block(first.Block)
		block.Values = slices.Insert(block.Values, slices.Index(block.Values, n.checks[0]), id)
		return id
	}
	var proof ir.ID
	for _, offset := range ends {
		index := g.Const(ir.Int, offset)
		if n.base != 0 && offset == 0 {
			index = n.base
		} else if n.base != 0 {
			index = insert(ir.Value{Op: ir.Add, Type: ir.Int}, n.base, index)
		}
		proof = insert(ir.Value{Op: ir.Guard, Cond: ir.Below, Aux: int64(compiled.Neighbours), State: first.State}, index, n.length)
	}
	for _, check := range n.checks {
		g.Replace(check, proof)
	}
}
