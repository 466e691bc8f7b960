// Package elementary computes Math.exp, log and pow, several times faster than the JDK's Java code, and within 0.55 units
// of the last place. Each is written once, as steps on a Machine: the compiler's builds them into its graph, and Evaluate
// runs them for the interpreter. So every tier gives the same bits.
//
// The steps have no branch, and no fused multiplication, which a CPU may lack. They serve the usual arguments, and say when
// the JDK's code must run instead. The method is Tang's ("Table-driven implementation of the exponential function in IEEE
// floating-point arithmetic", 1989, and "... of the logarithm function ...", 1990):
//
//	exp(x) = 2^(k/128) * exp(r)                where x = k * ln(2)/128 + r
//	log(x) = k * ln(2) + log(c) + log(1 + r)   where x = 2^k * c * (1 + r)
//
// Tables have 2^(k/128) and log(c), and r is small enough for a few terms of Taylor's series. pow is exp(y * log(x)), with
// the logarithm and the product each kept as a sum of two doubles.
package elementary

import "math"

// Function is one of Math's.
type Function uint8

// The functions.
const (
	None Function = iota
	Exp
	Log
	Pow
)

// Named finds a method of the boot loader.
func Named(class, method string) Function {
	if class == "java/lang/Math" {
		for f := Exp; f <= Pow; f++ {
			if f.String() == method {
				return f
			}
		}
	}
	return None
}

func (f Function) String() string { return [...]string{Exp: "exp", Log: "log", Pow: "pow"}[f] }

// Arity is the number of its arguments.
func (f Function) Arity() int {
	if f == Pow {
		return 2
	}
	return 1
}

// Operator takes two longs, or, if it is one of the first three, two doubles.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Sub
	Mul
	And
	Or
	Xor
	Shl
	Shr // keeps the sign
)

// Machine computes with values that are longs or doubles.
type Machine[V any] interface {
	Long(int64) V
	Double(float64) V
	Apply(op Operator, x, y V) V
	// Reinterpret gives a long's bits as a double, and a double's as a long.
	Reinterpret(V) V
	// Convert gives a long's value as a double.
	Convert(V) V
	// Load reads a double of the Tables, at the sum of two offsets in bytes.
	Load(row V, column uintptr) V
}

// Compute takes y only for Pow. The result counts unless the long that follows it is negative.
func Compute[V any](m Machine[V], f Function, x, y V) (result, refusal V) {
	s := steps[V]{m}
	switch f {
	case Exp:
		return s.exp(x, nil), s.refuseExponent(x)
	case Log:
		return s.add(s.log(x)), s.refuseBase(x)
	default:
		return s.pow(x, y)
	}
}

type steps[V any] struct{ Machine[V] }

func (s steps[V]) add(x, y V) V                     { return s.Apply(Add, x, y) }
func (s steps[V]) sub(x, y V) V                     { return s.Apply(Sub, x, y) }
func (s steps[V]) mul(x, y V) V                     { return s.Apply(Mul, x, y) }
func (s steps[V]) scale(x V, c float64) V           { return s.Apply(Mul, x, s.Double(c)) }
func (s steps[V]) with(op Operator, x V, c int64) V { return s.Apply(op, x, s.Long(c)) }

// line is a + b*x.
func (s steps[V]) line(a, b float64, x V) V { return s.add(s.scale(x, b), s.Double(a)) }

// ln2Head has so few bits that its product with any k is exact.
const (
	ln2Head = 0x1.62e42fef8p-1
	ln2Tail = math.Ln2 - ln2Head
)

const (
	fractionBits = 52
	rowShift     = fractionBits - rowBits // brings a row's number to the top of the fraction
)

// A sum with rounder has the nearest integer in its low bits, for a number up to largestRounded.
const rounder, largestRounded = 0x1.8p52, 0x1p50

func bitsOf(x float64) int64 { return int64(math.Float64bits(x)) }

func (s steps[V]) magnitude(x V) (bits V) { return s.with(And, s.Reinterpret(x), math.MaxInt64) }

func (s steps[V]) pow(x, y V) (result, refusal V) {
	base := s.Reinterpret(s.magnitude(x))
	head, tail := s.times(y, base)
	refusal = s.Apply(Or, s.refuseBase(base), s.refuseExponent(head))
	// The compiler makes a product of a square, which the JDK's code also gives.
	refusal = s.Apply(Or, refusal, s.with(Xor, s.refuseOther(y, s.Double(2)), -1))

	// A negative base needs a whole exponent, and keeps its sign if that is odd.
	rounded := s.add(y, s.Double(rounder))
	ifNegative := s.Apply(Or, s.refuseOther(y, s.sub(rounded, s.Double(rounder))), s.refuseBeyond(y, largestRounded))
	refusal = s.Apply(Or, refusal, s.Apply(And, s.Reinterpret(x), ifNegative))
	sign := s.Apply(And, s.Reinterpret(x), s.with(Shl, s.Reinterpret(rounded), 63))
	return s.Reinterpret(s.Apply(Or, s.Reinterpret(s.exp(head, &tail)), sign)), refusal
}

// exp takes an optional correction of x.
func (s steps[V]) exp(x V, tail *V) V {
	rounded := s.line(rounder, rows/math.Ln2, x)
	k, kBits := s.sub(rounded, s.Double(rounder)), s.Reinterpret(rounded)
	r := s.sub(s.sub(x, s.scale(k, ln2Head/rows)), s.scale(k, ln2Tail/rows))
	if tail != nil {
		r = s.add(r, *tail)
	}
	row := s.with(Shl, s.with(And, kBits, rows-1), powerRowShift)
	power := s.Reinterpret(s.add(s.Reinterpret(s.Load(row, powerColumn)), s.with(Shl, kBits, rowShift)))

	r2 := s.mul(r, r)
	series := s.add(s.mul(r2, s.line(1./2, 1./6, r)), s.mul(s.mul(r2, r2), s.line(1./24, 1./120, r)))
	return s.add(power, s.mul(power, s.add(s.add(s.Load(row, powerErrorColumn), r), series)))
}

// log gives two doubles, whose sum has about 66 bits right.
func (s steps[V]) log(x V) (head, tail V) {
	bits := s.Reinterpret(x)
	offset := s.with(Sub, bits, bitsOf(leastReduced))
	k := s.Convert(s.with(Shr, offset, fractionBits))
	row := s.with(And, s.with(Shr, offset, rowShift-logRowShift), (rows-1)<<logRowShift)
	reduced := s.sub(bits, s.with(And, offset, -1<<fractionBits))

	// r is reduced/c - 1. The inverse of c has 8 bits and zHead 21, so each of these steps is exact.
	zHead := s.Reinterpret(s.with(And, s.with(Add, reduced, 1<<31), -1<<32))
	inverse := s.Load(row, inverseColumn)
	rHead, rTail := s.sub(s.mul(zHead, inverse), s.Double(1)), s.mul(s.sub(s.Reinterpret(reduced), zHead), inverse)
	r := s.add(rHead, rTail)

	linear, linearLoss := s.sum(s.add(s.scale(k, ln2Head), s.Load(row, logHeadColumn)), r)
	head, headLoss := s.sum(linear, s.mul(s.scale(rHead, -0.5), rHead))
	restOfSquare := s.mul(s.scale(rTail, -0.5), s.add(rHead, r))

	r2 := s.mul(r, r)
	low := s.add(s.line(1./3, -1./4, r), s.mul(r2, s.line(1./5, -1./6, r)))
	high := s.add(s.line(1./7, -1./8, r), s.mul(r2, s.line(1./9, -1./10, r)))
	series := s.mul(s.mul(r2, r), s.add(low, s.mul(s.mul(r2, r2), high)))

	tail = s.add(s.add(s.scale(k, ln2Tail), s.Load(row, logTailColumn)), restOfSquare)
	return head, s.add(s.add(tail, s.add(linearLoss, headLoss)), series)
}

// sum also gives what the rounding has lost. The larger comes first, unless it is zero.
func (s steps[V]) sum(larger, smaller V) (rounded, loss V) {
	rounded = s.add(larger, smaller)
	return rounded, s.add(s.sub(larger, rounded), smaller)
}

// split gives a head of 26 bits, so that the product of two is exact.
func (s steps[V]) split(x V) (head, tail V) {
	head = s.Reinterpret(s.with(And, s.Reinterpret(x), -1<<27))
	return head, s.sub(x, head)
}

// times is y * log(x).
func (s steps[V]) times(y, x V) (head, tail V) {
	log, loss := s.sum(s.log(x))
	logHead, logTail := s.split(log)
	yHead, yTail := s.split(y)
	return s.mul(yHead, logHead), s.add(s.mul(yTail, logHead), s.mul(y, s.add(logTail, loss)))
}

// refuseExponent keeps exp from NaN, and well away from overflow and from subnormal numbers.
func (s steps[V]) refuseExponent(x V) V { return s.refuseBeyond(x, 690) }

func (s steps[V]) refuseBeyond(x V, limit float64) V {
	return s.sub(s.Long(bitsOf(limit)), s.magnitude(x))
}

// refuseBase takes only what is positive, normal and finite.
func (s steps[V]) refuseBase(x V) V {
	bits := s.Reinterpret(x)
	return s.Apply(Or, s.with(Sub, bits, bitsOf(0x1p-1022)), s.sub(s.Long(bitsOf(math.MaxFloat64)), bits))
}

// refuseOther takes only two doubles with the same bits.
func (s steps[V]) refuseOther(x, y V) V {
	difference := s.Apply(Xor, s.Reinterpret(x), s.Reinterpret(y))
	return s.Apply(Or, difference, s.sub(s.Long(0), difference))
}
