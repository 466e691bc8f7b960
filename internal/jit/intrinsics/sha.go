package intrinsics

// One block of SHA-1 and of SHA-256 (FIPS 180-4), with the CPU's SHA instructions. Both take (digest, bytes, offset).
// The message schedule lives in four vectors of four words, which take turns.

import (
	"math"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
)

const (
	shaBlock, shaState, shaTable = temp0, temp1, result
	shaBlockSize                 = 64
)

func schedule(quarter int) Float { return v8 + Float(quarter&3) }

// beginDigest starts a routine for one block, and sets shaBlock and shaState.
func (g *generator) beginDigest(class string, blockSize int32, stateWords Imm) {
	const digest, bytes, offset, state = arg0, arg1, arg2, result
	class = "sun/security/provider/" + class
	g.routineWith(Name{class, "implCompress0", "([BI)V"}, Member{class, "state"})
	g.checkRoom(bytes, offset, blockSize)
	g.macros.Move(S32, state, g.fieldOf(digest, 3))
	g.checkLength(state, stateWords)
	g.elementAddress(shaBlock, bytes, latin1(), offset)
	g.macros.LoadAddress(S64, shaState, firstElement(state))
}

// sha2Constants are the first 64 fractional bits of the cube roots of the first 80 primes.
func sha2Constants() (constants [80]uint64) {
	for n, found := 2, 0; found < len(constants); n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			constants[found] = cubeRootFraction(float64(n))
			found++
		}
	}
	return constants
}

// cubeRootFraction doubles the precision of Cbrt with a step of Newton's method, whose residue FMA makes exact.
func cubeRootFraction(n float64) uint64 {
	x := math.Cbrt(n)
	square := x * x
	residue := math.FMA(-square, x, n) - math.FMA(x, x, -square)*x
	return uint64(x*(1<<52))<<12 + uint64(int64(math.Floor(residue/(3*square)*(1<<64))))
}
