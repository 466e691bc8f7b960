//go:build darwin || (linux && applerules)

package vmem

import (
	"golang.org/x/sys/unix"
)

// Discard zeroes committed pages and gives their memory back to the system. No advice does both here.
func (m Mapping) Discard() {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE | unix.MAP_FIXED
	if m.checkAligned(); m.Size == 0 {
		return
	}
	if _, err := unix.MmapPtr(-1, 0, m.Start, uintptr(m.Size), unix.PROT_READ|unix.PROT_WRITE, flags); err != nil {
		clear(m.Bytes())
	}
}

// PreferHugePages is a hint that this system has no use for.
func (Mapping) PreferHugePages() {}

// AvoidHugePages is another.
func (Mapping) AvoidHugePages() {}

// PrepareForWrites is another.
func (Mapping) PrepareForWrites() {}
