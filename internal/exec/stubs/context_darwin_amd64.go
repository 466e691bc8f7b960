package stubs

import "unsafe"

// signalContext is the start of the __darwin_mcontext64 to which a ucontext_t points.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [2]uint64
	registers [16]uint64 // rax, rbx, rcx, rdx, rdi, rsi, rbp, rsp, r8 to r15
	pc        unsafe.Pointer
}

// Where it has each register, by the CPU's numbers, and where it has Thread.
//
//nolint:unused // as signalContext
const registerPlaces, threadPlace = "\x00\x02\x03\x01\x07\x06\x05\x04\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f", 15
