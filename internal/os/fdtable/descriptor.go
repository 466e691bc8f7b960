//go:build linux || darwin || windows

package fdtable

import (
	"errors"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/os/posix"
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

	system
	isStranger bool // C opened it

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

// Restart repeats a system call that one of the Go runtime's signals interrupted.
func Restart[T any](call func() (T, error)) (T, error) {
	for {
		result, err := call()
		if !errors.Is(err, posix.EINTR) {
			return result, err
		}
	}
}

// Errno returns the error number inside err: 0 for nil, and EIO if there is none.
func Errno(err error) posix.Errno {
	if err == nil {
		return 0
	}
	if errno, ok := errors.AsType[posix.Errno](err); ok {
		return errno
	}
	return posix.EIO
}
