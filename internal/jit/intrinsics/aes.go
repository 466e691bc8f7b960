package intrinsics

// AES (FIPS 197) with the CPU's instructions: single blocks, and counter mode, which GCM uses too.
//
// The JDK keeps the round keys as big-endian ints, so each is reordered as it is loaded. Its schedule for decryption is
// that of the equivalent inverse cipher, with the last round's key moved to the front.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	aesCrypt     = "com/sun/crypto/provider/AESCrypt"
	aesBlockSize = 16
	leastKeyInts = 44

	firstKey, lastKey, nextKey       = result, temp0, temp2
	counterBlock               Float = 10
)

func (g *generator) aes() {
	table := g.aesTable()
	g.aesBlock("implEncryptBlock", table, func() { g.encrypt(1) })
	g.aesBlock("implDecryptBlock", table, g.decrypt)
	g.counterMode(table)
}

// findKeys sets firstKey and lastKey from an AESCrypt and the position of the argument that locates its keys.
func (g *generator) findKeys(cipher Register, position int) {
	g.macros.Move(S32, firstKey, g.fieldOf(cipher, position))
	g.checkLength(firstKey, leastKeyInts)
	g.macros.LoadAddress(S64, firstKey, firstElement(firstKey))
	g.macros.LoadAddress(S64, lastKey, Indexed(firstKey, temp2, 4, -aesBlockSize))
}

func (g *generator) aesBlock(method string, table Label, transform func()) {
	const cipher, in, inAt, out, outAt = arg0, arg1, arg2, arg3, arg4
	g.routineWith(Name{aesCrypt, method, "([BI[BI)V"}, Member{aesCrypt, "K"})
	g.checkRoom(in, inAt, aesBlockSize)
	g.checkRoom(out, outAt, aesBlockSize)
	g.findKeys(cipher, 5)
	g.beginAES(table)
	g.elementAddress(in, in, latin1(), inAt)
	g.elementAddress(out, out, latin1(), outAt)
	g.moveNarrow(v0, At(in, 0))
	transform()
	g.moveNarrow(At(out, 0), v0)
	g.Ret()
}

// counterMode first uses up the key stream that the last call left, and leaves some in its turn.
func (g *generator) counterMode(table Label) {
	const (
		class                                    = "com/sun/crypto/provider/CounterMode"
		mode, in, inAt, count, out, outAt        = arg0, arg1, arg2, arg3, arg4, arg5
		used, stream                             = inAt, outAt
		text                               Float = 13
		cipherAt, aesClass, keysAt               = 6, 7, 8
		counterAt, streamAt, usedAt, batch       = 9, 10, 11, 8
	)
	g.routineWith(Name{class, "implCrypt", "([BII[BI)I"}, Member{"com/sun/crypto/provider/FeedbackCipher", "embeddedCipher"},
		Member{aesCrypt, ""}, Member{aesCrypt, "K"}, Member{class, "counter"}, Member{class, "encryptedCounter"}, Member{class, "used"})
	g.checkRange(in, latin1(), inAt, count)
	g.checkRange(out, latin1(), outAt, count)
	g.checkShort(count, latin1())
	g.macros.Move(S32, result, g.fieldOf(mode, cipherAt))
	g.macros.Move(S32, temp0, stubs.Field(result, object.ClassOffset))
	g.branch(NotEqual, S32, temp0, argument(aesClass), g.fallBack)
	// The counter and the stream are final, and as long as the cipher's blocks.
	g.macros.Move(S32, temp0, g.fieldOf(mode, counterAt))
	g.moveNarrow(counterBlock, firstElement(temp0))
	g.branch(Equal, S32, stubs.Field(temp0, object.ElementsOffset+8), Imm(-1), g.fallBack) // its low half might overflow
	g.findKeys(result, keysAt)

	g.macros.Push(count)
	g.elementAddress(in, in, latin1(), inAt)
	g.elementAddress(out, out, latin1(), outAt)
	g.macros.Move(S32, stream, g.fieldOf(mode, streamAt))
	g.macros.Move(S32, used, g.fieldOf(mode, usedAt))
	g.beginCounting(table)
	makeStream := func(blocks int) {
		for x := range Float(blocks) {
			g.count(x)
		}
		g.encrypt(blocks)
	}
	advance := func(size Imm) {
		g.macros.Compute(Add, S64, in, size)
		g.macros.Compute(Add, S64, out, size)
		g.macros.Compute(Sub, S32, count, size)
	}

	whole, done := g.NewLabel(), g.NewLabel()
	bytewise := g.Here()
	g.branch(Equal, S32, count, Imm(0), done)
	g.branch(AboveEqual, S32, used, Imm(aesBlockSize), whole)
	g.macros.LoadAddress(S64, temp1, firstElement(stream))
	g.macros.ZeroExtend(S8, temp1, Indexed(temp1, used, 1, 0))
	g.macros.ZeroExtend(S8, temp2, At(in, 0))
	g.macros.Compute(Xor, S32, temp1, temp2)
	g.macros.Move(S8, At(out, 0), temp1)
	g.macros.Compute(Add, S32, used, Imm(1))
	advance(1)
	g.macros.Jump(bytewise)

	g.Bind(whole)
	for _, blocks := range []int{batch, 1} {
		g.while(AboveEqual, count, Imm(blocks*aesBlockSize), func() {
			makeStream(blocks)
			for x := range Float(blocks) {
				g.moveNarrow(text, At(in, int32(x)*aesBlockSize))
				g.xorNarrow(x, text)
				g.moveNarrow(At(out, int32(x)*aesBlockSize), x)
			}
			advance(Imm(blocks * aesBlockSize))
		})
	}
	g.branch(Equal, S32, count, Imm(0), done)
	makeStream(1)
	g.moveNarrow(firstElement(stream), v0)
	g.macros.Compute(Xor, S32, used, used)
	g.macros.Jump(bytewise)

	g.Bind(done)
	g.macros.Move(S32, g.fieldOf(mode, usedAt), used)
	g.macros.Move(S32, result, g.fieldOf(mode, counterAt))
	g.reverseCounter()
	g.moveNarrow(firstElement(result), counterBlock)
	g.macros.Pop(result)
	g.Ret()
}
