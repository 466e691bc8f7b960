//go:build amd64 || arm64

package cabi

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
)

// shadowSpace is what a caller leaves free between the return address and the arguments on the stack.
const shadowSpace = 0

// callGo passes the Frame at SP to Serve.
func (t *Thunk) callGo(a *Assembler) {
	a.Move(S64, integers()[0], Imm(t.serveAddress()))
	a.Move(S64, integers()[1], SP)
	a.Move(S32, integers()[3], Imm(0)) // no context for tracebacks
	callAddress(a, t.CrossCall)
}

// serveAddress is that of the code of a function that captures nothing.
func (t *Thunk) serveAddress() uintptr { return **(**uintptr)(unsafe.Pointer(&t.Serve)) }

// Emit writes the handler.
func (h *CrashHandler) Emit(a *Assembler) {
	const code, faultAddress = 8, 16 // in siginfo_t
	signal, info, context := integers()[0], integers()[1], integers()[2]
	pass, sp := a.NewLabel(), At(target, unsafe.Offsetof(Call{}.SP))
	a.Branch(LessEqual, S32, At(info, code), Imm(0), pass) // sent by a process
	enterFrame(a, signal, info, context)
	reserve(a, 0)
	h.find(a)
	a.Move(S64, target, result)
	leaveFrame(a, signal, info, context)
	a.Branch(Equal, S64, target, Imm(0), pass)
	a.Branch(Equal, S64, sp, Imm(0), pass)

	copyTo := func(saved int, from Operand) {
		a.Move(S64, temp, from)
		a.Move(S64, At(context, saved), temp)
	}
	copyTo(savedFirst, signal)
	copyTo(savedSecond, At(context, savedPC))
	copyTo(savedThird, At(info, faultAddress))
	copyTo(savedPC, Imm(h.Door))
	copyTo(savedSP, sp)
	a.Compute(Sub, S64, At(context, savedSP), Imm(pushedByCall))
	a.Move(S64, sp, Imm(0))
	returnToC(a)

	a.Bind(pass)
	a.Move(S32, signal, signal)
	a.Move(S64, temp, Imm(h.Previous))
	a.JumpTo(Indexed(temp, signal, wordSize, 0))
}
