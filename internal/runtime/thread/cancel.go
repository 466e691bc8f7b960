package thread

// What a thread needs to serve calls from the Go program, which can be cancelled while the VM lives on.
//
// There are three ways to stop a thread, from the gentlest on. Whoever cancels goes down the list until the code ends.
//
//	Interrupt  sets Java's interrupt flag, and fails one wait outside the VM. The code ends by its own means.
//	Throw      throws ThreadDeath wherever the thread is. Handlers run, but the data may be half changed.
//	Abort      unwinds the frames, and runs no handler (safepoint.go).
//
// The first two only leave a note, on which the thread acts by itself when it next polls or waits. It puts that off
// while it loads, links or initializes a class, since a failure there can leave the class unusable for ever.

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type cancellation struct {
	owed atomic.Uint32 // what the thread has yet to do

	// The thread's lock guards these.
	cause     error
	cancelled chan struct{} // that a wait outside the VM watches
	holds     int           // how many calls of HoldCancel are in force

	heard  error // the cause, once Java code may have seen it
	forced bool  // Java code has had the ThreadDeath
}

// The bits of cancellation.owed.
const (
	owesInterrupt = 1 << iota
	owesFailedWait
	owesThrow
)

// Embedder is the Go program's side of a thread.
type Embedder interface {
	// Linger says, on the thread itself, that its call is not a short one: it is about to block, or was nudged.
	Linger()
}

func (t *Thread) linger() {
	if t.Embedder != nil {
		t.Embedder.Linger()
	}
}

// Nudge makes the thread call Linger at its next poll. Any goroutine may call it.
func (t *Thread) Nudge() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Block != nil {
		t.request(requestNudge)
	}
}

// Interrupt asks the thread's Java code to end. Any goroutine may call it.
func (t *Thread) Interrupt(cause error) { t.owe(owesInterrupt|owesFailedWait, cause) }

// Throw makes the thread's Java code fail. Any goroutine may call it.
func (t *Thread) Throw(cause error) { t.owe(owesInterrupt|owesFailedWait|owesThrow, cause) }

func (t *Thread) owe(bits uint32, cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cause = cause
	t.owed.Or(bits)
	if t.Block != nil && t.holds == 0 {
		t.request(requestNudge)
		t.endWaits()
	}
}

// endWaits needs the thread's lock.
func (t *Thread) endWaits() {
	if t.cancelled != nil {
		close(t.cancelled)
		t.cancelled = nil
	}
	t.Wake()
}

// take reports whether the thread owes something now, and no longer owes it.
func (t *Thread) take(bit uint32) bool {
	if t.owed.Load()&bit == 0 {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holds > 0 {
		return false
	}
	t.owed.And(^bit)
	t.heard = t.cause
	return true
}

func (t *Thread) setInterrupted(flag bool) {
	if t.Object != 0 {
		object.Set(t.Self().Get(), t.Globals.Offsets.ThreadInterrupted, flag)
	}
}

func (t *Thread) serveInterrupt() {
	if t.take(owesInterrupt) {
		t.setInterrupted(true)
	}
}

// serveCancel acts on Interrupt and Throw, at a place where an exception may come from.
func (t *Thread) serveCancel() error {
	t.serveInterrupt()
	if !t.take(owesThrow) {
		return nil
	}
	t.forced = true
	t.World.Tainted.Store(true)
	return throw.Bare("java/lang/ThreadDeath")
}

func (t *Thread) mustThrow() bool { return t.owed.Load()&owesThrow != 0 && t.holds == 0 }

// endsWait reports whether an interrupt ends a wait inside the VM. The code has then been told, so its clean-up may
// wait outside the VM in peace.
func (t *Thread) endsWait() bool {
	t.serveInterrupt()
	if !t.IsInterrupted() {
		return false
	}
	t.take(owesFailedWait)
	return true
}

// Cancelled returns a channel for a wait outside the VM, which is closed when that wait is to fail. Then the thread
// is Aborted, or else FailsWait.
func (t *Thread) Cancelled() <-chan struct{} {
	t.linger()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cancelled == nil {
		t.cancelled = make(chan struct{})
	}
	cancelled := t.cancelled
	if t.abort.Load() != nil || t.holds == 0 && t.owed.Load()&owesFailedWait != 0 {
		t.endWaits()
	}
	return cancelled
}

// FailsWait reports, once for each Interrupt, that what the thread did outside the VM is to end with an exception.
func (t *Thread) FailsWait() bool {
	t.serveInterrupt()
	return t.take(owesFailedWait)
}

// CancelCause returns the cause of an Interrupt that Java code may have seen, or nil.
func (t *Thread) CancelCause() error { return t.heard }

// IsCancelled returns the cause of an Interrupt that has not been withdrawn, seen or not, or nil.
func (t *Thread) IsCancelled() error {
	if t.heard == nil && t.owed.Load() == 0 {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cause
}

// WasForced reports whether the thread was stopped by other means than Interrupt.
func (t *Thread) WasForced() bool { return t.forced || t.Aborted() != nil }

// HoldCancel holds Interrupt and Throw off until ResumeCancel. It fails if the thread is unwinding already.
func (t *Thread) HoldCancel() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.Aborted(); err != nil {
		return err
	}
	t.holds++
	if t.heard != nil && t.IsInterrupted() {
		t.setInterrupted(false)
		t.owed.Or(owesInterrupt)
	}
	return nil
}

// ResumeCancel undoes a HoldCancel that succeeded.
func (t *Thread) ResumeCancel() {
	t.mu.Lock()
	t.holds--
	if t.mustThrow() {
		t.request(requestNudge)
	}
	t.mu.Unlock()
	t.serveInterrupt()
}

// HoldsCancel reports whether a HoldCancel is in force. Any goroutine may call it.
func (t *Thread) HoldsCancel() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.holds > 0
}

// ForgetCancel withdraws Interrupt and Throw.
func (t *Thread) ForgetCancel() {
	t.owed.Store(0)
	if t.heard != nil {
		t.heard = nil
		t.setInterrupted(false)
	}
}

// Recover withdraws Abort too, so that the thread can run Java again, unless the whole world was aborted.
func (t *Thread) Recover() {
	t.ForgetCancel()
	if t.Aborted() == nil {
		return
	}
	t.Blocking(func() {
		t.World.mu.Lock()
		defer t.World.mu.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.abort.Store(t.World.closed)
		if t.World.closed == nil {
			t.Requests.And(^uint32(requestAbort))
		}
	})
}

// Checkpoint is the state of a thread between two of Go's calls into Java.
type Checkpoint struct {
	anchor            frame.Anchor
	nesting, failures int32 // narrow, so that the whole fits in registers
	locks             uint32
}

// Checkpoint records the present state.
func (t *Thread) Checkpoint() Checkpoint {
	return Checkpoint{t.Anchor, int32(t.Nesting), int32(t.Failures), t.LockTop}
}

// Rewind drops the Java frames made since a checkpoint, and releases their monitors. It is for when Go's own
// unwinding, by a panic or by runtime.Goexit, has passed over them.
func (t *Thread) Rewind(c Checkpoint) {
	t.UnlockTo(c.locks)
	t.Anchor, t.Nesting, t.Failures = c.anchor, int(c.nesting), int(c.failures)
	t.Pending, t.VMResult, t.Result = 0, 0, 0
}
