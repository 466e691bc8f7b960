package opt

// An access can itself scale its index and add a constant to it, and a store cuts its value to size.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// furthest bounds the constants, so that all CPUs reach that far in elements of any size.
const furthest = 1 << 10

type accesses struct {
	*ir.Graph
	indexes []ir.ID // that the block has shown not to be negative
}

func simplifyAccesses(g *ir.Graph, _ *Options) {
	a := accesses{Graph: g}
	for _, b := range g.Order {
		a.indexes = a.indexes[:0]
		for _, id := range g.Block(b).Values {
			v, args := g.At(id), g.Args(id)
			if v.Op == ir.Store || v.Op == ir.StoreElement {
				args[len(args)-1] = uncut(g, args[len(args)-1], v.Kind)
			}
			switch {
			case (v.Op == ir.LoadElement || v.Op == ir.StoreElement) && v.Aux == 0:
				args[1], v.Aux = a.split(args[1])
			case v.Op.IsRaw():
				args[1] = a.splitRaw(v, args[1])
			}
		}
	}
}

// split takes a constant out of an index that is within its array. In 64 bits the sum is the same, unless a negative base has
// become a large one.
func (a *accesses) split(index ir.ID) (base ir.ID, offset int64) {
	base = index
	for rest, sum := index, int64(0); ; {
		inner, n := splitIndex(a.Graph, rest)
		if sum += n; inner == 0 || n == 0 || max(sum, -sum) > furthest {
			break
		}
		if rest = inner; sum <= 0 || slices.Contains(a.indexes, rest) || isNatural(a.Graph, rest, deepestSign) {
			base, offset = rest, sum
		}
	}
	a.indexes = append(a.indexes, base)
	return base, offset
}

// splitRaw moves what it can of an offset into one of Unsafe's accesses, and returns the rest.
func (a *accesses) splitRaw(v *ir.Value, offset ir.ID) ir.ID {
	rest, n := splitIndex(a.Graph, offset)
	if rest == 0 || max(n, -n) > furthest {
		return offset
	}
	shift := int64(0)
	if a.At(rest).Op == ir.Shl {
		if count, isConstant := a.Bits(a.Arg(rest, 1)); isConstant && uint64(count) <= 3 {
			rest, shift = a.Arg(rest, 0), count
		}
	}
	if n == object.ElementsOffset && a.At(rest).Op == ir.Convert && a.At(a.Arg(rest, 0)).Type == ir.Int { // an array's index
		index, elements := a.split(a.Arg(rest, 0))
		rest, n = index, n+elements<<shift
	}
	if a.At(rest).Op.IsConstant() {
		return offset
	}
	v.Shift, v.Offset = uint8(shift), int16(n)
	return rest
}

// uncut looks past the operations that only drop bits which a store of some kind drops too.
func uncut(g *ir.Graph, id ir.ID, kind classfile.Kind) ir.ID {
	if v := g.At(id); v.Op == ir.Narrow && kind != classfile.Boolean && v.Kind.Size() >= kind.Size() {
		return uncut(g, g.Arg(id, 0), kind)
	}
	return id
}
