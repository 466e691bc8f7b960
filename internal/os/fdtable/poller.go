//go:build linux || darwin || windows

package fdtable

// Waiting. A call that cannot go on adds a waiter to its descriptor, arms the descriptor for one event in the Table's
// own queue of the kernel, and parks on a channel. One goroutine, which waits for that queue, wakes all
// the waiters of a descriptor that fires; each tries its call again, and arms again if it must.
//
// Go's poller is not used directly because it needs non-blocking files, which the process's standard streams are not,
// has one deadline for all of a file's waiters, and would also be woken by every socket that Java's own selectors watch.

import (
	"slices"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/os/posix"
)

type waiter struct {
	woken chan error // nil to try again, or EINTR
	// notify, if set, is called instead, with the poller's lock.
	notify func()
}

func (w *waiter) wake(reason error) {
	if w.notify != nil {
		w.notify()
		return
	}
	select {
	case w.woken <- reason:
	default:
	}
}

// Interest is what a wait is for: events as poll numbers them.
type Interest struct {
	Descriptor *Descriptor
	Events     int16
}

type poller struct {
	mu      sync.Mutex
	queue   queue
	stop    func() error // ends the goroutine, and closes the queue
	closed  bool
	watched map[int]*Descriptor
	threads map[ThreadID]*waiter
}

// Wait parks until one of the descriptors may be ready or is shut, or the time is up. It can return early.
func (t *Table) Wait(c Caller, timeout time.Duration, interests ...Interest) error {
	return t.WaitFor(c, nil, timeout, interests...)
}

// WaitFor is Wait, which closing a channel also ends.
func (t *Table) WaitFor(c Caller, finished <-chan struct{}, timeout time.Duration, interests ...Interest) error {
	w := &waiter{woken: make(chan error, 1)}
	defer t.poller.remove(w, c.Thread, interests)
	if err := t.poller.add(w, c.Thread, interests); err != nil {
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
	case <-t.stopped:
	}
	return ErrCanceled
}

// Interrupt makes the thread's current wait, if it is in one, fail with EINTR. It stands in for the JDK's signal.
func (t *Table) Interrupt(thread ThreadID) {
	p := &t.poller
	p.mu.Lock()
	defer p.mu.Unlock()
	if w := p.threads[thread]; w != nil {
		w.wake(posix.EINTR)
	}
}

// IsWaiting reports whether Interrupt would wake a thread.
func (t *Table) IsWaiting(thread ThreadID) bool {
	t.poller.mu.Lock()
	defer t.poller.mu.Unlock()
	return t.poller.threads[thread] != nil
}

func (p *poller) add(w *waiter, thread ThreadID, interests []Interest) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return ErrCanceled
	}
	if thread != 0 {
		p.threads[thread] = w
	}
	for _, in := range interests {
		d := in.Descriptor
		if d.IsShut() {
			w.wake(nil)
		}
		if len(d.waiters) == 0 {
			d.events = 0
		}
		d.waiters, d.events = append(d.waiters, w), d.events|in.Events
		if d.Kind() == Stream {
			continue
		}
		if err := p.queue.arm(d.Sys, d.events, d.watched.Load()); err != nil {
			return err
		}
		if !d.watched.Swap(true) {
			p.watched[d.Sys] = d
		}
	}
	return nil
}

func (p *poller) remove(w *waiter, thread ThreadID, interests []Interest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.threads, thread)
	for _, in := range interests {
		in.Descriptor.waiters = slices.DeleteFunc(in.Descriptor.waiters, func(x *waiter) bool { return x == w })
	}
}

func (p *poller) start() (err error) {
	if p.queue, err = newQueue(); err != nil {
		return err
	}
	p.watched, p.threads = map[int]*Descriptor{}, map[ThreadID]*waiter{}
	p.stop, err = p.queue.serve(p.dispatch)
	return err
}

// dispatch wakes the waiters of descriptors that have fired.
func (p *poller) dispatch(fired []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, sys := range fired {
		if d := p.watched[sys]; d != nil {
			d.wakeAll()
		}
	}
}

// mostFired is how many events are taken from the queue at once.
const mostFired = 64

func (d *Descriptor) wakeAll() {
	for _, w := range d.waiters {
		w.wake(nil)
	}
}

func (p *poller) shut(d *Descriptor) {
	d.shut.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	d.wakeAll()
}

// forget precedes closing: the kernel would keep the registration while a duplicate is open.
func (p *poller) forget(d *Descriptor) {
	if !d.watched.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.watched, d.Sys)
	if !p.closed {
		p.queue.disarm(d.Sys)
	}
}

func (p *poller) close() error {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	return p.stop()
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

// PollFD is one descriptor of a Poll. It is laid out as the system's struct pollfd.
type PollFD struct {
	FD            FD
	Events, Ready int16
}

// Poll is poll(2). It returns the number of entries whose Ready is not zero.
func (t *Table) Poll(c Caller, fds []PollFD, timeout time.Duration) (int, error) {
	interests := make([]Interest, 0, len(fds))
	defer func() {
		for _, in := range interests {
			t.Done(in.Descriptor)
		}
	}()
	for i := range fds {
		fds[i].Ready = 0
	}
	for i, fd := range fds {
		d, err := t.Acquire(fd.FD)
		if err != nil {
			fds[i].Ready = posix.POLLNVAL
			return 1, nil //nolint:nilerr // poll reports a bad descriptor as an event
		}
		interests = append(interests, Interest{d, fd.Events})
	}
	for clock := (countdown{timeout: timeout}); ; {
		count := 0
		for i, in := range interests {
			fds[i].Ready = in.Descriptor.Ready(in.Events)
			if fds[i].Ready != 0 {
				count++
			}
		}
		left := clock.left()
		if count > 0 || left == 0 {
			return count, nil
		}
		if err := t.Wait(c, left, interests...); err != nil {
			return 0, err
		}
	}
}
