//go:build !arm64

package intrinsics

// BigInteger's products. It keeps a number as ints, the most significant first. The routines copy their operands to the
// stack as 64-bit limbs, the least significant first, multiply as at school, and copy the result back:
//
//	RSP -> | x: n limbs | y: m limbs | product: n+m limbs | ... | return address
//
// A Montgomery product then puts the modulus in the place of y, and clears the product's low half limb by limb.

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
)

const (
	bigInteger = "java/math/BigInteger"
	// mostInts bounds the length of a product, so that the limbs fit in the red zone of the stack.
	mostInts  = 1024
	limbBytes = 2*4*mostInts + 64
)

// The registers that last through a routine.
const xLimbs, yLimbs = R13, RBX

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
		g.branch(Above, S32, R11, Imm(mostInts), g.fallBack)
	}
	g.routine(Name{bigInteger, "implSquareToLen", "([II[II)[I"})
	checkCount(arg0, arg1)
	checkProduct(arg2, arg1, arg1)
	g.branch(NotEqual, S32, R11, arg3, g.fallBack)
	g.Mov(S32, arg4, arg2)
	g.Mov(S32, arg2, arg0)
	g.Mov(S32, arg3, arg1)
	g.Jmp(multiply)
	g.routine(Name{bigInteger, "implMultiplyToLen", "([II[II[I)[I"})
	checkCount(arg0, arg1)
	checkCount(arg2, arg3)
	checkProduct(arg4, arg1, arg3)
	g.Bind(multiply)
	g.saveArguments()
	g.multiplyLimbs(stubs.Outgoing(0), stubs.Outgoing(1), stubs.Outgoing(2), stubs.Outgoing(3))
	g.Mov(S32, RCX, stubs.Outgoing(1))
	g.Add(S32, RCX, stubs.Outgoing(3))
	g.returnLimbs(stubs.Outgoing(4))

	// These two meet with the arguments (a, b, modulus, count, inverse, product).
	montgomery := g.NewLabel()
	checkMontgomery := func(count Register, numbers ...Register) {
		for _, number := range numbers {
			checkCount(number, count)
		}
		g.branch(Above, S32, count, Imm(mostInts/2), g.fallBack)
		g.Test(S32, count, Imm(1))
		g.Jcc(NotEqual, g.fallBack)
	}
	g.routine(Name{bigInteger, "implMontgomerySquare", "([I[IIJ[I)[I"})
	checkMontgomery(arg2, arg0, arg1, arg4)
	for arguments, i := stubs.ArgumentRegisters(), 5; i > 0; i-- {
		g.Mov(S64, arguments[i], arguments[i-1])
	}
	g.Jmp(montgomery)
	g.routine(Name{bigInteger, "implMontgomeryMultiply", "([I[I[IIJ[I)[I"})
	checkMontgomery(arg3, arg0, arg1, arg2, arg5)
	g.Bind(montgomery)
	g.saveArguments()
	count := stubs.Outgoing(3)
	g.multiplyLimbs(stubs.Outgoing(0), count, stubs.Outgoing(1), count)
	g.reduce(stubs.Outgoing(2), count, stubs.Outgoing(4))
	g.Mov(S32, RCX, count)
	g.returnLimbs(stubs.Outgoing(5))
}

// loadLimbs writes a number's limbs from RDI on, and leaves RDI past them and their count in limbs.
func (g *generator) loadLimbs(limbs Register, array, count Address) {
	even := g.NewLabel()
	g.Mov(S32, RSI, array)
	g.Lea(S64, RSI, firstElement(RSI))
	g.Mov(S32, RCX, count)
	g.Lea(S32, limbs, At(RCX, 1))
	g.Shr(S32, limbs, Imm(1))
	g.while(AboveEqual, RCX, Imm(2), func() {
		g.Sub(S32, RCX, Imm(2))
		g.Mov(S64, RAX, Indexed(RSI, RCX, 4, 0))
		g.Rol(S64, RAX, Imm(32))
		g.Mov(S64, At(RDI, 0), RAX)
		g.Add(S64, RDI, Imm(8))
	})
	g.branch(Equal, S32, RCX, Imm(0), even)
	g.Mov(S32, RAX, At(RSI, 0))
	g.Mov(S64, At(RDI, 0), RAX)
	g.Add(S64, RDI, Imm(8))
	g.Bind(even)
}

// returnLimbs writes RCX ints of the limbs at R11 to an array, and returns it.
func (g *generator) returnLimbs(array Address) {
	g.Mov(S32, RAX, array)
	g.Lea(S64, RDI, firstElement(RAX))
	g.while(NotEqual, RCX, Imm(0), func() {
		g.Mov(S32, RDX, At(R11, 0))
		g.Add(S64, R11, Imm(4))
		g.Dec(S32, RCX)
		g.Mov(S32, Indexed(RDI, RCX, 4, 0), RDX)
	})
	g.Add(S64, RSP, Imm(limbBytes))
	g.Ret()
}

// The registers of addRow. The two addresses are of the rows' ends.
const rowSource, rowSum, rowFactor, rowCarry = RSI, RDI, R8, R9

// addRow adds yLimbs limbs times a factor to as many others, and leaves the carry. It destroys RAX, RCX and RDX.
func (g *generator) addRow() {
	step := func(offset int32) {
		g.Mov(S64, RAX, Indexed(rowSource, RCX, 8, offset))
		g.Mul(S64, rowFactor)
		g.Add(S64, RAX, Indexed(rowSum, RCX, 8, offset))
		g.Adc(S64, RDX, Imm(0))
		g.Add(S64, RAX, rowCarry)
		g.Adc(S64, RDX, Imm(0))
		g.Mov(S64, Indexed(rowSum, RCX, 8, offset), RAX)
		g.Mov(S64, rowCarry, RDX)
	}
	pairs := g.NewLabel()
	g.Xor(S32, rowCarry, rowCarry)
	g.Mov(S32, RCX, yLimbs)
	g.Neg(S64, RCX)
	g.Test(S32, RCX, Imm(1))
	g.Jcc(Equal, pairs)
	step(0)
	g.Inc(S64, RCX)
	g.Bind(pairs)
	g.while(NotEqual, RCX, Imm(0), func() {
		step(0)
		step(8)
		g.Add(S64, RCX, Imm(2))
	})
}

// multiplyLimbs builds the frame, and leaves the address of the product, which is also the end of y, in R11.
func (g *generator) multiplyLimbs(x, xCount, y, yCount Address) {
	const row = R10
	g.Sub(S64, RSP, Imm(limbBytes))
	g.Mov(S64, RDI, RSP)
	g.loadLimbs(xLimbs, x, xCount)
	g.loadLimbs(yLimbs, y, yCount)
	g.Mov(S64, R11, RDI)
	g.Mov(S64, rowSource, R11)
	g.Xor(S32, row, row)
	g.while(Below, row, yLimbs, func() {
		g.Mov(S64, At(rowSum, 0), Imm(0))
		g.Add(S64, rowSum, Imm(8))
		g.Inc(S32, row)
	})
	g.Xor(S32, row, row)
	g.while(Below, row, xLimbs, func() {
		g.Mov(S64, rowFactor, Indexed(RSP, row, 8, 0))
		g.addRow()
		g.Mov(S64, At(rowSum, 0), rowCarry)
		g.Add(S64, rowSum, Imm(8))
		g.Inc(S32, row)
	})
}

// reduce divides the product by 2^(64n) modulo a number of n limbs, given minus its inverse modulo 2^64.
// It leaves the address of the result in R11.
func (g *generator) reduce(modulus, count, inverse Address) {
	const overflow, rows = R10, xLimbs
	g.Lea(S64, RDI, Indexed(RSP, xLimbs, 8, 0))
	g.loadLimbs(yLimbs, modulus, count)
	g.Mov(S64, rowSource, R11)
	g.Lea(S64, rowSum, Indexed(R11, yLimbs, 8, 0))
	g.Xor(S32, overflow, overflow)
	g.while(NotEqual, rows, Imm(0), func() {
		g.Mov(S64, rowFactor, At(R11, 0))
		g.Imul(S64, rowFactor, inverse)
		g.addRow()
		g.Neg(S32, overflow) // into the carry flag
		g.Adc(S64, At(rowSum, 0), rowCarry)
		g.Set(Below, overflow)
		g.Movzx(S8, overflow, overflow)
		g.Add(S64, rowSum, Imm(8))
		g.Add(S64, R11, Imm(8))
		g.Dec(S32, rows)
	})

	// The result is below twice the modulus if the operands were below it. The difference goes in the place of x.
	negative := g.NewLabel()
	g.Mov(S32, RCX, yLimbs)
	g.Neg(S64, RCX)
	g.Xor(S32, RDX, RDX)
	next := g.Here()
	g.Mov(S64, RAX, Indexed(rowSum, RCX, 8, 0))
	g.Sbb(S64, RAX, Indexed(rowSource, RCX, 8, 0))
	g.Mov(S64, Indexed(RSP, RDX, 8, 0), RAX)
	g.Inc(S32, RDX)
	g.Inc(S64, RCX)
	g.Jcc(NotEqual, next)
	g.Sbb(S32, overflow, Imm(0))
	g.Jcc(Below, negative)
	g.Mov(S64, R11, RSP)
	g.Bind(negative)
}
