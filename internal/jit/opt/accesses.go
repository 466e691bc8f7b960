package opt

// An access to an element can itself add a constant to its index, and a store cuts its value to size.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

func simplifyAccesses(g *ir.Graph, _ *Options) {
	var indexes []ir.ID // that the block has shown not to be negative
	for _, b := range g.Order {
		indexes = indexes[:0]
		for _, id := range g.Block(b).Values {
			v, args := g.At(id), g.Args(id)
			if v.Op == ir.Store || v.Op == ir.StoreElement {
				args[len(args)-1] = uncut(g, args[len(args)-1], v.Kind)
			}
			if v.Op != ir.LoadElement && v.Op != ir.StoreElement {
				continue
			}
			// The sum is within the array. In 64 bits it is the same, unless a negative base has become a large one.
			const furthest = 1 << 10
			base, offset := splitIndex(g, args[1])
			if base != 0 && v.Aux == 0 && max(offset, -offset) <= furthest && (offset <= 0 || slices.Contains(indexes, base) || isNatural(g, base, deepestSign)) {
				args[1], v.Aux = base, offset
				indexes = append(indexes, base)
			}
		}
	}
}

// uncut looks past the operations that only drop bits which a store of some kind drops too.
func uncut(g *ir.Graph, id ir.ID, kind classfile.Kind) ir.ID {
	if v := g.At(id); v.Op == ir.Narrow && kind != classfile.Boolean && v.Kind.Size() >= kind.Size() {
		return uncut(g, g.Arg(id, 0), kind)
	}
	return id
}
