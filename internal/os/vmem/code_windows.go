package vmem

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/windows"
)

// Code is memory for machine code, with a second view through which it is written (rule R4).
type Code struct {
	executable, writable Mapping
	committed            *atomic.Uint64
}

// MapCode makes m executable, and takes it over even if that fails.
func (m Mapping) MapCode() (Code, error) {
	const onlyReserved = 0x4000000 // SEC_RESERVE
	var writable uintptr
	section, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_EXECUTE_READWRITE|onlyReserved, uint32(m.Size>>32), uint32(m.Size), nil)
	if err == nil {
		defer func() { _ = windows.CloseHandle(section) }() // the views keep it
		err = m.PlaceView(section, windows.FILE_MAP_READ|windows.FILE_MAP_EXECUTE, 0, int64(m.Size))
	}
	if err == nil {
		writable, err = windows.MapViewOfFile(section, windows.FILE_MAP_WRITE, 0, 0, uintptr(m.Size))
	}
	if err != nil {
		return Code{}, errors.Join(fmt.Errorf("cannot map the code cache: %w", err), m.Unmap())
	}
	return Code{m, between(writable, writable+uintptr(m.Size)), new(atomic.Uint64)}, nil
}

// grow commits both views up to an offset. Threads that race only repeat each other's work.
func (c Code) grow(end uint64) error {
	const step = 1 << 20
	from := c.committed.Load()
	if end <= from {
		return nil
	}
	end = min((end+step-1)&^(step-1), c.writable.Size)
	if err := errors.Join(c.writable.Part(from, end).Commit(), c.executable.Part(from, end).commit(windows.PAGE_EXECUTE_READ)); err != nil {
		return err
	}
	c.committed.CompareAndSwap(from, end)
	return nil
}

// Write puts code at an offset, where all processors will find it.
func (c Code) Write(offset uint64, code []byte) error {
	if err := c.grow(offset + uint64(len(code))); err != nil {
		return err
	}
	copy(c.writable.Bytes()[offset:], code)
	return nil
}

// Load fills the first pages from a file.
func (c Code) Load(file *os.File, offset int64, size uint64) error {
	if err := c.grow(size); err != nil {
		return err
	}
	_, err := file.ReadAt(c.writable.Bytes()[:size], offset)
	return err
}

// Close releases the memory.
func (c Code) Close() error { return errors.Join(c.executable.Unmap(), c.writable.Unmap()) }

// MakeAnonymous serves Linux's perf.
func (Code) MakeAnonymous(uint64) error { return errors.ErrUnsupported }
