package vmem

// Windows manages address space in allocations. A call cannot span two of them, an allocation is released only whole, and
// a view of a file is an allocation of its own. So a large reservation is made of several, and a view is placed in one by
// releasing it and reserving again what lies on either side. Ranges lie where the system allocates nothing by itself, so
// nobody takes the addresses meanwhile.

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/win32"
)

// placing keeps one VM from taking addresses that another has released for a moment.
var placing sync.Mutex

// largestAllocation divides the offsets at which a range's parts begin.
const largestAllocation = 4 << 30

// The states and types of pages that package windows lacks.
const memFree, memMapped = 0x10000, 0x40000

func (m Mapping) address() uintptr { return uintptr(m.Start) }

func between(start, end uintptr) Mapping { return Mapping{unsafe.Add(nil, start), uint64(end - start)} }

// Reserve claims size inaccessible bytes of address space, at a multiple of align.
func Reserve(size, align uint64) (Mapping, error) {
	if align > PageSize {
		return ReserveAround(size, size, size, align)
	}
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return Mapping{}, fmt.Errorf("cannot reserve %d MiB of address space: %w", size>>20, err)
	}
	return between(start, start+uintptr(size)), nil
}

// AddressLimit is the most address space that the process may have.
func AddressLimit() uint64 { return math.MaxUint64 }

// ReserveAround is Reserve, but for the pages between two offsets, which stay free for anyone.
func ReserveAround(size, gapStart, gapEnd, align uint64) (m Mapping, err error) {
	const lowest, highest = 4 << 40, 96 << 40 // the system allocates from both ends of 128 TiB
	step := (size + 2*align - 1) &^ (align - 1)
	for place := uint64(lowest); place+size < highest; place += step {
		if m, err = ReserveAt(place, size, gapStart, gapEnd); err == nil {
			return m, nil
		}
	}
	return Mapping{}, fmt.Errorf("cannot reserve %d MiB of address space: %w", size>>20, err)
}

// ReserveAt is ReserveAround for one place, which must be free.
func ReserveAt(place, size, gapStart, gapEnd uint64) (Mapping, error) {
	placing.Lock()
	defer placing.Unlock()
	m := Mapping{unsafe.Add(nil, place), size}
	if err := m.Part(0, gapStart).claim(); err != nil {
		return Mapping{}, err
	}
	if err := m.Part(gapEnd, size).claim(); err != nil {
		return Mapping{}, errors.Join(err, m.Part(0, gapStart).release())
	}
	return m, nil
}

// claim reserves pages that should be free.
func (m Mapping) claim() error {
	for done := uint64(0); done < m.Size; done += largestAllocation {
		size := min(m.Size-done, largestAllocation)
		if _, err := windows.VirtualAlloc(m.address()+uintptr(done), uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS); err != nil {
			return errors.Join(err, m.Part(0, done).release())
		}
	}
	return nil
}

func query(address uintptr) (region windows.MemoryBasicInformation) {
	_ = windows.VirtualQuery(address, &region, unsafe.Sizeof(region)) // fails only beyond the address space
	return region
}

// regions yields the runs of like pages in m.
func (m Mapping) regions(yield func(Mapping, windows.MemoryBasicInformation) bool) {
	for at, end := m.address(), m.address()+uintptr(m.Size); at < end; {
		region := query(at)
		next := min(region.BaseAddress+region.RegionSize, end)
		if !yield(between(at, next), region) {
			return
		}
		at = next
	}
}

// perAllocation makes a call for all of m, or if that spans allocations, for each part.
func (m Mapping) perAllocation(call func(Mapping) error) error {
	if m.Size == 0 || call(m) == nil {
		return nil
	}
	for part := range m.regions {
		if err := call(part); err != nil {
			return err
		}
	}
	return nil
}

func (m Mapping) commit(protection uint32) error {
	return m.perAllocation(func(part Mapping) error {
		_, err := windows.VirtualAlloc(part.address(), uintptr(part.Size), windows.MEM_COMMIT, protection)
		return err
	})
}

// Commit makes the pages readable and writable. They take memory only once touched, but count against the system's limit.
func (m Mapping) Commit() error {
	if err := m.commit(windows.PAGE_READWRITE); err != nil {
		return fmt.Errorf("cannot commit %d MiB: %w", m.Size>>20, err)
	}
	return nil
}

// Freeze makes the pages read-only.
func (m Mapping) Freeze() error {
	return windows.VirtualProtect(m.address(), uintptr(m.Size), windows.PAGE_READONLY, new(uint32))
}

// Discard zeroes committed pages and gives their memory back to the system.
func (m Mapping) Discard() {
	failure := m.perAllocation(func(part Mapping) error {
		return windows.VirtualFree(part.address(), uintptr(part.Size), windows.MEM_DECOMMIT)
	})
	for m.Commit() != nil { // another process has taken the last of the system's memory, and the pages cannot be done without
		time.Sleep(10 * time.Millisecond)
	}
	if failure != nil {
		clear(m.Bytes())
	}
}

// Evict hints that the pages of a shared file mapping are no longer needed. Their contents stay the file's.
func Evict(pages []byte) {
	_ = windows.VirtualUnlock(uintptr(win32.Data(pages)), uintptr(len(pages))) // fails for pages that are not locked, but evicts them
}

// PreferHugePages is a hint that this system has no use for.
func (Mapping) PreferHugePages() {}

// AvoidHugePages is another.
func (Mapping) AvoidHugePages() {}

// PrepareForWrites is another.
func (Mapping) PrepareForWrites() {}

// Unmap releases the address space.
func (m Mapping) Unmap() error {
	placing.Lock()
	defer placing.Unlock()
	return m.release()
}

// release frees the allocations that begin in m. It lists them first: addresses that have been freed are anybody's.
func (m Mapping) release() (err error) {
	var all []windows.MemoryBasicInformation
	for part, region := range m.regions {
		if region.State != memFree && region.AllocationBase == part.address() {
			all = append(all, region)
		}
	}
	for _, region := range all {
		if region.Type == memMapped {
			err = errors.Join(err, windows.UnmapViewOfFile(region.AllocationBase))
		} else {
			err = errors.Join(err, windows.VirtualFree(region.AllocationBase, 0, windows.MEM_RELEASE))
		}
	}
	return err
}

// PlaceView replaces reserved pages by a view of size bytes of a section.
func (m Mapping) PlaceView(section windows.Handle, access uint32, offset, size int64) error {
	placing.Lock()
	defer placing.Unlock()
	first, end := query(query(m.address()).AllocationBase), m.address()+uintptr(m.Size)
	low, high := first.BaseAddress, first.BaseAddress+first.RegionSize
	if first.State != windows.MEM_RESERVE || high <= m.address() || query(high).AllocationBase == low {
		return ErrOccupied
	}
	for high < end { // views that have come and gone leave small allocations
		next := query(high)
		if high += next.RegionSize; next.State != windows.MEM_RESERVE || query(high).AllocationBase == next.AllocationBase {
			return ErrOccupied
		}
	}
	if err := errors.Join(between(low, high).release(), between(low, m.address()).claim(), between(end, high).claim()); err != nil {
		return err
	}
	view, err := win32.Kernel.Call("MapViewOfFileEx", uintptr(section), uintptr(access), uintptr(offset>>32), uintptr(uint32(offset)), uintptr(size), m.address())
	if view == 0 {
		return errors.Join(err, m.claim())
	}
	return nil
}

// RemoveView undoes PlaceView.
func (m Mapping) RemoveView() error {
	placing.Lock()
	defer placing.Unlock()
	if err := windows.UnmapViewOfFile(m.address()); err != nil {
		return err
	}
	return m.claim()
}

// MapFile fills the pages from a file. They are copies: a file that is mapped could be neither replaced nor removed.
func (m Mapping) MapFile(file *os.File, offset int64) error {
	if err := m.Commit(); err != nil {
		return err
	}
	_, err := file.ReadAt(m.Bytes(), offset)
	return err
}

// MapWhole maps a file for reading.
func MapWhole(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	section, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(section) }() // the view keeps it
	view, err := windows.MapViewOfFile(section, windows.FILE_MAP_READ, 0, 0, 0)
	if err != nil {
		return nil, err
	}
	return between(view, view+uintptr(info.Size())).Bytes(), nil
}

// UnmapWhole undoes MapWhole.
func UnmapWhole(data []byte) error { return windows.UnmapViewOfFile(uintptr(win32.Data(data))) }
