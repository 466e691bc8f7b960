//go:build linux || darwin

package vmem

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
)

// Reserve claims size inaccessible bytes of address space, at a multiple of align.
func Reserve(size, align uint64) (Mapping, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size+align), unix.PROT_NONE, flags)
	if err != nil {
		return Mapping{}, fmt.Errorf("cannot reserve %d MiB of address space (see ulimit -v): %w", size>>20, err)
	}
	// Take the highest aligned part: the kernel maps downwards, so reservations then pack with no gaps.
	all := Mapping{start, size + align}
	skip := align - uint64(uintptr(start))%align
	return all.Part(skip, skip+size), errors.Join(all.Part(0, skip).Unmap(), all.Part(skip+size, all.Size).Unmap())
}

// AddressLimit is the most address space that the process may have.
func AddressLimit() uint64 {
	limit := unix.Rlimit{Cur: math.MaxUint64}
	_ = unix.Getrlimit(unix.RLIMIT_AS, &limit) // it fails only for an unknown resource
	return limit.Cur
}

// ReserveAround is Reserve, but for the pages between two offsets, which stay free for anyone.
func ReserveAround(size, gapStart, gapEnd, align uint64) (Mapping, error) {
	const attempts = 1024
	// The kernel cannot be asked for such a shape, so look below where it maps now.
	probe, err := Reserve(PageSize, PageSize)
	if err != nil {
		return Mapping{}, err
	}
	step := (size + align - 1) &^ (align - 1)
	place := uint64(uintptr(probe.Start)) &^ (align - 1)
	err = cmp.Or(probe.Unmap(), error(unix.EEXIST))
	for i := 0; i < attempts && errors.Is(err, unix.EEXIST); i++ {
		var m Mapping
		place -= 2 * step
		if m, err = ReserveAt(place, size, gapStart, gapEnd); err == nil {
			return m, nil
		}
	}
	return Mapping{}, fmt.Errorf("cannot reserve %d MiB of address space (see ulimit -v): %w", (size-gapEnd+gapStart)>>20, err)
}

// ReserveAt is ReserveAround for one place, which must be free.
func ReserveAt(place, size, gapStart, gapEnd uint64) (Mapping, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	m := Mapping{unsafe.Add(nil, place), size}
	if err := m.Part(0, gapStart).claim(unix.PROT_NONE, flags); err != nil {
		return Mapping{}, err
	}
	if err := m.Part(gapEnd, size).claim(unix.PROT_NONE, flags); err != nil {
		return Mapping{}, cmp.Or(m.Part(0, gapStart).Unmap(), err)
	}
	return m, nil
}

// claim maps pages that should be free, and fails with EEXIST if the kernel would put them elsewhere.
func (m Mapping) claim(protection, flags int) error {
	start, err := unix.MmapPtr(-1, 0, m.Start, uintptr(m.Size), protection, flags)
	if err == nil && start != m.Start {
		return cmp.Or(Mapping{start, m.Size}.Unmap(), error(unix.EEXIST))
	}
	return err
}

// Commit makes the pages readable and writable. They cost memory only once touched.
func (m Mapping) Commit() error {
	m.checkAligned()
	if err := unix.Mprotect(m.Bytes(), unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return fmt.Errorf("cannot commit %d MiB: %w", m.Size>>20, err)
	}
	return nil
}

// Freeze makes the pages read-only.
func (m Mapping) Freeze() error {
	m.checkAligned()
	return unix.Mprotect(m.Bytes(), unix.PROT_READ)
}

// Evict hints that the pages of a shared file mapping are no longer needed. Their contents stay the file's.
func Evict(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only a hint: the pages may be locked
}

// Unmap releases the address space.
func (m Mapping) Unmap() error {
	if m.Size == 0 {
		return nil
	}
	return unix.MunmapPtr(m.Start, uintptr(m.Size))
}

// MapFile replaces the pages with part of a file, and keeps changes private. Discard is not for such pages.
func (m Mapping) MapFile(file *os.File, offset int64) error {
	return m.mapFile(file, offset, unix.PROT_READ|unix.PROT_WRITE)
}

func (m Mapping) mapFile(file *os.File, offset int64, protection int) error {
	m.checkAligned()
	Mapping{Size: uint64(offset)}.checkAligned()
	_, err := unix.MmapPtr(int(file.Fd()), offset, m.Start, uintptr(m.Size), protection, unix.MAP_PRIVATE|unix.MAP_FIXED|unix.MAP_NORESERVE)
	return err
}

// MapWhole maps a file for reading.
func MapWhole(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
}

// UnmapWhole undoes MapWhole.
func UnmapWhole(data []byte) error { return unix.Munmap(data) }

func (c Code) copyFile(file *os.File, offset int64, size uint64) error {
	code := make([]byte, size)
	if _, err := file.ReadAt(code, offset); err != nil {
		return err
	}
	return c.Write(0, code)
}

// checkAligned refuses what a kernel with Apple's pages would refuse, or would round to more than was meant.
func (m Mapping) checkAligned() {
	if apple.Rules && (uint64(uintptr(m.Start))|m.Size)%PageSize != 0 {
		panic(fmt.Sprintf("vmem: %#x bytes at %p are not whole pages", m.Size, m.Start))
	}
}
