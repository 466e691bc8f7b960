package opt

// Translating a loop's arithmetic into steps on vectors. Operations that vectors lack are made of others.

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

type translation struct {
	ir.VectorLoop
	steps      map[ir.ID]ir.StepID
	parameters []ir.ID
	// changing are the steps that are set before the loop and updated in it.
	changing []ir.StepID
	failed   bool
}

func (t *translation) need(holds bool) { t.failed = t.failed || !holds }

// intWidth is the size of an int's lane. If it is less than 4, only the low bits of each result are right.
func (t *translation) intWidth() int { return min(4, ir.VectorBytes/t.Lanes) }

func (t *translation) add(s ir.Step) ir.StepID {
	s.Width = t.intWidth()
	if s.Type.IsWide() {
		s.Width = 8
	}
	t.need(s.Width*t.Lanes <= ir.VectorBytes)
	s.Once = s.Op != ir.LoadElement && s.Op != ir.StoreElement && !slices.ContainsFunc(s.Args[:], func(arg ir.StepID) bool {
		return arg != 0 && (!t.Step(arg).Once || slices.Contains(t.changing, arg))
	})
	t.Steps = append(t.Steps, s)
	return ir.StepID(len(t.Steps))
}

func (t *translation) apply(op ir.Op, args ...ir.StepID) ir.StepID {
	s := ir.Step{Op: op, Type: t.Step(args[len(args)-1]).Type}
	copy(s.Args[:], args)
	return t.add(s)
}

func (t *translation) shift(op ir.Op, x ir.StepID, count int64) ir.StepID {
	return t.add(ir.Step{Op: op, Type: t.Step(x).Type, Args: [3]ir.StepID{x}, Aux: count})
}

func (t *translation) convert(x ir.StepID, to ir.Type) ir.StepID {
	if t.Step(x).Type == to {
		return x
	}
	return t.add(ir.Step{Op: ir.Convert, Type: to, Args: [3]ir.StepID{x}})
}

// parameter is a value's position among those that follow the streams.
func (t *translation) parameter(v ir.ID) int64 {
	if !slices.Contains(t.parameters, v) {
		t.parameters = append(t.parameters, v)
	}
	return int64(slices.Index(t.parameters, v))
}

func (v *vectorizer) broadcast(id ir.ID) ir.StepID {
	v.need(v.At(id).Type != ir.Ref)
	return v.add(ir.Step{Op: ir.Param, Type: v.At(id).Type, Aux: v.parameter(id)})
}

func (v *vectorizer) constant(t ir.Type, bits int64) ir.StepID { return v.lanes(v.Const(t, bits)) }

func (v *vectorizer) update(target ir.StepID, op ir.Op, operand ir.StepID) {
	v.Step(v.binary(op, target, operand)).Updates = target
}

// lanes returns the step that has a value for each iteration.
func (v *vectorizer) lanes(id ir.ID) ir.StepID {
	if v.steps[id] == 0 {
		v.steps[id] = v.translate(id)
	}
	return v.steps[id]
}

// unnarrowed looks past a narrowing that a store of so many bytes would do anyway.
func (v *vectorizer) unnarrowed(id ir.ID, size int) ir.ID {
	if v.At(id).Op == ir.Narrow && v.At(id).Kind.Size() >= size {
		return v.Arg(id, 0)
	}
	return id
}

func (v *vectorizer) translate(id ir.ID) ir.StepID {
	value := *v.At(id)
	arg := func(i int) ir.StepID { return v.lanes(v.Arg(id, i)) }
	switch op, t := value.Op, value.Type; {
	case !v.varies(id) || v.failed:
		return v.broadcast(id)
	case id == v.phi && v.intWidth() == 4:
		counter := v.apply(ir.Add, v.broadcast(id), v.add(ir.Step{Op: ir.Lane, Type: ir.Int}))
		v.changing = append(v.changing, counter)
		return counter
	case op == ir.Mul && t == ir.Long && v.isWidenedInt(v.Arg(id, 0)) && v.isWidenedInt(v.Arg(id, 1)):
		return v.add(ir.Step{Op: op, Type: t, Size: 4, Args: [3]ir.StepID{arg(0), arg(1)}})
	case op == ir.And && v.isOnlyUseOfByte(id):
		v.Step(arg(0)).Unsigned = true
		return arg(0)
	case op == ir.Add, op == ir.Sub, op == ir.Mul, op == ir.And, op == ir.Or, op == ir.Xor, op == ir.Div && t.IsFloat():
		return v.binary(op, arg(0), arg(1))
	case op == ir.Neg && t.IsFloat():
		return v.apply(ir.Xor, arg(0), v.constant(t, signBit(t)))
	case op == ir.Neg:
		return v.apply(ir.Sub, v.constant(t, 0), arg(0))
	case op == ir.Narrow && value.Kind.Size() >= v.intWidth():
		return arg(0)
	case ir.Shl <= op && op <= ir.RotateLeft:
		return v.translateShift(op, arg(0), v.Arg(id, 1))
	case v.intWidth() < 4: // the rest need their operands' high bits
	case op == ir.Min, op == ir.Max:
		return v.binary(op, arg(0), arg(1))
	case op == ir.Abs && t.IsFloat():
		return v.apply(ir.And, arg(0), v.constant(t, ^signBit(t)))
	case op == ir.Abs && t == ir.Long:
		return v.binary(ir.Max, arg(0), v.apply(ir.Sub, v.constant(t, 0), arg(0)))
	case op == ir.Convert && t == ir.Int && v.At(v.Arg(id, 0)).Type.IsFloat():
		return v.truncate(arg(0))
	case op == ir.Abs, op == ir.Sqrt, op == ir.Round, op == ir.Convert, op == ir.Bits:
		return v.add(ir.Step{Op: op, Type: t, Aux: value.Aux, Args: [3]ir.StepID{arg(0)}})
	case op == ir.Fma:
		return v.apply(op, arg(0), arg(1), arg(2))
	case op == ir.Narrow && value.Kind == classfile.Char:
		return v.apply(ir.And, arg(0), v.constant(t, math.MaxUint16))
	case op == ir.Narrow:
		unused := int64(32 - 8*value.Kind.Size())
		return v.shift(ir.Shr, v.shift(ir.Shl, arg(0), unused), unused)
	case op == ir.Select:
		return v.choose(id, arg(2), arg(3))
	case op == ir.Test:
		return v.choose(id, v.constant(t, 1), v.constant(t, 0))
	}
	v.failed = true
	return v.broadcast(id)
}

func signBit(t ir.Type) int64 { return -1 << (t.Bits() - 1) }

func (v *vectorizer) isWidenedInt(id ir.ID) bool {
	n, isConstant := v.Bits(id)
	return isConstant && n == int64(int32(n)) || v.At(id).Op == ir.Convert && v.At(v.Arg(id, 0)).Type == ir.Int
}

// isOnlyUseOfByte reports whether an And makes a loaded byte unsigned, and nothing else needs the byte.
func (v *vectorizer) isOnlyUseOfByte(and ir.ID) bool {
	load := v.Arg(and, 0)
	return v.Arg(and, 1) == v.integer(math.MaxUint8) && v.At(load).Op == ir.LoadElement && v.At(load).Kind == classfile.Byte &&
		v.Step(v.lanes(load)).Op == ir.LoadElement &&
		!slices.ContainsFunc(v.body, func(user ir.ID) bool { return user != and && slices.Contains(v.Args(user), load) })
}

func (v *vectorizer) binary(op ir.Op, x, y ir.StepID) ir.StepID {
	switch {
	case v.Step(x).Type != ir.Long:
	case op == ir.Min:
		return v.apply(ir.Select, v.compare(ir.Greater, x, y), y, x)
	case op == ir.Max:
		return v.apply(ir.Select, v.compare(ir.Greater, x, y), x, y)
	case op == ir.Mul:
		halves := func(x, y ir.StepID) ir.StepID {
			return v.add(ir.Step{Op: op, Type: ir.Long, Size: 4, Unsigned: true, Args: [3]ir.StepID{x, y}})
		}
		crossed := v.apply(ir.Add, halves(v.shift(ir.Ushr, x, 32), y), halves(x, v.shift(ir.Ushr, y, 32)))
		return v.apply(ir.Add, halves(x, y), v.shift(ir.Shl, crossed, 32))
	}
	return v.apply(op, x, y)
}

func (v *vectorizer) translateShift(op ir.Op, x ir.StepID, count ir.ID) ir.StepID {
	t, last := v.Step(x).Type, v.Step(x).Type.Bits()-1
	n, isConstant := v.Bits(count)
	n &= last
	v.need(v.intWidth() == 4 || op == ir.Shl && isConstant)
	switch {
	case !isConstant:
		return v.apply(op, x, v.convert(v.apply(ir.And, v.lanes(count), v.constant(ir.Int, last)), t))
	case op == ir.RotateLeft:
		return v.apply(ir.Or, v.shift(ir.Shl, x, n), v.shift(ir.Ushr, x, -n&last))
	case op == ir.Shr && t == ir.Long:
		sign := v.constant(t, 1<<(last-n))
		return v.apply(ir.Sub, v.apply(ir.Xor, v.shift(ir.Ushr, x, n), sign), sign)
	default:
		return v.shift(op, x, n)
	}
}

// truncate converts to an int as Java does, which makes NaN zero and saturates.
func (v *vectorizer) truncate(x ir.StepID) ir.StepID {
	if masm.VectorsTruncateAsJava {
		return v.convert(x, ir.Int)
	}
	x = v.apply(ir.And, x, v.compare(ir.Equal, x, x))
	if v.Step(x).Type == ir.Float {
		tooLarge := v.compare(ir.GreaterEqual, x, v.constant(ir.Float, int64(math.Float32bits(1<<31))))
		return v.apply(ir.Xor, tooLarge, v.convert(x, ir.Int))
	}
	largest := v.constant(ir.Double, int64(math.Float64bits(math.MaxInt32)))
	return v.convert(v.apply(ir.Select, v.compare(ir.GreaterEqual, x, largest), largest, x), ir.Int)
}

func (v *vectorizer) compare(cond ir.Cond, x, y ir.StepID) ir.StepID {
	return v.add(ir.Step{Op: ir.Test, Type: v.Step(x).Type, Cond: cond, Args: [3]ir.StepID{x, y}})
}

// choose picks by the relation of a Select or a Test.
func (v *vectorizer) choose(id ir.ID, yes, no ir.StepID) ir.StepID {
	cond, x, y := v.At(id).Cond, v.lanes(v.Arg(id, 0)), v.lanes(v.Arg(id, 1))
	if cond == ir.NotEqual || cond == ir.GreaterEqual || cond == ir.LessEqual {
		cond, yes, no = cond.Negate(ir.Int), no, yes
	}
	if cond == ir.Less {
		cond, x, y = ir.Greater, y, x
	}
	v.need((cond == ir.Equal || cond == ir.Greater) && !v.Step(x).Type.IsFloat())
	return v.apply(ir.Select, v.convert(v.compare(cond, x, y), v.Step(yes).Type), yes, no)
}
