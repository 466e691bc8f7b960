package thread

// A waiting thread costs a goroutine's stack, a page of its Java stack and half a page table, for about a kilobyte of
// frames. So when there are many threads, one that parks or sleeps with no Go frame among its Java frames gives all
// that up:
//
//  1. The native records its deadline, points Block.Resume at a stub that returns to Go, and returns.
//  2. JavaCalls' helper returns ErrSuspended, and leaves the Java stack and the anchor as they are.
//  3. The thread's owner calls Suspend, which moves the frames and the Block to Go's heap. Its goroutine ends.
//  4. Wake starts a new goroutine, which moves them to a free stack. JavaCalls' Continue calls the same native again.
//
// Meanwhile the thread is safe like any other, and the collector walks its frames where they are.

import (
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/frame"
)

// ErrSuspended ends a call into Java that is to go on later. Only a thread with MaySuspend gets it.
var ErrSuspended = errors.New("the thread gives up its goroutine")

// crowd is the number of threads from which their memory matters more than the microsecond that suspending takes.
const crowd = 1000

// largestPacked bounds the copying: a deeper thread keeps its stack.
const largestPacked = 32 << 10

// Suspension is a thread's state for doing without a goroutine.
type Suspension struct {
	// MaySuspend says that the thread's first call into Java may end with ErrSuspended.
	MaySuspend bool
	// Suspending is true from the first step until the native runs again.
	Suspending bool
	asleep     atomic.Bool
	// SuspendStub stands in for Block.Resume, and ContinueStub for a method's entry.
	SuspendStub, ContinueStub uintptr

	resumeStub uintptr
	alarm      *time.Timer
	proceed    func()
	packed     []uint64 // the frames, the Block and the lock stack, while the thread has no stack
}

func (t *Thread) canSuspend() bool {
	return t.World.count.Load() >= crowd && t.hasOnlyJavaFrames()
}

// hasOnlyJavaFrames reports whether the thread's goroutine holds nothing but the call of one native.
func (t *Thread) hasOnlyJavaFrames() bool {
	return t.MaySuspend && t.Nesting == 1 && t.Embedder == nil && t.Tether == nil &&
		t.LastFrame().Kind() == frame.Interpreted && t.LastFrame().Method().IsNative()
}

// restart returns what is left of a timeout, if the native is being called again.
func (t *Thread) restart(timeout time.Duration) time.Duration {
	if !t.Suspending {
		return timeout
	}
	t.Suspending, t.Resume = false, t.resumeStub
	if timeout == Forever {
		return Forever
	}
	return time.Until(t.deadline)
}

// awaitOrSuspend is AwaitRestartably, with a status. If Suspending is set afterwards, the native must just return.
func (t *Thread) awaitOrSuspend(untimed, timed Status, timeout time.Duration, done func() bool) error {
	if !t.Suspending {
		t.setWaiting(untimed, timed, timeout)
	}
	timeout = t.restart(timeout)
	if timeout <= 0 || !t.canSuspend() {
		defer t.SetStatus(Runnable)
		return t.AwaitRestartably(timeout, done)
	}
	select {
	case <-t.wake:
	default:
	}
	if err := t.Aborted(); err != nil || done() {
		t.SetStatus(Runnable)
		return err
	}
	t.setDeadline(timeout)
	t.startSuspending()
	return nil
}

func (t *Thread) startSuspending() {
	t.Suspending, t.resumeStub, t.Resume = true, t.Resume, t.SuspendStub
}

// Suspend follows ErrSuspended, and is the last thing that the goroutine does with the thread.
// Once the thread is woken, a new goroutine calls proceed, in the running state.
func (t *Thread) Suspend(proceed func()) {
	t.proceed = proceed
	if !t.deadline.IsZero() {
		t.alarm = time.AfterFunc(time.Until(t.deadline), t.Wake)
	}
	t.enterIdle()
	t.pack()
	t.asleep.Store(true)
	if len(t.wake) > 0 {
		t.rouse()
	}
}

func (t *Thread) rouse() {
	if !t.asleep.Load() || !t.asleep.CompareAndSwap(true, false) {
		return
	}
	go func() {
		if t.alarm != nil {
			t.alarm.Stop()
			t.alarm = nil
		}
		t.unpack()
		t.leaveIdle()
		t.proceed()
	}()
}

// extent is how many bytes the thread uses below its Block, and in all.
func (t *Thread) extent() (below, size uintptr) {
	below = uintptr(frame.AddressOf(t.Block) - t.Anchor.SP)
	return below, below + uintptr(t.LockTop)
}

// moveTo copies all that the thread uses to the place of a new Block. The world's lock must be held.
func (t *Thread) moveTo(block *Block) {
	t.mu.Lock()
	defer t.mu.Unlock()
	below, size := t.extent()
	view := func(b *Block) []byte { return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(b), -below)), size) }
	copy(view(block), view(t.Block))
	distance := frame.AddressOf(block) - frame.AddressOf(t.Block)
	t.Block = block
	frame.Relocate(t.base, &t.Anchor, distance)
	t.ZoneLimit += distance
	t.resetLimit()
}

func (t *Thread) pack() {
	t.World.mu.Lock()
	defer t.World.mu.Unlock()
	if below, size := t.extent(); size <= largestPacked && t.packed == nil {
		t.packed = make([]uint64, size/8+1) // Go allows no pointer past the end, where the free lock entry would be
		t.moveTo((*Block)(unsafe.Pointer(&t.packed[below/8])))
		t.World.stacks.give(t.stack)
	}
}

func (t *Thread) unpack() {
	for t.packed != nil && !t.tryUnpack() {
		time.Sleep(time.Millisecond) // out of address space, until another thread gives a stack back
	}
}

func (t *Thread) tryUnpack() bool {
	t.World.mu.Lock()
	defer t.World.mu.Unlock()
	s, err := t.World.stacks.take(t.stack.size)
	if err != nil {
		return false
	}
	t.moveTo(s.block())
	t.stack, t.packed = s, nil
	return true
}
