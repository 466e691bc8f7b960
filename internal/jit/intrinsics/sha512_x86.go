//go:build !arm64

package intrinsics

// One block of SHA-512 (FIPS 180-4). The rounds run in general registers, which change roles instead of contents.
// Meanwhile the vector unit makes the message schedule two words at a time, and hands them over on the stack:
//
//	RSP -> | two words plus their constants | the end of the constants | the state's address |

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

const sha512BlockSize = 128

func (g *generator) sha512() {
	const pair, end, state, frameSize = 0, 16, 24, 32
	const sum, swap = X8, X9
	words := func(i int) XMM { return XMM(i & 7) }
	working := [8]Register{RBX, RCX, RDX, RSI, RDI, R8, R9, R13}
	constants := sha2Constants()
	table := g.table([]byte{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8})
	for _, k := range constants {
		g.Data64(k)
	}

	g.beginDigest("SHA5", sha512BlockSize, 8)
	g.Sub(S64, RSP, Imm(frameSize))
	g.Mov(S64, At(RSP, state), shaState)
	g.LeaLabel(RAX, table)
	g.Movups(swap, At(RAX, 0))
	for i, r := range working {
		g.Mov(S64, r, At(shaState, int32(8*i)))
		g.Movups(words(i), At(shaBlock, int32(narrow*i)))
		g.Packed(Pshufb, words(i), swap)
	}
	g.Lea(S64, R10, At(RAX, int32(narrow+8*len(constants))))
	g.Mov(S64, At(RSP, end), R10)
	g.Add(S64, RAX, Imm(narrow))

	again := g.Here()
	for i := range 8 {
		g.Packed(Movdqa, sum, At(RAX, int32(narrow*i)))
		g.Packed(Paddq, sum, words(i))
		g.Movups(At(RSP, pair), sum)
		g.Packed(Movdqa, sum, words(i+1))
		g.PackedSelect(Palignr, sum, words(i), 8)
		g.addSmallSigma(words(i), sum, 1, 8, 7)
		g.Packed(Movdqa, sum, words(i+5))
		g.PackedSelect(Palignr, sum, words(i+4), 8)
		g.Packed(Paddq, words(i), sum)
		g.addSmallSigma(words(i), words(i+7), 19, 61, 6)
		for half := range 2 {
			g.sha512Round(working, At(RSP, int32(pair+8*half)))
			working = [8]Register(append(working[7:], working[:7]...))
		}
	}
	g.Add(S64, RAX, Imm(sha512BlockSize))
	g.branch(Below, S64, RAX, At(RSP, end), again)

	g.Mov(S64, RAX, At(RSP, state))
	for i, r := range working {
		g.Add(S64, At(RAX, int32(8*i)), r)
	}
	g.Add(S64, RSP, Imm(frameSize))
	g.Ret()
}

// addSmallSigma adds two rotations and a shift of x, combined by exclusive or, to each word of dst.
func (g *generator) addSmallSigma(dst, x XMM, first, second, shift uint8) {
	const sigma, part = X10, X11
	g.Packed(Movdqa, sigma, x)
	g.Psrlq(sigma, shift)
	for _, by := range []uint8{first, second} {
		g.Packed(Movdqa, part, x)
		g.Psrlq(part, by)
		g.Packed(Pxor, sigma, part)
		g.Packed(Movdqa, part, x)
		g.Psllq(part, 64-by)
		g.Packed(Pxor, sigma, part)
	}
	g.Packed(Paddq, dst, sigma)
}

// sha512Round leaves the next a in h, and the next e in d.
func (g *generator) sha512Round(v [8]Register, input Address) {
	const t = R10
	a, b, c, d, e, f, gee, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
	addBigSigma := func(x Register, first, second, third Imm) {
		g.Mov(S64, t, x)
		g.Ror(S64, t, third-second)
		g.Xor(S64, t, x)
		g.Ror(S64, t, second-first)
		g.Xor(S64, t, x)
		g.Ror(S64, t, first)
		g.Add(S64, h, t)
	}
	g.Add(S64, h, input)
	g.Mov(S64, t, f) // e chooses between f and g
	g.Xor(S64, t, gee)
	g.And(S64, t, e)
	g.Xor(S64, t, gee)
	g.Add(S64, h, t)
	addBigSigma(e, 14, 18, 41)
	g.Add(S64, d, h)
	g.Mov(S64, t, b) // the majority is what b and c agree on, and else a
	g.And(S64, t, c)
	g.Add(S64, h, t)
	g.Mov(S64, t, b)
	g.Xor(S64, t, c)
	g.And(S64, t, a)
	g.Add(S64, h, t)
	addBigSigma(a, 28, 34, 39)
}
