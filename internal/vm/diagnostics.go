package vm

// The flags of docs/diagnostics.md. All their state is Go's, so they can be switched on in a VM that has booted.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/diag/profile"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// diagnostics is what the command line's flags have started.
type diagnostics struct {
	finishers []func() error
	finish    sync.Once
	// inspecting is held for reading by each look from outside, so that the range is not unmapped under it.
	inspecting sync.RWMutex

	// These change only while the world is stopped.
	gcLog        io.Writer
	collections  int
	longestPause time.Duration
}

// startDiagnostics acts on the flags. The VM must have its heap and its code, and no thread may run yet.
func (vm *VM) startDiagnostics(d cmdline.Diagnostics) error {
	if d.DumpOnOutOfMemory {
		vm.dumpOnFullHeap(d.HeapDumpPath)
	}
	if d.PerfMap {
		if err := vm.writePerfMap(); err != nil {
			return err
		}
	}
	return errors.Join(vm.logCollectionsTo(d.GCLog),
		vm.profileTo(d.CPUProfile, vm.StartCPUProfile), vm.profileTo(d.AllocationProfile, vm.StartAllocationProfile))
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

func (vm *VM) atFinish(f func() error) {
	vm.diagnostics.finishers = append(vm.diagnostics.finishers, f)
}

// withPID expands %p in a flag's file name, as java does.
func withPID(path string) string { return strings.ReplaceAll(path, "%p", strconv.Itoa(os.Getpid())) }

func (vm *VM) inDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(vm.Host.Dir(), path)
}

func (vm *VM) logCollectionsTo(output string) error {
	switch output {
	case "":
	case "stdout":
		vm.diagnostics.gcLog = vm.Host.Stdout()
	case "stderr":
		vm.diagnostics.gcLog = vm.Host.Stderr()
	default:
		file, err := os.OpenFile(vm.inDir(withPID(output)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return fmt.Errorf("cannot write the GC log: %w", err)
		}
		vm.diagnostics.gcLog = file
		vm.atFinish(file.Close)
	}
	return nil
}

// collected hears of each collection while the world is still stopped.
func (vm *VM) collected(gc heap.Collection) {
	d, kind := &vm.diagnostics, "Young"
	if gc.Full {
		kind = "Full"
	}
	if d.gcLog != nil {
		vm.log(d.gcLog, "gc", "GC(%d) Pause %s %dM->%dM(%dM) %.3fms",
			d.collections, kind, gc.Before>>20, gc.After>>20, vm.world.Heap.Total().Committed>>20, gc.Pause.Seconds()*1000)
	}
	vm.evictImage()
	d.collections++
	d.longestPause = max(d.longestPause, gc.Pause)
}

// profileTo opens the file first, so that a wrong path does not cost a whole run.
func (vm *VM) profileTo(path string, start func() (profile.Stop, error)) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(vm.inDir(withPID(path)))
	if err != nil {
		return fmt.Errorf("cannot write the profile: %w", err)
	}
	stop, err := start()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	vm.atFinish(func() error { return errors.Join(stop(file), file.Close()) })
	return nil
}

// StartCPUProfile starts a CPU profile. Any goroutine may call it.
func (vm *VM) StartCPUProfile() (profile.Stop, error) {
	return profile.StartCPU(&vm.world, profile.Machine{Ended: vm.ended, CPUTime: vm.Host.CPUTime, Compiling: vm.code.Broker.AtWork})
}

// StartAllocationProfile starts an allocation profile. Any goroutine may call it.
func (vm *VM) StartAllocationProfile() (profile.Stop, error) {
	return profile.StartAllocation(&vm.world)
}
