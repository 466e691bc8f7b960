//go:build !arm64

package masm

// The generated half of rule R2. The trampoline calls the call stub, so the address after that call, its landing
// point, is on top of the goroutine's stack. Generated code takes it off, and runs on the Java stack. For a runtime
// call it jumps to the landing point on the goroutine's stack, which then looks as if the call had returned.

// SetThread does what the trampoline does for the registers that generated code never sets.
func (a *Assembler) SetThread(block Operand) { a.Move(S64, Thread, block) }

// TakeLanding removes the trampoline's return address from the goroutine's stack, and remembers it.
func (a *Assembler) TakeLanding() { a.cpu.Pop(At(Thread, a.thread.Landing)) }

// LeaveGoStack remembers the goroutine's stack. It may have moved since last time.
func (a *Assembler) LeaveGoStack() {
	a.cpu.Mov(S64, At(Thread, a.thread.GoSP), SP)
	a.cpu.Mov(S64, At(Thread, a.thread.GoBP), FP)
}

func (a *Assembler) enterGoStack() {
	a.cpu.Mov(S64, SP, At(Thread, a.thread.GoSP))
	a.cpu.Mov(S64, FP, At(Thread, a.thread.GoBP))
}

// Land goes to the trampoline with the last Request.
func (a *Assembler) Land() {
	a.enterGoStack()
	a.cpu.JmpTo(At(Thread, a.thread.Landing))
}

// ReturnToGo ends the trampoline's call, with a return that pairs with it in the CPU's predictor.
func (a *Assembler) ReturnToGo() {
	a.Request(0)
	a.enterGoStack()
	a.cpu.Push(At(Thread, a.thread.Landing))
	a.cpu.Ret()
}
