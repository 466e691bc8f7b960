//go:build darwin || (linux && applerules)

package vmem

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Code is memory for machine code. It has one view, which a thread makes writable while it writes (rule R4).
type Code struct{ memory Mapping }

// MapCode makes m executable, and takes it over even if that fails. Such memory cannot replace other pages, so m is
// given up first, and another thread may get there in between.
func (m Mapping) MapCode() (Code, error) {
	err := m.Unmap()
	if err == nil {
		err = m.claim(codeProtection, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE|codeFlags)
	}
	if err != nil {
		return Code{}, fmt.Errorf("cannot map the code cache (a signed program needs the entitlement com.apple.security.cs.allow-jit): %w", err)
	}
	return Code{m}, nil
}

// Write puts code at an offset, where all processors will find it.
func (c Code) Write(offset uint64, code []byte) error {
	room := c.memory.Part(offset, offset+uint64(len(code)))
	err := room.whileWritable(func() { copy(room.Bytes(), code) })
	flushCode(room)
	return err
}

// Load fills the first pages from a file, which cannot be mapped as code unless it is signed.
func (c Code) Load(file *os.File, offset int64, size uint64) error {
	return c.copyFile(file, offset, size)
}

// MakeAnonymous has nothing to do: the memory has no file.
func (Code) MakeAnonymous(uint64) error { return nil }

// Close releases the memory.
func (c Code) Close() error { return c.memory.Unmap() }
