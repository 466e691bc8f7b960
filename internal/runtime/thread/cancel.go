package thread

// What a thread needs to serve calls from the Go program, which can be cancelled while the VM lives on.

import "github.com/bromovm/bromo/internal/runtime/frame"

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

// Cancel is Abort, put off while the thread loads, links or initializes a class: cutting that short can leave the
// class, or its whole jar, unusable for ever. Any goroutine may call it.
func (t *Thread) Cancel(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holds > 0 {
		t.postponed = cause
	} else {
		t.abortLocked(cause)
	}
}

// HoldCancel holds Cancel off until ResumeCancel. It fails if the thread is unwinding already.
func (t *Thread) HoldCancel() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.Aborted()
	if err == nil {
		t.holds++
	}
	return err
}

// ResumeCancel undoes a HoldCancel that succeeded.
func (t *Thread) ResumeCancel() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holds--; t.holds == 0 && t.postponed != nil {
		t.abortLocked(t.postponed)
	}
}

// Recover withdraws Abort and Cancel, so that the thread can run Java again, unless the whole world was aborted.
func (t *Thread) Recover() {
	t.Blocking(func() {
		t.World.mu.Lock()
		defer t.World.mu.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.postponed = nil
		if t.World.closed != nil {
			t.abort.Store(t.World.closed)
		} else if t.abort.Swap(nil) != nil {
			t.cancelled = nil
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
