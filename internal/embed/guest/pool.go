package guest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/embed/callpool"
)

// Pool lends VMs, each to one caller at a time. It has a place for each VM that is lent, ready or being started, and at
// most as many places as turns.
type Pool struct {
	start  func(context.Context) (*Guest, error)
	reuse  bool
	closed error // what Do returns once it is

	turns    chan struct{} // holds a value for each caller that has a place
	lifetime context.Context
	end      context.CancelFunc

	mu     sync.Mutex
	places map[*place]bool // nil once closed
	free   []*place        // the next to be lent comes first
}

type place struct {
	started chan struct{} // closed once one of the following is set
	guest   *Guest
	err     error
}

// NewPool starts the first VM. Without reuse, each VM is lent once, and the next is started in the background.
func NewPool(ctx context.Context, size int, reuse bool, start func(context.Context) (*Guest, error), closed error) (*Pool, error) {
	first, err := start(ctx)
	if err != nil {
		return nil, err
	}
	defer goroutine.Leave().Enter()
	p := &Pool{start: start, reuse: reuse, closed: closed, turns: make(chan struct{}, size)}
	p.lifetime, p.end = context.WithCancel(context.Background())
	p.lifetime.Done() // the first call makes the channel, which must belong to no bubble
	ready := &place{started: make(chan struct{}), guest: first}
	close(ready.started)
	p.places, p.free = map[*place]bool{ready: true}, []*place{ready}
	return p, nil
}

// Do lends f a VM.
func (p *Pool) Do(ctx context.Context, f func(*Guest) error) error {
	var lent *place
	err := callpool.Outside(ctx, func(ctx context.Context) (err error) {
		lent, err = p.lend(ctx)
		return err
	})
	if err != nil {
		return err
	}
	returned := false
	defer func() {
		defer goroutine.Leave().Enter()
		p.giveBack(lent, returned)
		<-p.turns
	}()
	err, returned = f(lent.guest), true
	return err
}

// lend takes a turn, unless it fails.
func (p *Pool) lend(ctx context.Context) (*place, error) {
	select {
	case p.turns <- struct{}{}:
	case <-p.lifetime.Done():
		return nil, p.closed
	case <-ctx.Done():
		return nil, callpool.Cancellation(ctx)
	}
	next, err := p.await(ctx)
	if err != nil {
		<-p.turns
	}
	return next, err
}

func (p *Pool) await(ctx context.Context) (*place, error) {
	for {
		next := p.take()
		if next == nil {
			return nil, p.closed
		}
		select {
		case <-next.started:
		case <-ctx.Done():
			p.put(next)
			return nil, callpool.Cancellation(ctx)
		}
		switch {
		case p.lifetime.Err() != nil:
			return nil, p.closed
		case next.err != nil:
			p.drop(next)
			return nil, next.err
		case next.guest.IsSound(): // its own threads may have spoilt it meanwhile
			return next, nil
		}
		p.drop(next)
	}
}

// take returns nil once the pool is closed.
func (p *Pool) take() *place {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prepare(len(p.free) == 0)
	if len(p.free) == 0 {
		return nil
	}
	next := p.free[0]
	p.free = slices.Delete(p.free, 0, 1)
	p.prepare(!p.reuse && len(p.free) == 0)
	return next
}

// prepare starts a VM in the background, if one is wanted and there is room. It needs the lock.
func (p *Pool) prepare(wanted bool) {
	if !wanted || p.places == nil || len(p.places) == cap(p.turns) {
		return
	}
	next := &place{started: make(chan struct{})}
	p.places[next], p.free = true, append(p.free, next)
	go func() {
		defer close(next.started)
		next.guest, next.err = p.start(p.lifetime)
	}()
}

// put makes a place the next to be lent: the VM that was used last has the warmest memory.
func (p *Pool) put(next *place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.places != nil {
		p.free = slices.Insert(p.free, 0, next)
	}
}

func (p *Pool) drop(old *place) {
	if old.guest != nil {
		_ = old.guest.Close() // the caller's work is done, and an error says only that a hook or the release is late
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.places, old)
	p.prepare(!p.reuse && old.err == nil)
}

func (p *Pool) giveBack(lent *place, mayKeep bool) {
	if mayKeep && p.reuse && lent.guest.IsSound() {
		p.put(lent)
	} else {
		p.drop(lent)
	}
}

// Close closes every VM, those that are lent too.
func (p *Pool) Close() error {
	defer goroutine.Leave().Enter()
	p.mu.Lock()
	places := p.places
	p.places, p.free = nil, nil
	p.mu.Unlock()
	p.end()
	failures := make(chan error)
	for each := range places {
		go func() {
			<-each.started
			if each.guest == nil {
				failures <- nil
			} else {
				failures <- each.guest.Close()
			}
		}()
	}
	var err error
	for range places {
		err = errors.Join(err, <-failures)
	}
	return err
}
