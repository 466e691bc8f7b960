package callpool

// Subscribing to a context costs ten times as much as a short call, so a call only notes its context. The thread
// subscribes by itself once the call turns out to last: when it is about to block, or when a timer nudges it. Only
// calls arm that timer, so an idle VM has none running, and no goroutine but the thread's own reads its context.

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/runtime/thread"
)

const nudgeAfter = time.Millisecond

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
type Cancelled struct {
	error
	// Refused says that the call never started.
	Refused bool
}

func (e Cancelled) Unwrap() error { return e.error }

// Cancellation wraps the error of a context that has ended, and its cause.
func Cancellation(ctx context.Context) Cancelled {
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return Cancelled{error: fmt.Errorf("bromo: %w", cause)}
	}
	return Cancelled{error: fmt.Errorf("bromo: %w: %w", ctx.Err(), cause)}
}

func refusal(ctx context.Context) Cancelled { return Cancelled{Cancellation(ctx).error, true} }

// watch is a subscription to the context of one of a thread's nested calls.
type watch struct {
	ctx         context.Context
	outer       *watch
	stop        func() bool
	interrupt   func()        // for the first time, and then does nothing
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
	w.interrupt = sync.OnceFunc(func() { t.Interrupt(Cancellation(ctx)) })
	w.stop = context.AfterFunc(ctx, func() {
		defer close(w.quiet)
		w.interrupt()
		if t.awaitJava(w.over) {
			t.pool.machine.Insist(func(stop func(*thread.Thread)) { stop(t.Thread) }, Cancellation(ctx), w.over)
		}
	})
	t.watches = w
}

// awaitJava waits for a Go callback that is in progress, since Java's time to stop starts only when it runs again.
// It reports false if over is closed first.
func (t *Thread) awaitJava(over <-chan struct{}) bool {
	const pause = 10 * time.Millisecond
	for at := t.crossings.Load(); at%2 == 1 && t.crossings.Load() == at; {
		select {
		case <-over:
			return false
		case <-time.After(pause):
		}
	}
	return true
}

// FailsCallback reports whether a Go callback that has just returned is to throw, because its call was cancelled. A context
// that has ended counts, even if its watch has yet to fire.
func (t *Thread) FailsCallback() bool {
	t.Linger()
	for w := t.watches; w != nil; w = w.outer {
		if w.ctx.Err() != nil {
			w.interrupt()
		}
	}
	return t.FailsWait()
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
	forced := t.Aborted() != nil
	t.Recover()
	for outer := w.outer; outer != nil; outer = outer.outer {
		switch {
		case outer.ctx.Err() == nil:
		case forced:
			t.Abort(Cancellation(outer.ctx))
		default:
			t.Interrupt(Cancellation(outer.ctx))
		}
	}
}
