package jdwp

// A thread has a count of suspensions. One that finds its count above zero holds itself: at an event, or after its next
// poll or native. Whoever suspends a thread waits until it stands still, which means that it is held, or will be before
// any of its frames goes on. So the frames of a suspended thread stay where they are.
//
// The count belongs to the java.lang.Thread that is current, so a virtual thread has its own, and is held on its carrier.

import (
	"time"

	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// threadID is Thread.threadId.
type threadID int64

func idOf(javaThread object.Object) threadID {
	return threadID(object.GetField[int64](javaThread, known.ThreadTID))
}

// debuggee is what the agent knows of a java.lang.Thread.
type debuggee struct {
	id          threadID
	suspensions int
	held        *hold // the innermost
	isInvoking  bool
	// listed refers to a virtual thread that the debugger is shown.
	listed *entry
	// throws is the exception of a Stop, and early the result of a ForceEarlyReturn, until the thread goes on.
	throws *entry
	early  *pinnedValue

	// These change only while the world is stopped.
	step     *step
	isTraced bool // it has requests of its own for the entries or exits of methods

	// Only the thread itself uses the rest.
	unseen int // the thread's Nesting at a call from Go that stepping passes over, or zero
	last   frame.Activation
	repeat frame.Activation // a call that is made again, and has been reported
	thrown *entry           // the exception that was last reported
}

// freedom is what can be done to a thread at the place where it is held.
type freedom uint8

const (
	fixed    freedom = iota // it is in the middle of some Go code
	mayThrow                // it is in a native method
	mayMove                 // its frames may be popped too
)

// hold is one stay of a thread in the agent.
type hold struct {
	on *thread.Thread
	freedom
	// atEvent says that the debugger may call methods on the thread.
	atEvent bool
	// errand is for the thread to run at once, and invocation once it is resumed.
	errand, invocation func(*thread.Thread) error
}

type pinnedValue struct {
	value
	entry *entry
}

func (a *Agent) pinValue(v value) *pinnedValue {
	entry := a.ids.pin(v.Handle.Get())
	v.Handle = object.Handle{}
	return &pinnedValue{v, entry}
}

func (a *Agent) unpinValue(t *thread.Thread, p *pinnedValue) value {
	v := p.value
	v.Handle = t.Handle(a.ids.unpin(p.entry).In(t.Range()))
	return v
}

func (d *debuggee) wake() {
	if d.held != nil {
		d.held.on.Wake()
	}
}

// current is the java.lang.Thread that a thread runs as. It is null for the agent's own, while a Thread is being made,
// and between a virtual thread and its carrier.
func (a *Agent) current(t *thread.Thread) object.Object {
	current, isVirtual := t.Current.In(t.Range()), t.Current != t.Object
	if current.IsNull() || t == a.server.Load() || isVirtual != (t.Carried() != nil) || current.Field(known.ThreadName).IsNull() ||
		isVirtual && continuation.IsFrozen(current.Field(known.VirtualThreadCont)) {
		return object.Object{}
	}
	return current
}

// debuggeeOf needs a.mu.
func (a *Agent) debuggeeOf(javaThread object.Object) *debuggee {
	id := idOf(javaThread)
	d := a.debuggees[id]
	if d == nil {
		d = &debuggee{id: id, suspensions: a.suspensions}
		a.debuggees[id] = d
	}
	return d
}

// self is the debuggee of a thread, or nil if no debugger may see the thread now.
func (a *Agent) self(t *thread.Thread) *debuggee {
	current := a.current(t)
	if current.IsNull() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.debuggeeOf(current)
}

// peek is self, but makes none.
func (a *Agent) peek(t *thread.Thread) *debuggee {
	current := a.current(t)
	if current.IsNull() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.debuggees[idOf(current)]
}

func (a *Agent) locked(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

// updateAttention needs a.mu.
func (a *Agent) updateAttention() {
	attention := a.suspensions > 0
	for _, d := range a.debuggees {
		attention = attention || d.suspensions > 0 || d.throws != nil
	}
	a.attention.Store(attention)
	a.ids.keepsAll = a.suspensions > 0
}

// change adds to the count of one thread, or of all if that is nil. No count falls below zero. It needs a.mu.
func (a *Agent) change(only *debuggee, by int) {
	apply := func(d *debuggee) {
		if d.suspensions = max(d.suspensions+by, 0); d.suspensions == 0 {
			d.wake()
		}
	}
	if only != nil {
		apply(only)
	} else {
		a.suspensions = max(a.suspensions+by, 0)
		for _, d := range a.debuggees {
			apply(d)
		}
	}
	a.updateAttention()
}

// settle waits until the suspended threads stand still. Stopping the world makes each of them poll.
func (a *Agent) settle(t *thread.Thread) {
	const patience, nap = 10 * time.Second, 100 * time.Microsecond
	for deadline, isSettled := time.Now().Add(patience), false; time.Now().Before(deadline); {
		t.StopTheWorld(func() {
			isSettled = true
			for _, other := range a.World.Threads() {
				if other != t && other != a.server.Load() && other.Current != 0 && !a.isSettled(other) {
					isSettled = false
				}
			}
		})
		if isSettled || t.Await(nap, func() bool { return false }) != nil {
			return
		}
	}
}

// isSettled needs a stopped world. A thread that is between a virtual thread and its carrier soon is no longer.
func (a *Agent) isSettled(t *thread.Thread) bool {
	count, isHeld := a.suspensions, false
	if d := a.debuggees[idOf(t.Current.In(t.Range()))]; d != nil {
		count, isHeld = d.suspensions, d.held != nil
	}
	return count == 0 || isHeld || routines.Of(t).StandsStill() && (!a.current(t).IsNull() || t.Status() != thread.Runnable)
}

// holdIfSuspended is where a thread that has no event looks at its count.
func (a *Agent) holdIfSuspended(t *thread.Thread, free freedom) error {
	if !a.attention.Load() {
		return nil
	}
	current := a.current(t)
	if current.IsNull() {
		return nil
	}
	var d *debuggee
	a.locked(func() {
		if d = a.debuggees[idOf(current)]; d != nil || a.suspensions > 0 {
			d = a.debuggeeOf(current)
			d.held = &hold{on: t, freedom: free}
		}
	})
	if d == nil {
		return nil
	}
	return a.stay(t, d)
}

// stay keeps a thread that has its hold until it is resumed, and does what the debugger asks of it meanwhile.
// The error is for the thread to throw.
func (a *Agent) stay(t *thread.Thread, d *debuggee) (err error) {
	var h *hold
	a.locked(func() { h = d.held })
	for err == nil {
		var task func(*thread.Thread) error
		err = t.Await(thread.Forever, func() bool {
			a.mu.Lock()
			defer a.mu.Unlock()
			if task, h.errand = h.errand, nil; task == nil && d.suspensions == 0 {
				task, h.invocation, d.held = h.invocation, nil, nil
			}
			return task != nil || d.held == nil
		})
		if task == nil {
			break
		}
		err = task(t)
	}
	var throws *entry
	var early *pinnedValue
	a.locked(func() {
		if d.held, early, d.early = nil, d.early, nil; h.freedom >= mayThrow && d.throws != nil {
			throws, d.throws = d.throws, nil
			a.updateAttention()
		}
	})
	switch {
	case err != nil:
		return err
	case throws != nil:
		return &throw.Thrown{Exception: t.Handle(a.ids.unpin(throws).In(t.Range()))}
	case early != nil:
		return a.returnEarly(t, d, a.unpinValue(t, early))
	default:
		return nil
	}
}

func (a *Agent) returnEarly(t *thread.Thread, d *debuggee, result value) error {
	if err := a.post(t, d, fixed, exitEvents(innermost(t), result)...); err != nil {
		return err
	}
	if d.step != nil {
		d.step.noteReturn(t)
	}
	return routines.Of(t).Return(result.Value)
}

func innermost(t *thread.Thread) frame.Activation {
	for a := range t.Activations() {
		return a
	}
	return frame.Activation{}
}
