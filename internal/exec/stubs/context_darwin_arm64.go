package stubs

import "unsafe"

// signalContext is the start of the __darwin_mcontext64 to which a ucontext_t points.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [2]uint64
	registers [32]uint64 // x0 to x30, and sp
	pc        unsafe.Pointer
}
