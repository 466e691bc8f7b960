//go:build linux && applerules

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const codeProtection, codeFlags = unix.PROT_READ | unix.PROT_EXEC, 0

// whileWritable stands in for Apple's switch. Linux has none for one thread, and the others must go on running.
// One thread writes code at a time.
func (m Mapping) whileWritable(write func()) error {
	before := uintptr(m.Start) % PageSize
	pages := Mapping{unsafe.Add(m.Start, -int(before)), PageUp(uint64(before) + m.Size)}.Bytes()
	if err := unix.Mprotect(pages, codeProtection|unix.PROT_WRITE); err != nil {
		return err
	}
	write()
	return unix.Mprotect(pages, codeProtection)
}
