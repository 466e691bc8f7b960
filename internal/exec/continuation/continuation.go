// Package continuation moves Java frames between a thread's stack and the heap, for the JDK's Continuation, on which
// its virtual threads rest.
//
// Entering a continuation is an ordinary call from Go into Java, so its frames end at an entry frame. To yield, they
// are copied to a chunk (chunk.go), and the thread's anchor moves to that entry frame: the call seems to return. To go
// on, the same call is made with the thaw stub in place of the method, which copies them back under the new entry frame.
//
// A virtual thread that would wait for a monitor is frozen in the same way, wherever it stands (thread/virtual.go).
package continuation

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Enter runs a continuation until it yields or ends.
func Enter(e *binding.Env, continuation object.Handle, isStarted, isVirtual bool) error {
	enter := e.Globals.Continuations.Enter.Get()
	var entry arena.Code
	if isStarted {
		c := chunkOf(continuation.Get())
		if !c.fits(e.Thread) {
			return throw.Bare(throw.StackOverflow)
		}
		if c.header().cause != yielded && !e.Reenter(c.monitor()) {
			return nil
		}
		entry = e.Globals.Continuations.Thaw
	}
	e.Mount(continuation, isVirtual)
	defer e.Unmount()
	_, err := e.Calls.CallAt(e.Thread, enter, entry, continuation.Value(), object.Bool(isStarted))
	return err
}

// Yield makes the innermost Enter return, unless the continuation is pinned.
func Yield(e *binding.Env) (thread.Pin, error) {
	if pin := e.Pinned(); pin != thread.NotPinned {
		return pin, nil
	}
	return thread.NotPinned, freeze(e, yielded, object.Handle{})
}

// Lock is monitorenter. A virtual thread leaves its carrier if it has to wait.
func Lock(e *binding.Env, monitor object.Handle) error {
	if locked, err := e.TryLock(monitor.Get()); locked || err != nil {
		return err
	}
	if !e.CanUnmount() || freeze(e, entering, monitor) != nil { // with no room for the frames, the carrier waits
		return e.LockContended(monitor)
	}
	e.QueueToEnter(monitor.Get())
	return nil
}

// Wait begins Object.wait for a virtual thread that can leave its carrier, and otherwise reports false.
func Wait(e *binding.Env, monitor object.Handle, millis int64) bool {
	if !e.CanUnmount() || !e.HoldsLock(monitor.Get()) || e.IsInterrupted() || freeze(e, waiting, monitor) != nil {
		return false
	}
	e.QueueToWait(monitor.Get(), millis)
	return true
}

// IsFrozen reports whether a continuation has frames in the heap.
func IsFrozen(continuation object.Object) bool { return !chunkOf(continuation).isEmpty() }

// Stack is what a continuation that is not running has on its stack.
type Stack struct {
	// Activations are its methods, innermost first.
	Activations []frame.Activation
	// Locks are the monitors that it holds, the latest first.
	Locks []HeldLock
	// Monitor is the one that it waits for, if any.
	Monitor   object.Object
	IsWaiting bool
}

// HeldLock is a monitor, with the position among the Activations of the method that took it.
type HeldLock struct {
	Object object.Object
	Depth  int
}

// Inspect describes a continuation, with those inside it that yielded through it. It must not be entered meanwhile.
func Inspect(continuation object.Object) (s Stack) {
	for ; !continuation.IsNull(); continuation = continuation.Field(known.ContinuationChild) {
		c := chunkOf(continuation)
		if c.isEmpty() {
			break
		}
		activations, depths := c.inspect()
		s.Activations = append(activations, s.Activations...)
		s.Monitor, s.IsWaiting = c.monitor(), c.header().cause == waiting
		for i := range s.Locks {
			s.Locks[i].Depth += len(activations)
		}
		for i, depth := range slices.Backward(depths) {
			if o := c.roots().Element(firstLock + i); o != s.Monitor {
				s.Locks = append(s.Locks, HeldLock{o, depth})
			}
		}
	}
	return s
}
