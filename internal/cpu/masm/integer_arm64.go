package masm

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/cpu/arm64"
)

// The registers. Compiled code keeps values in x0 to x15, and has x22 and x23 to work in. x18 is the system's, and x28
// is Go's g, which its signal handler reads.
const (
	Tos = arm64.X0 // the top of the operand stack, and a method's result
	T0  = arm64.X3
	T1  = arm64.X4
	T2  = arm64.X1
	T3  = arm64.X2
	T4  = arm64.X5
	T5  = arm64.X6

	Method = arm64.X7  // the callee at a call; a temporary elsewhere
	Table  = arm64.X14 // the interpreter's dispatch tables
	PC     = arm64.X15 // the interpreter's instruction
	Thread = arm64.X19
	// SP is the Java stack's pointer. The CPU's own must be a multiple of 16, and stays on the goroutine's stack.
	SP        = arm64.X20
	FP        = arm64.X29
	Base      = arm64.X21 // the start of the range
	Elements  = arm64.X24 // Base + ElementsOffset
	Goroutine = arm64.X25 // the record that a poll reads

	// Scratch is changed by no operation but Request. The trampoline finds the routine's number here.
	Scratch = arm64.X26

	FloatTos     = arm64.V0
	F1           = arm64.V1
	FloatScratch = arm64.V31
)

// ElementsOffset is that of an array's first element.
const ElementsOffset = 16

// Negate changes an integer's sign.
func (a *Assembler) Negate(size Size, r Register) { a.cpu.Neg(size, r, r) }

// Compute sets dst to dst op src, with Java's semantics. A divisor must not be zero.
func (a *Assembler) Compute(op Operator, size Size, dst, src Operand) {
	if at, isMemory := dst.(Address); isMemory {
		at = a.Reach(size, at)
		a.cpu.Load(size, valueTemp, at)
		a.ComputeInto(op, size, valueTemp, valueTemp, src)
		a.cpu.Store(size, valueTemp, at)
	} else {
		a.ComputeInto(op, size, dst.(Register), dst.(Register), src)
	}
}

// carried returns y as an instruction can carry it: in a register, unless it is a constant that fits.
func (a *Assembler) carried(size Size, y Operand, fits func(Size, Imm) bool) Operand {
	if _, isShifted := y.(arm64.Shifted); isShifted {
		return y
	}
	if i, isConstant := y.(Imm); isConstant && fits(size, i) {
		return y
	}
	return a.inRegister(size, y, a.constantTemp())
}

func fitsArithmetic(size Size, i Imm) bool { return arm64.FitsArithmetic(i.Signed(size)) }

// ComputeInto sets dst to x op y. For Add, Sub, And, Or and Xor, y may be shifted.
func (a *Assembler) ComputeInto(op Operator, size Size, dst, x Register, y Operand) {
	switch op {
	case Add:
		a.cpu.Add(size, dst, x, a.carried(size, y, fitsArithmetic))
	case Sub:
		a.cpu.Sub(size, dst, x, a.carried(size, y, fitsArithmetic))
	case Mul:
		a.multiply(size, dst, x, y)
	case Div:
		a.cpu.Sdiv(size, dst, x, a.inRegister(size, y, a.constantTemp()))
	case Rem:
		divisor := a.inRegister(size, y, a.constantTemp())
		a.cpu.Sdiv(size, addressTemp, x, divisor)
		a.cpu.Msub(size, dst, addressTemp, divisor, x)
	case And:
		a.cpu.And(size, dst, x, a.carried(size, y, arm64.FitsLogical))
	case Or:
		a.cpu.Orr(size, dst, x, a.carried(size, y, arm64.FitsLogical))
	case Xor:
		a.cpu.Eor(size, dst, x, a.carried(size, y, arm64.FitsLogical))
	case Shl, Shr, Ushr:
		a.cpu.Shift([...]arm64.Shift{arm64.LSL, arm64.ASR, arm64.LSR}[op-Shl], size, dst, x, y)
	}
}

// powerOfTwo gives the logarithm of a positive constant that has one.
func powerOfTwo(i Imm) (log uint8, ok bool) {
	return uint8(bits.TrailingZeros64(uint64(i))), i > 0 && i&(i-1) == 0
}

func (a *Assembler) multiply(size Size, dst, x Register, y Operand) {
	i, _ := y.(Imm)
	if log, ok := powerOfTwo(i.Signed(size) - 1); ok {
		a.cpu.Add(size, dst, x, arm64.Left(x, log))
	} else if log, ok := powerOfTwo(i.Signed(size) + 1); ok && log > 1 {
		a.cpu.Shift(arm64.LSL, size, a.constantTemp(), x, Imm(log))
		a.cpu.Sub(size, dst, a.constantTemp(), x)
	} else {
		a.cpu.Mul(size, dst, x, a.inRegister(size, y, a.constantTemp()))
	}
}

// Compare sets the flags, for an instruction that follows at once. Less than 32 bits in memory are taken as unsigned.
func (a *Assembler) Compare(size Size, x, y Operand) {
	r := a.inRegister(size, x, valueTemp)
	a.cpu.Cmp(size, r, a.carried(size, y, fitsArithmetic))
}

// SetIf sets dst to 1 if x and y stand in a relation, and else to 0.
func (a *Assembler) SetIf(c Condition, size Size, dst Register, x, y Operand) {
	a.Compare(size, x, y)
	a.cpu.Cset(c, dst)
}

// MoveIf copies src to dst if x and y stand in a relation.
func (a *Assembler) MoveIf(c Condition, size Size, x, y Operand, dst, src Register) {
	a.Compare(size, x, y)
	a.cpu.Csel(c, S64, dst, src, dst)
}

// Order sets dst to -1, 0 or 1 as x is less than, equal to or greater than y.
func (a *Assembler) Order(size Size, dst, x, y Register) {
	a.cpu.Cmp(size, x, y)
	a.signOf(dst, Less)
}

func (a *Assembler) signOf(dst Register, negative Condition) {
	a.cpu.Cset(NotEqual, dst)
	a.cpu.Cneg(negative, S32, dst, dst)
}

// EachAllocatable yields the registers that compiled code keeps values in, with their numbers.
// The floating-point ones are numbered from 16.
func (a *Assembler) EachAllocatable(yield func(number int, r Operand)) {
	for n := range 16 {
		yield(n, Register(n))
		yield(16+n, Float(n))
	}
}
