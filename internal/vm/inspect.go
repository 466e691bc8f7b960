package vm

// Looks at a VM from outside. They use a thread with no java.lang.Thread, so they work when the heap is full.

import (
	"fmt"
	"time"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// inspect runs look on a running thread of its own. The caller must not be a running thread.
func (vm *VM) inspect(look func(*thread.Thread) error) error {
	vm.diagnostics.inspecting.RLock()
	defer vm.diagnostics.inspecting.RUnlock()
	t, err := vm.world.Attach(thread.MinStackSize)
	if err != nil {
		return err
	}
	defer t.Detach()
	t.LeaveSafe()
	defer t.EnterSafe()
	return unwinding(func() error { return look(t) })
}

// unwinding returns the forced unwind that a panic at a safepoint becomes, so that the host lives on.
func unwinding(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			unwind, ok := value.(*throw.Unwind)
			if err = unwind; !ok {
				panic(value)
			}
		}
	}()
	return f()
}

// Statistics are a VM's figures at one moment.
type Statistics struct {
	Heap                     heap.Usage
	Collector                heap.Statistics
	LongestPause             time.Duration
	Compiler                 jit.Statistics
	MetadataBytes, CodeBytes uint64
	DefinedClasses           int64
	Threads, PeakThreads     int64
	Handles                  int
}

// Statistics stops no thread. The caller must not be a running thread.
func (vm *VM) Statistics() (s Statistics, err error) {
	err = vm.inspect(func(t *thread.Thread) error {
		s = vm.statistics(t)
		return nil
	})
	return s, err
}

func (vm *VM) statistics(t *thread.Thread) Statistics {
	h := t.Heap()
	s := Statistics{Heap: h.Total(), Collector: h.Statistics(), LongestPause: vm.diagnostics.longestPause,
		MetadataBytes: h.Usage(heap.MetadataPool).Used, CodeBytes: h.Usage(heap.CodePool).Used,
		DefinedClasses: vm.Loaders.Defined(), Handles: vm.Roots.Len()}
	if vm.code.Broker != nil {
		s.Compiler = vm.code.Broker.Statistics()
	}
	vm.census.mu.Lock()
	defer vm.census.mu.Unlock()
	s.Threads, s.PeakThreads = vm.census.alive, vm.census.peak
	return s
}

// DumpThreads implements native.Machine.
func (vm *VM) DumpThreads() (dump []byte, err error) {
	properties := map[string]string{}
	for _, p := range vm.Settings.Properties {
		properties[p.Key] = p.Value
	}
	title := fmt.Sprintf("%s (%s %s)", properties["java.vm.name"], properties["java.vm.version"], properties["java.vm.info"])
	err = vm.inspect(func(t *thread.Thread) error {
		t.StopTheWorld(func() { dump = threads.Dump(&vm.world, title) })
		return nil
	})
	return dump, err
}

// CompileTime implements binding.Machine.
func (vm *VM) CompileTime() time.Duration {
	if vm.code.Broker == nil {
		return 0
	}
	return vm.code.Broker.Statistics().Time
}
