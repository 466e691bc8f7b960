//go:build !amd64 && !arm64

package stubs

import (
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Supported reports whether code can be generated for this CPU.
const Supported = false

func trampoline(*thread.Thread, frame.Address, frame.Address, uintptr, uintptr, uintptr, frame.Address, int, frame.Address) {
	panic("stubs: no trampoline for this CPU")
}

func reenter(frame.Address, uintptr, uintptr) int { panic("stubs: no trampoline for this CPU") }
