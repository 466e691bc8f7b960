//go:build !amd64 && !arm64

package cache

import "unsafe"

// Prefetch does nothing where no VM runs.
func Prefetch(unsafe.Pointer) {}

// PrefetchRange does nothing either.
func PrefetchRange(unsafe.Pointer, uintptr) {}

// PrefetchEach does nothing either.
func PrefetchEach(unsafe.Pointer, []uint64) {}
