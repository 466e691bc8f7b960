package bromo

import (
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/diag/profile"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Stats are a VM's figures at one moment. Sizes are in bytes, and totals count from [New].
type Stats struct {
	// HeapUsed includes garbage that has not been collected yet. HeapSize is where the next collection is due.
	HeapUsed, HeapSize, HeapMax int64
	// MetadataUsed is what the loaded classes take, and CodeUsed all machine code.
	MetadataUsed, CodeUsed int64

	YoungCollections, FullCollections int64
	// A pause is the time for which a collection stops every thread.
	TotalPause, LongestPause time.Duration

	// Classes is how many are loaded now.
	Classes, UnloadedClasses int64
	// Threads includes virtual threads, and those kept for calls from Go.
	Threads, PeakThreads int64

	Compilations int64
	CompileTime  time.Duration

	// Handles is how many [Object] values keep a Java object alive.
	Handles int64
}

// Stats returns the VM's figures. It stops no thread, so a host may call it often.
func (vm *VM) Stats() (Stats, error) {
	s, err := vm.guest.Machine.Statistics()
	return Stats{
		HeapUsed: int64(s.Heap.Used), HeapSize: int64(s.Heap.Committed), HeapMax: int64(s.Heap.Max),
		MetadataUsed: int64(s.MetadataBytes), CodeUsed: int64(s.CodeBytes),
		YoungCollections: s.Collector.Young, FullCollections: s.Collector.Full,
		TotalPause: s.Collector.YoungTime + s.Collector.FullTime, LongestPause: s.LongestPause,
		Classes: s.DefinedClasses - s.Collector.UnloadedClasses, UnloadedClasses: s.Collector.UnloadedClasses,
		Threads: s.Threads, PeakThreads: s.PeakThreads,
		Compilations: s.Compiler.Compiled, CompileTime: s.Compiler.Time,
		Handles: int64(s.Handles),
	}, vm.diagnosticError(err)
}

// DumpThreads writes the threads' stacks and locks, and any deadlock, in jstack's format.
// Java code is stopped while the stacks are read, but not while w is written.
func (vm *VM) DumpThreads(w io.Writer) error {
	bubble := goroutine.Leave()
	dump, err := vm.guest.Machine.DumpThreads()
	bubble.Enter()
	if err == nil {
		_, err = w.Write(dump)
	}
	return vm.diagnosticError(err)
}

// DumpHeap collects garbage, and writes the Java heap in HPROF format to a new file that only the user can read.
// If the file exists, the error is [io/fs.ErrExist]. A relative path starts at [Config.Dir]. Java code is stopped meanwhile.
func (vm *VM) DumpHeap(path string) error {
	defer goroutine.Leave().Enter()
	return vm.diagnosticError(vm.guest.Machine.DumpHeap(path, 0))
}

// DebuggerAddress is where the VM listens for a debugger, or nil. It listens only if [Config.Options] has, for example,
// "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0". Whoever connects controls the process.
func (vm *VM) DebuggerAddress() net.Addr { return vm.guest.Machine.DebuggerAddress() }

// StartCPUProfile samples the running Java threads 100 times a second, until stop writes the profile to w in pprof's
// format. A VM takes one CPU profile at a time. Calling stop again does nothing, and it works after [VM.Close] too.
func (vm *VM) StartCPUProfile(w io.Writer) (stop func() error, err error) {
	return vm.startProfile(w, vm.guest.Machine.StartCPUProfile)
}

// StartAllocationProfile is like [VM.StartCPUProfile], but samples one byte in every 512 KiB that Java allocates.
func (vm *VM) StartAllocationProfile(w io.Writer) (stop func() error, err error) {
	return vm.startProfile(w, vm.guest.Machine.StartAllocationProfile)
}

func (vm *VM) startProfile(w io.Writer, start func() (profile.Stop, error)) (func() error, error) {
	if err := vm.guest.Ended(); err != nil {
		return nil, err
	}
	defer goroutine.Leave().Enter()
	stop, err := start()
	if err != nil {
		return nil, vm.diagnosticError(err)
	}
	return sync.OnceValue(func() error {
		defer goroutine.Leave().Enter()
		return vm.diagnosticError(stop(w))
	}), nil
}

func (vm *VM) diagnosticError(err error) error {
	if err == nil || throw.IsUnwind(err) {
		return vm.guest.Errors.Export(nil, err)
	}
	return fmt.Errorf("bromo: %w", err)
}
