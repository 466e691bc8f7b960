//go:build !amd64

package jit

import "github.com/bromovm/bromo/internal/jit/backend"

// newTarget has no back end to give. No VM starts on this CPU.
func newTarget(bool) backend.Target { return nil }
