package offheap

import (
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Granularity is documented for POSIX.
func Granularity() int { return vmem.PageSize }

// withSection lends the section of which a mapping is a view. That must end with the file, not with its last page.
func withSection(part filePart, x Mapping, use func(section windows.Handle, access uint32, size int64) error) error {
	protection, access := uint32(windows.PAGE_READONLY), uint32(windows.FILE_MAP_READ)
	switch {
	case x.Private:
		protection, access = windows.PAGE_WRITECOPY, windows.FILE_MAP_COPY
	case x.Writable:
		protection, access = windows.PAGE_READWRITE, windows.FILE_MAP_WRITE
	}
	var end int64
	if err := win32.Kernel.Do("GetFileSizeEx", uintptr(part.sys), uintptr(unsafe.Pointer(&end))); err != nil {
		return err
	}
	section, err := windows.CreateFileMapping(windows.Handle(part.sys), nil, protection, 0, 0, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(section) }() // the view keeps it
	return use(section, access, min(x.Size, end-part.offset))
}

func mapAnywhere(part filePart, x Mapping) (start unsafe.Pointer, err error) {
	err = withSection(part, x, func(section windows.Handle, access uint32, size int64) error {
		view, err := windows.MapViewOfFile(section, access, uint32(part.offset>>32), uint32(part.offset), uintptr(size))
		start = unsafe.Add(nil, view)
		return err
	})
	return start, err
}

func (m *Memory) mapInside(part filePart, x Mapping) error {
	return withSection(part, x, func(section windows.Handle, access uint32, size int64) error {
		return m.pages(x.Start, x.room()).PlaceView(section, access, part.offset, size)
	})
}

func (m *Memory) reserve(x Mapping) error { return m.pages(x.Start, x.room()).RemoveView() }

func (m *Memory) unmap(x Mapping) error { return windows.UnmapViewOfFile(uintptr(m.pointer(x.Start))) }

// SyncPages hands changed pages of a mapping to their file, which must then be written to its disk.
func (m *Memory) SyncPages(a Address, n int64) (err error) {
	const attempts = 3 // it fails while the system is writing the pages itself
	for range attempts {
		if err = windows.FlushViewOfFile(uintptr(m.pointer(a)), uintptr(n)); !errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
			break
		}
	}
	return err
}

// AdvisePages is documented for POSIX. Pages that will be needed are touched by the JDK itself.
func (m *Memory) AdvisePages(a Address, n int64, advice int) error {
	if advice == posix.MADV_DONTNEED {
		vmem.Evict(m.bytes(a, n))
	}
	return nil
}

// PagesResident reports whether all of the pages are in memory.
func (m *Memory) PagesResident(a Address, n int64) (bool, error) {
	type state struct{ address, flags uintptr } // PSAPI_WORKING_SET_EX_INFORMATION
	var pages []state
	for offset := int64(0); offset < n; offset += int64(vmem.SystemPageSize()) {
		pages = append(pages, state{address: uintptr(m.pointer(a + Address(offset)))})
	}
	err := win32.Kernel.Do("K32QueryWorkingSetEx", uintptr(windows.CurrentProcess()), uintptr(win32.Data(pages)), uintptr(len(pages))*unsafe.Sizeof(state{}))
	return err == nil && !slices.ContainsFunc(pages, func(page state) bool { return page.flags&1 == 0 }), err
}

// AddressOf is the Address of a pointer that the system has returned.
func (m *Memory) AddressOf(p unsafe.Pointer) Address {
	return Address(uintptr(p)-uintptr(m.Base)) + m.Bias
}

// Pointer is the inverse. The Address 0 gives nil.
func (m *Memory) Pointer(a Address) unsafe.Pointer {
	if a == 0 {
		return nil
	}
	return m.pointer(a)
}

// WideString returns a copy of the NUL-terminated UTF-16 text at an address.
func (m *Memory) WideString(a Address) string {
	return windows.UTF16PtrToString((*uint16)(m.Pointer(a)))
}
