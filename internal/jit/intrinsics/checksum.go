package intrinsics

// Adler-32 and CRC-32C. CRC-32 stays a native method: Go's own assembly is as fast as any.

import . "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code

const checksum, summedAt, summedCount = arg0, arg1, arg3

func (g *generator) crc32c() {
	g.beginChecksum("CRC32C", "updateDirectByteBuffer", true)
	for _, size := range []Size{S64, S8} {
		g.while(AboveEqual, summedCount, Imm(size), func() {
			g.addToCRC32C(size, At(summedAt, 0))
			g.macros.Compute(Add, S64, summedAt, Imm(size))
			g.macros.Compute(Sub, S32, summedCount, Imm(size))
		})
	}
	g.macros.Move(S32, result, checksum)
	g.Ret()
}

// beginChecksum starts the routines for (sum, array or address, offset, count or end), which meet with summedAt and
// summedCount set.
func (g *generator) beginChecksum(class, direct string, takesEnd bool) {
	const offset, count = arg2, result
	class = "java/util/zip/" + class
	begin := func(method, descriptor string) {
		g.pureRoutine(Name{class, method, descriptor})
		g.macros.Move(S32, count, arg3)
		if takesEnd {
			g.macros.Compute(Sub, S32, count, offset)
		}
		g.checkShort(count, latin1())
	}
	located := g.NewLabel()
	begin(direct, "(IJII)I")
	g.macros.LoadAddressOrigin(arg3) // which has been read
	g.macros.Compute(Add, S64, summedAt, arg3)
	g.macros.Jump(located)
	begin("updateBytes", "(I[BII)I")
	g.checkRange(summedAt, latin1(), offset, count)
	g.macros.LoadAddress(S64, summedAt, firstElement(summedAt))
	g.Bind(located)
	g.macros.Compute(Add, S64, summedAt, offset)
	g.macros.Move(S32, summedCount, count)
}
