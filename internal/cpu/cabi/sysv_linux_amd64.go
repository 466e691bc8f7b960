package cabi

// The System V convention for x86-64.

import (
	"slices"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/x86"
)

// Machine is the CPU's number in an ELF header.
const Machine = 62

const integerArguments, integerInputs, vectorArguments, integerResult = 6, 6, 8, 6

// The types of the JDK's VMStorage that differ between CPUs.
const stackStorage, placeholderStorage = 3, 4

// Offsets in a ucontext_t.
const savedFirst, savedSecond, savedThird, savedSP, savedPC = 104, 112, 136, 160, 168

// pushedByCall is what a call takes of the stack.
const pushedByCall = wordSize

const (
	rax, rcx, rdx, rsi, rdi = x86.RAX, x86.RCX, x86.RDX, x86.RSI, x86.RDI
	result                  = rax
	temp, target            = x86.R10, x86.R11 // carry no argument
	record, slots           = x86.RBX, x86.R13 // survive a call of C, as Base does
)

// integers are in the order of Frame.Integers. Before a variadic call, rax counts the vector registers.
func integers() []Register { return []Register{rdi, rsi, rdx, rcx, x86.R8, x86.R9, rax} }

func results() []Location {
	return []Location{{Integer, integerResult}, {Integer, int32(slices.Index(integers(), rdx))}, {Vector, 0}, {Vector, 1}}
}

// StartAt starts with a va_list that was passed as an argument.
func (v *Variadic) StartAt(address uintptr) {
	const vectorsAt, vectorSize = integerArguments * wordSize, 16
	list := *(**struct {
		integer, vector uint32
		stack, saved    uintptr
	})(unsafe.Pointer(&address))
	v.integers, v.stack = run{list.saved + uintptr(list.integer), list.saved + vectorsAt, wordSize}, list.stack
	v.vectors = run{list.saved + uintptr(list.vector), list.saved + vectorsAt + vectorArguments*vectorSize, vectorSize}
}

// LeafRegisters are this platform's.
func LeafRegisters() Leaf {
	return Leaf{Arguments: [5]Register(integers()), Result: rax, Temp: x86.R9, Other: x86.R11, Float: x86.X0}
}

// EmitCall has a leaf call a C function, which destroys every register but one.
func EmitCall(a *Assembler, function uintptr, kept Register) {
	a.Push(kept)
	callAddress(a, function)
	a.Pop(kept)
}

// EmitKeepingRegisters writes a whole C function, whose body may destroy every register but the stack pointer.
func EmitKeepingRegisters(a *Assembler, body func()) {
	kept := []Register{x86.RBP, x86.RBX, x86.R12, x86.R13, x86.R14, x86.R15, rdi} // the last aligns the stack
	for _, r := range kept {
		a.Push(r)
	}
	body()
	for _, r := range slices.Backward(kept) {
		a.Pop(r)
	}
	a.Return()
}
