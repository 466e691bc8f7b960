package elementary

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// exactExp is Taylor's series for a small part of x, squared back.
func exactExp(x *big.Float) *big.Float {
	const halvings = 16
	small, sum, term := precise(0).SetMantExp(x, -halvings), precise(1), precise(1)
	for n := 1.0; n < 16; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), precise(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// exactLog improves Go's by a step of Newton's.
func exactLog(x float64) *big.Float {
	guess := precise(math.Log(x))
	excess := precise(0).Quo(precise(x), exactExp(guess))
	return guess.Add(guess, excess.Sub(excess, precise(1)))
}

func TestResultsAreAlmostRoundedRight(t *testing.T) {
	var tables Tables
	tables.Fill()
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + random.Float64()*(high-low) }
	check := func(f Function, x, y float64, exact *big.Float) {
		t.Helper()
		got := tables.Evaluate(f, x, y)
		unit := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got)
		if math.IsNaN(got) || math.Abs(rounded(exact.Sub(exact, precise(got))))/unit > 0.55 {
			t.Fatalf("%v(%x, %x) gives %x, which is off by %g units", f, x, y, got, rounded(exact)/unit)
		}
	}
	for range 2000 {
		for _, x := range []float64{between(-690, 690), between(-1, 1), between(-1e-9, 1e-9)} {
			check(Exp, x, 0, exactExp(precise(x)))
		}
		for _, x := range []float64{math.Exp(between(-700, 700)), between(0.5, 2), between(0.98, 1.02), between(1-1e-6, 1+1e-6)} {
			log := exactLog(x)
			y := between(-689, 689) / rounded(log)
			check(Pow, x, y, exactExp(precise(0).Mul(log, precise(y))))
			check(Log, x, 0, log)
		}
	}
}

func TestExactAndUnusualCases(t *testing.T) {
	var tables Tables
	tables.Fill()
	for base := 1.0; base < 300; base++ {
		for y, want := 3.0, base*base*base; want < 1<<53 && y < 60; y, want = y+1, want*base {
			if got := tables.Evaluate(Pow, base, y); got != want {
				t.Errorf("pow(%v, %v) = %v", base, y, got)
			}
			if got := tables.Evaluate(Pow, -base, y); got != want*(1-2*math.Mod(y, 2)) {
				t.Errorf("pow(%v, %v) = %v", -base, y, got)
			}
		}
	}
	if zero, one := tables.Evaluate(Log, 1, 0), tables.Evaluate(Exp, 0, 0); bitsOf(zero) != 0 || one != 1 {
		t.Errorf("log(1) = %v and exp(0) = %v", zero, one)
	}
	refused := func(f Function, x, y float64) {
		t.Helper()
		if got := tables.Evaluate(f, x, y); !math.IsNaN(got) {
			t.Errorf("%v(%v, %v) gives %v", f, x, y, got)
		}
	}
	for _, x := range []float64{0, math.Copysign(0, -1), -1, 0x1p-1023, -0x1p-1074, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN()} {
		refused(Log, x, 0)
		refused(Pow, x, 3.5)
	}
	for _, x := range []float64{700, -700, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()} {
		refused(Exp, x, 0)
		refused(Pow, 3, x)
	}
	refused(Pow, 1, math.Inf(1))
	refused(Pow, -1, 0x1p51+2)
	refused(Pow, 3, 2)
}
