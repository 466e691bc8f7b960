//go:build !arm64

package intrinsics

// AES (FIPS 197) with the CPU's instructions: single blocks, and counter mode, which GCM uses too.
//
// The JDK keeps the round keys as big-endian ints, so each is reordered as it is loaded. Its schedule for decryption is
// that of the equivalent inverse cipher, with the last round's key moved to the front.

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	aesCrypt     = "com/sun/crypto/provider/AESCrypt"
	aesBlockSize = 16
	leastKeyInts = 44

	firstKey, lastKey, nextKey = RAX, R10, R13
	roundKey, swapInts         = X14, X15
)

func reversedBytes() []byte { return []byte{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0} }

func (g *generator) aes() {
	table := g.table([]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}, reversedBytes(),
		[]byte{0: 1, 15: 0})
	g.aesBlock("implEncryptBlock", table, func() { g.encrypt(1) })
	g.aesBlock("implDecryptBlock", table, g.decrypt)
	g.counterMode(table)
}

// findKeys sets firstKey and lastKey from an AESCrypt and the position of the argument that locates its keys.
func (g *generator) findKeys(cipher Register, position int) {
	g.Mov(S32, firstKey, g.fieldOf(cipher, position))
	g.checkLength(firstKey, leastKeyInts)
	g.Lea(S64, firstKey, firstElement(firstKey))
	g.Lea(S64, lastKey, Indexed(firstKey, R13, 4, -aesBlockSize))
}

func (g *generator) aesBlock(method string, table Label, transform func()) {
	const cipher, in, inAt, out, outAt = arg0, arg1, arg2, arg3, arg4
	g.routineWith(Name{aesCrypt, method, "([BI[BI)V"}, Member{aesCrypt, "K"})
	g.checkRoom(in, inAt, aesBlockSize)
	g.checkRoom(out, outAt, aesBlockSize)
	g.findKeys(cipher, 5)
	g.LeaLabel(R11, table)
	g.Movups(swapInts, At(R11, 0))
	g.elementAddress(in, in, latin1(), inAt)
	g.elementAddress(out, out, latin1(), outAt)
	g.Movups(X0, At(in, 0))
	transform()
	g.Movups(At(out, 0), X0)
	g.Ret()
}

// round applies one round key to the first few vectors.
func (g *generator) round(op Packed, key Address, blocks int) {
	g.Movups(roundKey, key)
	g.Packed(Pshufb, roundKey, swapInts)
	for x := range XMM(blocks) {
		g.Packed(op, x, roundKey)
	}
}

// rounds applies the keys from nextKey on, until nextKey and lastKey no longer stand in a relation.
func (g *generator) rounds(op Packed, blocks int, more Condition) {
	again := g.Here()
	g.round(op, At(nextKey, 0), blocks)
	g.Add(S64, nextKey, Imm(aesBlockSize))
	g.branch(more, S64, nextKey, lastKey, again)
}

func (g *generator) encrypt(blocks int) {
	g.round(Pxor, At(firstKey, 0), blocks)
	g.Lea(S64, nextKey, At(firstKey, aesBlockSize))
	g.rounds(Aesenc, blocks, Below)
	g.round(Aesenclast, At(lastKey, 0), blocks)
}

func (g *generator) decrypt() {
	g.round(Pxor, At(firstKey, aesBlockSize), 1)
	g.Lea(S64, nextKey, At(firstKey, 2*aesBlockSize))
	g.rounds(Aesdec, 1, BelowEqual)
	g.round(Aesdeclast, At(firstKey, 0), 1)
}

// counterMode first uses up the key stream that the last call left, and leaves some in its turn.
func (g *generator) counterMode(table Label) {
	const (
		class                              = "com/sun/crypto/provider/CounterMode"
		mode, in, inAt, count, out, outAt  = arg0, arg1, arg2, arg3, arg4, arg5
		used, stream                       = inAt, outAt
		counter, reverse, one, text        = X10, X11, X12, X13
		cipherAt, aesClass, keysAt         = 6, 7, 8
		counterAt, streamAt, usedAt, batch = 9, 10, 11, 8
	)
	g.routineWith(Name{class, "implCrypt", "([BII[BI)I"}, Member{"com/sun/crypto/provider/FeedbackCipher", "embeddedCipher"},
		Member{aesCrypt, ""}, Member{aesCrypt, "K"}, Member{class, "counter"}, Member{class, "encryptedCounter"}, Member{class, "used"})
	g.checkRange(in, latin1(), inAt, count)
	g.checkRange(out, latin1(), outAt, count)
	g.checkShort(count, latin1())
	g.Mov(S32, RAX, g.fieldOf(mode, cipherAt))
	g.Mov(S32, R10, stubs.Field(RAX, object.ClassOffset))
	g.branch(NotEqual, S32, R10, argument(aesClass), g.fallBack)
	// The counter and the stream are final, and as long as the cipher's blocks.
	g.Mov(S32, R10, g.fieldOf(mode, counterAt))
	g.Movups(counter, firstElement(R10))
	g.branch(Equal, S32, stubs.Field(R10, object.ElementsOffset+8), Imm(-1), g.fallBack) // its low half might overflow
	g.findKeys(RAX, keysAt)

	g.Push(count)
	g.elementAddress(in, in, latin1(), inAt)
	g.elementAddress(out, out, latin1(), outAt)
	g.Mov(S32, stream, g.fieldOf(mode, streamAt))
	g.Mov(S32, used, g.fieldOf(mode, usedAt))
	g.LeaLabel(R11, table)
	for i, x := range []XMM{swapInts, reverse, one} {
		g.Movups(x, At(R11, int32(narrow*i)))
	}
	g.Packed(Pshufb, counter, reverse)
	makeStream := func(blocks int) {
		for x := range XMM(blocks) {
			g.Packed(Movdqa, x, counter)
			g.Packed(Pshufb, x, reverse)
			g.Packed(Paddq, counter, one)
		}
		g.encrypt(blocks)
	}
	advance := func(size Imm) {
		g.Add(S64, in, size)
		g.Add(S64, out, size)
		g.Sub(S32, count, size)
	}

	whole, done := g.NewLabel(), g.NewLabel()
	bytewise := g.Here()
	g.branch(Equal, S32, count, Imm(0), done)
	g.branch(AboveEqual, S32, used, Imm(aesBlockSize), whole)
	g.Lea(S64, R11, firstElement(stream))
	g.Movzx(S8, R11, Indexed(R11, used, 1, 0))
	g.Xor(S8, R11, At(in, 0))
	g.Mov(S8, At(out, 0), R11)
	g.Inc(S32, used)
	advance(1)
	g.Jmp(bytewise)

	g.Bind(whole)
	for _, blocks := range []int{batch, 1} {
		g.while(AboveEqual, count, Imm(blocks*aesBlockSize), func() {
			makeStream(blocks)
			for x := range XMM(blocks) {
				g.Movups(text, At(in, int32(x)*aesBlockSize))
				g.Packed(Pxor, x, text)
				g.Movups(At(out, int32(x)*aesBlockSize), x)
			}
			advance(Imm(blocks * aesBlockSize))
		})
	}
	g.branch(Equal, S32, count, Imm(0), done)
	makeStream(1)
	g.Movups(firstElement(stream), X0)
	g.Xor(S32, used, used)
	g.Jmp(bytewise)

	g.Bind(done)
	g.Mov(S32, g.fieldOf(mode, usedAt), used)
	g.Mov(S32, RAX, g.fieldOf(mode, counterAt))
	g.Packed(Pshufb, counter, reverse)
	g.Movups(firstElement(RAX), counter)
	g.Pop(RAX)
	g.Ret()
}
