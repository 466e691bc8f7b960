//go:build linux || windows

package cabi

// What the conventions for x86-64 share.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
)

// enterFrame starts a C function's frame, and saves some registers in it.
func enterFrame(a *Assembler, kept ...Register) {
	a.Enter()
	for _, r := range kept {
		a.Push(r)
	}
}

// reserve makes room at SP, and aligns that.
func reserve(a *Assembler, bytes int32) {
	a.Compute(Sub, S64, SP, Imm(bytes))
	a.Compute(And, S64, SP, Imm(-16))
}

func leaveFrame(a *Assembler, kept ...Register) {
	for i, r := range kept {
		a.Move(S64, r, At(FP, -wordSize*(i+1)))
	}
	a.Leave()
}

func callC(a *Assembler, function Operand) { a.CallTo(function) }

func returnToC(a *Assembler) { a.Return() }

// EmitInPlace writes a stub that compiled code calls, and that runs C on the Java stack. There is no Call, so the slots
// are given. The result is left where Java expects it, and the caller writes the return.
func (d *Downcall) EmitInPlace(a *Assembler, first Address) {
	a.Enter()
	a.LoadAddress(S64, slots, first)
	d.reserveStack(a)
	d.call(a)
	a.Leave()
}

// EmitReturn ends a leaf.
func EmitReturn(a *Assembler) { a.Return() }

// EmitInvoke is Invoke for generated code that runs inside such a function. Two words say where that function's stack
// pointer was, and where the Java stack's is.
func EmitInvoke(a *Assembler, stub, call Register, systemSP, javaSP Address) {
	a.Move(S64, integers()[0], call)
	a.Move(S64, SP, systemSP)
	a.CallTo(stub)
	a.Move(S64, SP, javaSP)
}
