package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code

// The inputs of mismatch.
const left, right, compared = temp0, temp1, temp2

func (g *generator) comparisons() {
	g.vectorizedMismatch()
	g.equals()
	g.compareTo(stringLatin1, latin1())
	g.compareTo(stringUTF16, utf16())
}

// vectorizedMismatch may leave a tail to its caller, and says -1 for none.
func (g *generator) vectorizedMismatch() {
	const a, aOffset, b, bOffset, count, shift = arg0, arg1, arg2, arg3, arg4, arg5
	readable, same := g.NewLabel(), g.NewLabel()
	g.pureRoutine(Name{arraysSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I"})
	g.macros.Move(S64, result, bOffset)
	g.macros.Move(S32, arg3, shift)
	g.macros.Move(S32, compared, count)
	g.macros.Compute(Shl, S64, compared, arg3)
	g.macros.Move(S64, bOffset, result)
	g.checkShort(compared, elementsOf(0))
	g.branch(AboveEqual, S32, compared, Imm(g.width), readable)
	g.branch(Equal, S32, a, Imm(0), g.fallBack) // off the heap, nothing need be mapped past the end
	g.branch(Equal, S32, b, Imm(0), g.fallBack)
	g.Bind(readable)
	g.rawAddress(left, a, aOffset)
	g.rawAddress(right, b, bOffset)
	g.mismatch(same)
	g.macros.Move(S32, arg3, shift)
	g.macros.Compute(Ushr, S32, result, arg3)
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
		g.macros.Move(S32, compared, lengthOf(a))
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
		g.macros.Jump(sameLength)
	}

	g.pureRoutine(Name{stringLatin1, "equals", "([B[B)Z"})
	g.branch(Equal, S32, a, Imm(0), g.fallBack)
	g.branch(Equal, S32, b, Imm(0), g.fallBack)
	lengths(latin1())
	g.Bind(sameLength)
	long := g.NewLabel()
	g.branch(Above, S32, compared, Imm(narrow), long) // most strings are this short, and then nothing need branch on them
	g.equalsNarrow(a, b)
	g.Ret()
	g.Bind(long)
	g.macros.LoadAddress(S64, left, firstElement(a))
	g.macros.LoadAddress(S64, right, firstElement(b))
	g.mismatch(yes)
	g.Bind(no)
	g.returnInt(0)
	g.Bind(yes)
	g.returnInt(1)
}

func (g *generator) compareTo(class string, v view) {
	const a, b, aLength, bLength = arg0, arg1, arg4, arg5
	same := g.NewLabel()
	g.pureRoutine(Name{class, "compareTo", "([B[B)I"})
	g.loadLength(aLength, a, v)
	g.loadLength(bLength, b, v)
	g.macros.Move(S32, compared, aLength)
	g.macros.MoveIf(Above, S32, aLength, bLength, compared, bLength)
	g.checkShort(compared, v)
	g.toBytes(compared, v)
	g.macros.LoadAddress(S64, left, firstElement(a))
	g.macros.LoadAddress(S64, right, firstElement(b))
	g.mismatch(same)
	g.toElements(result, v)
	g.macros.ZeroExtend(v.size(), aLength, Indexed(left, result, v.scale(), 0))
	g.macros.ZeroExtend(v.size(), bLength, Indexed(right, result, v.scale(), 0))
	g.Bind(same)
	g.macros.Move(S32, result, aLength)
	g.macros.Compute(Sub, S32, result, bLength)
	g.Ret()
}
