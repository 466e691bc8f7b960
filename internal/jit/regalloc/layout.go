package regalloc

import "github.com/bromovm/bromo/internal/jit/ir"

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

// Layout orders the blocks that have code, with the rare ones last so that the usual path runs straight.
func (p *Program) Layout(g *ir.Graph) []ir.BlockID {
	const rareShare = 0.03
	isRare := make([]bool, len(g.Blocks))
	var usual, rare []ir.BlockID
	for _, b := range g.Order {
		block := g.Block(b)
		isRare[b] = b != ir.Entry
		for _, pred := range block.Preds {
			from := g.Block(pred)
			unlikely := len(from.Succs) == 2 && from.Loop == block.Loop && block.Frequency < rareShare*from.Frequency
			isRare[b] = isRare[b] && (isRare[pred] || unlikely || from.Index >= block.Index)
		}
		switch op := g.At(g.End(b)).Op; {
		case p.isEmpty(g, b):
		case b != ir.Entry && (isRare[b] || op == ir.Trap || op == ir.Throw):
			rare = append(rare, b)
		default:
			usual = append(usual, b)
		}
	}
	return append(usual, rare...)
}
