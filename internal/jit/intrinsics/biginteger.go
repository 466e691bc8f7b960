package intrinsics

// BigInteger's products. It keeps a number as ints, the most significant first. The routines copy their operands to the
// stack as 64-bit limbs, the least significant first, multiply as at school, and copy the result back:
//
//	SP -> | x: n limbs | y: m limbs | product: n+m limbs | ... | return address
//
// A Montgomery product then puts the modulus in the place of y, and clears the product's low half limb by limb.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
)

const (
	bigInteger = "java/math/BigInteger"
	// mostInts bounds the length of a product, so that the limbs fit in the red zone of the stack.
	mostInts  = 1024
	limbBytes = 2*4*mostInts + 64
)

// The registers that last through a routine.
const xLimbs, yLimbs = temp2, Method

func (g *generator) products() {
	ints := elementsOf(2)
	checkCount := func(array, count Register) {
		g.checkEnd(array, ints, count)
		g.branch(Equal, S32, count, Imm(0), g.fallBack)
	}

	// These two meet with the arguments (x, xCount, y, yCount, z).
	multiply := g.NewLabel()
	checkProduct := func(z, xCount, yCount Register) {
		g.checkRange(z, ints, xCount, yCount)
		g.branch(Above, S32, temp1, Imm(mostInts), g.fallBack)
	}
	g.routine(Name{bigInteger, "implSquareToLen", "([II[II)[I"})
	checkCount(arg0, arg1)
	checkProduct(arg2, arg1, arg1)
	g.branch(NotEqual, S32, temp1, arg3, g.fallBack)
	g.macros.Move(S32, arg4, arg2)
	g.macros.Move(S32, arg2, arg0)
	g.macros.Move(S32, arg3, arg1)
	g.macros.Jump(multiply)
	g.routine(Name{bigInteger, "implMultiplyToLen", "([II[II[I)[I"})
	checkCount(arg0, arg1)
	checkCount(arg2, arg3)
	checkProduct(arg4, arg1, arg3)
	g.Bind(multiply)
	g.saveArguments()
	g.multiplyLimbs(stubs.Outgoing(0), stubs.Outgoing(1), stubs.Outgoing(2), stubs.Outgoing(3))
	g.macros.Move(S32, arg3, stubs.Outgoing(1))
	g.macros.Compute(Add, S32, arg3, stubs.Outgoing(3))
	g.returnLimbs(stubs.Outgoing(4))

	// These two meet with the arguments (a, b, modulus, count, inverse, product).
	montgomery := g.NewLabel()
	checkMontgomery := func(count Register, numbers ...Register) {
		for _, number := range numbers {
			checkCount(number, count)
		}
		g.branch(Above, S32, count, Imm(mostInts/2), g.fallBack)
		g.macros.BranchBits(NotEqual, S32, count, 1, g.fallBack)
	}
	g.routine(Name{bigInteger, "implMontgomerySquare", "([I[IIJ[I)[I"})
	checkMontgomery(arg2, arg0, arg1, arg4)
	for arguments, i := stubs.ArgumentRegisters(), 5; i > 0; i-- {
		g.macros.Move(S64, arguments[i], arguments[i-1])
	}
	g.macros.Jump(montgomery)
	g.routine(Name{bigInteger, "implMontgomeryMultiply", "([I[I[IIJ[I)[I"})
	checkMontgomery(arg3, arg0, arg1, arg2, arg5)
	g.Bind(montgomery)
	g.saveArguments()
	count := stubs.Outgoing(3)
	g.multiplyLimbs(stubs.Outgoing(0), count, stubs.Outgoing(1), count)
	g.reduce(stubs.Outgoing(2), count, stubs.Outgoing(4))
	g.macros.Move(S32, arg3, count)
	g.returnLimbs(stubs.Outgoing(5))
}

// loadLimbs writes a number's limbs from arg1 on, and leaves arg1 past them and their count in limbs.
func (g *generator) loadLimbs(limbs Register, array, count Address) {
	even := g.NewLabel()
	g.macros.Move(S32, arg0, array)
	g.macros.LoadAddress(S64, arg0, firstElement(arg0))
	g.macros.Move(S32, arg3, count)
	g.macros.LoadAddress(S32, limbs, At(arg3, 1))
	g.macros.Compute(Ushr, S32, limbs, Imm(1))
	g.while(AboveEqual, arg3, Imm(2), func() {
		g.macros.Compute(Sub, S32, arg3, Imm(2))
		g.macros.Move(S64, result, Indexed(arg0, arg3, 4, 0))
		g.swapInts(result)
		g.macros.Move(S64, At(arg1, 0), result)
		g.macros.Compute(Add, S64, arg1, Imm(8))
	})
	g.branch(Equal, S32, arg3, Imm(0), even)
	g.macros.Move(S32, result, At(arg0, 0))
	g.macros.Move(S64, At(arg1, 0), result)
	g.macros.Compute(Add, S64, arg1, Imm(8))
	g.Bind(even)
}

// returnLimbs writes arg3 ints of the limbs at temp1 to an array, and returns it.
func (g *generator) returnLimbs(array Address) {
	g.macros.Move(S32, result, array)
	g.macros.LoadAddress(S64, arg1, firstElement(result))
	g.while(NotEqual, arg3, Imm(0), func() {
		g.macros.Move(S32, arg2, At(temp1, 0))
		g.macros.Compute(Add, S64, temp1, Imm(4))
		g.macros.Compute(Sub, S32, arg3, Imm(1))
		g.macros.Move(S32, Indexed(arg1, arg3, 4, 0), arg2)
	})
	g.macros.Compute(Add, S64, SP, Imm(limbBytes))
	g.Ret()
}

// The registers of addRow. The two addresses are of the rows' ends.
const rowSource, rowSum, rowFactor, rowCarry = arg0, arg1, arg4, arg5

// multiplyLimbs builds the frame, and leaves the address of the product, which is also the end of y, in temp1.
func (g *generator) multiplyLimbs(x, xCount, y, yCount Address) {
	const row = temp0
	g.macros.Compute(Sub, S64, SP, Imm(limbBytes))
	g.macros.Move(S64, arg1, SP)
	g.loadLimbs(xLimbs, x, xCount)
	g.loadLimbs(yLimbs, y, yCount)
	g.macros.Move(S64, temp1, arg1)
	g.macros.Move(S64, rowSource, temp1)
	g.macros.Compute(Xor, S32, row, row)
	g.while(Below, row, yLimbs, func() {
		g.macros.Move(S64, At(rowSum, 0), Imm(0))
		g.macros.Compute(Add, S64, rowSum, Imm(8))
		g.macros.Compute(Add, S32, row, Imm(1))
	})
	g.macros.Compute(Xor, S32, row, row)
	g.while(Below, row, xLimbs, func() {
		g.macros.Move(S64, rowFactor, Indexed(SP, row, 8, 0))
		g.addRow()
		g.macros.Move(S64, At(rowSum, 0), rowCarry)
		g.macros.Compute(Add, S64, rowSum, Imm(8))
		g.macros.Compute(Add, S32, row, Imm(1))
	})
}

// reduce divides the product by 2^(64n) modulo a number of n limbs, given minus its inverse modulo 2^64.
// It leaves the address of the result in temp1.
func (g *generator) reduce(modulus, count, inverse Address) {
	const overflow, rows = temp0, xLimbs
	g.macros.LoadAddress(S64, arg1, Indexed(SP, xLimbs, 8, 0))
	g.loadLimbs(yLimbs, modulus, count)
	g.macros.Move(S64, rowSource, temp1)
	g.macros.LoadAddress(S64, rowSum, Indexed(temp1, yLimbs, 8, 0))
	g.macros.Compute(Xor, S32, overflow, overflow)
	g.while(NotEqual, rows, Imm(0), func() {
		g.macros.Move(S64, rowFactor, At(temp1, 0))
		g.macros.Compute(Mul, S64, rowFactor, inverse)
		g.addRow()
		g.addCarries(overflow)
		g.macros.Compute(Add, S64, rowSum, Imm(8))
		g.macros.Compute(Add, S64, temp1, Imm(8))
		g.macros.Compute(Sub, S32, rows, Imm(1))
	})

	// The result is below twice the modulus if the operands were below it. The difference goes in the place of x.
	negative := g.NewLabel()
	g.subtractRow(overflow, negative)
	g.macros.Move(S64, temp1, SP)
	g.Bind(negative)
}
