package stubs

import "unsafe"

// signalContext is the start of the kernel's ucontext_t.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [23]uint64
	registers [32]uint64 // x0 to x30, and sp
	pc        unsafe.Pointer
}
