package routines

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRemainderIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, math.Copysign(0, -1), 1, -1, 0.1, 3, 1 << 53, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.NaN()}
	for range 200 {
		values = append(values, math.Ldexp(random.NormFloat64(), random.IntN(80)-40))
	}
	for _, x := range values {
		for _, y := range values {
			got, want := remainder(x, y), math.Mod(x, y)
			if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Fatalf("%v %% %v is %v, want %v", x, y, got, want)
			}
		}
	}
}
