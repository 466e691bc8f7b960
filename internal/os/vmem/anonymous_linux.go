package vmem

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MakeCodeAnonymous moves what MapCode mapped, of which used bytes hold code, to shared memory that has no file. Both
// views keep their addresses, and no thread may use either meanwhile.
func (m Mapping) MakeCodeAnonymous(writable Mapping, used uint64) error {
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
