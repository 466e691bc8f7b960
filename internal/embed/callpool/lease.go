package callpool

import (
	"context"
	"sync"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/exec/binding"
)

// lease is a context that lends a thread, in the safe state, to one call at a time.
type lease struct {
	context.Context
	t       *Thread
	watched <-chan struct{} // a Done that the thread's outer call watches already
	inUse   sync.Mutex      // held for ever once the lease has ended
}

// Value finds the lease under its pool.
func (l *lease) Value(key any) any {
	if key == l.t.pool {
		return l
	}
	return l.Context.Value(key)
}

func (p *Pool) borrow(ctx context.Context) *lease {
	if l, ok := ctx.Value(p).(*lease); ok && l.inUse.TryLock() {
		return l
	}
	return nil
}

func (l *lease) do(ctx context.Context, body func(*Thread) error) error {
	t := l.t
	t.LeaveSafe()
	t.crossings.Add(1)
	outer, watches, left, cancelled := t.ctx, t.watches, t.bubble, t.IsCancelled()
	if cancelled != nil { // that of the outer call, whose callback is cleaning up
		t.ForgetCancel()
	}
	tether := t.Tether // of the outer call's goroutine, which need not be this one
	t.Tether = nil
	defer func() {
		t.Tether = tether
		if t.watches != watches {
			t.unwatch()
		}
		if cancelled != nil {
			t.Interrupt(cancelled)
		}
		t.ctx, t.bubble = outer, left
		t.crossings.Add(1)
		t.EnterSafe()
		l.inUse.Unlock()
	}()
	t.ctx, t.bubble = ctx, nil
	if ctx.Done() != nil && ctx.Done() != l.watched {
		t.watch(ctx)
	}
	return t.run(l, body)
}

// Of returns the thread on which a native was called.
func (p *Pool) Of(e *binding.Env) *Thread {
	if e.Embedder == nil {
		e.Embedder = &Thread{Env: e, pool: p, ctx: context.Background()}
	}
	return e.Embedder.(*Thread)
}

// RunGo runs the program's own code, in the safe state.
func (t *Thread) RunGo(f func()) {
	t.pool.inGo.Add(1)
	t.crossings.Add(1)
	defer t.pool.inGo.Add(-1)
	defer t.crossings.Add(1)
	t.Blocking(func() { t.AsCaller(f) })
}

// Lend is RunGo, with a context that lends the thread, and that ends when its call's does, or the VM stops.
func (t *Thread) Lend(f func(context.Context)) {
	t.Linger()
	parent, left, watched := t.ctx, t.bubble, t.watches != nil
	if left != nil {
		parent = left.ctx
	}
	t.RunGo(func() {
		ctx, cancel := context.WithCancel(parent)
		defer cancel()
		if left == nil { // nothing outside a bubble may end a context in it
			defer context.AfterFunc(t.pool.lifetime, cancel)()
		}
		l := &lease{Context: ctx, t: t}
		if watched || parent.Done() == nil {
			l.watched = ctx.Done()
		}
		t.pool.leases.Add(1)
		defer t.pool.leases.Add(-1)
		defer l.inUse.Lock() // f may have left a goroutine behind that is in a call
		f(l)
	})
}

// WithThread lends f a new thread, unless ctx has one to lend. A panic of f's passes through. Between its calls the thread
// runs no Java code, so there is nothing to cancel: each call watches for itself.
func (p *Pool) WithThread(ctx context.Context, f func(context.Context) error) error {
	if ctx.Err() != nil {
		return Cancellation(ctx)
	}
	if l := p.borrow(ctx); l != nil {
		l.inUse.Unlock()
		return f(ctx)
	}
	left := bubbleOf(ctx)
	defer goroutine.Leave().Enter()
	t, err := p.attach("", true)
	if err != nil {
		return err
	}
	t.ctx, t.bubble = ctx, left
	defer t.giveBack(false)
	t.Lend(func(ctx context.Context) { err = f(ctx) })
	return err
}
