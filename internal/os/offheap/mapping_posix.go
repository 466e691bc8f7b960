//go:build linux || darwin

package offheap

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// Map is mmap of the file that x describes, at offset in sys. Mappings fill the upper half of the Region from the top
// down; one that does not fit there lies outside the VM's range, and its address may be negative. Only a mapping from a
// snapshot comes with a Start.
func (m *Memory) Map(sys int, offset int64, x Mapping, extraFlags int) (_ Address, err error) {
	protection, flags := unix.PROT_READ, unix.MAP_SHARED|extraFlags
	if x.Writable {
		protection |= unix.PROT_WRITE
	}
	if x.Private {
		flags = unix.MAP_PRIVATE | extraFlags
	}
	x.Size = roundUp(x.Size, int64(vmem.SystemPageSize()))
	if x.Size <= 0 {
		return 0, unix.EINVAL
	}
	if err := m.guard.Charge(policy.OffHeap, x.cost()); err != nil {
		return 0, err
	}
	defer func() {
		if err != nil {
			m.guard.Refund(policy.OffHeap, x.cost())
		}
	}()
	m.mu.Lock()
	defer m.mu.Unlock()
	index, fits := len(m.inside), true
	if x.Start == 0 {
		x.Start, index, fits = m.findGap(x.Size)
	}
	if !fits {
		p, err := unix.MmapPtr(sys, offset, nil, uintptr(x.Size), protection, flags)
		if err != nil {
			return 0, err
		}
		x.Start = Address(uintptr(p)-uintptr(m.Base)) + m.Bias
		m.outside = append(m.outside, x)
		return x.Start, nil
	}
	if _, err := unix.MmapPtr(sys, offset, m.pointer(x.Start), uintptr(x.Size), protection, flags|unix.MAP_FIXED); err != nil {
		_ = m.reserve(x) // a failed fixed mapping may have left a hole in the range
		return 0, err
	}
	m.inside = slices.Insert(m.inside, index, x)
	return x.Start, nil
}

// cost is how much memory a mapping can take that is not the file's. A process may have only some tens of thousands of
// mappings, so none is free.
func (x Mapping) cost() int64 {
	const least = 256 << 10
	if x.Private {
		return max(x.Size, least)
	}
	return least
}

// Mappings lists those inside the Region, and those outside.
func (m *Memory) Mappings() (inside, outside []Mapping) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.inside), slices.Clone(m.outside)
}

// Unmap removes the mapping that starts at a.
func (m *Memory) Unmap(a Address) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	list, remove := &m.outside, m.unmap
	if m.Start <= a && a < m.End {
		list, remove = &m.inside, m.reserve
	}
	i := slices.IndexFunc(*list, func(x Mapping) bool { return x.Start == a })
	if i < 0 {
		return unix.EINVAL
	}
	if err := remove((*list)[i]); err != nil {
		return err
	}
	m.guard.Refund(policy.OffHeap, (*list)[i].cost())
	*list = slices.Delete(*list, i, i+1)
	return nil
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

// findGap returns the highest free place for size bytes, and its index in m.inside.
func (m *Memory) findGap(size int64) (a Address, index int, fits bool) {
	ceiling := m.End
	for _, next := range m.inside {
		if int64(ceiling-next.Start)-next.Size >= size {
			break
		}
		ceiling = next.Start
		index++
	}
	floor := max(m.state.committed, m.Start+(m.End-m.Start)/2)
	return ceiling - Address(size), index, int64(ceiling-floor) >= size
}

// reserve replaces a mapping by inaccessible pages, so that nothing else in the process is given the addresses.
func (m *Memory) reserve(x Mapping) error {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE | unix.MAP_FIXED
	_, err := unix.MmapPtr(-1, 0, m.pointer(x.Start), uintptr(x.Size), unix.PROT_NONE, flags)
	return err
}

func (m *Memory) unmap(x Mapping) error { return unix.MunmapPtr(m.pointer(x.Start), uintptr(x.Size)) }

// Close unmaps the files that lie outside the Region.
func (m *Memory) Close() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, x := range m.outside {
		err = errors.Join(err, m.unmap(x))
	}
	m.outside = nil
	return err
}
