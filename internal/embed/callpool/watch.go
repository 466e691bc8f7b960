package callpool

// Subscribing to a context costs ten times as much as a short call, so a call only notes its context. The thread
// subscribes by itself once the call turns out to last: when it is about to block, or when a timer nudges it. Only
// calls arm that timer, so an idle VM has none running, and no goroutine but the thread's own reads its context.

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	nudgeAfter = time.Millisecond
	// grace is how long a cancelled call may take to finish loading, linking or initializing a class. It starts
	// anew, at most renewals times, if classes were defined meanwhile: real libraries take seconds on a busy machine.
	grace, renewals = 2 * time.Second, 10
)

func (p *Pool) arm() {
	if p.armed.CompareAndSwap(false, true) {
		p.nudger.Reset(nudgeAfter)
	}
}

// nudge disarms first: a call either sees that, or was busy before this looks.
func (p *Pool) nudge() {
	p.armed.Store(false)
	for _, t := range *p.threads.Load() {
		if !t.IsShelved() {
			t.Nudge()
		}
	}
}

// Cancelled is the error of a call whose context ended.
type Cancelled struct{ error }

func (e Cancelled) Unwrap() error { return e.error }

// Cancellation wraps the error of a context that has ended, and its cause.
func Cancellation(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return Cancelled{fmt.Errorf("bromo: %w: %w", ctx.Err(), cause)}
	}
	return Cancelled{fmt.Errorf("bromo: %w", context.Cause(ctx))}
}

// watch is a subscription to the context of one of a thread's nested calls.
type watch struct {
	ctx         context.Context
	outer       *watch
	stop        func() bool
	over, quiet chan struct{} // the call has ended; the watch will do nothing more
}

// Linger implements thread.Embedder.
func (t *Thread) Linger() {
	if t.unwatched {
		if t.unwatched = false; t.ctx.Done() != nil {
			t.watch(t.ctx)
		}
	}
}

func (t *Thread) watch(ctx context.Context) {
	w := &watch{ctx: ctx, outer: t.watches, over: make(chan struct{}), quiet: make(chan struct{})}
	w.stop = context.AfterFunc(ctx, func() {
		defer close(w.quiet)
		cause := Cancellation(ctx)
		t.Cancel(cause)
		for defined, n := int64(-1), 0; defined != t.Loaders.Defined() && n <= renewals; n++ {
			defined = t.Loaders.Defined()
			select {
			case <-w.over:
				return
			case <-time.After(grace):
			}
		}
		t.Abort(cause)
	})
	t.watches = w
}

// unwatch ends the innermost watch. If it had fired, the thread recovers, unless an outer call is cancelled too.
func (t *Thread) unwatch() {
	w := t.watches
	t.watches = w.outer
	if !w.stop() {
		close(w.over)
		t.Blocking(func() { <-w.quiet })
	}
	if w.ctx.Err() == nil {
		return
	}
	t.Recover()
	for outer := w.outer; outer != nil; outer = outer.outer {
		if outer.ctx.Err() != nil {
			t.Abort(Cancellation(outer.ctx))
		}
	}
}
