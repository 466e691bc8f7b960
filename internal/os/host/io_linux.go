package host

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// pipeBuffer is how much a pipe that polls as writable is sure to take without blocking.
const pipeBuffer = 4096

// errShut ends a call whose descriptor was closed under it. It wraps what a write then reports.
var errShut = shutError{}

type shutError struct{}

func (shutError) Error() string { return "the descriptor was closed" }
func (shutError) Unwrap() error { return unix.EPIPE }

// attempt makes a system call that may need a peer, waiting for events as the descriptor's mode asks.
func (h *Host) attempt(c Caller, d *descriptor, events int16, call func() (int, error)) (int, error) {
	for !d.shut.Load() {
		if d.kind() != kindShared || d.ready(events) != 0 {
			n, err := restart(call)
			if !errors.Is(err, unix.EAGAIN) {
				return max(n, 0), err
			}
		}
		if d.nonblocking.Load() {
			return 0, unix.EAGAIN
		}
		if err := h.wait(c, Forever, interest{d, events}); err != nil {
			return 0, err
		}
	}
	return 0, errShut
}

// Read is read(2): it returns 0 at the end of the input, which closing the descriptor also brings about.
func (h *Host) Read(c Caller, fd FD, p []byte) (int, error) {
	return h.Readv(c, fd, [][]byte{p})
}

// Readv is Read into several buffers.
func (h *Host) Readv(c Caller, fd FD, buffers [][]byte) (n int, err error) {
	d, err := h.acquire(fd)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	if d.kind() == kindStream {
		n, err = h.readSource(c, d, buffers)
	} else {
		n, err = h.attempt(c, d, unix.POLLIN, func() (int, error) {
			if len(buffers) == 1 {
				return unix.Read(d.sys, buffers[0])
			}
			return unix.Readv(d.sys, buffers)
		})
	}
	if errors.Is(err, errShut) {
		return 0, nil
	}
	return n, err
}

// Write is write(2). In blocking mode it writes everything, unless it is interrupted or fails on the way:
// then it returns the count so far, and the error only if that is 0.
func (h *Host) Write(c Caller, fd FD, p []byte) (int, error) {
	return h.Writev(c, fd, [][]byte{p})
}

// Writev is Write from several buffers. It changes the outer slice.
func (h *Host) Writev(c Caller, fd FD, buffers [][]byte) (int, error) {
	d, err := h.acquire(fd)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	n, err := h.write(c, d, buffers)
	if n > 0 && !errors.Is(err, ErrCanceled) {
		return n, nil
	}
	return n, err
}

func (h *Host) write(c Caller, d *descriptor, buffers [][]byte) (total int, err error) {
	if d.kind() == kindStream {
		return d.sink.write(buffers)
	}
	for len(buffers) > 0 && err == nil {
		var n int
		n, err = h.attempt(c, d, unix.POLLOUT, func() (int, error) {
			switch {
			case d.kind() == kindShared:
				return unix.Write(d.sys, buffers[0][:min(len(buffers[0]), pipeBuffer)])
			case len(buffers) == 1:
				return unix.Write(d.sys, buffers[0])
			}
			return unix.Writev(d.sys, buffers)
		})
		total += n
		buffers = skip(buffers, n)
		if d.nonblocking.Load() {
			break
		}
	}
	return total, err
}

func skip(buffers [][]byte, n int) [][]byte {
	for len(buffers) > 0 && n >= len(buffers[0]) {
		n -= len(buffers[0])
		buffers = buffers[1:]
	}
	if n > 0 {
		buffers[0] = buffers[0][n:]
	}
	return buffers
}

// SendFile is sendfile(2): it copies from a file, at *offset or else at its position, to any descriptor.
func (h *Host) SendFile(c Caller, to, from FD, offset *int64, count int) (int, error) {
	d, err := h.acquire(to)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	if k := d.kind(); k == kindStream || k == kindShared {
		return 0, unix.EINVAL // it could not be woken; callers fall back to reading and writing
	}
	source, err := h.acquire(from)
	if err != nil {
		return 0, err
	}
	defer h.done(source)
	if source.kind() != kindFile {
		return 0, unix.EINVAL
	}
	return h.attempt(c, d, unix.POLLOUT, func() (int, error) { return unix.Sendfile(d.sys, source.sys, offset, count) })
}

// Available returns how many bytes can be read without waiting. It is negative beyond the end of a file.
func (h *Host) Available(fd FD) (int64, error) {
	d, err := h.acquire(fd)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	if d.kind() == kindStream {
		return d.source.available(), nil
	}
	if d.kind() != kindFile {
		if n, err := unix.IoctlGetUint32(d.sys, unix.TIOCINQ); err == nil { // FIONREAD
			return int64(n), nil
		}
	}
	position, err := unix.Seek(d.sys, 0, unix.SEEK_CUR)
	if err != nil {
		return 0, err
	}
	size, err := h.Size(fd)
	return size - position, err
}

// Lock takes or, with F_UNLCK, drops a lock on part of a file; a length of 0 reaches to any end. If another holds it,
// Lock waits or fails with EAGAIN. Locks belong to the open file, not the process, so that VMs exclude one another.
func (h *Host) Lock(c Caller, fd FD, lockType int16, start, length int64, wait bool) error {
	const longestPause = 50 * time.Millisecond
	lock := unix.Flock_t{Type: lockType, Start: start, Len: length}
	// The kernel's own wait could only be ended by a signal.
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := h.Control(fd, func(sys int) error { return unix.FcntlFlock(uintptr(sys), unix.F_OFD_SETLK, &lock) })
		if !wait || !errors.Is(err, unix.EAGAIN) {
			return err
		}
		if err := h.wait(c, pause); err != nil {
			return err
		}
	}
}
