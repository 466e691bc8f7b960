// Package vmem reserves, commits and releases virtual memory outside Go's heap.
package vmem

import (
	"errors"
	"os"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/apple"
)

// ErrOccupied says that the system cannot put a file among reserved pages, because some near them are in use.
var ErrOccupied = errors.New("the addresses cannot be freed for a file")

// Mapping is a run of pages.
type Mapping struct {
	Start unsafe.Pointer
	Size  uint64
}

// Part returns the pages of m from one offset up to another.
func (m Mapping) Part(from, to uint64) Mapping {
	return Mapping{unsafe.Add(m.Start, from), to - from}
}

// Bytes views the mapping as a slice.
func (m Mapping) Bytes() []byte { return unsafe.Slice((*byte)(m.Start), m.Size) }

// PageUp rounds a size or an offset up to whole pages.
func PageUp(n uint64) uint64 { return (n + PageSize - 1) &^ (PageSize - 1) }

// SystemPageSize is the size of the kernel's pages, which is at most PageSize.
func SystemPageSize() int {
	if apple.Rules {
		return PageSize
	}
	return os.Getpagesize()
}
