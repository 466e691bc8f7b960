//go:build !arm64

package intrinsics

// Base64 (RFC 4648), twelve bytes for sixteen digits at a time. Multiplications move the groups of six bits, and
// Pshufb looks up what to add to each, after Muła and Lemire, "Faster Base64 Encoding and Decoding using AVX2
// Instructions", 2018. A last, partial vector is worked on whole, and only its valid groups are stored.

import (
	"encoding/binary"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
)

const (
	base64Source, base64Count, base64Target, base64Table = arg1, arg3, arg4, R10
	base64Letters                                        = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)

func lanes32(value uint32) []byte { return binary.LittleEndian.AppendUint32(nil, value) }

func base64Constant(index int32) Address { return At(base64Table, narrow*index) }

func (g *generator) base64() {
	g.base64Encode()
	g.base64Decode()
}

// beginBase64 starts a routine for (coder, source, from, end, target, at, isURL), which turns groups of in bytes into
// groups of out. It leaves the number of groups in base64Count.
func (g *generator) beginBase64(name Name, in, out int32, constants func(alphabet string) [][]byte) {
	const from, end, at, isURL = arg2, arg3, arg5, 6
	basic, url := g.table(constants(base64Letters+"+/")...), g.table(constants(base64Letters+"-_")...)
	g.routine(name)
	g.checkEnd(base64Source, latin1(), end)
	g.Mov(S32, RAX, end)
	g.Sub(S64, RAX, from)
	g.checkShort(RAX, latin1())
	const precision = 24 // enough for an exact quotient of a short count
	g.ImulImm(S64, R10, RAX, (1<<precision+in-1)/in)
	g.Shr(S64, R10, Imm(precision))
	if in < out { // the encoder would take a partial group for a whole one
		g.ImulImm(S32, R11, R10, in)
		g.branch(NotEqual, S32, R11, RAX, g.fallBack)
	}
	g.ImulImm(S32, RAX, R10, out)
	g.checkRange(base64Target, latin1(), at, RAX)
	g.Mov(S32, base64Count, R10)
	g.elementAddress(base64Source, base64Source, latin1(), from)
	g.elementAddress(base64Target, base64Target, latin1(), at)
	g.LeaLabel(base64Table, basic)
	g.LeaLabel(RAX, url)
	g.Cmp(S32, argument(isURL), Imm(0))
	g.Cmov(NotEqual, S64, base64Table, RAX)
}

// storeGroups stores as many groups from the low end of X0 as base64Count says, fewer than four.
func (g *generator) storeGroups(size int32) {
	g.while(NotEqual, base64Count, Imm(0), func() {
		g.Movd(S32, RAX, X0)
		g.Mov(S16, At(base64Target, 0), RAX)
		g.Shr(S32, RAX, Imm(8*(size-2)))
		g.Mov(S16, At(base64Target, size-2), RAX)
		g.PackedSelect(Palignr, X0, X0, uint8(size))
		g.Add(S64, base64Target, Imm(size))
		g.Dec(S32, base64Count)
	})
}

func (g *generator) base64Encode() {
	const spread, highMask, highFactors, lowMask, lowFactors, lastLetter, letters, upperIndex, offsets = 0, 1, 2, 3, 4, 5, 6, 7, 8
	g.beginBase64(Name{"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V"}, 3, 4, func(alphabet string) [][]byte {
		// Lower-case letters have index 0, the twelve later digits 1 to 12, and upper-case letters 13.
		offset := []byte{0: 'a' - 26, 13: 'A', 15: 0}
		for value := 52; value < 64; value++ {
			offset[value-51] = alphabet[value] - byte(value)
		}
		return [][]byte{spread: {1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10},
			highMask: lanes32(0x0fc0_fc00), highFactors: lanes32(1<<26 | 1<<6), lowMask: lanes32(0x003f_03f0), lowFactors: lanes32(1<<24 | 1<<4),
			lastLetter: {51}, letters: {26}, upperIndex: {13}, offsets: offset}
	})
	last := g.NewLabel()
	again := g.Here()
	g.Movups(X1, At(base64Source, 0))
	g.Packed(Pshufb, X1, base64Constant(spread))
	g.Packed(Movdqa, X2, X1)
	g.Packed(Pand, X1, base64Constant(highMask))
	g.Packed(Pmulhuw, X1, base64Constant(highFactors))
	g.Packed(Pand, X2, base64Constant(lowMask))
	g.Packed(Pmullw, X2, base64Constant(lowFactors))
	g.Packed(Por, X1, X2)
	g.Packed(Movdqa, X2, X1)
	g.Packed(Psubusb, X2, base64Constant(lastLetter))
	g.Packed(Movdqa, X3, base64Constant(letters))
	g.Packed(Pcmpgtb, X3, X1)
	g.Packed(Pand, X3, base64Constant(upperIndex))
	g.Packed(Por, X2, X3)
	g.Packed(Movdqa, X0, base64Constant(offsets))
	g.Packed(Pshufb, X0, X2)
	g.Packed(Paddb, X0, X1)
	g.branch(Below, S32, base64Count, Imm(4), last)
	g.Movups(At(base64Target, 0), X0)
	g.Add(S64, base64Source, Imm(12))
	g.Add(S64, base64Target, Imm(16))
	g.Sub(S32, base64Count, Imm(4))
	g.Jcc(NotEqual, again)
	g.Bind(last)
	g.storeGroups(4)
	g.Ret()
}

// base64Decode stops before the first group that has anything but digits, and returns the number of bytes made.
func (g *generator) base64Decode() {
	const nibble, rows, rowBits, offsets, lastDigit, lastOffset, pairs, quads, gather = 0, 1, 2, 3, 4, 5, 6, 7, 8
	const first, strangers = arg5, R11
	g.beginBase64(Name{"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I"}, 4, 3, func(alphabet string) [][]byte {
		// A character's low nibble selects the high nibbles that make a digit with it. The high nibble selects what
		// to add, which is wrong for the last digit alone.
		valid, offset, last := make([]byte, narrow), make([]byte, narrow), alphabet[63]
		for value, digit := range []byte(alphabet) {
			valid[digit&15] |= 1 << (digit >> 4)
			if digit != last {
				offset[digit>>4] = byte(value) - digit
			}
		}
		return [][]byte{nibble: {15}, rows: valid, rowBits: {1, 2, 4, 8, 16, 32, 64, 128, 15: 0}, offsets: offset,
			lastDigit: {last}, lastOffset: {63 - last - offset[last>>4]}, pairs: {64, 1}, quads: lanes32(1<<16 | 1<<12),
			gather: {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 15: 0}}
	})
	g.Mov(S64, first, base64Target)
	stop, last := g.NewLabel(), g.NewLabel()
	again := g.Here()
	g.Movups(X0, At(base64Source, 0))
	g.Packed(Movdqa, X1, X0)
	g.Psrlq(X1, 4)
	g.Packed(Pand, X1, base64Constant(nibble))
	for i, lookUp := range []struct {
		table int32
		index XMM
	}{{rows, X0}, {rowBits, X1}, {offsets, X1}} {
		g.Packed(Movdqa, X2+XMM(i), base64Constant(lookUp.table))
		g.Packed(Pshufb, X2+XMM(i), lookUp.index)
	}
	g.Packed(Pand, X2, X3)
	g.Packed(Pxor, X3, X3)
	g.Packed(Pcmpeqb, X2, X3)
	g.Pmovmskb(strangers, X2)
	g.Packed(Movdqa, X1, base64Constant(lastDigit))
	g.Packed(Pcmpeqb, X1, X0)
	g.Packed(Pand, X1, base64Constant(lastOffset))
	g.Packed(Paddb, X0, X4)
	g.Packed(Paddb, X0, X1)
	g.Packed(Pmaddubsw, X0, base64Constant(pairs))
	g.Packed(Pmaddwd, X0, base64Constant(quads))
	g.Packed(Pshufb, X0, base64Constant(gather))
	g.branch(NotEqual, S32, strangers, Imm(0), stop)
	g.branch(Below, S32, base64Count, Imm(4), last)
	g.Movs(S64, At(base64Target, 0), X0)
	g.PackedSelect(Pshufd, X0, X0, 2)
	g.Movs(S32, At(base64Target, 8), X0)
	g.Add(S64, base64Source, Imm(16))
	g.Add(S64, base64Target, Imm(12))
	g.Sub(S32, base64Count, Imm(4))
	g.Jmp(again)

	g.Bind(stop)
	g.Bsf(S32, strangers, strangers)
	g.Shr(S32, strangers, Imm(2))
	g.Cmp(S32, strangers, base64Count)
	g.Cmov(Below, S32, base64Count, strangers)
	g.Bind(last)
	g.storeGroups(3)
	g.Mov(S64, RAX, base64Target)
	g.Sub(S64, RAX, first)
	g.Ret()
}
