package vm

import (
	"context"
	"sync"

	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Family is a main thread and the threads that descend from it, short of any daemon. They are what java would wait
// for, if the VM had nothing else to do.
type Family struct {
	mu      sync.Mutex
	members map[*thread.Thread]bool
	stop    func(*thread.Thread) // the last that Each was given
	gone    chan struct{}
}

// FoundFamily starts a family with a thread that is in none.
func (vm *VM) FoundFamily(t *thread.Thread) *Family {
	f := &Family{members: map[*thread.Thread]bool{t: true}, gone: make(chan struct{})}
	vm.families.Store(t.ID, f)
	return f
}

func (vm *VM) inheritFamily(parent, child *thread.Thread) {
	found, ok := vm.families.Load(parent.ID)
	if !ok {
		return
	}
	f := found.(*Family)
	vm.families.Store(child.ID, f)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.members[child] = true
	if f.stop != nil {
		f.stop(child)
	}
}

func (vm *VM) leaveFamily(t *thread.Thread) {
	found, ok := vm.families.LoadAndDelete(t.ID)
	if !ok {
		return
	}
	f := found.(*Family)
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.members, t); len(f.members) == 0 {
		close(f.gone)
	}
}

// Wait reports whether every member ended before ctx did.
func (f *Family) Wait(ctx context.Context) bool {
	select {
	case <-f.gone:
		return true
	case <-ctx.Done():
		return false
	}
}

// Cancel stops every member, and those that they start meanwhile.
func (f *Family) Cancel(vm *VM, cause error) {
	f.each(func(t *thread.Thread) { t.Interrupt(cause) })
	vm.Insist(f.each, cause, f.gone)
}

func (f *Family) each(stop func(*thread.Thread)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stop = stop
	for t := range f.members {
		stop(t)
	}
}
