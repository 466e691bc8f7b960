package vm

import (
	"time"

	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	// idleTime without a collection makes a VM idle.
	idleTime = 10 * time.Second
	// restStep lets a cycle work between the pauses of a rest.
	restStep = time.Second
)

// watchForIdleness follows a collection. The world is stopped.
func (vm *VM) watchForIdleness() {
	if !vm.awaitsIdleness && vm.Heap().NeedsRest() {
		vm.awaitsIdleness = true
		go vm.restWhenIdle()
	}
}

func (vm *VM) restWhenIdle() {
	collections := func() int64 {
		s := vm.Heap().Statistics()
		return s.Young + s.Full
	}
	more := true
	step := func(t *thread.Thread) error {
		t.StopTheWorld(func() {
			more = vm.Heap().Rest()
			vm.awaitsIdleness = more
		})
		return nil
	}
	for wait := idleTime; more; {
		before := collections()
		select {
		case <-vm.ended:
			return
		case <-time.After(wait):
		}
		if wait = idleTime; collections() == before && vm.inspect(step) == nil {
			wait = restStep
		}
	}
}
