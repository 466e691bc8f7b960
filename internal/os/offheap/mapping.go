//go:build linux || darwin || windows

package offheap

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// Map is mmap of the file that x describes, at offset in sys. Mappings fill the upper half of the Region from the top
// down; one that does not fit there lies outside the VM's range, and its address may be negative. Only a mapping from a
// snapshot comes with a Start.
func (m *Memory) Map(sys int, offset int64, x Mapping, extraFlags int) (_ Address, err error) {
	part := filePart{sys, offset, extraFlags}
	x.Size = roundUp(x.Size, int64(vmem.SystemPageSize()))
	if x.Size <= 0 {
		return 0, posix.EINVAL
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
	index, fits, isRestored := len(m.inside), true, x.Start != 0
	if !isRestored {
		x.Start, index, fits = m.findGap(x.room())
	}
	if fits {
		if err := m.mapInside(part, x); err == nil {
			m.inside = slices.Insert(m.inside, index, x)
			return x.Start, nil
		} else if !errors.Is(err, vmem.ErrOccupied) || isRestored {
			return 0, err
		}
	}
	p, err := mapAnywhere(part, x)
	if err != nil {
		return 0, err
	}
	x.Start = Address(uintptr(p)-uintptr(m.Base)) + m.Bias
	m.outside = append(m.outside, x)
	return x.Start, nil
}

// filePart is where a Mapping's content starts, and how else it is mapped.
type filePart struct {
	sys        int
	offset     int64
	extraFlags int
}

// room is how much address space a mapping takes.
func (x Mapping) room() int64 { return roundUp(x.Size, int64(Granularity())) }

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
		return posix.EINVAL
	}
	if err := remove((*list)[i]); err != nil {
		return err
	}
	m.guard.Refund(policy.OffHeap, (*list)[i].cost())
	*list = slices.Delete(*list, i, i+1)
	return nil
}

// findGap returns the highest free place for size bytes, and its index in m.inside.
func (m *Memory) findGap(size int64) (a Address, index int, fits bool) {
	ceiling := m.End
	for _, next := range m.inside {
		if int64(ceiling-next.Start)-next.room() >= size {
			break
		}
		ceiling = next.Start
		index++
	}
	floor := max(m.state.committed, m.Start+(m.End-m.Start)/2)
	return ceiling - Address(size), index, int64(ceiling-floor) >= size
}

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
