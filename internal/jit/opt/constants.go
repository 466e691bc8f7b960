package opt

// Folding what scalar replacement has made constant, such as the flags of a buffer or an iterator that has been
// removed. The builder folds everything else.

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

func foldConstants(g *ir.Graph, o *Options) {
	pruned := false
	for _, b := range g.Order {
		block := g.Block(b)
		if b != ir.Entry && !slices.ContainsFunc(block.Preds, func(pred ir.BlockID) bool { return g.Block(pred).Index < block.Index }) {
			for len(block.Succs) > 0 {
				disconnect(g, b, 0)
			}
			continue
		}
		for _, v := range block.Values {
			if g.At(v).Op == ir.Metadata && g.At(v).Type == ir.Int {
				foldMetadata(g, v, o)
			} else if with := fold(g, v); with != 0 {
				g.Replace(v, with)
			}
		}
		if end := g.End(b); g.At(end).Op == ir.If {
			if holds, known := decide(g, end); known {
				g.At(end).Op, pruned = ir.Jump, true
				g.SetArgs(end)
				if holds {
					disconnect(g, b, 1)
				} else {
					disconnect(g, b, 0)
				}
			}
		}
	}
	if pruned {
		g.Analyze()
	}
	removePhis(g, o)
	removeDead(g, o)
}

// foldMetadata serves the type tests of a removed object.
func foldMetadata(g *ir.Graph, v ir.ID, o *Options) {
	if class, isConstant := g.Bits(g.Arg(v, 0)); isConstant && g.At(v).Flags&ir.Immutable != 0 {
		g.Replace(v, g.Const(ir.Int, int64(o.Metadata(class+g.At(v).Aux))))
	}
}

// disconnect removes the edge to a block's successor of that position.
func disconnect(g *ir.Graph, b ir.BlockID, position int) {
	next := g.Block(b).Succs[position]
	edge := slices.Index(g.Block(next).Preds, b)
	for _, v := range g.Block(next).Values {
		if g.At(v).Op == ir.Phi {
			g.SetArgs(v, slices.Delete(g.Args(v), edge, edge+1)...)
		}
	}
	g.Block(b).Succs = slices.Delete(g.Block(b).Succs, position, position+1)
	g.Block(next).Preds = slices.Delete(g.Block(next).Preds, edge, edge+1)
}

// decide tells whether the relation of a value holds, if it is one between constant integers.
func decide(g *ir.Graph, v ir.ID) (holds, known bool) {
	x, isFirst := g.Bits(g.Arg(v, 0))
	y, isSecond := g.Bits(g.Arg(v, 1))
	known = isFirst && isSecond && !g.At(g.Arg(v, 0)).Type.IsFloat()
	return known && g.At(v).Cond.Holds(x, y), known
}

// fold returns a simpler value to take the place of v, or zero. It removes a guard that holds.
func fold(g *ir.Graph, id ir.ID) ir.ID {
	switch v := *g.At(id); {
	case v.Op == ir.Phi:
		return onlyInput(g, id)
	case v.Op == ir.Guard:
		if holds, _ := decide(g, id); holds {
			g.At(id).Op = ir.Removed
		}
	case v.Op == ir.Test:
		if holds, known := decide(g, id); holds {
			return g.Const(ir.Int, 1)
		} else if known {
			return g.Const(ir.Int, 0)
		}
	case v.Op == ir.Narrow:
		if x, isConstant := g.Bits(g.Arg(id, 0)); isConstant && 0 <= x && x <= math.MaxInt8 {
			return g.Arg(id, 0)
		}
	case ir.Add <= v.Op && v.Op <= ir.Max && !v.Type.IsFloat():
		x, isFirst := g.Bits(g.Arg(id, 0))
		y, isSecond := g.Bits(g.Arg(id, 1))
		if result, ok := v.Op.Evaluate(v.Type, x, y); ok && isFirst && isSecond {
			return g.Const(v.Type, result)
		} else if isSecond && y == 0 && (v.Op == ir.Add || v.Op == ir.Sub) {
			return g.Arg(id, 0)
		} else if isFirst && v.Op.Commutes() { // the back end wants a constant second
			slices.Reverse(g.Args(id))
		}
	}
	return 0
}
