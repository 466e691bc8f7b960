package cabi

// Microsoft's convention for x86-64. The first four arguments have a register each by their position, whether they are
// integers or not, and the caller leaves room for them on the stack:
//
//	sp+40   the fifth argument
//	sp+8    the shadow space, which is the callee's
//	sp      the return address
//
// A callee must also keep rsi, rdi and xmm6 to xmm15. That leaves a leaf too few registers, so there are none.

import (
	"slices"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/x86"
)

// Machine is the CPU's number in an ELF header.
const Machine = 0

const integerArguments, integerInputs, vectorArguments, integerResult, shadowSpace = 4, 4, 4, 6, 32

// The types of the JDK's VMStorage that differ between CPUs.
const stackStorage, placeholderStorage = 3, 4

const (
	result        = x86.RAX
	temp, target  = x86.R10, x86.R11 // carry no argument
	record, slots = x86.RBX, x86.R13 // survive a call of C, as Base does
)

// integers are in the order of Frame.Integers, where the thunk also puts the first two arguments from the stack.
func integers() []Register { return []Register{x86.RCX, x86.RDX, x86.R8, x86.R9, temp, target, result} }

func results() []Location { return []Location{{Integer, integerResult}, {Vector, 0}} }

// StartAt starts with a va_list that was passed as an argument.
func (v *Variadic) StartAt(address uintptr) { *v = Variadic{stack: address} }

// callGo passes the Frame above the shadow space to CrossCall, which is a callback of package syscall.
func (t *Thunk) callGo(a *Assembler) {
	for i := range int32(2) {
		a.Move(S64, temp, At(FP, 2*wordSize+shadowSpace+i*wordSize))
		a.Move(S64, At(SP, shadowSpace+int32(unsafe.Offsetof(Frame{}.Integers))+(integerArguments+i)*wordSize), temp)
	}
	a.LoadAddress(S64, integers()[0], At(SP, shadowSpace))
	callAddress(a, t.CrossCall)
}

// LeafRegisters are this platform's, as far as it has them.
func LeafRegisters() Leaf {
	return Leaf{Arguments: [5]Register{x86.RCX, x86.RDX, x86.R8, x86.R9}, Result: result, Temp: target}
}

// EmitCall is for leaves.
func EmitCall(*Assembler, uintptr, Register) { panic("cabi: this convention has no leaves") }

// EmitKeepingRegisters writes a whole C function, whose body may destroy every register but the stack pointer.
func EmitKeepingRegisters(a *Assembler, body func()) {
	const firstKept, vectors, vectorSize = 6, 10, 16
	const room = vectors*vectorSize + wordSize // which aligns the stack
	kept := []Register{x86.RBP, x86.RBX, x86.RSI, x86.RDI, x86.R12, x86.R13, x86.R14, x86.R15}
	for _, r := range kept {
		a.Push(r)
	}
	a.Compute(Sub, S64, SP, Imm(room))
	for i := range vectors {
		a.MoveVector(At(SP, i*vectorSize), Float(firstKept+i))
	}
	body()
	for i := range vectors {
		a.MoveVector(Float(firstKept+i), At(SP, i*vectorSize))
	}
	a.Compute(Add, S64, SP, Imm(room))
	for _, r := range slices.Backward(kept) {
		a.Pop(r)
	}
	a.Return()
}
