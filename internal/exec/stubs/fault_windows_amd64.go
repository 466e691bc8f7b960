package stubs

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/os/signals"
)

// signalContext is the start of the system's CONTEXT.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [15]uint64
	registers [16]uint64
	pc        unsafe.Pointer
}

// Where it has each register, by the CPU's numbers, and where it has Thread.
//
//nolint:unused // as signalContext
const registerPlaces, threadPlace = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f", 15

func continuerAddress() uintptr

func interceptFaults() error {
	return signals.InterceptFaults(faultHandlerAddress(), continuerAddress())
}
