package thread

// Every kind of waiting is the same loop: look at a condition while running, then doze in the safe state until
// somebody calls Wake. One wake-up is remembered, and a spurious one costs only another look.

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type waiter struct {
	wake   chan struct{}
	timer  *time.Timer
	nap    atomic.Uint32 // nonzero while the thread may sleep in the kernel
	permit atomic.Bool   // LockSupport's
	// awaited is the monitor in one of whose queues the thread is. The monitor table's lock guards it.
	awaited *monitor
	// inWaitSet tells which queue: it is true from wait until notify.
	inWaitSet bool
	// restartable is true during a wait that its native would take up again if it were called anew.
	restartable bool
	deadline    time.Time // of such a wait, or zero for none
}

// Forever is the timeout that never passes.
const Forever time.Duration = math.MaxInt64

// Wake makes the thread look again at what it waits for. Any goroutine may call it.
func (t *Thread) Wake() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
	if t.nap.Load() != 0 && t.nap.Swap(0) != 0 {
		kernel.Rouse(&t.nap)
	}
	t.rouse()
}

// Await blocks until done reports true or the timeout passes. Whoever makes done true must call Wake.
// The only error is a forced unwind.
func (t *Thread) Await(timeout time.Duration, done func() bool) error {
	if 0 < timeout && timeout < longestNap {
		defer t.World.napping.Add(-1)
		if t.World.napping.Add(1) <= mostNapping {
			return t.awaitBriefly(timeout, done)
		}
	}
	var expired <-chan time.Time
	for timedOut := timeout <= 0; ; {
		if err := t.Aborted(); err != nil || done() || timedOut {
			return err
		}
		if expired == nil && timeout != Forever {
			if t.timer == nil {
				t.timer = time.NewTimer(timeout)
			} else {
				t.timer.Reset(timeout)
			}
			defer t.timer.Stop()
			expired = t.timer.C
		}
		t.linger()
		t.usage.credit = 0
		t.enterIdle()
		select {
		case <-t.wake:
		case <-expired:
			timedOut = true
		}
		t.leaveIdle()
	}
}

// In an idle process Go's timers are up to a millisecond late, so some threads take a shorter wait to the kernel.
const longestNap, mostNapping = time.Millisecond, 256

func (t *Thread) awaitBriefly(timeout time.Duration, done func() bool) error {
	defer t.nap.Store(0)
	for end := t.usage.age() + timeout; ; {
		t.nap.Store(1)
		left := end - t.usage.age()
		if err := t.Aborted(); err != nil || done() || left <= 0 {
			return err
		}
		t.linger()
		t.usage.credit = 0
		t.Blocking(func() { kernel.Nap(&t.nap, 1, left) })
	}
}

// AwaitRestartably is Await for a native that does nothing before it, so that a snapshot can save the thread meanwhile.
func (t *Thread) AwaitRestartably(timeout time.Duration, done func() bool) error {
	timeout = t.restart(timeout)
	t.setDeadline(timeout)
	t.restartable = true
	defer func() { t.restartable = false }()
	return t.Await(timeout, done)
}

func (t *Thread) setDeadline(timeout time.Duration) {
	t.deadline = (time.Time{})
	if timeout != Forever {
		t.deadline = time.Now().Add(timeout)
	}
}

// setWaiting counts a wait, and sets the status that Thread.getState reports during it.
func (t *Thread) setWaiting(untimed, timed Status, timeout time.Duration) {
	t.usage.waits++
	if timeout == Forever {
		t.SetStatus(untimed)
	} else {
		t.SetStatus(timed)
	}
}

// IsInterrupted reads the thread's interrupt flag.
func (t *Thread) IsInterrupted() bool {
	return t.Object != 0 && object.Get[bool](t.Self().Get(), t.Globals.Offsets.ThreadInterrupted)
}

// takeInterrupt turns a set interrupt flag into an InterruptedException.
func (t *Thread) takeInterrupt(message string) error {
	if !t.IsInterrupted() {
		return nil
	}
	object.Set(t.Self().Get(), t.Globals.Offsets.ThreadInterrupted, false)
	return &throw.Error{Class: throw.Interrupted, Message: message}
}

// Sleep is Thread.sleep.
func (t *Thread) Sleep(d time.Duration) error {
	if err := t.awaitOrSuspend(Sleeping, Sleeping, d, t.endsWait); err != nil || t.Suspending {
		return err
	}
	return t.takeInterrupt("sleep interrupted")
}

// Park is LockSupport.park.
func (t *Thread) Park(timeout time.Duration) error {
	pause := t.beginPause(InPark, object.Handle{}, timeout)
	err := t.awaitOrSuspend(Parked, TimedParked, timeout, func() bool { return t.permit.Swap(false) || t.endsWait() })
	t.endPause(pause, false)
	if err != nil || t.Suspending {
		return err
	}
	return t.serveCancel() // the JDK's locks leave their queues in order if an error comes from here
}

// Unpark is LockSupport.unpark. Any goroutine may call it.
func (t *Thread) Unpark() {
	if !t.permit.Swap(true) {
		t.Wake()
	}
}
