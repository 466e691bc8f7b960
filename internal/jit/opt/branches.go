package opt

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// isCheap reports whether a block's work can be done whether or not it is needed: it is little, and cannot fail.
func isCheap(g *ir.Graph, block *ir.Block) bool {
	const mostValues = 2
	work := block.Values[:len(block.Values)-1]
	return len(work) <= mostValues && !slices.ContainsFunc(work, func(v ir.ID) bool {
		op := g.At(v).Op
		isSimple := op == ir.Add || op == ir.Sub || ir.And <= op && op <= ir.Max || op == ir.Neg || op == ir.Narrow || op == ir.Convert
		return !isSimple || g.At(v).Type.IsFloat() || g.At(g.Arg(v, 0)).Type.IsFloat()
	})
}

// convertDiamonds replaces a branch that only chooses between values, and is hard to predict, with Selects.
func convertDiamonds(g *ir.Graph, _ *Options) {
	const leastShare, mostPhis = 0.15, 2
	changed := false
	for _, b := range g.Order {
		join, phis := g.Block(b), g.Phis(b)
		if len(join.Preds) != 2 || len(phis) == 0 || len(phis) > mostPhis || slices.ContainsFunc(phis, func(v ir.ID) bool { return !g.At(v).Type.IsGeneral() }) {
			continue
		}
		left, right := g.Block(join.Preds[0]), g.Block(join.Preds[1])
		if !isCheap(g, left) || !isCheap(g, right) || len(left.Preds) != 1 || !slices.Equal(left.Preds, right.Preds) ||
			min(left.Frequency, right.Frequency) < leastShare*(left.Frequency+right.Frequency) {
			continue
		}
		fork := left.Preds[0]
		branch := g.End(fork)
		if g.At(branch).Op != ir.If || g.At(g.Arg(branch, 0)).Type.IsFloat() {
			continue
		}
		for _, way := range []*ir.Block{left, right} {
			for _, v := range way.Values[:len(way.Values)-1] {
				g.MoveToEnd(fork, v)
			}
		}
		yes := slices.Index(join.Preds, g.Block(fork).Succs[0])
		for _, phi := range phis {
			g.At(phi).Op, g.At(phi).Cond = ir.Select, g.At(branch).Cond
			g.SetArgs(phi, g.Arg(branch, 0), g.Arg(branch, 1), g.Arg(phi, yes), g.Arg(phi, 1-yes))
		}
		g.At(branch).Op = ir.Jump
		g.SetArgs(branch)
		g.Block(fork).Succs, join.Preds = g.Block(fork).Succs[:0], join.Preds[:0]
		g.Connect(fork, b)
		changed = true
	}
	if changed {
		g.Analyze()
	}
}
