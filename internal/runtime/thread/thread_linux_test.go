package thread_test

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// report is the error check for any goroutine.
func report(t *testing.T, errs ...error) {
	t.Helper()
	if errors.Join(errs...) != nil {
		t.Error(errors.Join(errs...))
	}
}

// awaitAtSafepoint returns once done, which runs while the world is stopped, reports true.
func awaitAtSafepoint(c *coretest.Core, done func() bool) {
	for finished := false; !finished; c.Blocking(runtime.Gosched) {
		c.StopTheWorld(func() { finished = done() })
	}
}

func isQueued(t *thread.Thread) func() bool {
	return func() bool {
		o, _ := t.Awaited()
		return !o.IsNull()
	}
}

func TestLocksExcludeWhileObjectsMove(t *testing.T) {
	const threads, rounds = 6, 3000
	c := coretest.New(t, heap.Config{Stress: 100})
	lock := c.Instance(classgen.Object)
	var count atomic.Int32 // read and written apart; atomic only because the race detector cannot see a Java lock
	hash := c.IdentityHash(lock.Get())
	for range threads {
		c.Go(func(me *thread.Thread) {
			for i := range rounds {
				report(t, me.Lock(lock), me.Lock(lock), me.Unlock(lock.Get()))
				seen := count.Load()
				if _, err := me.NewString(""); i%8 == 0 {
					report(t, err)
					me.Blocking(runtime.Gosched)
				}
				count.Store(seen + 1)
				report(t, me.Unlock(lock.Get()))
			}
		})
	}
	c.Join()
	if mark := lock.Get().Mark().Load(); count.Load() != threads*rounds || mark&(object.Locked|object.Contended) != 0 || c.IdentityHash(lock.Get()) != hash {
		t.Errorf("count %d, want %d; mark %#x", count.Load(), threads*rounds, mark)
	}
}

func TestWaitAndNotifyPassEveryTurn(t *testing.T) {
	const threads, rounds = 4, 1000
	c := coretest.New(t, heap.Config{Stress: 200})
	lock := c.Instance(classgen.Object)
	var turn atomic.Int32
	for id := range threads {
		c.Go(func(me *thread.Thread) {
			// Some waits time out, and so race with the notifications.
			timeout := []time.Duration{thread.Forever, time.Microsecond}[id%2]
			for range rounds {
				report(t, me.Lock(lock), me.Lock(lock))
				for int(turn.Load())%threads != id {
					report(t, me.Wait(lock, timeout))
				}
				turn.Add(1)
				_, err := me.NewString("")
				report(t, err, me.Notify(lock.Get(), true), me.Unlock(lock.Get()), me.Unlock(lock.Get()))
			}
		})
	}
	c.Join()
	if turn.Load() != threads*rounds {
		t.Errorf("%d turns, want %d", turn.Load(), threads*rounds)
	}
}

func TestNotifyWakesTheLongestWaiter(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	lock := c.Instance(classgen.Object)
	var woken []int
	for id := range 3 {
		awaitAtSafepoint(c, isQueued(c.Go(func(me *thread.Thread) {
			report(t, me.Lock(lock), me.Wait(lock, thread.Forever))
			woken = append(woken, id)
			report(t, me.Unlock(lock.Get()))
		})))
	}
	for want := range 3 {
		c.Collect()
		report(t, c.Lock(lock), c.Notify(lock.Get(), false), c.Unlock(lock.Get()))
		awaitAtSafepoint(c, func() bool { return len(woken) > want })
		if len(woken) != want+1 || woken[want] != want {
			t.Fatalf("notification %d woke %v", want, woken)
		}
	}
}

func TestTheLockStack(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	a, b := c.Instance(classgen.Object), c.Instance(classgen.Object)
	for _, err := range []error{c.Unlock(a.Get()), c.Notify(a.Get(), true), c.Wait(a, 0)} {
		if !throw.Is(err, throw.IllegalMonitorState) {
			t.Errorf("using a monitor without owning it gave %v", err)
		}
	}
	height := c.LockTop
	report(t, c.Lock(a), c.Lock(b), c.Unlock(a.Get()))
	if c.HoldsLock(a.Get()) || !c.HoldsLock(b.Get()) {
		t.Error("unlocking out of order released the wrong lock")
	}
	held, err := 1, c.Lock(a)
	for ; err == nil; held++ {
		err = c.Lock(a)
	}
	if released := c.UnlockTo(height); !throw.Is(err, throw.StackOverflow) || released != held {
		t.Errorf("%v after %d locks, of which %d were released", err, held, released)
	}
	if (a.Get().Mark().Load()|b.Get().Mark().Load())&object.Locked != 0 {
		t.Error("an object is still locked")
	}
}

func TestParkKeepsOnePermit(t *testing.T) {
	const timeout = 20 * time.Millisecond
	c := coretest.New(t, heap.Config{})
	c.Unpark()
	c.Unpark()
	report(t, c.Park(thread.Forever))
	start, busy := time.Now(), c.BusyTime()
	c.Wake()
	report(t, c.Park(timeout))
	if time.Since(start) < timeout {
		t.Error("a second permit was kept, or a wake-up counted as one")
	}
	if _, waits := c.WaitCounts(); waits != 2 || c.BusyTime()-busy > time.Since(start)-timeout/2 {
		t.Errorf("%d waits, and busy for %v while parked", waits, c.BusyTime()-busy)
	}
}

func TestInterrupts(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	lock, self := c.Instance(classgen.Object), c.Instance("java/lang/Thread")
	for name, wait := range map[string]func(*thread.Thread) error{
		"sleep": func(me *thread.Thread) error { return me.Sleep(time.Hour) },
		"wait":  func(me *thread.Thread) error { return me.Wait(lock, thread.Forever) },
		"park":  func(me *thread.Thread) error { return me.Park(thread.Forever) },
	} {
		waiter := c.Go(func(me *thread.Thread) {
			me.Object = self.Get().Ref()
			report(t, me.Lock(lock))
			// Only park returns normally, and only it leaves the flag set.
			if err := wait(me); throw.Is(err, throw.Interrupted) == (name == "park") || me.IsInterrupted() != (name == "park") {
				t.Errorf("%s gave %v, and the flag is %t", name, err, me.IsInterrupted())
			}
			report(t, me.Unlock(lock.Get()))
		})
		awaitAtSafepoint(c, func() bool {
			_, waits := waiter.WaitCounts()
			return waits > 0
		})
		object.Set(self.Get(), c.Globals.Offsets.ThreadInterrupted, true)
		waiter.Wake()
		c.Join()
		object.Set(self.Get(), c.Globals.Offsets.ThreadInterrupted, false)
	}
}

func TestAbortLeavesTheLockToOthers(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	lock, cause := c.Instance(classgen.Object), errors.New("stop")
	var ended atomic.Int32
	aborted := func(block func(*thread.Thread) error) *thread.Thread {
		victim := c.Go(func(me *thread.Thread) {
			defer ended.Add(1)
			defer me.UnlockTo(me.LockTop)
			if err := block(me); !throw.IsUnwind(err) || !errors.Is(err, cause) {
				t.Errorf("an aborted thread got %v", err)
			}
		})
		awaitAtSafepoint(c, isQueued(victim))
		return victim
	}
	waiting := aborted(func(me *thread.Thread) error { return errors.Join(me.Lock(lock), me.Wait(lock, thread.Forever)) })
	report(t, c.Lock(lock))
	entering := aborted(func(me *thread.Thread) error { return me.Lock(lock) })
	patient := c.Go(func(me *thread.Thread) { report(t, me.Lock(lock), me.Unlock(lock.Get())) })
	awaitAtSafepoint(c, isQueued(patient))

	waiting.Abort(cause)
	entering.Abort(cause)
	awaitAtSafepoint(c, func() bool { return ended.Load() == 2 })
	if lock.Get().Mark().Load()&object.Locked == 0 {
		t.Error("an aborted thread released a lock that it did not own")
	}
	report(t, c.Unlock(lock.Get()))
	c.Join()
}

func TestSafepointsStopEveryThread(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	var running atomic.Int32
	for range 4 {
		c.Go(func(me *thread.Thread) {
			for i := range 2000 {
				running.Add(1)
				runtime.Gosched()
				running.Add(-1)
				me.Blocking(func() {})
				if i%10 == 0 {
					me.StopTheWorld(func() {
						runtime.Gosched()
						if running.Load() != 0 {
							t.Error("a thread ran during a safepoint")
						}
					})
				}
			}
		})
	}
	c.Join()
	if threads := c.World.Threads(); !slices.Equal(threads, []*thread.Thread{c.Thread}) {
		t.Errorf("%d threads are left", len(threads))
	}
}

func TestArrayLimits(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	longs := c.Class("[[J")
	for want, lengths := range map[string][]int32{throw.NegativeArraySize: {0, -1}, throw.OutOfMemory: {2, 1 << 30}} {
		if _, err := c.NewMultiArray(longs, lengths); !throw.Is(err, want) {
			t.Errorf("lengths %v gave %v, want %s", lengths, err, want)
		}
	}
}
