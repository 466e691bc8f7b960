//go:build linux || darwin

package fdtable

// Libraries hand C the number in a FileDescriptor, and Java the numbers that C has opened. So in a VM that may call C, a
// descriptor has the same number in the Table as in the process.

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Mirror gives the descriptors that are installed from now on the system's own numbers.
func (t *Table) Mirror() { t.mirrors = true }

// AdmitStrangers lets Java use descriptors that C has opened.
func (t *Table) AdmitStrangers() { t.admits.Store(true) }

// placeMirrored needs t.mu. The number may be taken, by a descriptor from a snapshot or by one that the system does not
// know. Then d moves to another, and keeps the first open: closing it would drop the process's locks on the file.
func (t *Table) placeMirrored(d *Descriptor) (FD, error) {
	isFree := func(fd FD) bool { return fd >= FirstOrdinary && t.get(fd) == nil }
	fd := FD(d.Sys)
	for !isFree(fd) {
		for !isFree(fd) {
			fd++
		}
		if d.Sys < 0 {
			break
		}
		moved, err := unix.FcntlInt(uintptr(d.Sys), unix.F_DUPFD_CLOEXEC, int(fd))
		if err != nil {
			return -1, err
		}
		d.former, d.Sys, fd = append(d.former, d.Sys), moved, FD(moved)
	}
	t.put(fd, d)
	return fd, nil
}

func (t *Table) put(fd FD, d *Descriptor) {
	if short := int(fd) + 1 - len(t.slots); short > 0 {
		t.slots = append(t.slots, slices.Repeat([]*Descriptor{nil}, short)...)
	}
	t.slots[fd] = d
}

// admit takes in a descriptor that C has opened, if there is one of that number. It needs t.mu.
func (t *Table) admit(fd FD) *Descriptor {
	var stat unix.Stat_t
	if d := t.get(fd); d != nil || !t.admits.Load() || t.closed || fd < FirstOrdinary || unix.Fstat(int(fd), &stat) != nil {
		return d
	}
	kind := Shared
	if IsAlwaysReady(&stat) {
		kind = File
	}
	d := NewDescriptor(int(fd), kind)
	d.isStranger = true
	t.put(fd, d)
	return d
}
