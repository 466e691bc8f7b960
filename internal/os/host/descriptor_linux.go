package host

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// The descriptors that every Host starts with.
const (
	StdinFD FD = iota
	StdoutFD
	StderrFD
	firstOrdinaryFD

	// WorkingDir stands for the VM's working directory where a method takes a directory and a path.
	WorkingDir FD = unix.AT_FDCWD
)

// kind says how to keep a call on a descriptor from holding an OS thread.
type kind uint8

const (
	kindFile   kind = iota // always ready
	kindOwned              // non-blocking in the kernel, whatever mode Java chose: try, then wait
	kindShared             // others use the open file too, so its mode is left alone: wait, then try
	kindStream             // a Go reader or writer, or a folder of Files: there is no system descriptor
)

// A descriptor is counted, so that closing it during a call cannot hand its number to a stranger.
type descriptor struct {
	sys         int
	refs        atomic.Int32
	mode        atomic.Uint32 // a kind
	nonblocking atomic.Bool   // Java's choice
	shut        atomic.Bool   // closed, or about to be

	// path and readOnly tell how a file was opened.
	path     string
	readOnly bool
	// unopened gives sys to one of the Host's Files when it is first used, at this position.
	unopened func() error
	position int64

	source  *source
	sink    *sink
	listing atomic.Pointer[listing]

	// Guarded by the poller's lock.
	waiters []*waiter
	events  uint32
	watched atomic.Bool
}

func newDescriptor(sys int, k kind) *descriptor {
	d := &descriptor{sys: sys}
	d.refs.Store(1)
	d.mode.Store(uint32(k))
	return d
}

func (d *descriptor) kind() kind { return kind(d.mode.Load()) }

// retain takes a reference, unless the last one is gone.
func (d *descriptor) retain() bool {
	for {
		n := d.refs.Load()
		if n == 0 || d.refs.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

func (h *Host) release(d *descriptor) error {
	if d.refs.Add(-1) > 0 || d.sys < 0 {
		return nil
	}
	h.poller.forget(d)
	if err := unix.Close(d.sys); !errors.Is(err, unix.EINTR) { // Linux has closed it even then
		return err
	}
	return nil
}

// done ends a call's use of a descriptor. If Java closed it meanwhile, nobody is left to hear of a failure.
func (h *Host) done(d *descriptor) { _ = h.release(d) }

type table struct {
	mu     sync.RWMutex
	slots  []*descriptor
	vacant []FD
	closed bool
}

func (t *table) get(fd FD) *descriptor {
	if fd < 0 || int(fd) >= len(t.slots) {
		return nil
	}
	return t.slots[fd]
}

func (t *table) drain() []*descriptor {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := slices.Clone(t.slots)
	t.slots, t.vacant, t.closed = nil, nil, true
	return all
}

// install gives a number to d, and takes over the caller's reference.
func (h *Host) install(d *descriptor) (FD, error) {
	t := &h.table
	t.mu.Lock()
	if t.closed {
		t.mu.Unlock()
		h.done(d)
		return -1, ErrCanceled
	}
	defer t.mu.Unlock()
	if n := len(t.vacant); n > 0 {
		fd := t.vacant[n-1]
		t.vacant, t.slots[fd] = t.vacant[:n-1], d
		return fd, nil
	}
	t.slots = append(t.slots, d)
	return FD(len(t.slots) - 1), nil
}

// adopt installs the result of a system call that made a non-blocking descriptor.
func (h *Host) adopt(sys int, err error) (FD, error) {
	if err != nil {
		return -1, err
	}
	return h.install(newDescriptor(sys, kindOwned))
}

func (h *Host) acquire(fd FD) (*descriptor, error) {
	d := h.workdir
	if fd != WorkingDir {
		h.table.mu.RLock()
		d = h.table.get(fd)
		h.table.mu.RUnlock()
	}
	if d == nil || !d.retain() {
		return nil, unix.EBADF
	}
	if d.unopened != nil {
		if err := d.unopened(); err != nil {
			h.done(d)
			return nil, err
		}
	}
	return d, nil
}

// With lends the system's descriptor to a call that neither waits for a peer, nor opens or closes anything.
// A standard stream that is a Go value answers ESPIPE, as a pipe would to most such calls.
func With[T any](h *Host, fd FD, call func(sys int) (T, error)) (result T, err error) {
	d, err := h.acquire(fd)
	if err != nil {
		return result, err
	}
	defer h.done(d)
	if d.kind() == kindStream {
		return result, unix.ESPIPE
	}
	return restart(func() (T, error) { return call(d.sys) })
}

// Control is With for a call without a result.
func (h *Host) Control(fd FD, call func(sys int) error) error {
	_, err := With(h, fd, func(sys int) (struct{}, error) { return struct{}{}, call(sys) })
	return err
}

// CloseFD closes a descriptor and wakes the calls that wait on it. The numbers of the standard streams are not reused.
func (h *Host) CloseFD(fd FD) error { return h.replace(fd, nil) }

// replace closes a descriptor and puts d, which may be nil, in its place.
func (h *Host) replace(fd FD, d *descriptor) error {
	t := &h.table
	t.mu.Lock()
	old := t.get(fd)
	if old != nil {
		t.slots[fd] = d
		if d == nil && fd >= firstOrdinaryFD {
			t.vacant = append(t.vacant, fd)
		}
	}
	t.mu.Unlock()
	if old == nil {
		if d != nil {
			h.done(d)
		}
		return unix.EBADF
	}
	h.poller.shut(old)
	return h.release(old)
}

// PreClose makes calls on a descriptor, waiting or to come, end as if the peer had gone. The number stays taken.
func (h *Host) PreClose(fd FD) error {
	d, err := h.acquire(fd)
	if err != nil {
		return err
	}
	defer h.done(d)
	h.poller.shut(d)
	return nil
}

// Dup returns a second descriptor for the same open file.
func (h *Host) Dup(fd FD) (FD, error) {
	d, err := h.duplicate(fd)
	if err != nil {
		return -1, err
	}
	return h.install(d)
}

// Dup2 makes the open descriptor to refer to the same file as from.
func (h *Host) Dup2(from, to FD) error {
	d, err := h.duplicate(from)
	if err != nil {
		return err
	}
	return h.replace(to, d)
}

func (h *Host) duplicate(fd FD) (*descriptor, error) {
	d, err := h.acquire(fd)
	if err != nil {
		return nil, err
	}
	defer h.done(d)
	return d.duplicate()
}

func (d *descriptor) duplicate() (twin *descriptor, err error) {
	twin = newDescriptor(-1, d.kind())
	twin.source, twin.sink, twin.path, twin.readOnly = d.source, d.sink, d.path, d.readOnly
	twin.nonblocking.Store(d.nonblocking.Load())
	if d.kind() != kindStream {
		if twin.sys, err = unix.FcntlInt(uintptr(d.sys), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return nil, err
		}
	}
	return twin, nil
}

// SetBlocking chooses whether calls on a descriptor wait, as they do at first, or fail with EAGAIN.
func (h *Host) SetBlocking(fd FD, blocking bool) error {
	d, err := h.acquire(fd)
	if err != nil {
		return err
	}
	defer h.done(d)
	d.nonblocking.Store(!blocking)
	return nil
}
