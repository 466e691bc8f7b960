package thread

import (
	"cmp"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// usage is what a thread has done so far. The thread writes it while running, so another may read it at a safepoint.
type usage struct {
	born      time.Time
	idle      time.Duration // in the waits that have ended
	idleSince time.Duration // the thread's age when its present wait began, or 0
	blocks    int64
	waits     int64
	// While the beans measure contention: the status in the present wait, and the time in those that have ended.
	status                Status
	blockedFor, waitedFor time.Duration

	// The thread writes these in any state.
	delayed   atomic.Int64  // how long it has had work but no processor
	reported  atomic.Int64  // the last BusyTime
	scheduled time.Duration // its age when it last got a processor, as far as it knows
	credit    time.Duration // see pace.go
}

func (u *usage) age() time.Duration { return time.Since(u.born) }

// enterIdle is EnterSafe for a thread that is about to wait.
func (t *Thread) enterIdle() {
	t.usage.idleSince, t.usage.status = t.usage.age(), Runnable
	if t.Globals.Watches.Contention {
		t.usage.status = t.Status()
	}
	t.EnterSafe()
}

func (t *Thread) leaveIdle() {
	t.LeaveSafe()
	u := &t.usage
	u.scheduled = u.age()
	u.idle += u.scheduled - u.idleSince
	if u.status != Runnable {
		u.blockedFor, u.waitedFor = t.WaitTimes()
	}
	u.idleSince = 0
}

// WaitTimes tells how long the thread has been kept from monitors, and how long it has waited, slept or parked.
// Another thread may call it at a safepoint.
func (t *Thread) WaitTimes() (blocked, waited time.Duration) {
	switch u := &t.usage; {
	case u.idleSince == 0 || u.status == Runnable:
		return u.blockedFor, u.waitedFor
	case u.status == Blocked:
		return u.blockedFor + u.age() - u.idleSince, u.waitedFor
	default:
		return u.blockedFor, u.waitedFor + u.age() - u.idleSince
	}
}

// ResetWaitTimes needs the world to be stopped.
func (t *Thread) ResetWaitTimes() { t.usage.blockedFor, t.usage.waitedFor = 0, 0 }

// BusyTime is the thread's processor time: its life, less its waits and delays. A delay is known only once it is over,
// so the time may stand still, but it never goes back. Another thread may call it at a safepoint.
func (t *Thread) BusyTime() time.Duration {
	u := &t.usage
	busy := cmp.Or(u.idleSince, u.age()) - u.idle - time.Duration(u.delayed.Load())
	u.reported.Store(max(u.reported.Load(), int64(busy)))
	return time.Duration(u.reported.Load())
}

// WaitCounts tells how often the thread has found a monitor taken, and how often it has waited, slept or parked.
// Another thread may call it at a safepoint.
func (t *Thread) WaitCounts() (blocks, waits int64) { return t.usage.blocks, t.usage.waits }

// OwnedMonitors yields each hold that the thread has on a monitor, the latest first, with the position among the
// Activations of the method that took it, or -1 if Go did. Another thread may call it at a safepoint.
func (t *Thread) OwnedMonitors() iter.Seq2[object.Object, int] {
	return func(yield func(object.Object, int) bool) {
		locks := t.locks()
		depths := LockDepths(frame.Walk(t.base, t.Anchor), firstLock, len(locks))
		givenUp, _ := t.Awaited() // Wait leaves its monitor's entries on the lock stack
		for i, entry := range slices.Backward(locks) {
			if entry.Object != givenUp.Ref() && !yield(entry.Object.In(t.base), depths[i]) {
				return
			}
		}
	}
}

// LockDepths gives each of the entries of a lock stack from some height on to the activation that made it.
func LockDepths(frames iter.Seq[frame.Frame], height uint32, count int) []int {
	depths := slices.Repeat([]int{-1}, count)
	depth, unclaimed := 0, len(depths)
	claim := func(count int) {
		for ; count > 0 && unclaimed > 0; count-- {
			unclaimed--
			depths[unclaimed] = depth
		}
		depth++
	}
	for f := range frames {
		switch kind := f.Kind(); {
		case unclaimed == 0:
			return depths
		case kind == frame.Compiled:
			pending := 0
			if f.Site().Resumption == compiled.Locking {
				pending = 1 // the innermost scope counts a lock that it does not have yet
			}
			for scope := range f.Site().State {
				claim(int(scope.Locks) - pending)
				pending = 0
			}
		case kind != frame.Interpreted:
		case f.HasStarted() && f.Method().Is(object.TakesLocks):
			claim(unclaimed - int((f.LockTop()-height)/LockEntrySize))
		default:
			claim(0)
		}
	}
	return depths
}

// Allocated is the number of bytes that all threads have ever allocated. The world must be stopped.
func (w *World) Allocated() uint64 {
	total := w.allocatedByDetached
	for _, t := range w.threads {
		total += t.Buffer.Allocated()
	}
	return total
}
