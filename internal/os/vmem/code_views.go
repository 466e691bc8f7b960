//go:build linux && !applerules

package vmem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Code is memory for machine code, with a second view through which it is written (rule R4).
type Code struct{ executable, writable Mapping }

// MapCode makes m executable, and takes it over even if that fails.
func (m Mapping) MapCode() (c Code, err error) {
	c.executable = m
	if c.writable, err = m.mapCodeFile(); err == nil {
		return c, nil
	}
	// A filter may refuse memfd_create, and ulimit -f binds even a file in memory.
	if c.writable, err = Reserve(m.Size, PageSize); err != nil {
		return Code{}, errors.Join(err, m.Unmap())
	}
	if err := c.MakeAnonymous(0); err != nil {
		return Code{}, errors.Join(fmt.Errorf("cannot map the code cache: %w", err), c.Close())
	}
	return c, nil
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

// Write puts code at an offset, where all processors will find it.
func (c Code) Write(offset uint64, code []byte) error {
	copy(c.writable.Bytes()[offset:], code)
	flushCode(c.executable.Part(offset, offset+uint64(len(code))))
	return nil
}

// Load fills the first pages from a file. They cannot be written afterwards.
func (c Code) Load(file *os.File, offset int64, size uint64) error {
	err := c.executable.Part(0, size).mapFile(file, offset, unix.PROT_READ|unix.PROT_EXEC)
	if errors.Is(err, fs.ErrPermission) { // the file's mount is noexec
		return c.copyFile(file, offset, size)
	}
	return err
}

// Close releases the memory.
func (c Code) Close() error { return errors.Join(c.executable.Unmap(), c.writable.Unmap()) }

// MakeAnonymous moves the memory, of which used bytes hold code, to shared memory that has no file. Both
// views keep their addresses, and no thread may use either meanwhile.
func (c Code) MakeAnonymous(used uint64) error {
	m, writable := c.executable, c.writable
	size := uintptr(m.Size)
	fresh, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(fresh), used), m.Bytes())
	for _, view := range []Mapping{writable, m} {
		if err == nil { // remapping no bytes of shared memory makes another view of it
			_, err = unix.MremapPtr(fresh, 0, view.Start, size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
		}
	}
	return errors.Join(err, unix.Mprotect(m.Bytes(), unix.PROT_READ|unix.PROT_EXEC), unix.MunmapPtr(fresh, size))
}
