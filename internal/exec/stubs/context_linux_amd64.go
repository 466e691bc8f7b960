package stubs

import "unsafe"

// signalContext is the start of the kernel's ucontext_t.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [5]uint64
	registers [16]uint64 // r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp
	pc        unsafe.Pointer
}

// Where it has each register, by the CPU's numbers, and where it has Thread.
//
//nolint:unused // as signalContext
const registerPlaces, threadPlace = "\x0d\x0e\x0c\x0b\x0f\x0a\x09\x08\x00\x01\x02\x03\x04\x05\x06\x07", 7
