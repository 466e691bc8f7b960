package thread

// To stop the world, a thread sets a request bit in every other thread, raises its limit so that its next poll
// fails, and waits until each is safe. A thread leaves the safe state with an atomic exchange and then looks at its
// requests, so either the requester sees it running and waits, or it sees the request and steps back.

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/cpu/order"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func (t *Thread) request(bit uint32) {
	t.Requests.Or(bit)
	t.Limit.Store(^uintptr(0))
}

// resetLimit looks at the requests after its store, which may have overwritten a requester's.
func (t *Thread) resetLimit() {
	t.Limit.Store(uintptr(t.ZoneLimit))
	if t.Requests.Load() != 0 || t.Faulted != 0 {
		t.Limit.Store(^uintptr(0))
	}
}

// EnterSafe lets collections go on without this thread, which must not touch the heap until LeaveSafe.
func (t *Thread) EnterSafe() {
	t.Synchronize()
	order.StoreRelease(&t.State, Safe)
}

// LeaveSafe waits for any safepoint to end, and makes the thread running.
func (t *Thread) LeaveSafe() {
	for {
		t.State.Swap(Running)
		requested := t.Requests.Load()&requestSafepoint != 0
		t.Synchronize()
		if !requested {
			return
		}
		u := &t.usage
		wasBusy, start := u.idleSince == 0, u.age()
		t.State.Store(Safe)
		<-*t.World.resumed.Load()
		u.scheduled = u.age()
		if wasBusy {
			u.delayed.Add(int64(u.scheduled - start))
		}
	}
}

// Blocking runs f in the safe state. Objects may move meanwhile, so f must not touch the Java heap, and raw
// references are stale afterwards.
func (t *Thread) Blocking(f func()) {
	t.enterIdle()
	defer t.leaveIdle()
	f()
}

// Yield lets a safepoint pass if one is waiting, for Go code that runs long. Objects may move.
func (t *Thread) Yield() {
	if t.Requests.Load()&requestSafepoint != 0 {
		t.EnterSafe()
		t.LeaveSafe()
	}
}

// Poll serves the thread's requests after a poll failed. The poll stub has made the thread safe.
func (t *Thread) Poll() error {
	byScheduler := t.Limit.Load() == uintptr(t.ZoneLimit) && t.UntilSample >= 0
	t.LeaveSafe()
	if byScheduler {
		t.notePreemption()
	}
	if t.Requests.Load()&requestNudge != 0 {
		t.Requests.And(^uint32(requestNudge))
		t.linger()
	}
	if t.Requests.Load()&requestProbe != 0 {
		t.Requests.And(^uint32(requestProbe))
		t.sampling.wasProbed = true
	}
	fault := t.TakeFault()
	if err := t.Aborted(); err != nil {
		return err
	}
	if err := t.serveCancel(); err != nil {
		return err
	}
	if fault != nil {
		return fault
	}
	// Compiled code builds its frame first, and so finds an overflow by a poll.
	f := t.LastFrame()
	if f.Kind() == frame.Compiled && f.Site().Resumption == compiled.Entering && !t.HasRoom(f.Resume.Plus(object.SlotSize)) {
		return throw.Bare(throw.StackOverflow)
	}
	return nil
}

// TakeFault returns the error that the thread owes for a bad access, or nil, and lets its polls pass again.
func (t *Thread) TakeFault() error {
	faulted := t.Faulted != 0
	t.Faulted = 0
	t.resetLimit()
	if faulted {
		return throw.Fault()
	}
	return nil
}

// StopTheWorld runs f while every other thread is safe. Objects may move before f starts.
func (t *Thread) StopTheWorld(f func()) {
	t.Blocking(t.World.mu.Lock)
	defer t.World.mu.Unlock()
	t.stopOthers(f)
}

// stopOthers is StopTheWorld for a thread that holds the world's lock.
func (t *Thread) stopOthers(f func()) {
	w := t.World
	resumed := make(chan struct{})
	w.resumed.Store(&resumed)
	w.stopper.Store(t)
	var others []*Thread
	for _, other := range w.threads {
		if other != t && other.packed == nil { // a packed thread needs the lock to run again
			other.request(requestSafepoint)
			others = append(others, other)
		}
	}
	defer func() {
		w.stopper.Store(nil)
		t.Synchronize()
		for _, other := range others {
			other.Requests.And(^uint32(requestSafepoint))
		}
		close(resumed)
	}()
	for _, other := range others {
		const yields = 200
		for tries := 0; !other.isStopped(); tries++ {
			if tries < yields {
				runtime.Gosched()
			} else {
				kernel.Nap(new(atomic.Uint32), 0, 20*time.Microsecond)
			}
		}
	}
	t.Synchronize()
	defer w.abortOnPanic()
	f()
}

// abortOnPanic ends the VM if Go panics while the world is stopped: the heap may be half moved, so no Java handler
// may run. The panic goes on as a forced unwind.
func (w *World) abortOnPanic() {
	if value := recover(); value != nil {
		w.abortLocked(fmt.Errorf("the VM cannot go on after a Go panic at a safepoint: %v\n%s", value, debug.Stack()))
		panic(w.closed)
	}
}

// Abort makes the thread unwind all its Java frames at its next poll, and wakes it if it is blocked.
// Any goroutine may call it.
func (t *Thread) Abort(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abortLocked(cause)
}

func (t *Thread) abortLocked(cause error) {
	if t.Block == nil || !t.abort.CompareAndSwap(nil, &throw.Unwind{Cause: cause}) {
		return
	}
	t.request(requestAbort)
	t.endWaits()
}

// Aborted returns the forced unwind that the thread is under, or nil.
func (t *Thread) Aborted() error {
	if unwind := t.abort.Load(); unwind != nil {
		return unwind
	}
	return nil
}
