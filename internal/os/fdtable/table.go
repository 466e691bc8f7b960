//go:build linux || darwin || windows

package fdtable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// Table is one VM's descriptors. Its methods may be called from any goroutine.
type Table struct {
	guard       policy.Guard
	poller      poller
	ownsStreams bool
	messages    [FirstOrdinary]*Descriptor // the VM's own hold on the output streams, which Java may close

	mu     sync.RWMutex
	slots  []*Descriptor
	vacant []FD
	closed bool

	mirrors bool // see mirror_posix.go
	admits  atomic.Bool

	stopped  chan struct{}
	stopOnce sync.Once
	working  sync.WaitGroup // for the calls that go on after their natives have returned
}

// New returns a Table that holds the standard streams.
func New(streams Streams, guard policy.Guard) (*Table, error) {
	t := &Table{guard: guard, ownsStreams: streams.Owned, stopped: make(chan struct{})}
	// The poller starts now, because by the first wait the process may have no descriptor left for it.
	if err := t.poller.start(); err != nil {
		return nil, err
	}
	if err := t.openStandardStreams(streams); err != nil {
		return nil, errors.Join(fmt.Errorf("standard streams: %w", err), t.CloseAll())
	}
	return t, nil
}

// Stop makes every call that waits, now or later, return ErrCanceled.
func (t *Table) Stop() { t.stopOnce.Do(func() { close(t.stopped) }) }

// Stopped is closed by Stop.
func (t *Table) Stopped() <-chan struct{} { return t.stopped }

// CloseAll ends the Table. Call it once.
func (t *Table) CloseAll() (err error) {
	t.mu.Lock()
	all := slices.Concat(t.slots, t.messages[:])
	t.slots, t.vacant, t.closed = nil, nil, true
	t.mu.Unlock()
	for _, d := range all {
		if d != nil && !d.isStranger { // which C may have closed
			err = errors.Join(err, t.release(d))
		}
	}
	t.working.Wait()
	return errors.Join(err, t.poller.close())
}

func (t *Table) release(d *Descriptor) error {
	if d.refs.Add(-1) > 0 || d.Sys < 0 {
		return nil
	}
	t.poller.forget(d)
	if d.Closed != nil {
		defer d.Closed()
	}
	return d.close()
}

// Done gives back a reference. If Java closed the descriptor meanwhile, nobody is left to hear of a failure.
func (t *Table) Done(d *Descriptor) { _ = t.release(d) }

func (t *Table) get(fd FD) *Descriptor {
	if fd < 0 || int(fd) >= len(t.slots) {
		return nil
	}
	return t.slots[fd]
}

// Install gives a number to d, and takes over the caller's reference.
func (t *Table) Install(d *Descriptor) (FD, error) {
	fd, err := t.place(d)
	if err != nil {
		t.Done(d)
	}
	return fd, err
}

func (t *Table) place(d *Descriptor) (FD, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return -1, ErrCanceled
	}
	if err := t.guard.Charge(policy.Descriptors, 1); err != nil {
		return -1, err
	}
	if t.mirrors {
		return t.placeMirrored(d)
	}
	if n := len(t.vacant); n > 0 {
		fd := t.vacant[n-1]
		t.vacant, t.slots[fd] = t.vacant[:n-1], d
		return fd, nil
	}
	t.slots = append(t.slots, d)
	return FD(len(t.slots) - 1), nil
}

// InstallAt is Install for a new Table that gets a snapshot's descriptors, in the order of their numbers.
func (t *Table) InstallAt(fd FD, d *Descriptor) error {
	for len(t.slots) < int(fd) {
		t.vacant, t.slots = append(t.vacant, FD(len(t.slots))), append(t.slots, nil)
	}
	t.slots = append(t.slots, d)
	return t.guard.Charge(policy.Descriptors, 1)
}

// Adopt installs the result of a system call that made a non-blocking descriptor.
func (t *Table) Adopt(sys int, err error) (FD, error) {
	if err != nil {
		return -1, err
	}
	return t.Install(NewDescriptor(sys, Owned))
}

// AdoptPair is Adopt for two, which it installs both or neither.
func (t *Table) AdoptPair(ends [2]int, err error) (first, second FD, _ error) {
	if err != nil {
		return -1, -1, err
	}
	first, firstErr := t.Adopt(ends[0], nil)
	second, err = t.Adopt(ends[1], nil)
	if err = cmp.Or(firstErr, err); err != nil {
		_, _ = t.Close(first), t.Close(second) // at most one is open
		return -1, -1, err
	}
	return first, second, nil
}

// Ordinary yields the descriptors other than the standard streams, in order. None can be opened or closed meanwhile.
func (t *Table) Ordinary(yield func(FD, *Descriptor) bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for fd := FirstOrdinary; int(fd) < len(t.slots); fd++ {
		if d := t.slots[fd]; d != nil && !yield(fd, d) {
			return
		}
	}
}

// Peek is Acquire for a caller that does not need Sys.
func (t *Table) Peek(fd FD) (*Descriptor, error) {
	t.mu.RLock()
	d := t.get(fd)
	t.mu.RUnlock()
	if d == nil && t.admits.Load() {
		t.mu.Lock()
		d = t.admit(fd)
		t.mu.Unlock()
	}
	if d == nil || !d.Retain() {
		return nil, posix.EBADF
	}
	return d, nil
}

// Acquire returns a descriptor with a reference, which Done gives back.
func (t *Table) Acquire(fd FD) (*Descriptor, error) {
	d, err := t.Peek(fd)
	if err != nil || d.Unopened == nil {
		return d, err
	}
	if err := d.Unopened(); err != nil {
		t.Done(d)
		return nil, err
	}
	return d, nil
}

// With lends the system's descriptor to a call that neither waits for a peer, nor opens or closes anything.
// A standard stream that is a Go value answers ESPIPE, as a pipe would to most such calls.
func With[T any](t *Table, fd FD, call func(sys int) (T, error)) (result T, err error) {
	d, err := t.Acquire(fd)
	if err != nil {
		return result, err
	}
	defer t.Done(d)
	if d.Kind() == Stream {
		return result, posix.ESPIPE
	}
	return Restart(func() (T, error) { return call(d.Sys) })
}

// Control is With for a call without a result.
func Control(t *Table, fd FD, call func(sys int) error) error {
	_, err := With(t, fd, func(sys int) (struct{}, error) { return struct{}{}, call(sys) })
	return err
}

// Close closes a descriptor and wakes the calls that wait on it. The numbers of the standard streams are not reused.
func (t *Table) Close(fd FD) error { return t.replace(fd, nil) }

// replace closes a descriptor and puts d, which may be nil, in its place.
func (t *Table) replace(fd FD, d *Descriptor) error {
	t.mu.Lock()
	old := t.admit(fd)
	if old != nil {
		t.slots[fd] = d
		if d == nil && fd >= FirstOrdinary {
			if !t.mirrors {
				t.vacant = append(t.vacant, fd)
			}
			t.guard.Refund(policy.Descriptors, 1)
		}
	}
	t.mu.Unlock()
	if old == nil {
		if d != nil {
			t.Done(d)
		}
		return posix.EBADF
	}
	t.poller.shut(old)
	defer old.awaitClosing()
	return t.release(old)
}

// PreClose makes calls on a descriptor, waiting or to come, end as if the peer had gone. The number stays taken.
func (t *Table) PreClose(fd FD) error {
	d, err := t.Peek(fd)
	if err != nil {
		return err
	}
	defer t.Done(d)
	t.poller.shut(d)
	return nil
}

// Dup returns a second descriptor for the same open file.
func (t *Table) Dup(fd FD) (FD, error) {
	d, err := t.duplicate(fd)
	if err != nil {
		return -1, err
	}
	return t.Install(d)
}

// Dup2 makes the open descriptor to refer to the same file as from.
func (t *Table) Dup2(from, to FD) error {
	d, err := t.duplicate(from)
	if err != nil {
		return err
	}
	return t.replace(to, d)
}

func (t *Table) duplicate(fd FD) (*Descriptor, error) {
	d, err := t.Acquire(fd)
	if err != nil {
		return nil, err
	}
	defer t.Done(d)
	return d.duplicate()
}

// SetBlocking chooses whether calls on a descriptor wait, as they do at first, or fail with EAGAIN.
func (t *Table) SetBlocking(fd FD, blocking bool) error {
	d, err := t.Peek(fd)
	if err != nil {
		return err
	}
	defer t.Done(d)
	d.nonblocking.Store(!blocking)
	return nil
}
