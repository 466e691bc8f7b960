package vmem

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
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
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED_NOREPLACE
	const attempts = 1024
	claim := func(m Mapping) error {
		_, err := unix.MmapPtr(-1, 0, m.Start, uintptr(m.Size), unix.PROT_NONE, flags)
		return err
	}
	// The kernel cannot be asked for such a shape, so look below where it maps now.
	probe, err := Reserve(PageSize, PageSize)
	if err != nil {
		return Mapping{}, err
	}
	step := (size + align - 1) &^ (align - 1)
	m := Mapping{unsafe.Add(probe.Start, -int64(uint64(uintptr(probe.Start))%align)), size}
	err = cmp.Or(probe.Unmap(), error(unix.EEXIST))
	for i := 0; i < attempts && errors.Is(err, unix.EEXIST); i++ {
		m.Start = unsafe.Add(m.Start, -int64(2*step))
		err = claim(m.Part(0, gapStart))
		if err != nil {
			continue
		}
		err = claim(m.Part(gapEnd, size))
		if err == nil {
			return m, nil
		}
		err = cmp.Or(m.Part(0, gapStart).Unmap(), err)
	}
	return Mapping{}, fmt.Errorf("cannot reserve %d MiB of address space (see ulimit -v): %w", (size-gapEnd+gapStart)>>20, err)
}

// Commit makes the pages readable and writable. They cost memory only once touched.
func (m Mapping) Commit() error {
	if err := unix.Mprotect(m.Bytes(), unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return fmt.Errorf("cannot commit %d MiB: %w", m.Size>>20, err)
	}
	return nil
}

// Freeze makes the pages read-only.
func (m Mapping) Freeze() error { return unix.Mprotect(m.Bytes(), unix.PROT_READ) }

// Discard zeroes committed pages and gives their memory back to the system.
func (m Mapping) Discard() {
	if m.Size > 0 && unix.Madvise(m.Bytes(), unix.MADV_DONTNEED) != nil {
		clear(m.Bytes()) // locked pages cannot be discarded
	}
}

// Evict hints that the pages of a shared file mapping are no longer needed. Their contents stay the file's.
func Evict(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only a hint: the pages may be locked
}

// PreferHugePages hints that the pages will be used densely.
func (m Mapping) PreferHugePages() {
	_ = unix.Madvise(m.Bytes(), unix.MADV_HUGEPAGE) // only a hint: the kernel may lack the feature
}

// Unmap releases the address space.
func (m Mapping) Unmap() error {
	if m.Size == 0 {
		return nil
	}
	return unix.MunmapPtr(m.Start, uintptr(m.Size))
}

// MapCode makes m executable, and returns a second, writable view of the same memory.
func (m Mapping) MapCode() (Mapping, error) {
	view, err := m.mapCodeFile()
	if err == nil {
		return view, nil
	}
	// A filter may refuse memfd_create, and ulimit -f binds even a file in memory.
	if view, err = Reserve(m.Size, uint64(os.Getpagesize())); err != nil {
		return Mapping{}, err
	}
	if err := m.MakeCodeAnonymous(view, 0); err != nil {
		return Mapping{}, errors.Join(fmt.Errorf("cannot map the code cache: %w", err), view.Unmap())
	}
	return view, nil
}

func (m Mapping) mapCodeFile() (Mapping, error) {
	fd, err := unix.MemfdCreate("bromo-code", unix.MFD_CLOEXEC)
	if err != nil {
		return Mapping{}, err
	}
	defer func() { _ = unix.Close(fd) }() // the mappings keep the memory
	if err := unix.Ftruncate(fd, int64(m.Size)); err != nil {
		return Mapping{}, err
	}
	if _, err := unix.MmapPtr(fd, 0, m.Start, uintptr(m.Size), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED|unix.MAP_FIXED); err != nil {
		return Mapping{}, err
	}
	writable, err := unix.MmapPtr(fd, 0, nil, uintptr(m.Size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return Mapping{writable, m.Size}, err
}

// AvoidHugePages hints that the pages will be used sparsely.
func (m Mapping) AvoidHugePages() {
	_ = unix.Madvise(m.Bytes(), unix.MADV_NOHUGEPAGE) // only a hint: the kernel may lack the feature
}

// MapFile replaces the pages with part of a file: either executable, or writable with changes kept private.
// Discard brings such pages back to the file's content, not to zero.
func (m Mapping) MapFile(file *os.File, offset int64, executable bool) error {
	protection := unix.PROT_READ | unix.PROT_WRITE
	if executable {
		protection = unix.PROT_READ | unix.PROT_EXEC
	}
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
