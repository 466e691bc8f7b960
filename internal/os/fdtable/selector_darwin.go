package fdtable

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What the JDK's selectors are built on.

// Kevent is struct kevent. That of package unix takes its user's word for a pointer.
type Kevent struct {
	Ident  uint64
	Filter int16
	Flags  uint16
	fflags uint32
	_      int64
	user   uint64
}

var _ [unsafe.Sizeof(unix.Kevent_t{})]byte = [unsafe.Sizeof(Kevent{})]byte{} // they must be equal

func asKevents(events []Kevent) []unix.Kevent_t {
	return unsafe.Slice((*unix.Kevent_t)(unsafe.Pointer(unsafe.SliceData(events))), len(events))
}

// KqueueCreate returns a new kqueue.
func (t *Table) KqueueCreate() (FD, error) { return t.Adopt(unix.Kqueue()) }

// KqueueRegister makes one change to a kqueue.
func (t *Table) KqueueRegister(kqueue, fd FD, filter int16, flags uint16) error {
	return Control(t, kqueue, func(sysQueue int) error {
		return Control(t, fd, func(sys int) error {
			return queue(sysQueue).change(Kevent{Ident: uint64(sys), Filter: filter, Flags: flags, user: uint64(fd)})
		})
	})
}

// KqueueWait waits for events. Each has an FD as its Ident.
func (t *Table) KqueueWait(c Caller, kqueue FD, events []Kevent, timeout time.Duration) (int, error) {
	n, err := t.awaitEvents(c, kqueue, timeout, func(sys int) (int, error) { return unix.Kevent(sys, nil, asKevents(events), &unix.Timespec{}) })
	for i := range n {
		events[i].Ident = events[i].user
	}
	return n, err
}
