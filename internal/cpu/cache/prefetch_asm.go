//go:build amd64 || arm64

package cache

import "unsafe"

// Prefetch starts to load the line at an address, and does not wait for it.
//
//go:noescape
func Prefetch(at unsafe.Pointer)
