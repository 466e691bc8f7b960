//go:build amd64 || arm64

package stubs

import (
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Supported reports whether code can be generated for this CPU.
const Supported = true

func trampoline(t *thread.Thread, wrapper, result frame.Address, resultType, method, entry uintptr,
	parameters frame.Address, count int, block frame.Address)

//nolint:unused // as serve
func reenter(block frame.Address, resume, goroutine uintptr) (routine int)
