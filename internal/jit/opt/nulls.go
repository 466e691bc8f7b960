package opt

// Null points at a page of zeroes, so its class, its length and its fields all read as zero. A check for null can go if
// a check that follows at once fails for zero too: that of the class, of the bounds, or for null of the field. The later
// one then leaves for the interpreter in the state of the earlier.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

func mergeNullChecks(g *ir.Graph, _ *Options) {
	const furthest = 8 // values between the checks, which keep the earlier state alive
	for _, b := range g.Order {
		values := g.Block(b).Values
		for i, check := range values {
			v := g.At(check)
			if v.Op != ir.Guard || v.Cond != ir.NotEqual || len(g.Args(check)) != 2 || g.Arg(check, 1) != g.Const(ir.Ref, 0) {
				continue
			}
			if mergeIntoCast(g, check, values[max(i-furthest, 0):i]) {
				continue
			}
			next := values[i+1 : min(i+1+furthest, len(values))]
			for _, later := range next[:impliedBy(g, check, next)] {
				if g.At(later).Op == ir.Guard {
					g.At(later).State, g.At(check).Op = g.At(check).State, ir.Removed
				}
			}
		}
	}
	g.Clean()
}

// mergeIntoCast drops a check for null if one of the values just before it checks the object's class, and can stop excusing null.
func mergeIntoCast(g *ir.Graph, check ir.ID, before []ir.ID) bool {
	object := g.Arg(check, 0)
	var isZero func(ir.ID) bool
	isZero = func(v ir.ID) bool { return v == object || readsZero(g.At(v)) && isZero(g.Arg(v, 0)) }
	for _, id := range slices.Backward(before) {
		switch v, args := g.At(id), g.Args(id); {
		case v.Op == ir.Guard && len(args) > 2 && args[2] == object:
			// Only failures that are not counted can be taken for others.
			if compiled.Reason(g.At(check).Aux) != compiled.RareCase || !failsForZero(g, v.Cond, args[:2], isZero) {
				return false
			}
			g.SetArgs(id, args[:2]...)
			g.At(check).Op = ir.Removed
			return true
		case v.Op.HasEffect() && v.Op != ir.Guard:
			return false
		}
	}
	return false
}

// impliedBy returns how many of the next values it takes to make a null check needless, or zero.
func impliedBy(g *ir.Graph, check ir.ID, next []ir.ID) int {
	zeroes := []ir.ID{g.Arg(check, 0)}
	isZero := func(v ir.ID) bool { return slices.Contains(zeroes, v) }
	reason := compiled.Reason(g.At(check).Aux)
	for i, id := range next {
		switch v, args := g.At(id), g.Args(id); {
		case v.Op == ir.Guard:
			if compiled.Reason(v.Aux).IsWager() && v.State != g.At(check).State { // its state is what names it
				return 0
			}
			// A check whose failures are to be counted must not be replaced with one whose failures are not.
			if failsForZero(g, v.Cond, args, isZero) && (reason == compiled.RareCase || reason == compiled.Reason(v.Aux)) {
				return i + 1
			}
		case v.Op.HasEffect() || v.State != 0:
			return 0
		case !slices.ContainsFunc(args, isZero):
		case readsZero(v) && isZero(args[0]):
			zeroes = append(zeroes, id)
		default:
			return 0
		}
	}
	return 0
}

// readsZero reports whether an operation gives zero if its first argument is zero.
func readsZero(v *ir.Value) bool {
	switch v.Op {
	case ir.ClassOf, ir.Length, ir.Selected:
		return true
	case ir.Load, ir.Metadata:
		return int32(v.Aux) <= arena.ZeroPageSize-8 && !v.Type.IsFloat()
	default:
		return false
	}
}

func failsForZero(g *ir.Graph, cond ir.Cond, args []ir.ID, isZero func(ir.ID) bool) bool {
	if len(args) > 2 {
		return false
	}
	other, isConstant := g.Bits(args[1])
	return cond == ir.Below && isZero(args[1]) || isZero(args[0]) && isConstant && !cond.Holds(0, other)
}
