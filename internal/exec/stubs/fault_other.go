//go:build !(((linux || darwin) && (amd64 || arm64)) || (windows && amd64))

package stubs

import (
	"errors"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

// CatchFaults fails: this platform has no handler.
func CatchFaults(*arena.Arena) (stop func(), err error) { return func() {}, errors.ErrUnsupported }
