//go:build linux || darwin

package offheap

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/vmem"
)

// Granularity divides the offset and the address of each mapping.
func Granularity() int { return vmem.SystemPageSize() }

func mmap(part filePart, x Mapping, at unsafe.Pointer, flags int) (unsafe.Pointer, error) {
	protection, sharing := unix.PROT_READ, unix.MAP_SHARED
	if x.Writable {
		protection |= unix.PROT_WRITE
	}
	if x.Private {
		sharing = unix.MAP_PRIVATE
	}
	return unix.MmapPtr(part.sys, part.offset, at, uintptr(x.Size), protection, sharing|flags|part.extraFlags)
}

func mapAnywhere(part filePart, x Mapping) (unsafe.Pointer, error) { return mmap(part, x, nil, 0) }

func (m *Memory) mapInside(part filePart, x Mapping) error {
	_, err := mmap(part, x, m.pointer(x.Start), unix.MAP_FIXED)
	if err != nil {
		_ = m.reserve(x) // a failed fixed mapping may have left a hole in the range
	}
	return err
}

// SyncPages writes changed pages of a mapping to their file.
func (m *Memory) SyncPages(a Address, n int64) error {
	return unix.Msync(m.bytes(a, n), unix.MS_SYNC)
}

// AdvisePages is madvise.
func (m *Memory) AdvisePages(a Address, n int64, advice int) error {
	return unix.Madvise(m.bytes(a, n), advice)
}

// PagesResident reports whether all of the pages are in memory.
func (m *Memory) PagesResident(a Address, n int64) (bool, error) {
	page := int64(unix.Getpagesize())
	pages := make([]byte, roundUp(n, page)/page)
	if err := mincore(m.bytes(a, n), pages); err != nil {
		return false, err
	}
	return !slices.ContainsFunc(pages, func(state byte) bool { return state&1 == 0 }), nil
}

// reserve replaces a mapping by inaccessible pages, so that nothing else in the process is given the addresses.
func (m *Memory) reserve(x Mapping) error {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE | unix.MAP_FIXED
	_, err := unix.MmapPtr(-1, 0, m.pointer(x.Start), uintptr(x.Size), unix.PROT_NONE, flags)
	return err
}

func (m *Memory) unmap(x Mapping) error { return unix.MunmapPtr(m.pointer(x.Start), uintptr(x.Size)) }
