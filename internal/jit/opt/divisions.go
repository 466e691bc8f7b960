package opt

// A division by a constant corrects its result by the dividend's sign, which a dividend that cannot be negative does not
// need. A remainder by a variable takes its quotient from the division of the same two values, if there is one.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

func simplifyDivisions(g *ir.Graph, o *Options) {
	var quotients, remainders []ir.ID
	foundSign := false
	for id := range each(g) {
		switch v := g.At(id); {
		case v.Type != ir.Int && v.Type != ir.Long:
		case v.Op == ir.Div:
			quotients = append(quotients, id)
		case v.Op == ir.Rem:
			remainders = append(remainders, id)
		case v.Op == ir.Shr:
			if count, isConstant := g.Bits(g.Arg(id, 1)); isConstant && count == v.Type.Bits()-1 && isNatural(g, g.Arg(id, 0), deepestSign) {
				g.Replace(id, g.Const(v.Type, 0))
				foundSign = true
			}
		}
	}
	if foundSign {
		g.Clean()
		foldConstants(g, o)
	}
	for _, remainder := range remainders {
		for _, quotient := range quotients {
			if g.At(remainder).Op == ir.Rem && g.At(quotient).Op == ir.Div && slices.Equal(g.Args(remainder), g.Args(quotient)) {
				share(g, quotient, remainder)
			}
		}
	}
}

const deepestSign = 4

// isNatural reports whether an integer is known not to be negative, by looking through so many operations.
func isNatural(g *ir.Graph, id ir.ID, depth int) bool {
	id = g.Root(id)
	v := g.At(id)
	arg := func(i int) bool { return depth > 0 && isNatural(g, g.Arg(id, i), depth-1) }
	switch v.Op {
	case ir.Const:
		return v.Aux >= 0
	case ir.Length, ir.BitCount, ir.LeadingZeros, ir.TrailingZeros:
		return true
	case ir.Load, ir.LoadElement, ir.Narrow:
		return v.Kind == classfile.Char
	case ir.And, ir.Max:
		return arg(0) || arg(1)
	case ir.Or, ir.Xor, ir.Min, ir.Div:
		return arg(0) && arg(1)
	case ir.Shr, ir.Rem:
		return arg(0)
	case ir.Ushr:
		count, known := g.Bits(g.Arg(id, 1))
		return known && count&(v.Type.Bits()-1) != 0 || arg(0)
	case ir.Convert:
		return v.Type == ir.Long && g.At(g.Arg(id, 0)).Type == ir.Int && arg(0)
	case ir.Phi:
		if g.Block(v.Block).Loop != v.Block {
			return false
		}
		c, isCounted := loop{Graph: g, header: v.Block}.counter()
		return isCounted && c.phi == id && c.step == 1 && c.beyond == -1 && arg(0) // it cannot wrap
	default:
		return false
	}
}

// share computes a remainder from a quotient, if one of them is always done before the other.
func share(g *ir.Graph, quotient, remainder ir.ID) {
	from, to := g.At(quotient).Block, g.At(remainder).Block
	insert := func(v ir.ID) {
		block := g.Block(to)
		block.Values, g.At(v).Block = slices.Insert(block.Values, slices.Index(block.Values, remainder), v), to
	}
	dominators, values := g.Dominators(), g.Block(to).Values
	if dominators.Dominates(to, from) && (to != from || slices.Index(values, remainder) < slices.Index(values, quotient)) {
		g.Block(from).Values = slices.DeleteFunc(g.Block(from).Values, func(v ir.ID) bool { return v == quotient })
		insert(quotient)
	} else if !dominators.Dominates(from, to) {
		return
	}
	product := g.NewValue(ir.Value{Op: ir.Mul, Type: g.At(remainder).Type}, quotient, g.Arg(remainder, 1))
	insert(product)
	g.At(remainder).Op, g.Args(remainder)[1] = ir.Sub, product
}
