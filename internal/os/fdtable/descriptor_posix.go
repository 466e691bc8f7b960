//go:build linux || darwin

package fdtable

import (
	"cmp"
	"errors"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Kind says how to keep a call on a descriptor from holding an OS thread.
type Kind uint8

// The kinds.
const (
	File   Kind = iota // always ready
	Owned              // non-blocking in the kernel, whatever mode Java chose: try, then wait
	Shared             // others use the open file too, so its mode is left alone: wait, then try
	Stream             // there is no system descriptor: a Go reader or writer, or a folder that only the VM sees
)

// A Descriptor is counted, so that closing it during a call cannot hand its number to a stranger.
type Descriptor struct {
	Sys int
	// Path and ReadOnly tell how a file was opened, and Extra is what else package files keeps about it.
	Path     string
	ReadOnly bool
	Extra    any
	// Unopened, if set, gives Sys its value when the descriptor is first used.
	Unopened func() error
	// Closed, if set, hears that Sys has been closed.
	Closed func()

	refs        atomic.Int32
	kind        atomic.Uint32
	nonblocking atomic.Bool // Java's choice
	shut        atomic.Bool // closed, or about to be

	former     []int // the numbers that Sys had before
	isStranger bool  // C opened it

	source *source
	sink   *sink

	// Guarded by the poller's lock.
	waiters []*waiter
	events  int16
	watched atomic.Bool
}

// NewDescriptor takes over a descriptor of the system. The caller has its one reference.
func NewDescriptor(sys int, k Kind) *Descriptor {
	d := &Descriptor{Sys: sys}
	d.refs.Store(1)
	d.kind.Store(uint32(k))
	return d
}

// Kind returns the descriptor's kind.
func (d *Descriptor) Kind() Kind { return Kind(d.kind.Load()) }

// IsBlocking reports whether Java wants calls to wait.
func (d *Descriptor) IsBlocking() bool { return !d.nonblocking.Load() }

// IsShut reports whether the descriptor has been closed, or is about to be.
func (d *Descriptor) IsShut() bool { return d.shut.Load() }

// Retain takes a reference, unless the last one is gone.
func (d *Descriptor) Retain() bool {
	for {
		n := d.refs.Load()
		if n == 0 || d.refs.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

// Share readies the open file for another process, which expects it to block.
func (d *Descriptor) Share() error {
	if d.Kind() != Owned {
		return nil
	}
	d.kind.Store(uint32(Shared))
	return unix.SetNonblock(d.Sys, false)
}

// Ready returns those of the events that hold now.
func (d *Descriptor) Ready(events int16) int16 {
	if d.IsShut() || d.Kind() == Stream {
		return events
	}
	fds := [1]unix.PollFd{{Fd: int32(d.Sys), Events: events}}
	if _, err := Restart(func() (int, error) { return unix.Poll(fds[:], 0) }); err != nil {
		return unix.POLLERR
	}
	return fds[0].Revents
}

func (d *Descriptor) duplicate() (twin *Descriptor, err error) {
	twin = NewDescriptor(-1, d.Kind())
	twin.source, twin.sink, twin.Path, twin.ReadOnly, twin.Extra = d.source, d.sink, d.Path, d.ReadOnly, d.Extra
	twin.nonblocking.Store(d.nonblocking.Load())
	if d.Kind() != Stream {
		if twin.Sys, err = duplicateSys(d.Sys); err != nil {
			return nil, err
		}
	}
	return twin, nil
}

func duplicateSys(sys int) (int, error) { return unix.FcntlInt(uintptr(sys), unix.F_DUPFD_CLOEXEC, 0) }

// DuplicateFile returns a new system descriptor for an open file. It avoids File.Fd, which would change the file's mode.
func DuplicateFile(file *os.File) (sys int, err error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return -1, err
	}
	controlErr := conn.Control(func(own uintptr) { sys, err = duplicateSys(int(own)) })
	return sys, cmp.Or(controlErr, err)
}

// IsAlwaysReady reports whether calls on a file never wait for a peer, so that it is of the kind File.
func IsAlwaysReady(stat *unix.Stat_t) bool {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG, unix.S_IFDIR, unix.S_IFBLK:
		return true
	case unix.S_IFCHR:
		return isMemoryDevice(stat)
	default:
		return false
	}
}

// Restart repeats a system call that one of the Go runtime's signals interrupted.
func Restart[T any](call func() (T, error)) (T, error) {
	for {
		result, err := call()
		if !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}

// Errno returns the error number inside err: 0 for nil, and EIO if there is none.
func Errno(err error) unix.Errno {
	if err == nil {
		return 0
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return unix.EIO
}
