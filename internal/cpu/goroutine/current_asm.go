//go:build amd64 || arm64

package goroutine

import "unsafe"

// current returns the runtime's record of the running goroutine.
func current() unsafe.Pointer
