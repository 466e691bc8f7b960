package elementary

import (
	"math"
	"math/big"
	"unsafe"
)

const (
	rowBits = 7
	rows    = 1 << rowBits

	// log reduces its argument to the range from here to twice that, where 1 is in the middle of the rows.
	leastReduced = 0.75
)

// Tables hold no pointer, and so can lie in a VM's range.
type Tables struct {
	powers [rows]powerRow
	logs   [rows]logRow
}

// powerRow is for 2^(j/rows). The bits of power lack what adding k, shifted, brings of j.
type powerRow struct{ power, relativeError float64 }

// logRow is for a c near the middle of a row, whose inverse has few bits. The head of its logarithm is as coarse as ln2Head.
type logRow struct{ inverse, head, tail, _ float64 }

// Where the steps find them.
const (
	powerRowShift    = 4
	powerColumn      = unsafe.Offsetof(powerRow{}.power)
	powerErrorColumn = unsafe.Offsetof(powerRow{}.relativeError)

	logRowShift   = 5
	inverseColumn = unsafe.Offsetof(Tables{}.logs) + unsafe.Offsetof(logRow{}.inverse)
	logHeadColumn = unsafe.Offsetof(Tables{}.logs) + unsafe.Offsetof(logRow{}.head)
	logTailColumn = unsafe.Offsetof(Tables{}.logs) + unsafe.Offsetof(logRow{}.tail)
)

const precision = 128

func precise(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// Fill computes the tables.
func (t *Tables) Fill() {
	step := precise(2)
	for range rowBits {
		step.Sqrt(step)
	}
	exact := precise(1)
	for j := range int64(rows) {
		power := rounded(exact)
		t.powers[j] = powerRow{math.Float64frombits(uint64(bitsOf(power) - j<<rowShift)), rounded(precise(0).Sub(exact, precise(power))) / power}
		exact.Mul(exact, step)

		inverse := inverseOf(j)
		log := logOf(precise(inverse))
		head := math.Round(rounded(log.Neg(log))*0x1p35) * 0x1p-35
		t.logs[j] = logRow{inverse: inverse, head: head, tail: rounded(log.Sub(log, precise(head)))}
	}
}

// inverseOf is 1 for the two rows beside 1, where a logarithm from the table would cancel the series.
func inverseOf(row int64) float64 {
	middle := math.Float64frombits(uint64(bitsOf(leastReduced) + (2*row+1)<<(rowShift-1)))
	switch {
	case row == rows/2-1 || row == rows/2:
		return 1
	case middle < 1:
		return math.Round(0x1p7/middle) * 0x1p-7
	default:
		return math.Round(0x1p8/middle) * 0x1p-8
	}
}

// logOf sums the series of 2*atanh((x-1)/(x+1)), which is quick near 1.
func logOf(x *big.Float) *big.Float {
	const negligible = -90 // as a power of two
	power := precise(0).Quo(precise(0).Sub(x, precise(1)), precise(0).Add(x, precise(1)))
	square, sum, term := precise(0).Mul(power, power), precise(0), precise(0)
	for n := int64(1); power.Sign() != 0 && power.MantExp(nil) > negligible; n += 2 {
		sum.Add(sum, term.Quo(power, term.SetInt64(n)))
		power.Mul(power, square)
	}
	return sum.Add(sum, sum)
}
