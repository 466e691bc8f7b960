package thread

// A virtual thread that must wait for a monitor joins its queue and leaves its carrier. The JDK's unblocker thread
// has it scheduled again: it comes here for those that were woken. The states of java.lang.VirtualThread go
//
//	running -> blocking -> blocked -> (woken) -> running, and then it competes for the lock
//	running -> waiting -> wait -> (notified) -> blocked, and on as above
//
// The VM takes the steps out of running and out of wait, and the JDK the others, a timeout and an interrupt too.
// So a thread may come back while it is still in a queue, and always leaves that first.

import (
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// virtualState is a value of VirtualThread.state.
type virtualState int32

const (
	virtualRunning      virtualState = 2
	virtualParked       virtualState = 4
	virtualPinned       virtualState = 5
	virtualTimedParked  virtualState = 7
	virtualTimedPinned  virtualState = 8
	virtualBlocking     virtualState = 12
	virtualBlocked      virtualState = 13
	virtualWaiting      virtualState = 15
	virtualWait         virtualState = 16
	virtualTimedWaiting virtualState = 17
	virtualTimedWait    virtualState = 18
	// virtualSuspended is a bit that the JDK adds while it reads the thread's stack.
	virtualSuspended virtualState = 1 << 8
)

// queue is which of a monitor's queues a virtual thread is in. The monitor table's lock guards it.
type queue int32

const (
	noQueue queue = iota
	entryQueue
	waitSet
)

func stateOf(virtual object.Object) *atomic.Int32 {
	return (*atomic.Int32)(virtual.At(virtual.Class().OffsetOf(known.VirtualThreadState)))
}

func queueOf(virtual object.Object) *queue {
	return (*queue)(virtual.At(virtual.Class().OffsetOf(known.VirtualThreadQueue)))
}

// VirtualStatus is the status of a virtual thread that is alive.
func VirtualStatus(virtual object.Object) Status {
	switch virtualState(stateOf(virtual).Load()) &^ virtualSuspended {
	case virtualParked, virtualPinned:
		return Parked
	case virtualTimedParked, virtualTimedPinned:
		return TimedParked
	case virtualBlocked:
		return Blocked
	case virtualWait:
		return Waiting
	case virtualTimedWait:
		return TimedWaiting
	default:
		return Runnable
	}
}

// CanUnmount reports whether the thread runs a virtual one that may wait for a monitor without it.
func (t *Thread) CanUnmount() bool {
	m := t.Mounted()
	return m != nil && m.IsVirtual && !t.Globals.JDK.PinsAtMonitors() && t.Pinned() == NotPinned &&
		stateOf(t.Current.In(t.base)).Load() == int32(virtualRunning)
}

// QueueToEnter puts the current virtual thread, whose frames are frozen, in a monitor's entry queue.
func (t *Thread) QueueToEnter(o object.Object) {
	virtual, mt := t.Current.In(t.base), &t.World.monitors
	mt.mu.Lock()
	defer mt.mu.Unlock()
	if contendIfLocked(o) {
		m := mt.obtain(o)
		m.entering, *queueOf(virtual) = append(m.entering, contender{virtual: t.Current}), entryQueue
	} else {
		object.SetField(virtual, known.VirtualThreadBlockPermit, true) // it is to try again at once
	}
	stateOf(virtual).Store(int32(virtualBlocking))
}

// QueueToWait puts the current virtual thread, whose frames are frozen, in a monitor's wait set, and unlocks that.
// Zero milliseconds are for ever.
func (t *Thread) QueueToWait(o object.Object, millis int64) {
	virtual, mt, state := t.Current.In(t.base), &t.World.monitors, virtualWaiting
	if millis > 0 {
		state = virtualTimedWaiting
	}
	object.SetField(virtual, known.VirtualThreadNotified, false)
	object.SetField(virtual, known.VirtualThreadInterruptibleWait, true)
	object.SetField(virtual, known.VirtualThreadTimeout, millis)
	stateOf(virtual).Store(int32(state))
	mt.mu.Lock()
	m := mt.obtain(o)
	m.waiting, *queueOf(virtual) = append(m.waiting, contender{virtual: t.Current}), waitSet
	mt.mu.Unlock()
	t.release(o)
}

// Reenter sets the Locked bit for the current virtual thread, which has come back for it, or queues the thread again.
func (t *Thread) Reenter(o object.Object) bool {
	mt := &t.World.monitors
	mt.mu.Lock()
	if in := queueOf(t.Current.In(t.base)); *in != noQueue {
		mt.drop(mt.byObject[o.Ref()], contender{virtual: t.Current}, *in == waitSet)
		*in = noQueue
	}
	mt.mu.Unlock()
	if tryLock(o) || spinForLock(o) {
		mt.markContended(o)
		return true
	}
	t.QueueToEnter(o)
	return false
}

// EndVirtualWait returns the outcome of a wait that began with QueueToWait.
func (t *Thread) EndVirtualWait() error {
	if object.GetField[bool](t.Current.In(t.base), known.VirtualThreadNotified) {
		return nil
	}
	return t.takeInterrupt("")
}

func notifyVirtual(virtual object.Object) {
	*queueOf(virtual) = entryQueue
	object.SetField(virtual, known.VirtualThreadNotified, true) // for a thread that has yet to reach one of these states
	if state := stateOf(virtual); !state.CompareAndSwap(int32(virtualWait), int32(virtualBlocked)) {
		state.CompareAndSwap(int32(virtualTimedWait), int32(virtualBlocked))
	}
}

// wakeVirtual needs the table's lock.
func (mt *monitorTable) wakeVirtual(virtual object.Object) {
	*queueOf(virtual) = noQueue
	mt.woken = append(mt.woken, virtual.Ref())
	if mt.unblocker != nil {
		mt.unblocker.Wake()
	}
}

// TakeWoken waits for virtual threads that are to compete for a lock, and links them as the JDK's unblocker expects.
func (t *Thread) TakeWoken() (first object.Object, err error) {
	mt := &t.World.monitors
	err = t.AwaitRestartably(Forever, func() bool {
		mt.mu.Lock()
		defer mt.mu.Unlock()
		for _, ref := range slices.Backward(mt.woken) {
			if virtual := ref.In(t.base); !object.GetField[bool](virtual, known.VirtualThreadOnWaitingList) {
				object.SetField(virtual, known.VirtualThreadOnWaitingList, true)
				virtual.SetField(known.VirtualThreadNext, first)
				first = virtual
			}
		}
		mt.woken, mt.unblocker = mt.woken[:0], t
		return !first.IsNull()
	})
	return first, err
}

// SavedVirtual is the virtual threads that wait for monitors, in a snapshot.
type SavedVirtual struct {
	Queued    []QueuedVirtual
	Woken     []object.Ref
	Unblocker ID
}

// QueuedVirtual is a virtual thread in a queue. The thread itself records which of the two.
type QueuedVirtual struct{ Thread, Monitor object.Ref }

func (mt *monitorTable) saveVirtual() SavedVirtual {
	saved := SavedVirtual{Woken: mt.woken}
	for _, m := range mt.byObject {
		for _, c := range slices.Concat(m.entering, m.waiting) {
			if c.thread == nil {
				saved.Queued = append(saved.Queued, QueuedVirtual{c.virtual, m.object})
			}
		}
	}
	if mt.unblocker != nil {
		saved.Unblocker = mt.unblocker.ID
	}
	return saved
}

func (w *World) restoreVirtual(saved SavedVirtual) {
	mt, base := &w.monitors, w.Heap.Arena().Base()
	for _, q := range saved.Queued {
		if m := mt.obtain(q.Monitor.In(base)); *queueOf(q.Thread.In(base)) == waitSet {
			m.waiting = append(m.waiting, contender{virtual: q.Thread})
		} else {
			m.entering = append(m.entering, contender{virtual: q.Thread})
		}
	}
	unblocker, _ := w.byID.Load(saved.Unblocker)
	mt.woken = saved.Woken
	mt.unblocker, _ = unblocker.(*Thread)
	if len(mt.woken) > 0 && mt.unblocker != nil {
		mt.unblocker.Wake()
	}
}
