package masm

// All that Bromo knows of Go's runtime is in this file, and a test in package stubs fails if a release changes it.
//
// Go cannot interrupt generated code. To ask a goroutine to yield, its scheduler writes a sentinel to the
// goroutine's stack guard, which the prologue of each Go function compares with the stack pointer. Generated code
// reads the same word, and answers by calling any Go function that has such a prologue.
const (
	stackGuardOffset = 16    // of g.stackguard0
	stackPreempt     = -1314 // runtime.stackPreempt
)

// Poll jumps if sp is below the thread's limit, which it also is while the thread has a request,
// or if Go's scheduler wants the goroutine to yield.
func (a *Assembler) Poll(sp Register, slow Label) {
	a.Branch(Below, S64, sp, At(Thread, a.thread.Limit), slow)
	a.Branch(Equal, S64, At(Goroutine, stackGuardOffset), Imm(stackPreempt), slow)
}
