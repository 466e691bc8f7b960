package cabi

// Arm's convention, AAPCS64. The macro-assembler's SP is an ordinary register here, which C keeps. Inside a frame it
// equals the CPU's stack pointer, so nothing may be pushed.

import (
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/arm64"
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
)

// Machine is the CPU's number in an ELF header.
const Machine = 183

const integerArguments, vectorArguments, integerResult = 8, 8, 0

// integerInputs also counts x8, which points at the room for a large result.
const integerInputs = 9

// The types of the JDK's VMStorage that differ between CPUs.
const stackStorage, placeholderStorage = 2, 3

const (
	result        = arm64.X0
	temp, target  = arm64.X9, arm64.X10 // carry no argument
	leafResult    = arm64.X13
	frameTemp     = arm64.X14
	record, slots = arm64.X22, arm64.X23 // survive a call of C, as Base does
)

// Offsets in a ucontext_t.
const savedFirst, savedSecond, savedThird, savedSP, savedPC = 184, 192, 200, 432, 440

// pushedByCall is what a call takes of the stack.
const pushedByCall = 0

// integers are in the order of Frame.Integers.
func integers() []Register {
	return []Register{arm64.X0, arm64.X1, arm64.X2, arm64.X3, arm64.X4, arm64.X5, arm64.X6, arm64.X7, arm64.X8}
}

func results() []Location {
	return []Location{{Integer, 0}, {Integer, 1}, {Vector, 0}, {Vector, 1}, {Vector, 2}, {Vector, 3}}
}

// StartAt starts with a va_list that was passed as an argument.
func (v *Variadic) StartAt(address uintptr) {
	const vectorSize = 16
	list := *(**struct {
		stack, integersEnd, vectorsEnd uintptr
		integer, vector                int32 // from the ends
	})(unsafe.Pointer(&address))
	v.integers, v.stack = run{list.integersEnd + uintptr(list.integer), list.integersEnd, wordSize}, list.stack
	v.vectors = run{list.vectorsEnd + uintptr(list.vector), list.vectorsEnd, vectorSize}
}

// eachKept adds the two registers of C's that any macro may change.
func eachKept(kept []Register, visit func(r Register, at Address)) {
	for i, r := range slices.Concat(kept, []Register{SP, arm64.X27}) {
		visit(r, At(FP, -wordSize*(i+1)))
	}
}

// enterFrame starts a C function's frame, and saves some registers in it.
func enterFrame(a *Assembler, kept ...Register) {
	cpu, size := a.CPU(), int32(wordSize*(len(kept)+2)+15)&^15
	cpu.GetSP(frameTemp)
	cpu.Sub(S64, frameTemp, frameTemp, Imm(size+2*wordSize))
	cpu.SetSP(frameTemp)
	cpu.StorePair(S64, FP, arm64.LR, At(frameTemp, size))
	cpu.Add(S64, FP, frameTemp, Imm(size))
	eachKept(kept, func(r Register, at Address) { a.Move(S64, at, r) })
	a.Move(S64, SP, frameTemp)
}

// reserve makes room at SP, and aligns that.
func reserve(a *Assembler, bytes int32) {
	a.Compute(Sub, S64, SP, Imm(bytes))
	a.Compute(And, S64, SP, Imm(-16))
	a.CPU().SetSP(SP)
}

func leaveFrame(a *Assembler, kept ...Register) {
	cpu := a.CPU()
	eachKept(kept, func(r Register, at Address) { a.Move(S64, r, at) })
	cpu.Add(S64, frameTemp, FP, Imm(2*wordSize))
	cpu.LoadPair(S64, FP, arm64.LR, At(FP, 0))
	cpu.SetSP(frameTemp)
}

func callC(a *Assembler, function Operand) {
	if function != target {
		a.Move(S64, target, function)
	}
	a.CPU().Blr(target)
}

func returnToC(a *Assembler) { a.CPU().Ret() }

// EmitInPlace writes a stub that compiled code calls, and that runs C on the Java stack. There is no Call, so the slots
// are given. The result is left where Java expects it, and the caller writes the return.
func (d *Downcall) EmitInPlace(a *Assembler, first Address) {
	const goSP = record
	a.PushReturnAddress()
	a.Enter()
	a.LoadAddress(S64, slots, first)
	a.CPU().GetSP(goSP)
	d.reserveStack(a)
	d.call(a)
	a.CPU().SetSP(goSP)
	a.Leave()
}

// LeafRegisters are this platform's.
func LeafRegisters() Leaf {
	return Leaf{Arguments: [5]Register(integers()), Result: leafResult, Temp: arm64.X11, Other: arm64.X12, Float: arm64.V0}
}

// EmitCall has a leaf call a C function, which destroys every register but one.
func EmitCall(a *Assembler, function uintptr, kept Register) {
	enterFrame(a, kept)
	callAddress(a, function)
	leaveFrame(a, kept)
}

// EmitReturn ends a leaf.
func EmitReturn(a *Assembler) {
	a.Move(S64, result, leafResult)
	returnToC(a)
}

// EmitKeepingRegisters writes a whole C function, whose body may destroy every register but the frame pointer.
func EmitKeepingRegisters(a *Assembler, body func()) {
	kept := []Register{Thread, Base, record, slots, Elements, Goroutine, Scratch}
	floats := func(move func(size Size, first, second Operand, at Address)) {
		a.CPU().GetSP(frameTemp)
		for i := range 4 {
			move(S64, Float(8+2*i), Float(9+2*i), At(frameTemp, 2*wordSize*i))
		}
	}
	enterFrame(a, kept...)
	reserve(a, 8*wordSize)
	floats(a.CPU().StorePair)
	body()
	floats(a.CPU().LoadPair)
	leaveFrame(a, kept...)
	EmitReturn(a)
}

// EmitInvoke is Invoke for generated code that runs inside such a function. The CPU's stack pointer is still that
// function's, and C keeps the Java stack's. Meanwhile a safepoint may have freed code, as for LeaveGoStack.
func EmitInvoke(a *Assembler, stub, call Register, _, _ Address) {
	a.Move(S64, target, stub)
	a.Move(S64, arm64.X0, call)
	callC(a, target)
	a.CPU().Isb()
}
