package host

// Waiting. A call that cannot go on adds a waiter to its descriptor, arms the descriptor for one event in the Host's
// own epoll instance, and parks on a channel. One goroutine, itself parked in Go's poller on that instance, wakes all
// the waiters of a descriptor that fires; each tries its call again, and arms again if it must.
//
// Go's poller is not used directly because it needs non-blocking files, which the process's standard streams are not,
// has one deadline for all of a file's waiters, and would also be woken by every socket that Java's own selectors watch.

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Forever is the timeout of a wait without one.
const Forever time.Duration = -1

type waiter struct {
	woken chan error // nil to try again, or EINTR
}

func (w *waiter) wake(reason error) {
	select {
	case w.woken <- reason:
	default:
	}
}

type interest struct {
	d      *descriptor
	events int16
}

type poller struct {
	mu       sync.Mutex
	file     *os.File // nil until the first wait
	epoll    int
	closed   bool
	finished chan struct{}
	watched  map[int32]*descriptor
	threads  map[ThreadID]*waiter
}

// wait parks until one of the descriptors may be ready or is shut, or the time is up. It can return early.
func (h *Host) wait(c Caller, timeout time.Duration, interests ...interest) error {
	return h.waitFor(c, nil, timeout, interests...)
}

// waitFor is wait, which closing a channel also ends.
func (h *Host) waitFor(c Caller, finished <-chan struct{}, timeout time.Duration, interests ...interest) error {
	w := &waiter{woken: make(chan error, 1)}
	defer h.poller.remove(w, c.Thread, interests)
	if err := h.poller.add(w, c.Thread, interests); err != nil {
		return err
	}
	var expired <-chan time.Time
	if timeout >= 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case reason := <-w.woken:
		return reason
	case <-expired:
		return nil
	case <-finished:
		return nil
	case <-c.Cancel:
	case <-h.stopped:
	}
	return ErrCanceled
}

// Interrupt makes the thread's current wait, if it is in one, fail with EINTR. It stands in for the JDK's signal.
func (h *Host) Interrupt(thread ThreadID) {
	p := &h.poller
	p.mu.Lock()
	defer p.mu.Unlock()
	if w := p.threads[thread]; w != nil {
		w.wake(unix.EINTR)
	}
}

func (p *poller) add(w *waiter, thread ThreadID, interests []interest) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return ErrCanceled
	}
	if p.file == nil {
		if err := p.start(); err != nil {
			return err
		}
	}
	if thread != 0 {
		p.threads[thread] = w
	}
	for _, in := range interests {
		d := in.d
		if d.shut.Load() {
			w.wake(nil)
		}
		if d.kind() == kindStream {
			d.waiters = append(d.waiters, w)
			continue
		}
		if len(d.waiters) == 0 {
			d.events = 0
		}
		d.waiters = append(d.waiters, w)
		d.events |= uint32(in.events) // poll and epoll number their events alike
		op := unix.EPOLL_CTL_ADD
		if d.watched.Load() {
			op = unix.EPOLL_CTL_MOD
		}
		if err := unix.EpollCtl(p.epoll, op, d.sys, &unix.EpollEvent{Events: d.events | unix.EPOLLONESHOT, Fd: int32(d.sys)}); err != nil {
			return err
		}
		if op == unix.EPOLL_CTL_ADD {
			d.watched.Store(true)
			p.watched[int32(d.sys)] = d
		}
	}
	return nil
}

func (p *poller) remove(w *waiter, thread ThreadID, interests []interest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.threads, thread)
	for _, in := range interests {
		in.d.waiters = slices.DeleteFunc(in.d.waiters, func(x *waiter) bool { return x == w })
	}
}

func (p *poller) start() error {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	if err := unix.SetNonblock(epoll, true); err != nil { // so that os.NewFile gives it to Go's poller
		return errors.Join(err, unix.Close(epoll))
	}
	file := os.NewFile(uintptr(epoll), "epoll")
	conn, err := file.SyscallConn()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.epoll, p.finished = file, epoll, make(chan struct{})
	p.watched, p.threads = map[int32]*descriptor{}, map[ThreadID]*waiter{}
	go func() {
		defer close(p.finished)
		_ = conn.Read(p.dispatch) // ends, with an error, when the file is closed
	}()
	return nil
}

// dispatch wakes the waiters of every descriptor that has fired, and asks Go's poller to be called again.
func (p *poller) dispatch(epoll uintptr) (finished bool) {
	var events [64]unix.EpollEvent
	for n := len(events); n == len(events); {
		n, _ = restart(func() (int, error) { return unix.EpollWait(int(epoll), events[:], 0) })
		p.mu.Lock()
		for _, event := range events[:max(n, 0)] {
			if d := p.watched[event.Fd]; d != nil {
				d.wakeAll()
			}
		}
		p.mu.Unlock()
	}
	return false
}

func (d *descriptor) wakeAll() {
	for _, w := range d.waiters {
		w.wake(nil)
	}
}

func (p *poller) shut(d *descriptor) {
	d.shut.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	d.wakeAll()
}

// forget precedes closing: the kernel would keep the registration while a duplicate is open.
func (p *poller) forget(d *descriptor) {
	if !d.watched.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.watched, int32(d.sys))
	if !p.closed {
		_ = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_DEL, d.sys, nil) // at worst, one needless wake-up follows
	}
}

func (p *poller) close() error {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	if p.file == nil {
		return nil
	}
	err := p.file.Close()
	<-p.finished
	return err
}

// countdown turns a timeout into what is left of it.
type countdown struct {
	timeout time.Duration
	started time.Time
}

// left returns the rest of the timeout, counted from the first call: 0 once it is over, and Forever if there is none.
func (c *countdown) left() time.Duration {
	switch {
	case c.timeout < 0:
		return Forever
	case c.timeout == 0:
		return 0
	case c.started.IsZero():
		c.started = time.Now()
		return c.timeout
	}
	return max(c.timeout-time.Since(c.started), 0)
}
