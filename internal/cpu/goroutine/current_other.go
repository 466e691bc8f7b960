//go:build !amd64 && !arm64

package goroutine

import "unsafe"

// current knows no goroutine where no VM runs.
func current() unsafe.Pointer { return nil }
