package elementary

import (
	"math"
	"unsafe"
)

// Evaluate computes a function now. It gives NaN where the JDK's code must run.
func (t *Tables) Evaluate(f Function, x, y float64) float64 {
	result, refusal := Compute[number](evaluator{t}, f, double(x), double(y))
	if refusal.bits < 0 {
		return math.NaN()
	}
	return result.float()
}

type number struct {
	bits     int64
	isDouble bool
}

func double(x float64) number   { return number{bitsOf(x), true} }
func (n number) float() float64 { return math.Float64frombits(uint64(n.bits)) }

// evaluator is the Machine that computes at once.
type evaluator struct{ tables *Tables }

func (evaluator) Long(n int64) number         { return number{bits: n} }
func (evaluator) Double(x float64) number     { return double(x) }
func (evaluator) Reinterpret(x number) number { return number{x.bits, !x.isDouble} }
func (evaluator) Convert(x number) number     { return double(float64(x.bits)) }

func (e evaluator) Load(row number, column uintptr) number {
	return double(*(*float64)(unsafe.Add(unsafe.Pointer(e.tables), uintptr(row.bits)+column)))
}

func (e evaluator) Apply(op Operator, x, y number) number {
	if x.isDouble {
		return double(arithmetic(op, x.float(), y.float()))
	}
	switch op {
	case And:
		return e.Long(x.bits & y.bits)
	case Or:
		return e.Long(x.bits | y.bits)
	case Xor:
		return e.Long(x.bits ^ y.bits)
	case Shl:
		return e.Long(x.bits << y.bits)
	case Shr:
		return e.Long(x.bits >> y.bits)
	default:
		return e.Long(arithmetic(op, x.bits, y.bits))
	}
}

func arithmetic[T int64 | float64](op Operator, x, y T) T {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	default:
		return x * y
	}
}
