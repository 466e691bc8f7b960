package vm

// The flags of docs/diagnostics.md. All their state is Go's, so they can be switched on in a VM that has booted.

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/diag/profile"
	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// diagnostics is what the command line's flags have started.
type diagnostics struct {
	finishers []func() error
	finish    sync.Once
	// inspecting is held for reading by each look from outside, so that the range is not unmapped under it.
	inspecting sync.RWMutex

	exhausted, crashed sync.Once
	dumps              atomic.Int64 // that flags have asked for

	// These change only while the world is stopped.
	dumping         bool // the collection under way is a dump's own
	collectionDumps int64
	collections     int
	longestPause    time.Duration
}

// startDiagnostics acts on the flags. The VM must have its heap and its code, and no thread may run yet.
func (vm *VM) startDiagnostics(d cmdline.Diagnostics) error {
	vm.finishFlags()
	vm.AtFinish(vm.vanish)
	if d.PerfMap {
		if err := vm.writePerfMap(); err != nil {
			return err
		}
	}
	return errors.Join(vm.profileTo(d.CPUProfile, vm.StartCPUProfile), vm.profileTo(d.AllocationProfile, vm.StartAllocationProfile))
}

// FinishDiagnostics writes the profiles that flags asked for, and closes their files. The VM must have been stopped,
// or the process be about to end. Close calls it.
func (vm *VM) FinishDiagnostics() (err error) {
	vm.diagnostics.inspecting.Lock()
	defer vm.diagnostics.inspecting.Unlock()
	vm.diagnostics.finish.Do(func() {
		for _, finish := range vm.diagnostics.finishers {
			err = errors.Join(err, finish())
		}
	})
	return err
}

// AtFinish gives FinishDiagnostics more to do. The VM must not run yet.
func (vm *VM) AtFinish(f func() error) {
	vm.diagnostics.finishers = append(vm.diagnostics.finishers, f)
}

// withPID expands %p and %% in a flag's value, as java does.
func (vm *VM) withPID(text string) string {
	return strings.NewReplacer("%%", "%", "%p", fmt.Sprint(processes.Self())).Replace(text)
}

func (vm *VM) openLog(config vmlog.Config) (err error) {
	h := vm.Host
	hostname := func() string {
		name, _ := h.Machine.Hostname() // without one, that part is empty
		return name
	}
	vm.log, err = vmlog.Open(config, vmlog.Process{Stdout: h.Stdout(), Stderr: h.Stderr(), Files: h.Output(), Start: vm.Settings.Start,
		PID: int(processes.Self()), Hostname: hostname})
	vm.AtFinish(vm.log.Close)
	return err
}

func verboseTopic(collections bool) vmlog.Topic {
	if collections {
		return vmlog.GC
	}
	return vmlog.ClassLoad
}

// IsVerbose implements binding.Machine.
func (vm *VM) IsVerbose(collections bool) bool { return vm.log.IsVerbose(verboseTopic(collections)) }

// SetVerbose implements binding.Machine.
func (vm *VM) SetVerbose(collections, on bool) { vm.log.SetVerbose(verboseTopic(collections), on) }

// collected hears of each collection while the world is still stopped.
func (vm *VM) collected(gc heap.Collection) {
	d, kind := &vm.diagnostics, "Young"
	switch {
	case gc.Full:
		kind = "Full"
	case gc.Phase == heap.ConcurrentStart:
		kind = "Young (Concurrent Start)"
	case gc.Phase == heap.Remark:
		kind = "Young (Remark)"
	case gc.Phase == heap.Evacuation:
		kind = "Young (Mixed)"
	}
	if vm.log.Has(vmlog.GC) {
		vm.log.Printf(vmlog.GC, "GC(%d) Pause %s %dM->%dM(%dM) %.3fms",
			d.collections, kind, gc.Before>>20, gc.After>>20, vm.world.Heap.Total().Committed>>20, gc.Pause.Seconds()*1000)
	}
	if gc.Full {
		vm.dumpAfterFullCollection()
	}
	vm.evictImage()
	vm.watchForIdleness()
	d.collections++
	d.longestPause = max(d.longestPause, gc.Pause)
}

// profileTo opens the file first, so that a wrong path does not cost a whole run.
func (vm *VM) profileTo(path string, start func() (profile.Stop, error)) error {
	if path == "" {
		return nil
	}
	file, err := vm.Host.Output().Create(vm.withPID(path))
	if err != nil {
		return fmt.Errorf("cannot write the profile: %w", err)
	}
	stop, err := start()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	vm.AtFinish(func() error { return errors.Join(stop(file), file.Close()) })
	return nil
}

// StartCPUProfile starts a CPU profile. Any goroutine may call it.
func (vm *VM) StartCPUProfile() (profile.Stop, error) {
	return profile.StartCPU(&vm.world, profile.Machine{Ended: vm.ended, CPUTime: vm.Host.Machine.CPUTime, Compiling: vm.code.Broker.AtWork})
}

// StartAllocationProfile starts an allocation profile. Any goroutine may call it.
func (vm *VM) StartAllocationProfile() (profile.Stop, error) {
	return profile.StartAllocation(&vm.world)
}
