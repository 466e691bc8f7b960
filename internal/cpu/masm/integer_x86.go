//go:build !arm64

package masm

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

// The registers.
const (
	Tos = x86.RAX // the top of the operand stack, and a method's result
	T0  = x86.RDX
	T1  = x86.RCX
	T2  = x86.RSI
	T3  = x86.RDI
	T4  = x86.R8
	T5  = x86.R9

	Method    = x86.RBX // the callee at a call; a temporary elsewhere
	SP        = x86.RSP
	FP        = x86.RBP
	Table     = x86.R11 // the interpreter's dispatch tables
	Base      = x86.R12 // the start of the range
	PC        = x86.R13 // the interpreter's instruction
	Goroutine = x86.R14 // Go's own g, never written
	Thread    = x86.R15

	Scratch = x86.R10 // the macro-assembler's; the trampoline finds the routine's number here

	FloatTos = x86.X0
	F1       = x86.X1
)

// Move copies an integer. At most one operand may be an Address.
func (a *Assembler) Move(size Size, dst, src Operand) { a.cpu.Mov(size, dst, src) }

// ZeroExtend widens the low 8 or 16 bits of src.
func (a *Assembler) ZeroExtend(from Size, dst Register, src Operand) { a.cpu.Movzx(from, dst, src) }

// SignExtend widens the low bits of src.
func (a *Assembler) SignExtend(to, from Size, dst Register, src Operand) {
	a.cpu.Movsx(to, from, dst, src)
}

// LoadAddress computes an address.
func (a *Assembler) LoadAddress(size Size, dst Register, src Address) { a.cpu.Lea(size, dst, src) }

// Push puts 64 bits on the stack.
func (a *Assembler) Push(src Operand) { a.cpu.Push(src) }

// Pop takes 64 bits off the stack.
func (a *Assembler) Pop(dst Operand) { a.cpu.Pop(dst) }

// Negate changes an integer's sign.
func (a *Assembler) Negate(size Size, r Register) { a.cpu.Neg(size, r) }

// Compute sets dst to dst op src, with Java's semantics. A shift by a register must name T1.
// Div and Rem must name Tos and a nonzero T1, and destroy T0.
func (a *Assembler) Compute(op Operator, size Size, dst, src Operand) {
	switch op {
	case Add:
		a.cpu.Add(size, dst, src)
	case Sub:
		a.cpu.Sub(size, dst, src)
	case Mul:
		if factor, isConstant := src.(Imm); isConstant {
			a.cpu.ImulImm(size, dst.(Register), dst.(Register), int32(factor))
		} else {
			a.cpu.Imul(size, dst.(Register), src)
		}
	case Div, Rem:
		a.divide(op, size)
	case And:
		a.cpu.And(size, dst, src)
	case Or:
		a.cpu.Or(size, dst, src)
	case Xor:
		a.cpu.Xor(size, dst, src)
	case Shl:
		a.cpu.Shl(size, dst, src)
	case Shr:
		a.cpu.Sar(size, dst, src)
	case Ushr:
		a.cpu.Shr(size, dst, src)
	}
}

// divide keeps -1 away from the instruction, which would trap on the most negative dividend.
func (a *Assembler) divide(op Operator, size Size) {
	ordinary, done := a.NewLabel(), a.NewLabel()
	a.cpu.Cmp(size, T1, Imm(-1))
	a.cpu.JccShort(NotEqual, ordinary)
	if op == Div {
		a.cpu.Neg(size, Tos)
	} else {
		a.cpu.Xor(S32, Tos, Tos)
	}
	a.cpu.JmpShort(done)
	a.Bind(ordinary)
	a.cpu.SignExtendAccumulator(size)
	a.cpu.Idiv(size, T1)
	if op == Rem {
		a.cpu.Mov(size, Tos, T0)
	}
	a.Bind(done)
}

func (a *Assembler) compare(size Size, x, y Operand) {
	if r, isRegister := x.(Register); isRegister && y == Imm(0) {
		a.cpu.Test(size, r, r)
	} else {
		a.cpu.Cmp(size, x, y)
	}
}

// SetIf sets dst to 1 if x and y stand in a relation, and else to 0.
func (a *Assembler) SetIf(c Condition, size Size, dst Register, x, y Operand) {
	a.compare(size, x, y)
	a.cpu.Set(c, dst)
	a.cpu.Movzx(S8, dst, dst)
}

// MoveIf copies src to dst if x and y stand in a relation.
func (a *Assembler) MoveIf(c Condition, size Size, x, y Operand, dst, src Register) {
	a.compare(size, x, y)
	a.cpu.Cmov(c, S64, dst, src)
}

// Order sets dst to -1, 0 or 1 as x is less than, equal to or greater than y.
func (a *Assembler) Order(size Size, dst, x, y Register) {
	a.cpu.Cmp(size, x, y)
	a.signOf(dst, Greater, Less)
}

func (a *Assembler) signOf(dst Register, positive, negative Condition) {
	a.cpu.Set(positive, dst)
	a.cpu.Set(negative, Scratch)
	a.cpu.Sub(S8, dst, Scratch)
	a.cpu.Movsx(S32, S8, dst, dst)
}

// Branch jumps if x and y stand in a relation.
func (a *Assembler) Branch(c Condition, size Size, x, y Operand, target Label) {
	a.compare(size, x, y)
	a.cpu.Jcc(c, target)
}

// BranchNear is Branch, to a target within a few instructions.
func (a *Assembler) BranchNear(c Condition, size Size, x, y Operand, target Label) {
	a.compare(size, x, y)
	a.cpu.JccShort(c, target)
}

// BranchBits jumps if x&mask is Equal or NotEqual to zero.
func (a *Assembler) BranchBits(c Condition, size Size, x Operand, mask Imm, target Label) {
	a.cpu.Test(size, x, mask)
	a.cpu.Jcc(c, target)
}

// Jump goes to a label.
func (a *Assembler) Jump(target Label) { a.cpu.Jmp(target) }

// JumpTo goes to the address in an operand.
func (a *Assembler) JumpTo(target Operand) { a.cpu.JmpTo(target) }

// Call pushes a return address and goes to a label.
func (a *Assembler) Call(target Label) { a.cpu.Call(target) }

// CallTo pushes a return address and goes to the address in an operand.
func (a *Assembler) CallTo(target Operand) { a.cpu.CallTo(target) }

// Return pops a return address and goes there.
func (a *Assembler) Return() { a.cpu.Ret() }

// CallLinked leaves the return address where the CPU's call does, which here is the stack.
func (a *Assembler) CallLinked(target Label) { a.cpu.Call(target) }

// PushReturnAddress makes a CallLinked look like a Call.
func (a *Assembler) PushReturnAddress() {}

// PopReturnAddress makes a Call look like a CallLinked.
func (a *Assembler) PopReturnAddress() {}

// WordAfterCall reads the word that compiled code leaves at a return address: the last four bytes of a long no-op.
func WordAfterCall(returnAddress unsafe.Pointer) uint32 {
	return *(*uint32)(unsafe.Add(returnAddress, 3))
}

// How far a Branch and a Call can lead.
const BranchReach, CallReach = 1 << 31, 1 << 31

// Enter starts a frame.
func (a *Assembler) Enter() {
	a.cpu.Push(FP)
	a.cpu.Mov(S64, FP, SP)
}

// Leave ends a frame, up to its return address.
func (a *Assembler) Leave() {
	a.cpu.Mov(S64, SP, FP)
	a.cpu.Pop(FP)
}

// Unreachable marks a place that verified bytecode never gets to.
func (a *Assembler) Unreachable() { a.cpu.Ud2() }

// ClearBytes zeroes the T1 bytes from T3 on, which should be many. It destroys both, and Tos.
func (a *Assembler) ClearBytes() {
	a.Move(S32, Tos, Imm(0))
	a.cpu.RepStosb()
}

// CompareAndSwap stores value if memory equals Tos, and else jumps. Either way Tos holds what memory held,
// and the order is Full.
func (a *Assembler) CompareAndSwap(size Size, at Address, value Register, failed Label) {
	a.cpu.Lock()
	a.cpu.Cmpxchg(size, at, value)
	a.cpu.Jcc(NotEqual, failed)
}

// ClaimBit sets a bit of a word atomically, with Acquire, or jumps if it was set already.
func (a *Assembler) ClaimBit(at Address, bit uint32, taken Label) {
	a.cpu.Lock()
	a.cpu.Bts(S32, at, uint8(bits.TrailingZeros32(bit)))
	a.cpu.Jcc(Below, taken)
}

// FetchAndAdd adds a register to memory atomically, with Full, and leaves the old value in the register.
func (a *Assembler) FetchAndAdd(size Size, at Address, r Register) {
	a.cpu.Lock()
	a.cpu.Xadd(size, at, r)
}

// LoadAcquire loads 16 or 32 bits, with zeroes above, and keeps later accesses after the load.
func (a *Assembler) LoadAcquire(size Size, dst Register, from Address) {
	if size == S16 {
		a.cpu.Movzx(size, dst, from)
	} else {
		a.cpu.Mov(size, dst, from)
	}
}

// Fence orders the accesses around it. This CPU lets only a load pass a store.
func (a *Assembler) Fence(o Ordering) {
	if o&(storeLoad|AfterVolatileStore) != 0 {
		a.cpu.Lock()
		a.cpu.Add(S32, At(SP, -64), Imm(0)) // faster than mfence, and away from slots in use
	}
}

// EachAllocatable yields the registers that compiled code keeps values in, with their numbers.
// The floating-point ones are numbered from 16.
func (a *Assembler) EachAllocatable(yield func(number int, r Operand)) {
	for _, r := range []Register{Tos, T0, T1, T2, T3, T4, T5, Method, Table, PC} {
		yield(int(r), r)
	}
	for f := x86.X0; f < x86.X15; f++ {
		yield(16+int(f), f)
	}
}

// Prefetch starts to load a line.
func (a *Assembler) Prefetch(at Address) { a.cpu.Prefetch(at) }
