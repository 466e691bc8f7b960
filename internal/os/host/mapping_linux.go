package host

import (
	"errors"
	"io/fs"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

type mapping struct {
	start Address
	size  int64 // whole pages

	path     string
	offset   int64
	writable bool
}

// MapFile maps a whole file read-only, until Unmap or Close, and returns its address and size.
// An empty file has the address 0.
func (h *Host) MapFile(path string) (a Address, size int64, err error) {
	if f := h.files[path]; f != nil && f.Backing != nil {
		a, err = h.memory.add(int(f.Backing.Fd()), f.Offset, mapping{size: int64(len(f.Data)), path: path}, unix.PROT_READ, unix.MAP_SHARED)
		return a, int64(len(f.Data)), err
	}
	fd, err := h.Open(WorkingDir, path, unix.O_RDONLY, 0)
	if err != nil {
		return 0, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	stat, err := h.Fstat(fd)
	if err == nil && stat.Size > 0 {
		a, err = h.Map(fd, 0, stat.Size, unix.PROT_READ, unix.MAP_SHARED)
	}
	if err = errors.Join(err, h.CloseFD(fd)); err != nil {
		return 0, 0, &fs.PathError{Op: "map", Path: path, Err: err}
	}
	return a, stat.Size, nil
}

// Map is mmap. Mappings fill the upper half of the Region from the top down; one that does not fit there lies
// outside the VM's range, and its address may be negative.
func (h *Host) Map(fd FD, offset, length int64, protection, flags int) (Address, error) {
	x := mapping{size: length, path: h.pathOf(fd), offset: offset, writable: protection&unix.PROT_WRITE != 0}
	return With(h, fd, func(sys int) (Address, error) { return h.memory.add(sys, offset, x, protection, flags) })
}

// add makes a mapping, and finds a place for it unless it comes from a snapshot with one.
func (m *memory) add(sys int, offset int64, x mapping, protection, flags int) (Address, error) {
	if x.size = roundUp(x.size, int64(unix.Getpagesize())); x.size <= 0 {
		return 0, unix.EINVAL
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	index, fits := len(m.inside), true
	if x.start == 0 {
		x.start, index, fits = m.findGap(x.size)
	}
	if !fits {
		p, err := unix.MmapPtr(sys, offset, nil, uintptr(x.size), protection, flags)
		if err != nil {
			return 0, err
		}
		x.start = Address(uintptr(p) - uintptr(m.Base))
		m.outside = append(m.outside, x)
		return x.start, nil
	}
	if _, err := unix.MmapPtr(sys, offset, m.pointer(x.start), uintptr(x.size), protection, flags|unix.MAP_FIXED); err != nil {
		_ = m.reserve(x) // a failed fixed mapping may have left a hole in the range
		return 0, err
	}
	m.inside = slices.Insert(m.inside, index, x)
	return x.start, nil
}

// Unmap removes the mapping that starts at a.
func (h *Host) Unmap(a Address) error {
	m := &h.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	list, remove := &m.outside, m.unmap
	if m.Start <= a && a < m.End {
		list, remove = &m.inside, m.reserve
	}
	i := slices.IndexFunc(*list, func(x mapping) bool { return x.start == a })
	if i < 0 {
		return unix.EINVAL
	}
	if err := remove((*list)[i]); err != nil {
		return err
	}
	*list = slices.Delete(*list, i, i+1)
	return nil
}

// SyncPages writes changed pages of a mapping to their file.
func (h *Host) SyncPages(a Address, n int64) error {
	return unix.Msync(h.memory.bytes(a, n), unix.MS_SYNC)
}

// AdvisePages is madvise.
func (h *Host) AdvisePages(a Address, n int64, advice int) error {
	return unix.Madvise(h.memory.bytes(a, n), advice)
}

// PagesResident reports whether all of the pages are in memory.
func (h *Host) PagesResident(a Address, n int64) (bool, error) {
	page := int64(unix.Getpagesize())
	pages := make([]byte, roundUp(n, page)/page)
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(h.memory.pointer(a)), uintptr(n), uintptr(unsafe.Pointer(unsafe.SliceData(pages))))
	if errno != 0 {
		return false, errno
	}
	return !slices.ContainsFunc(pages, func(state byte) bool { return state&1 == 0 }), nil
}

// findGap returns the highest free place for size bytes, and its index in m.inside.
func (m *memory) findGap(size int64) (a Address, index int, fits bool) {
	ceiling := m.End
	for _, next := range m.inside {
		if int64(ceiling-next.start)-next.size >= size {
			break
		}
		ceiling = next.start
		index++
	}
	floor := max(m.state.committed, m.Start+(m.End-m.Start)/2)
	return ceiling - Address(size), index, int64(ceiling-floor) >= size
}

func (m *memory) lowestMapping() Address {
	if len(m.inside) == 0 {
		return m.End
	}
	return m.inside[len(m.inside)-1].start
}

// reserve replaces a mapping by inaccessible pages, so that nothing else in the process is given the addresses.
func (m *memory) reserve(x mapping) error {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED
	_, err := unix.MmapPtr(-1, 0, m.pointer(x.start), uintptr(x.size), unix.PROT_NONE, flags)
	return err
}

func (m *memory) unmap(x mapping) error { return unix.MunmapPtr(m.pointer(x.start), uintptr(x.size)) }

func (m *memory) unmapOutside() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, x := range m.outside {
		err = errors.Join(err, m.unmap(x))
	}
	m.outside = nil
	return err
}
