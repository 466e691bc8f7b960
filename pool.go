package bromo

import (
	"context"
	"fmt"

	"github.com/bromovm/bromo/internal/embed/guest"
)

// Pool lends VMs, each to one caller at a time. Any goroutine may use it.
//
// Over a [Snapshot], each caller gets a VM that nothing has used: the pool closes it afterwards, and starts the next in
// the background. Without one, starting a VM takes too long for that, so the pool lends its VMs again, as with [ReuseVMs].
//
// Each VM has a temporary folder of its own, inside java.io.tmpdir, which is deleted when the pool closes the VM.
type Pool struct{ pool *guest.Pool }

// PoolOption changes how a [Pool] works.
type PoolOption func(*poolOptions)

type poolOptions struct{ reuse bool }

// ReuseVMs makes a pool lend a VM again, with all that earlier callers left in it. The pool replaces one that has
// exited, run out of memory or is [VM.Tainted], and one whose caller panicked or closed it.
func ReuseVMs() PoolOption { return func(o *poolOptions) { o.reuse = true } }

// NewPool makes a pool of at most size VMs. It starts the first, so that a bad Config is an error here.
// The Config's Snapshot must stay open as long as the pool, and its writers must be safe for concurrent use.
func NewPool(ctx context.Context, cfg Config, size int, options ...PoolOption) (*Pool, error) {
	if size < 1 {
		return nil, fmt.Errorf("bromo: a pool cannot have %d VMs", size)
	}
	chosen := poolOptions{reuse: cfg.Snapshot == nil}
	for _, option := range options {
		option(&chosen)
	}
	config, err := cfg.internal()
	if err != nil {
		return nil, err
	}
	config.PrivateTempDir = true
	startOne := func(ctx context.Context) (*guest.Guest, error) {
		vm, err := start(ctx, config)
		if err != nil {
			return nil, err
		}
		return &vm.guest, nil
	}
	pool, err := guest.NewPool(ctx, size, chosen.reuse, startOne, ErrClosed)
	if err != nil {
		return nil, err
	}
	return &Pool{pool}, nil
}

// Do lends f a VM, after waiting for one if all are lent, and returns f's error. Neither the VM nor its objects may be
// used once f has returned.
func (p *Pool) Do(ctx context.Context, f func(*VM) error) error {
	return p.pool.Do(ctx, func(g *guest.Guest) error { return f(g.Space.Owner.(*VM)) })
}

// Close closes every VM, those that are lent too. Later calls of Do return [ErrClosed].
func (p *Pool) Close() error { return p.pool.Close() }
