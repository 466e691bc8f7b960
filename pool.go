package bromo

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/bromovm/bromo/internal/embed/callpool"
)

// Pool lends VMs, each to one caller at a time. It starts them as they are needed, which is quick if its Config has a
// [Snapshot]. Any goroutine may use it.
type Pool struct {
	config Config
	turns  chan struct{} // holds a value for each VM that is lent
	closed chan struct{}

	mu   sync.Mutex
	all  map[*VM]bool // nil once closed
	idle []*VM
}

// NewPool makes a pool of at most size VMs. It starts the first, so that a bad Config is an error here.
// The Config's Snapshot must stay open as long as the pool, and its writers must be safe for concurrent use.
func NewPool(ctx context.Context, cfg Config, size int) (*Pool, error) {
	if size < 1 {
		return nil, fmt.Errorf("bromo: a pool cannot have %d VMs", size)
	}
	first, err := New(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Pool{config: cfg, turns: make(chan struct{}, size), closed: make(chan struct{}), all: map[*VM]bool{first: true}, idle: []*VM{first}}, nil
}

// Do lends f a VM, after waiting for one if all are lent, and returns f's error.
//
// What f leaves in the VM is there for a later caller, unless the pool replaces the VM. It does so if the VM has exited,
// run out of memory, or is [VM.Tainted] by a cancelled call, and if f panics or closes it.
func (p *Pool) Do(ctx context.Context, f func(*VM) error) error {
	if ctx.Err() != nil {
		return callpool.Cancellation(ctx)
	}
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-p.closed:
		return ErrClosed
	case <-ctx.Done():
		return callpool.Cancellation(ctx)
	}
	vm, err := p.take(ctx)
	if err != nil {
		return err
	}
	returned := false
	defer func() { p.giveBack(vm, returned) }()
	err, returned = f(vm), true
	return err
}

func (vm *VM) isSound() bool {
	select {
	case <-vm.machine.Ended():
		return false
	default:
		return !vm.Tainted() && !vm.outOfMemory.Load() && !vm.machine.HeapWasFull()
	}
}

func (p *Pool) take(ctx context.Context) (*VM, error) {
	for {
		vm, err := p.takeIdle()
		if vm == nil && err == nil {
			return p.grow(ctx)
		}
		if err != nil || vm.isSound() { // its own threads may have spoilt it meanwhile
			return vm, err
		}
		p.giveBack(vm, false)
	}
}

// takeIdle returns the VM that was used last, whose memory is the warmest, or nil.
func (p *Pool) takeIdle() (vm *VM, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all == nil {
		return nil, ErrClosed
	}
	if last := len(p.idle) - 1; last >= 0 {
		vm, p.idle = p.idle[last], p.idle[:last]
	}
	return vm, nil
}

func (p *Pool) grow(ctx context.Context) (*VM, error) {
	vm, err := New(ctx, p.config)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all == nil {
		return nil, errors.Join(ErrClosed, vm.Close())
	}
	p.all[vm] = true
	return vm, nil
}

func (p *Pool) giveBack(vm *VM, mayKeep bool) {
	p.mu.Lock()
	keep := mayKeep && p.all != nil && vm.isSound()
	if keep {
		p.idle = append(p.idle, vm)
	} else {
		delete(p.all, vm)
	}
	p.mu.Unlock()
	if !keep {
		_ = vm.Close() // an error says only that the release comes later
	}
}

// Close closes every VM, those that are lent too. Later calls of Do return [ErrClosed].
func (p *Pool) Close() (err error) {
	p.mu.Lock()
	all := p.all
	if p.all, p.idle = nil, nil; all != nil {
		close(p.closed)
	}
	p.mu.Unlock()
	for vm := range all {
		err = errors.Join(err, vm.Close())
	}
	return err
}
