package masm

import "github.com/bromovm/bromo/internal/cpu/arm64"

// The generated half of rule R2. The trampoline calls the call stub, so the address after that call, its landing
// point, is in the link register. The CPU's stack pointer never leaves the trampoline's frame. For a runtime call,
// generated code restores Go's frame pointer and jumps to the landing point, as if the call had returned.

// SetThread does what the trampoline does for the registers that generated code never sets.
func (a *Assembler) SetThread(block Operand) {
	a.Move(S64, Thread, block)
	a.Move(S64, Elements, At(Thread, a.thread.Base))
	a.Compute(Add, S64, Elements, Imm(ElementsOffset))
}

// TakeLanding remembers the trampoline's return address.
func (a *Assembler) TakeLanding() { a.Move(S64, At(Thread, a.thread.Landing), arm64.LR) }

// LeaveGoStack remembers the goroutine's frame. It may have moved since last time. So may code have been freed and
// written anew, which takes a safepoint, and the processor must not go on with what it had fetched before that.
func (a *Assembler) LeaveGoStack() {
	a.Move(S64, At(Thread, a.thread.GoBP), FP)
	a.cpu.Isb()
}

func (a *Assembler) loadLanding() {
	a.Move(S64, FP, At(Thread, a.thread.GoBP))
	a.Move(S64, arm64.LR, At(Thread, a.thread.Landing))
}

// Land goes to the trampoline with the last Request.
func (a *Assembler) Land() {
	a.loadLanding()
	a.cpu.Br(arm64.LR)
}

// ReturnToGo ends the trampoline's call, with a return that pairs with it in the CPU's predictor.
func (a *Assembler) ReturnToGo() {
	a.Request(0)
	a.loadLanding()
	a.cpu.Ret()
}
