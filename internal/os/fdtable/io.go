//go:build linux || darwin || windows

package fdtable

import (
	"errors"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// ErrShut ends a call whose descriptor was closed under it. It wraps what a write then reports.
var ErrShut error = shutError{}

type shutError struct{}

func (shutError) Error() string { return "the descriptor was closed" }
func (shutError) Unwrap() error { return posix.EPIPE }

// Attempt makes a system call that may need a peer, waiting for events as the descriptor's mode asks.
func (t *Table) Attempt(c Caller, d *Descriptor, events int16, call func() (int, error)) (int, error) {
	for !d.shut.Load() {
		if d.Kind() != Shared || d.Ready(events) != 0 {
			n, err := Restart(call)
			if !errors.Is(err, posix.EAGAIN) {
				return max(n, 0), err
			}
		}
		if d.nonblocking.Load() {
			return 0, posix.EAGAIN
		}
		if err := t.Wait(c, Forever, Interest{d, events}); err != nil {
			return 0, err
		}
	}
	return 0, ErrShut
}

// Read is read(2): it returns 0 at the end of the input, which closing the descriptor also brings about.
func (t *Table) Read(c Caller, fd FD, p []byte) (int, error) {
	return t.Readv(c, fd, [][]byte{p})
}

// Readv is Read into several buffers.
func (t *Table) Readv(c Caller, fd FD, buffers [][]byte) (n int, err error) {
	d, err := t.Acquire(fd)
	if err != nil {
		return 0, err
	}
	defer t.Done(d)
	if d.Kind() == Stream {
		n, err = t.readSource(c, d, buffers)
	} else {
		n, err = t.Attempt(c, d, posix.POLLIN, func() (int, error) { return d.read(buffers) })
	}
	if errors.Is(err, ErrShut) {
		return 0, nil
	}
	return n, err
}

// Write is write(2). In blocking mode it writes everything, unless it is interrupted or fails on the way:
// then it returns the count so far, and the error only if that is 0.
func (t *Table) Write(c Caller, fd FD, p []byte) (int, error) {
	return t.Writev(c, fd, [][]byte{p})
}

// Writev is Write from several buffers. It changes the outer slice.
func (t *Table) Writev(c Caller, fd FD, buffers [][]byte) (int, error) {
	d, err := t.Acquire(fd)
	if err != nil {
		return 0, err
	}
	defer t.Done(d)
	n, err := t.Charged(sizeOf(buffers), func() (int, error) { return t.write(c, d, buffers) })
	if n > 0 && !errors.Is(err, ErrCanceled) {
		return n, nil
	}
	return n, err
}

func sizeOf(buffers [][]byte) (size int) {
	for _, p := range buffers {
		size += len(p)
	}
	return size
}

// Charged makes a call that writes up to size bytes, and counts those that it does.
func (t *Table) Charged(size int, write func() (int, error)) (int, error) {
	if err := t.guard.Charge(policy.Written, int64(size)); err != nil {
		return 0, err
	}
	n, err := write()
	t.guard.Refund(policy.Written, int64(size-max(n, 0)))
	return n, err
}

func (t *Table) write(c Caller, d *Descriptor, buffers [][]byte) (total int, err error) {
	if d.Kind() == Stream {
		return d.sink.write(buffers)
	}
	for len(buffers) > 0 && err == nil {
		var n int
		n, err = t.Attempt(c, d, posix.POLLOUT, func() (int, error) { return t.writeSome(d, buffers) })
		total += n
		buffers = skip(buffers, n)
		if !d.IsBlocking() {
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

// Queued returns how many bytes a pipe, a socket, a terminal or a Go reader has ready. It fails for a file.
func (t *Table) Queued(fd FD) (int64, error) {
	d, err := t.Peek(fd)
	if err != nil {
		return 0, err
	}
	defer t.Done(d)
	switch d.Kind() {
	case Stream:
		return d.source.available(), nil
	case File:
		return 0, posix.ENOTTY
	default:
		return d.queued()
	}
}
