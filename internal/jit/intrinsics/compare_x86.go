//go:build !arm64

package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code

// The inputs of mismatch.
const left, right, compared = R10, R11, R13

func (g *generator) comparisons() {
	g.vectorizedMismatch()
	g.equals()
	g.compareTo(stringLatin1, latin1())
	g.compareTo(stringUTF16, utf16())
}

// mismatch sets RAX to the offset of the first byte that differs, or jumps. It destroys RDX.
// It reads past the end only of blocks that are shorter than a vector.
func (g *generator) mismatch(same Label) {
	const at, bits = RAX, RDX
	found, last := g.NewLabel(), g.NewLabel()
	compare := func() {
		g.moveVector(X0, Indexed(left, at, 1, 0))
		g.moveVector(X1, Indexed(right, at, 1, 0))
		g.vector(Pcmpeqb, X0, X1)
		g.topBits(bits, X0)
		g.Xor(S32, bits, Imm(1)<<g.width-1)
	}
	g.Xor(S32, at, at)
	g.Sub(S32, compared, Imm(g.width))
	g.Jcc(BelowEqual, last)
	again := g.Here()
	compare()
	g.Jcc(NotEqual, found)
	g.Add(S32, at, Imm(g.width))
	g.branch(Below, S32, at, compared, again)
	g.Mov(S32, at, compared)
	g.Bind(last)
	compare()
	g.Bind(found)
	g.leaveVectors()
	g.Bsf(S32, bits, bits)
	g.Jcc(Equal, same)
	g.Add(S32, at, bits)
	g.Add(S32, compared, Imm(g.width))
	g.branch(AboveEqual, S32, at, compared, same)
}

// vectorizedMismatch may leave a tail to its caller, and says -1 for none.
func (g *generator) vectorizedMismatch() {
	const a, aOffset, b, bOffset, count, shift = arg0, arg1, arg2, arg3, arg4, arg5
	readable, same := g.NewLabel(), g.NewLabel()
	g.pureRoutine(Name{arraysSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I"})
	g.Mov(S64, RAX, bOffset)
	g.Mov(S32, RCX, shift)
	g.Mov(S32, compared, count)
	g.Shl(S64, compared, RCX)
	g.Mov(S64, bOffset, RAX)
	g.checkShort(compared, elementsOf(0))
	g.branch(AboveEqual, S32, compared, Imm(g.width), readable)
	g.branch(Equal, S32, a, Imm(0), g.fallBack) // off the heap, nothing need be mapped past the end
	g.branch(Equal, S32, b, Imm(0), g.fallBack)
	g.Bind(readable)
	g.rawAddress(left, a, aOffset)
	g.rawAddress(right, b, bOffset)
	g.mismatch(same)
	g.Mov(S32, RCX, shift)
	g.Shr(S32, RAX, RCX)
	g.Ret()
	g.Bind(same)
	g.returnInt(-1)
}

// equals leaves out floats and doubles, whose NaNs are all equal.
func (g *generator) equals() {
	const a, b = arg0, arg1
	name := func(kind string) Name { return Name{arrays, "equals", "([" + kind + "[" + kind + ")Z"} }
	sameLength, yes, no := g.NewLabel(), g.NewLabel(), g.NewLabel()
	lengths := func(v view) {
		g.Mov(S32, compared, lengthOf(a))
		g.branch(NotEqual, S32, compared, lengthOf(b), no)
		g.checkShort(compared, v)
		g.toBytes(compared, v)
	}
	for shift, names := range [][]Name{{name("B"), name("Z")}, {name("C"), name("S")}, {name("I")}, {name("J")}} {
		g.pureRoutine(names...)
		g.branch(Equal, S32, a, b, yes)
		g.branch(Equal, S32, a, Imm(0), no)
		g.branch(Equal, S32, b, Imm(0), no)
		lengths(elementsOf(uint8(shift)))
		g.Jmp(sameLength)
	}

	g.pureRoutine(Name{stringLatin1, "equals", "([B[B)Z"})
	g.branch(Equal, S32, a, Imm(0), g.fallBack)
	g.branch(Equal, S32, b, Imm(0), g.fallBack)
	lengths(latin1())
	g.Bind(sameLength)
	long := g.NewLabel()
	g.branch(Above, S32, compared, Imm(narrow), long) // most strings are this short, and then nothing need branch on them
	g.Movups(X0, firstElement(a))
	g.Movups(X1, firstElement(b))
	g.Packed(Pcmpeqb, X0, X1)
	g.Pmovmskb(RDX, X0)
	g.Xor(S32, RAX, RAX)
	g.Not(S32, RDX)
	g.Tzcnt(S32, RDX, RDX) // never of zero, so any CPU gets it right
	g.Cmp(S32, RDX, compared)
	g.Set(AboveEqual, RAX)
	g.Ret()
	g.Bind(long)
	g.Lea(S64, left, firstElement(a))
	g.Lea(S64, right, firstElement(b))
	g.mismatch(yes)
	g.Bind(no)
	g.returnInt(0)
	g.Bind(yes)
	g.returnInt(1)
}

func (g *generator) compareTo(class string, v view) {
	const a, b, aLength, bLength = arg0, arg1, R8, R9
	same := g.NewLabel()
	g.pureRoutine(Name{class, "compareTo", "([B[B)I"})
	g.loadLength(aLength, a, v)
	g.loadLength(bLength, b, v)
	g.Mov(S32, compared, aLength)
	g.Cmp(S32, aLength, bLength)
	g.Cmov(Above, S32, compared, bLength)
	g.checkShort(compared, v)
	g.toBytes(compared, v)
	g.Lea(S64, left, firstElement(a))
	g.Lea(S64, right, firstElement(b))
	g.mismatch(same)
	g.toElements(RAX, v)
	g.Movzx(v.size(), aLength, Indexed(left, RAX, v.scale(), 0))
	g.Movzx(v.size(), bLength, Indexed(right, RAX, v.scale(), 0))
	g.Bind(same)
	g.Mov(S32, RAX, aLength)
	g.Sub(S32, RAX, bLength)
	g.Ret()
}
