//go:build amd64 || arm64

package cache

import "unsafe"

// Prefetch starts to load the line at an address, and does not wait for it.
//
//go:noescape
func Prefetch(at unsafe.Pointer)

// PrefetchRange is Prefetch for each line of some bytes, whose number is a positive multiple of LineSize.
//
//go:noescape
func PrefetchRange(at unsafe.Pointer, size uintptr)

// PrefetchEach is Prefetch for the first half a line at each of some offsets.
//
//go:noescape
func PrefetchEach(base unsafe.Pointer, offsets []uint64)
