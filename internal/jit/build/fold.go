package build

// Constant folding, algebraic identities and strength reduction.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// bitsType is the integer type that holds a type's bits.
func bitsType(t ir.Type) ir.Type {
	if t.IsFloat() {
		return t - ir.Float + ir.Int
	}
	return t
}

// constant returns the bits of a value that may be folded.
func (b *Builder) constant(v ir.ID) (int64, bool) {
	n, isConstant := b.g.Bits(v)
	return n, isConstant && b.folds
}

func (b *Builder) def(v ir.ID) (*ir.Value, []ir.ID) {
	root := b.g.Root(v)
	return b.g.At(root), b.g.Args(root)
}

// binary applies an operation that cannot fail.
func (b *Builder) binary(op ir.Op, x, y ir.ID) ir.ID {
	t := b.typeOf(x)
	if _, isConstant := b.g.Bits(x); isConstant && op.Commutes() {
		x, y = y, x
	}
	if rotated := b.rotation(op, x, y); rotated != 0 {
		return rotated
	}
	if c, isConstant := b.constant(y); isConstant && !t.IsFloat() {
		if folded := b.withConstant(op, t, x, c); folded != 0 {
			return folded
		}
	}
	return b.pure(ir.Value{Op: op, Type: t}, x, y)
}

// rotation recognizes x<<n | x>>>-n, which is how ciphers and hashes have always spelled it.
func (b *Builder) rotation(op ir.Op, x, y ir.ID) ir.ID {
	left, leftArgs := b.def(x)
	right, rightArgs := b.def(y)
	if left.Op == ir.Ushr {
		left, leftArgs, right, rightArgs = right, rightArgs, left, leftArgs
	}
	if left.Op != ir.Shl || right.Op != ir.Ushr || !b.folds || b.g.Root(leftArgs[0]) != b.g.Root(rightArgs[0]) {
		return 0
	}
	size := left.Type.Bits()
	up, isUpConstant := b.constant(leftArgs[1])
	down, isDownConstant := b.constant(rightArgs[1])
	disjoint := isUpConstant && isDownConstant && (up+down)%size == 0 && up%size != 0 && (op == ir.Or || op == ir.Xor || op == ir.Add)
	if disjoint || op == ir.Or && (b.negates(leftArgs[1], rightArgs[1], size) || b.negates(rightArgs[1], leftArgs[1], size)) {
		return b.pure(ir.Value{Op: ir.RotateLeft, Type: left.Type}, leftArgs[0], leftArgs[1])
	}
	return 0
}

// negates reports whether x is -y, as the count of a shift of so many bits.
func (b *Builder) negates(x, y ir.ID, size int64) bool {
	v, args := b.def(x)
	if v.Op == ir.Sub {
		n, isConstant := b.constant(args[0])
		return isConstant && n%size == 0 && b.g.Root(args[1]) == b.g.Root(y)
	}
	return v.Op == ir.Neg && b.g.Root(args[0]) == b.g.Root(y)
}

func (b *Builder) apply(op ir.Op, x ir.ID, c int64) ir.ID {
	if ir.Shl <= op && op <= ir.RotateLeft {
		return b.binary(op, x, b.integer(c))
	}
	return b.binary(op, x, b.g.Const(b.typeOf(x), c))
}

func (b *Builder) withConstant(op ir.Op, t ir.Type, x ir.ID, c int64) ir.ID {
	if n, isConstant := b.constant(x); isConstant {
		if result, ok := op.Evaluate(t, n, c); ok {
			return b.g.Const(t, result)
		}
	}
	if ir.Shl <= op && op <= ir.RotateLeft {
		c &= t.Bits() - 1
	}
	switch inner, args := b.def(x); {
	case c == 0 && (op == ir.Mul || op == ir.And):
		return b.g.Const(t, 0)
	case c == 0 && op < ir.Min, c == -1 && op == ir.And:
		return x
	case op == ir.And && (inner.Op == ir.Shr || inner.Op == ir.Ushr) && b.keepsAllShifted(args[1], t, c):
		return b.binary(ir.Ushr, args[0], args[1])
	case op == ir.And && inner.Op == ir.Add && b.leavesLowBits(args[1], c): // as in the check of an element's alignment
		return b.apply(ir.And, args[0], c)
	case op == ir.Sub:
		return b.apply(ir.Add, x, -c)
	case op == ir.Mul && c > 0 && c&(c-1) == 0:
		return b.apply(ir.Shl, x, int64(bits.TrailingZeros64(uint64(c))))
	case inner.Op == op && (op == ir.Add || op == ir.And):
		if earlier, isConstant := b.constant(args[1]); isConstant {
			combined, _ := op.Evaluate(t, earlier, c)
			return b.apply(op, args[0], combined)
		}
	}
	return 0
}

// keepsAllShifted reports whether a mask is just the bits that a shift to the right leaves.
func (b *Builder) keepsAllShifted(count ir.ID, t ir.Type, mask int64) bool {
	n, isConstant := b.constant(count)
	left, _ := ir.Ushr.Evaluate(t, -1, n)
	return isConstant && mask == left
}

// leavesLowBits reports whether a value is shifted too far left to change the bits of a mask in a sum.
func (b *Builder) leavesLowBits(x ir.ID, mask int64) bool {
	v, args := b.def(x)
	if v.Op != ir.Shl {
		return false
	}
	count, isConstant := b.constant(args[1])
	return isConstant && uint64(mask)>>(count&(v.Type.Bits()-1)) == 0
}

// divide is integer Div or Rem.
func (b *Builder) divide(op ir.Op, x, y ir.ID) ir.ID {
	t := b.typeOf(x)
	d, isConstant := b.constant(y)
	if !isConstant || d == 0 || d == -1<<(t.Bits()-1) {
		proof := b.guard(relation{ir.NotEqual, y, b.g.Const(t, 0)}, compiled.RareCase)
		return b.pure(ir.Value{Op: op, Type: t}, x, b.refine(y, proof, nil))
	}
	magnitude := max(d, -d)
	quotient := b.divideBy(x, magnitude)
	switch {
	case op == ir.Rem:
		rest := b.binary(ir.Sub, x, b.apply(ir.Mul, quotient, magnitude))
		if magnitude&(magnitude-1) == 0 && b.g.At(rest).Op == ir.Sub && b.g.At(rest).Block == b.block && b.lowBits[rest] == 0 {
			b.lowBits[rest] = b.apply(ir.And, x, magnitude-1)
		}
		return rest
	case d < 0:
		return b.unary(ir.Neg, quotient)
	default:
		return quotient
	}
}

// divideBy multiplies by the reciprocal of a positive constant (Granlund and Montgomery, 1994, figure 5.2).
func (b *Builder) divideBy(x ir.ID, d int64) ir.ID {
	if d == 1 {
		return x
	}
	t := b.typeOf(x)
	if n, isConstant := b.constant(x); isConstant {
		return b.g.Const(t, n/d)
	}
	size, log := t.Bits(), int64(bits.Len64(uint64(d-1)))
	sign := b.g.Const(t, 0)
	if b.proofOf(relation{ir.Greater, x, sign}) == 0 && b.proofOf(relation{ir.GreaterEqual, x, sign}) == 0 {
		sign = b.apply(ir.Shr, x, size-1)
	}
	var floor ir.ID
	switch {
	case d&(d-1) == 0:
		return b.apply(ir.Shr, b.binary(ir.Add, x, b.apply(ir.Ushr, sign, size-log)), log)
	case t == ir.Int:
		product := b.apply(ir.Mul, b.convert(x, ir.Long), 1<<(31+log)/d+1)
		floor = b.convert(b.apply(ir.Shr, product, 31+log), ir.Int)
	default:
		reciprocal, _ := bits.Div64(1<<(log-1), 0, uint64(d))
		floor = b.apply(ir.Shr, b.binary(ir.Add, b.apply(ir.MulHigh, x, int64(reciprocal+1)), x), log-1)
	}
	return b.binary(ir.Sub, floor, sign)
}

func (b *Builder) unary(op ir.Op, x ir.ID) ir.ID {
	t := b.typeOf(x)
	if n, isConstant := b.constant(x); isConstant && op == ir.Neg && !t.IsFloat() {
		return b.g.Const(t, -n)
	}
	return b.pure(ir.Value{Op: op, Type: t}, x)
}

func (b *Builder) convert(x ir.ID, to ir.Type) ir.ID {
	from := b.typeOf(x)
	n, isConstant := b.constant(x)
	switch inner, args := b.def(x); {
	case from == to:
		return x
	case isConstant && !from.IsFloat() && !to.IsFloat():
		return b.g.Const(to, n)
	case isConstant && !from.IsFloat() && to == ir.Double:
		return b.g.Const(to, int64(math.Float64bits(float64(n))))
	case to == ir.Int && from == ir.Long && inner.Op == ir.Convert && b.typeOf(args[0]) == ir.Int:
		return args[0]
	default:
		return b.pure(ir.Value{Op: ir.Convert, Type: to}, x)
	}
}

// reinterpret keeps a value's bits and changes its type.
func (b *Builder) reinterpret(x ir.ID, to ir.Type) ir.ID {
	n, isConstant := b.g.Bits(x)
	switch inner, args := b.def(x); {
	case b.typeOf(x) == to:
		return x
	case isConstant:
		return b.g.Const(to, n)
	case inner.Op == ir.Bits:
		return args[0]
	default:
		return b.pure(ir.Value{Op: ir.Bits, Type: to}, x)
	}
}

// narrow makes an int fit a kind. Any other value is returned as it is.
func (b *Builder) narrow(x ir.ID, kind classfile.Kind) ir.ID {
	if b.typeOf(x) != ir.Int || kind.Size() >= 4 || b.fits(x, kind) {
		return x
	}
	n, isConstant := b.constant(x)
	switch {
	case kind == classfile.Boolean:
		return b.apply(ir.And, x, 1)
	case isConstant && kind == classfile.Byte:
		return b.integer(int64(int8(n)))
	case isConstant && kind == classfile.Short:
		return b.integer(int64(int16(n)))
	case isConstant:
		return b.integer(int64(uint16(n)))
	default:
		return b.pure(ir.Value{Op: ir.Narrow, Type: ir.Int, Kind: kind}, x)
	}
}

func (b *Builder) fits(x ir.ID, kind classfile.Kind) bool {
	const deepestPhis = 3
	return b.fitsWithin(x, kind, deepestPhis)
}

func (b *Builder) fitsWithin(x ir.ID, kind classfile.Kind, depth int) bool {
	switch v, args := b.def(x); v.Op {
	case ir.Const:
		return v.Aux == 0 || v.Aux == 1
	case ir.Test, ir.IsSubtype:
		return true
	case ir.Narrow, ir.Load, ir.LoadElement, ir.Call, ir.CallIndirect:
		return v.Kind == kind
	case ir.And:
		mask, isConstant := b.constant(args[1])
		return isConstant && kind != classfile.Boolean && 0 <= mask && mask < 1<<(8*kind.Size()-1)
	case ir.Phi: // that of a loop has no arguments until the loop is built
		return len(args) > 0 && depth > 0 && !slices.ContainsFunc(args, func(arg ir.ID) bool { return !b.fitsWithin(arg, kind, depth-1) })
	default:
		return false
	}
}

// simplify puts a relation in a normal form, and tells whether it is known to hold or to fail with no proof.
func (b *Builder) simplify(r relation) (_ relation, holds, known bool) {
	x, args := b.def(r.x)
	y, _ := b.def(r.y)
	if x.Op.IsConstant() && !y.Op.IsConstant() || !y.Op.IsConstant() && (r.cond == ir.Greater || r.cond == ir.LessEqual) && !x.Type.IsFloat() {
		return b.simplify(relation{r.cond.Swap(), r.y, r.x})
	}
	switch {
	case x.Type.IsFloat() || !b.folds:
	case x == y:
		return r, r.cond.Holds(0, 0), true
	case x.Op.IsConstant() && x.Type == ir.Ref, y.Op == ir.Const && y.Type == ir.Ref && b.g.At(r.x).Flags&ir.NonNull != 0:
		return r, r.cond == ir.NotEqual, true
	case x.Op == ir.Mirror && (y.Op == ir.Mirror || y.Op == ir.Object && y.Class == x.Class && !b.knownObject(r.y).IsNull()):
		return b.simplify(relation{r.cond, b.mirrored(r.x), b.mirrored(r.y)})
	case x.Op == ir.Const:
		return r, r.cond.Holds(x.Aux, y.Aux), true
	case y.Op != ir.Const:
	case y.Aux == 0 && r.cond <= ir.NotEqual && b.lowBits[r.x] != 0:
		return b.simplify(relation{r.cond, b.lowBits[r.x], r.y})
	case x.Op == ir.Test && r.cond.Holds(0, y.Aux) != r.cond.Holds(1, y.Aux):
		inner := relation{x.Cond, args[0], args[1]}
		if r.cond.Holds(0, y.Aux) {
			inner = b.negate(inner)
		}
		return b.simplify(inner)
	case x.Op == ir.Order && y.Aux == 0 && r.cond < ir.Below:
		if b.typeOf(args[0]).IsFloat() && r.cond.Holds(x.Aux, 0) {
			r.cond |= ir.OrUnordered
		}
		return b.simplify(relation{r.cond, args[0], args[1]})
	default:
		if low, high := b.bounds(r.x); low >= 0 && y.Aux >= 0 && r.cond > ir.NotEqual && r.cond.Holds(low, y.Aux) == r.cond.Holds(high, y.Aux) {
			return r, r.cond.Holds(low, y.Aux), true
		}
	}
	return r, false, false
}

// bounds gives limits for an integer that is not negative, and else a negative low.
func (b *Builder) bounds(x ir.ID) (low, high int64) {
	switch v, args := b.def(x); {
	case v.Op == ir.Length:
		return 0, math.MaxInt32
	case v.Kind == classfile.Char && b.fits(x, classfile.Char):
		return 0, math.MaxUint16
	case v.Op == ir.And || v.Op == ir.Ushr && v.Type == ir.Int:
		c, isConstant := b.constant(args[1])
		if isConstant && v.Op == ir.And && c >= 0 {
			return 0, c
		} else if isConstant && v.Op == ir.Ushr && c&31 != 0 {
			return 0, math.MaxUint32 >> (c & 31)
		}
	}
	return -1, 0
}

// test is 1 if a relation holds, and else 0.
func (b *Builder) test(r relation) ir.ID {
	r, holds, known := b.simplify(r)
	switch {
	case known && holds:
		return b.integer(1)
	case known:
		return b.integer(0)
	default:
		return b.pure(ir.Value{Op: ir.Test, Type: ir.Int, Cond: r.cond}, r.x, r.y)
	}
}
