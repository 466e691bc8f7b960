package callpool

import (
	"context"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
)

// lease is a context that lends a thread, in the safe state, to one call at a time.
type lease struct {
	context.Context
	t     *Thread
	inUse sync.Mutex // held for ever once the lease has ended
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
	outer, watches := t.ctx, t.watches
	defer func() {
		if t.watches != watches {
			t.unwatch()
		}
		t.ctx = outer
		t.EnterSafe()
		l.inUse.Unlock()
	}()
	if t.ctx = ctx; ctx.Done() != nil && ctx.Done() != l.Done() {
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

// Lend runs f in the safe state, with a context that lends the thread, and that ends when its call's or lifetime does.
func (t *Thread) Lend(lifetime context.Context, f func(context.Context)) {
	t.Linger()
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	defer context.AfterFunc(lifetime, cancel)()
	l := &lease{Context: ctx, t: t}
	t.pool.leases.Add(1)
	t.Blocking(func() {
		defer t.pool.leases.Add(-1)
		defer l.inUse.Lock() // f may have left a goroutine behind that is in a call
		f(l)
	})
}

// Interrupted returns the forced unwind that the thread is under. A context that has ended counts, even if its watch
// has yet to fire: a callback that saw it end must not return to Java as if it had merely failed.
func (t *Thread) Interrupted() error {
	if t.ctx != nil && t.ctx.Err() != nil {
		t.Linger()
		t.Cancel(Cancellation(t.ctx))
	}
	return t.Aborted()
}

// WithThread lends f a new thread, unless ctx has one to lend. A panic of f's passes through.
func (p *Pool) WithThread(ctx, lifetime context.Context, f func(context.Context) error) error {
	if ctx.Err() != nil {
		return Cancellation(ctx)
	}
	if l := p.borrow(ctx); l != nil {
		l.inUse.Unlock()
		return f(ctx)
	}
	t, err := p.attach("", true)
	if err != nil {
		return err
	}
	t.ctx, t.unwatched = ctx, true
	defer t.giveBack(false)
	t.Lend(lifetime, func(ctx context.Context) { err = f(ctx) })
	return err
}
