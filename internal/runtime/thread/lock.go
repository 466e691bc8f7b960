package thread

// An object is locked when the Locked bit of its header is set, and its owner is whichever thread has it on its
// lock stack. Generated code does the uncontended cases with one atomic instruction each.
//
// A monitor is only a pair of queues, and exists only while a thread is in one (monitor.go). A thread that must wait
// for a lock joins the entry queue and sets the Contended bit. Unlocking clears both bits and, if Contended was set,
// wakes the queue's first thread. That thread competes for the lock like any other, and sets Contended again if more
// are waiting. So a lock is as cheap after contention as before, and nothing needs deflating.

import (
	"slices"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// LockEntrySize is the size of an entry of the lock stack.
const LockEntrySize = uint32(unsafe.Sizeof(LockEntry{}))

// firstLock leaves an empty entry after the Block, so that generated code can always look at the top entry.
const firstLock = uint32(unsafe.Sizeof(Block{})) + LockEntrySize

// A thread looks at a held lock after ever longer delays, in turns of an empty loop, before it blocks. Looking all the
// time would take the lock's cache line from its owner, and the total is about what blocking and waking would cost.
const shortestDelay, longestDelay = 64, 4096

func (t *Thread) locks() []LockEntry { return t.locksFrom(firstLock) }

func (t *Thread) locksFrom(height uint32) []LockEntry {
	return unsafe.Slice(frame.At[LockEntry](frame.AddressOf(t.Block).Plus(int(height))), (t.LockTop-height)/LockEntrySize)
}

func lastIndex(locks []LockEntry, o object.Object) int {
	i := len(locks) - 1
	for i >= 0 && locks[i].Object != o.Ref() {
		i--
	}
	return i
}

// HoldsLock reports whether the thread owns an object's monitor. Another thread may call it at a safepoint.
func (t *Thread) HoldsLock(o object.Object) bool {
	return lastIndex(t.locks(), o) >= 0 || slices.Contains(t.looseLocks, o.Ref())
}

// Lock is monitorenter.
func (t *Thread) Lock(h object.Handle) error {
	if locked, err := t.TryLock(h.Get()); locked || err != nil {
		return err
	}
	return t.LockContended(h)
}

// TryLock is Lock, unless that would block.
func (t *Thread) TryLock(o object.Object) (locked bool, err error) {
	if t.LockTop >= t.LockEnd {
		return false, throw.Bare(throw.StackOverflow)
	}
	entry := LockEntry{Object: o.Ref()}
	switch {
	case tryLock(o):
	case t.HoldsLock(o):
		entry.Nested = 1
	case !spinForLock(o):
		return false, nil
	}
	t.PushLock(entry)
	return true, nil
}

// LockContended is the rest of Lock, after TryLock has failed.
func (t *Thread) LockContended(h object.Handle) error {
	t.usage.blocks++
	defer t.endPause(t.beginPause(AtMonitor, h, Forever), false)
	t.World.monitors.enqueueIfLocked(t, h.Get())
	if err := t.acquire(h, true); err != nil {
		return err
	}
	t.PushLock(LockEntry{Object: h.Get().Ref()})
	return nil
}

// LockAt locks an object that no other thread can see, as if that had happened when the lock stack had some height.
// The entries from there on move up, and none of them may be the object's. There must be room: see CanLock.
func (t *Thread) LockAt(height uint32, o object.Object) {
	entry := LockEntry{Object: o.Ref()}
	if !tryLock(o) {
		entry.Nested = 1
	}
	t.LockTop += LockEntrySize
	locks := t.locksFrom(height)
	copy(locks[1:], locks)
	locks[0] = entry
}

// CanLock reports whether the lock stack has room for some more locks.
func (t *Thread) CanLock(count int) bool { return t.LockTop+uint32(count)*LockEntrySize <= t.LockEnd }

func tryLock(o object.Object) bool {
	mark := o.Mark().Load()
	return mark&object.Locked == 0 && o.Mark().CompareAndSwap(mark, mark|object.Locked)
}

func spinForLock(o object.Object) bool {
	for delay := shortestDelay; delay <= longestDelay; delay *= 2 {
		for range delay { //nolint:revive // the delay
		}
		if tryLock(o) {
			return true
		}
	}
	return false
}

// acquire sets the Locked bit, however long that takes. The thread may be in the entry queue already.
// Unless it mayThrow, only a forced unwind ends the wait: no handler may run without a lock that it counts on.
func (t *Thread) acquire(h object.Handle, mayThrow bool) error {
	monitors := &t.World.monitors
	for {
		t.SetStatus(Blocked)
		err := t.Await(Forever, func() bool { return !monitors.isQueued(t) || mayThrow && t.mustThrow() })
		if err == nil && mayThrow {
			err = t.serveCancel()
		}
		t.SetStatus(Runnable)
		if err != nil {
			monitors.leave(t)
			monitors.wakeOne(h.Get()) // this thread may have been the one that was woken
			return err
		}
		if tryLock(h.Get()) || spinForLock(h.Get()) {
			monitors.markContended(h.Get())
			return nil
		}
		monitors.enqueueIfLocked(t, h.Get())
	}
}

func (t *Thread) release(o object.Object) {
	if o.Mark().And(^uint32(object.Locked|object.Contended))&object.Contended != 0 {
		t.World.monitors.wakeOne(o)
	}
}

// Unlock is monitorexit.
func (t *Thread) Unlock(o object.Object) error { return t.UnlockAbove(firstLock, o) }

// UnlockAbove is monitorexit, for a lock that was taken since the lock stack had that height.
func (t *Thread) UnlockAbove(height uint32, o object.Object) error {
	locks := t.locksFrom(height)
	i := lastIndex(locks, o)
	if i < 0 {
		return throw.Bare(throw.IllegalMonitorState)
	}
	if locks[i].Nested == 0 {
		t.release(o)
	}
	_ = slices.Delete(locks, i, i+1)
	t.LockTop -= LockEntrySize
	return nil
}

// WakeContender finishes an unlock that cleared only the Locked bit, and found Contended set.
func (t *Thread) WakeContender(o object.Object) {
	o.Mark().And(^uint32(object.Contended))
	t.World.monitors.wakeOne(o)
}

// UnlockTo releases the locks that were taken since the lock stack had that height, and counts them.
func (t *Thread) UnlockTo(height uint32) int {
	locks := t.locksFrom(height)
	for _, entry := range slices.Backward(locks) {
		if entry.Nested == 0 {
			t.release(entry.Object.In(t.base))
		}
	}
	t.LockTop = height
	return len(locks)
}

func errNotOwner() error { return throw.New(throw.IllegalMonitorState, "current thread is not owner") }

// Wait is Object.wait. The lock stack keeps its entries meanwhile, so the count of nested locks needs no saving.
func (t *Thread) Wait(h object.Handle, timeout time.Duration) error {
	monitors := &t.World.monitors
	var pause *Pause
	if !t.Suspending { // else it comes from a snapshot, and has been waiting
		if !t.HoldsLock(h.Get()) {
			return errNotOwner()
		}
		if err := t.takeInterrupt(""); err != nil {
			return err
		}
		pause = t.beginPause(InWait, h, timeout)
		t.setWaiting(Waiting, TimedWaiting, timeout)
		monitors.enterWaitSet(t, h.Get())
		t.release(h.Get())
	}
	_ = t.AwaitRestartably(timeout, func() bool { return !monitors.isQueued(t) || t.endsWait() }) // acquire sees an abort too
	notified := !monitors.leaveWaitSet(t)
	if err := t.acquire(h, false); err != nil {
		t.disown(h.Get())
		t.looseLocks = slices.DeleteFunc(t.looseLocks, func(r object.Ref) bool { return r == h.Get().Ref() })
		return err
	}
	if t.endPause(pause, !notified && !t.IsInterrupted()); notified {
		return nil
	}
	return t.takeInterrupt("")
}

// disown stops a forced unwind from unlocking an object that the thread failed to lock again.
func (t *Thread) disown(o object.Object) {
	locks := t.locks()
	for i := range locks {
		if locks[i].Object == o.Ref() {
			locks[i].Nested = 1
		}
	}
}

// Notify is Object.notify, or notifyAll.
func (t *Thread) Notify(o object.Object, all bool) error {
	if !t.HoldsLock(o) {
		return errNotOwner()
	}
	t.World.monitors.notify(o, all)
	return nil
}
