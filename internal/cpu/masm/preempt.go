package masm

import (
	"fmt"
	"runtime"
	"unsafe"
)

// All that Bromo knows of Go's runtime is in this file. A VM checks it when it starts.
//
// Go cannot interrupt generated code. To ask a goroutine to yield, its scheduler writes a sentinel above all addresses
// to the goroutine's stack guard, which the prologue of each Go function compares with the stack pointer. Generated code
// reads the same word, and answers by calling any Go function that has such a prologue.

// goroutine is how the runtime's record of a goroutine starts.
type goroutine struct {
	stackLow, stackHigh uintptr
	stackGuard          int64 // negative if it is a sentinel
}

// Poll jumps if sp is below the thread's limit, which it also is while the thread has a request,
// or if Go's scheduler wants the goroutine to yield.
func (a *Assembler) Poll(sp Register, slow Label) {
	a.Branch(Below, S64, sp, At(Thread, a.thread.Limit), slow)
	a.Branch(Less, S64, At(Goroutine, unsafe.Offsetof(goroutine{}.stackGuard)), Imm(0), slow)
}

// CheckGoRuntime fails unless the calling goroutine's record is laid out as Poll expects.
func CheckGoRuntime() error {
	if g, sp := readGoroutine(); !g.describes(sp) {
		return fmt.Errorf("this version of Bromo cannot run on %s, whose goroutines are laid out in another way", runtime.Version())
	}
	return nil
}

// describes reports whether the record fits a stack pointer: it lies in the stack, and the guard near the stack's end.
func (g goroutine) describes(sp uintptr) bool {
	const furthestGuard = 16 << 10
	guardFits := g.stackGuard < 0 || g.stackLow < uintptr(g.stackGuard) && uintptr(g.stackGuard) < min(g.stackHigh, g.stackLow+furthestGuard)
	return g.stackLow < sp && sp < g.stackHigh && guardFits
}

// NeverPreempted is the address of a record for the Goroutine register while the thread has no processor of Go's.
func NeverPreempted() unsafe.Pointer { return unsafe.Pointer(&neverPreempted) }

var neverPreempted goroutine

// ReleaseProcessor tells Go's scheduler that the goroutine is in a long system call. Until RegainProcessor, which the
// same function must call, nothing may grow the stack or touch Go's heap. The runtime promises to keep both names.
//
//go:linkname ReleaseProcessor runtime.entersyscallblock
func ReleaseProcessor()

// RegainProcessor ends what ReleaseProcessor began.
//
//go:linkname RegainProcessor runtime.exitsyscall
func RegainProcessor()
