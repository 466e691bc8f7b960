//go:build (linux || darwin) && (amd64 || arm64)

package intrinsics

import (
	"encoding/binary"
	"math/big"
	"testing"

	"github.com/bromovm/bromo/internal/runtime/object"
)

// number makes an array of at least count ints, which are often all ones or zero to provoke long carries.
func (r *rig) number(count int) (object.Object, *big.Int) {
	array := r.array('I', count+r.IntN(3))
	ints, style := object.Elements[int32](array), r.IntN(4)
	var digits []byte
	for i := range count {
		if style == 0 || style == 1 && r.IntN(2) == 0 {
			ints[i] = -int32(min(r.IntN(20), 1))
		}
		digits = binary.BigEndian.AppendUint32(digits, uint32(ints[i]))
	}
	return array, new(big.Int).SetBytes(digits)
}

// setNumber returns the array, as the routines do.
func setNumber(array object.Object, count int, n *big.Int) int {
	digits := n.FillBytes(make([]byte, 4*count))
	for i := range count {
		object.Elements[int32](array)[i] = int32(binary.BigEndian.Uint32(digits[4*i:]))
	}
	return int(array.Ref())
}

func TestProducts(t *testing.T) {
	multiply, square := Name{bigInteger, "implMultiplyToLen", "([II[II[I)[I"}, Name{bigInteger, "implSquareToLen", "([II[II)[I"}
	r := newRig(t, true)
	for n := 1; n <= mostInts/2; n++ {
		for _, m := range []int{1 + r.IntN(4), 1 + r.IntN(n), mostInts - n} {
			xs, x := r.number(n)
			ys, y := r.number(m)
			z, _ := r.number(n + m)
			r.check(multiply, func() int { return setNumber(z, n+m, x.Mul(x, y)) }, xs, n, ys, m, z)
		}
		xs, x := r.number(n)
		z, _ := r.number(2 * n)
		r.check(square, func() int { return setNumber(z, 2*n, x.Mul(x, x)) }, xs, n, z, 2*n)
	}
	x, z := r.array('I', 600), r.array('I', 1200)
	for _, args := range [][]any{{x, 0, x, 1, z}, {x, 1, x, 601, z}, {x, 600, x, 600, z}, {x, 1, x, 1, null}, {x, 301, x, 300, x}} {
		r.refuses(multiply, args...)
	}
	r.refuses(square, x, 2, z, 5)
}

func TestMontgomery(t *testing.T) {
	multiply, square := Name{bigInteger, "implMontgomeryMultiply", "([I[I[IIJ[I)[I"}, Name{bigInteger, "implMontgomerySquare", "([I[IIJ[I)[I"}
	r := newRig(t, true)
	power := func(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }
	for turn := range 1000 {
		count := 2 + 2*(turn%r.choose(4, 32, mostInts/4))
		ns, n := r.number(count)
		setNumber(ns, count, n.SetBit(n.SetBit(n, 0, 1), 1, 1))
		as, a := r.number(count)
		bs, b := r.number(count)
		setNumber(as, count, a.Mod(a, n))
		setNumber(bs, count, b.Mod(b, n))
		inverse := -new(big.Int).ModInverse(n, power(64)).Uint64()
		model := func(product object.Object, b *big.Int) func() int {
			return func() int {
				result := new(big.Int).ModInverse(power(32*count), n)
				return setNumber(product, count, result.Mod(result.Mul(result.Mul(result, a), b), n))
			}
		}
		product, _ := r.number(count)
		r.refuses(multiply, as, bs, ns, count-1, inverse, product)
		r.refuses(square, as, ns, count+4, inverse, product)
		if turn%2 == 0 {
			r.check(multiply, model(product, b), as, bs, ns, count, inverse, product)
		} else {
			r.check(square, model(as, a), as, ns, count, inverse, as)
		}
	}
}
