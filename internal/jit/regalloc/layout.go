package regalloc

// The order of blocks in the code. A jump that is taken costs more than one that is not, so the edges become
// fall-throughs from the most frequent down, wherever both ends are still free (Pettis and Hansen, "Profile Guided Code
// Positioning", 1990). The chains that this makes keep the graph's order, but for the rare ones, which go last.

import (
	"cmp"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// isEmpty reports whether a block does nothing but jump.
func (p *Program) isEmpty(g *ir.Graph, b ir.BlockID) bool {
	return len(p.Blocks[b].Instructions) == 1 && len(p.Blocks[b].Moves) == 0 && g.At(g.End(b)).Op == ir.Jump && b != ir.Entry
}

// Destination is where a jump to a block really leads. Every loop has a poll or a test, so this ends.
func (p *Program) Destination(g *ir.Graph, b ir.BlockID) ir.BlockID {
	for p.isEmpty(g, b) {
		b = g.Block(b).Succs[0]
	}
	return b
}

// Layout orders the blocks that have code.
func (p *Program) Layout(g *ir.Graph) []ir.BlockID {
	isRare := rareBlocks(g)
	next, isEntered := make([]ir.BlockID, len(g.Blocks)), make([]bool, len(g.Blocks))
	for _, e := range p.forwardEdges(g) {
		if next[e.from] == 0 && !isEntered[e.to] && isRare[e.from] == isRare[e.to] {
			next[e.from], isEntered[e.to] = e.to, true
		}
	}
	var layout []ir.BlockID
	for _, rare := range []bool{false, true} {
		for _, b := range g.Order {
			if isRare[b] != rare || isEntered[b] || p.isEmpty(g, b) {
				continue
			}
			for ; b != 0; b = next[b] {
				layout = append(layout, b)
			}
		}
	}
	return layout
}

type edge struct {
	from, to ir.BlockID
	weight   float32
}

// forwardEdges lists those that could fall through, the best first.
func (p *Program) forwardEdges(g *ir.Graph) (edges []edge) {
	for _, from := range g.Order {
		block := g.Block(from)
		if p.isEmpty(g, from) || g.At(g.End(from)).Op == ir.Switch {
			continue
		}
		for _, way := range block.Succs {
			e := edge{from, p.Destination(g, way), block.Frequency}
			if len(block.Succs) > 1 {
				e.weight = g.Block(way).Frequency
			}
			// To skip the other way takes one jump, but to move that out of line takes it two.
			if len(block.Succs) > 1 && len(g.Block(e.to).Preds) > 1 {
				e.weight /= 2
			}
			if g.Block(e.to).Index > block.Index {
				edges = append(edges, e)
			}
		}
	}
	slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Compare(y.weight, x.weight) })
	return edges
}

// rareBlocks finds those that only unlikely branches lead to, and those that leave the code.
func rareBlocks(g *ir.Graph) []bool {
	const rareShare = 0.03
	isRare := make([]bool, len(g.Blocks))
	for _, b := range g.Order[1:] {
		block := g.Block(b)
		isRare[b] = true
		for _, pred := range block.Preds {
			from := g.Block(pred)
			unlikely := len(from.Succs) == 2 && from.Loop == block.Loop && block.Frequency < rareShare*from.Frequency
			isRare[b] = isRare[b] && (isRare[pred] || unlikely || from.Index >= block.Index)
		}
		if op := g.At(g.End(b)).Op; op == ir.Trap || op == ir.Throw {
			isRare[b] = true
		}
	}
	return isRare
}
