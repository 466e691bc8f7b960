// Package vm wires the parts of a virtual machine together, boots the JDK on them, and shuts them down.
package vm

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/diag/jdwp"
	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/javacalls"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/jdk/natives/desktop"
	"github.com/bromovm/bromo/internal/jdk/natives/instrument"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// Config describes a VM.
type Config struct {
	JavaHome string           // empty to search
	Options  *cmdline.Options // the VM's part of a command line
	Host     host.Config      // all but Memory
	Signals  binding.Signals  // may be nil

	// Bundle describes the bundle that holds the JDK, if one does, and tells it from any other.
	Bundle string

	// Sandbox, if set, is all that the VM may reach. Flags can ask for one too.
	Sandbox *sandbox.Config

	// C, if set, lets the VM call native code.
	C *clib.Runtime
	// RealAddresses asks for the addresses that C needs all the same, and Bias for those of another VM. Both are for the
	// sake of a snapshot: see addresses.go.
	RealAddresses bool
	Bias          host.Address

	// Snapshot, if set, is where the VM starts.
	Snapshot *Snapshot
	// BootSnapshot, if set, is asked otherwise, once there are Settings and a Host. New closes the result.
	BootSnapshot func(*VM) (*Snapshot, error)
	// Booted, if set, runs on the main thread once the JDK has booted, before any agent.
	Booted func(*VM, *binding.Env) error
	// Suits, if set, may refuse a VM that has mapped a snapshot.
	Suits func(*VM) error
	// Groundwork may have been started already.
	Groundwork Groundwork
}

// ErrClosed is the cause with which Close unwinds the threads.
var ErrClosed = errors.New("the VM is closed")

// Exit is the cause with which System.exit and Runtime.halt unwind them.
type Exit struct{ Status int }

func (e *Exit) Error() string { return fmt.Sprintf("the VM exited with status %d", e.Status) }

// VM is a Java virtual machine.
type VM struct {
	binding.Services
	// Roots are the objects that the Go program holds.
	Roots roots.Table

	options    *cmdline.Options
	files      host.Files
	classPath  []string // absolute
	modulePath []string // likewise
	bundle     string
	restored   *state           // nil after a cold boot
	resting    []*thread.Thread // of the snapshot, until Boot takes them up
	copying    sync.WaitGroup   // see copyAhead

	// privateTempDir is the folder in sharedTempDir that UsePrivateTempDir made, if any.
	privateTempDir private.Folder
	sharedTempDir  string

	tools    *natives.Tools
	premains []*instrument.Jar
	booted   func(*VM, *binding.Env) error

	debugger    *jdwp.Agent // usually nil
	presence    presence
	ownsProcess bool

	sandbox confinement
	made    chan struct{} // closed when New returns

	arena        *arena.Arena
	stopCatching func() // faults in the arena's code
	world        thread.World
	code         Code
	closers      []io.Closer
	census       census
	diagnostics  diagnostics
	log          *vmlog.Log
	evictedAt    uint64 // the size of the metadata at the last evictImage
	// families maps the thread.ID of each member of a Family to it.
	families sync.Map

	awaitsIdleness   bool // changes only while the world is stopped
	referenceHandler atomic.Pointer[thread.Thread]
	ended            chan struct{} // closed once cause is set
	end              sync.Once
	cause            error
}

// New makes a VM that has its code but has run nothing: see Boot.
func New(config Config) (_ *VM, err error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" && runtime.GOOS+"/"+runtime.GOARCH != "windows/amd64" || !stubs.Supported {
		return nil, fmt.Errorf("this is %s/%s, and Bromo runs only on Linux and macOS, on amd64 and arm64, and on windows/amd64", runtime.GOOS, runtime.GOARCH)
	}
	if err := masm.CheckGoRuntime(); err != nil {
		return nil, err
	}
	start, saved := time.Now(), config.Snapshot
	if config.Groundwork == (Groundwork{}) {
		config.Groundwork = LayGroundwork()
	}
	if saved != nil {
		if config, err = config.under(saved); err != nil {
			return nil, Unusable(saved.Name(), err)
		}
	}
	home := config.JavaHome
	if !host.IsMounted(home) {
		if home, err = javahome.Find(home); err != nil {
			return nil, err
		}
	}
	vm := &VM{ended: make(chan struct{}), made: make(chan struct{}), options: config.Options, files: config.Host.Files, booted: config.Booted,
		ownsProcess: config.Host.OwnsProcess}
	if config.Host.Memory, err = vm.reserveRange(config); err != nil {
		return nil, err
	}
	defer close(vm.made)
	defer func() {
		if err != nil {
			err = errors.Join(err, vm.release())
		}
	}()
	if vm.stopCatching, err = stubs.CatchFaults(vm.arena); err != nil {
		return nil, fmt.Errorf("cannot handle faults: %w", err)
	}
	if err := vm.confine(&config, home); err != nil {
		return nil, err
	}
	config.Host.Files, config.Host.Container = desktop.WithFonts(config.Host.Files), config.Groundwork.container
	if vm.Host, err = host.New(config.Host); err != nil {
		return nil, err
	}
	vm.Settings, vm.Machine = settings(config, home, start, vm.Host), vm
	vm.admitC(config)
	vm.classPath = absoluteClassPath(config.Options, vm.Host.Files.Dir())
	vm.modulePath, vm.bundle = absoluteModulePath(config.Options.Properties, vm.Host.Files.Dir()), config.Bundle
	agentsBootPath, err := vm.readAgents()
	if err != nil {
		return nil, err
	}
	events := vm.Events()
	events.OutOfMemory.Add(vm.outOfMemory)
	events.Marking.Add(vm.Roots.Prompt)
	events.Collected.Add(vm.collected)
	natives.Listen(events, vm, object.GlobalsOf(vm.arena.Base()))
	events.Loaded.Add(vm.logClass)
	if saved == nil && config.BootSnapshot != nil {
		if saved, err = config.BootSnapshot(vm); err != nil {
			return nil, Unusable("of the boot", err)
		}
		defer saved.Close()
	}
	bound := config.Groundwork.take()
	vm.Natives, vm.tools = bound.natives, bound.tools
	if saved != nil {
		if err := vm.mapSnapshot(saved); err != nil {
			return nil, Unusable(saved.Name(), err)
		}
	}
	if saved != nil && config.Suits != nil {
		if err := config.Suits(vm); err != nil {
			return nil, Unusable(saved.Name(), err)
		}
	}
	// From here on the VM shows, so that one which gives way to a cold boot has not.
	if err := vm.openLog(config.Options.Diagnostics.Logs); err != nil {
		return nil, err
	}
	if saved == nil {
		if err := vm.build(); err != nil {
			return nil, err
		}
	}
	vm.Loaders.Append(vm.openPath(agentsBootPath)...)
	if err := vm.startDiagnostics(config.Options.Diagnostics); err != nil {
		return nil, err
	}
	if err := vm.makeDebugger(); err != nil {
		return nil, err
	}
	vm.enforceQuotas()
	return vm, nil
}

// build makes the heap, the first classes and the code from nothing.
func (vm *VM) build() (err error) {
	if vm.world.Heap, err = heap.New(vm.arena, vm.heapConfig(vm.options), collectorView{&vm.world, vm}); err != nil {
		return err
	}
	object.GlobalsOf(vm.arena.Base()).AddressBias = int64(vm.Host.Memory.Bias)
	classes := vm.loaderConfig(vm.options)
	if classes.Image, err = vm.openImage(); err != nil {
		return err
	}
	classes.JDK, err = known.JDKOf(classes.Image)
	if err == nil {
		err = known.Check(classes.Image, classes.JDK)
	}
	if err != nil {
		return fmt.Errorf("the JDK in %s is not one that Bromo can run: %w", vm.Settings.JavaHome, err)
	}
	vm.wire(loader.New(vm.world.Heap, classes))
	return vm.generate(vm.options)
}

func (vm *VM) wire(loaders *loader.Registry) {
	vm.Events().Unloading.Add(loaders.Unload)
	vm.Loaders, vm.Resolver = loaders, link.New(loaders)
	vm.Calls = &javacalls.Calls{Resolver: vm.Resolver}
	vm.Loaders.Java, vm.Resolver.Java = vm.Calls, vm.Calls
}

func (vm *VM) openImage() (*jimage.Image, error) {
	s, path := vm.Settings, vm.Settings.JavaHome+"/lib/modules"
	var image *jimage.Image
	var err error
	if s.Image, s.ImageSize, err = vm.Host.Files.MapFile(path); err == nil {
		image, err = jimage.Open(vm.Host.Memory.Bytes(s.Image, int(s.ImageSize)))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the JDK's classes from %s: %w", path, err)
	}
	return image, nil
}

// generate loads the classes whose layout generated code depends on, and generates the code.
func (vm *VM) generate(o *cmdline.Options) (err error) {
	if vm.code.Stubs, err = stubs.Generate(vm.arena); err != nil {
		return err
	}
	vm.code.Stubs.Steppable = o.Diagnostics.Steppable
	if err := vm.makeBroker(o); err != nil {
		return err
	}
	t, err := vm.world.Attach(thread.MinStackSize)
	if err != nil {
		return err
	}
	defer t.Detach()
	t.LeaveSafe()
	defer t.EnterSafe()
	if err := vm.Loaders.Bootstrap(t); err != nil {
		return fmt.Errorf("the JDK in %s is damaged: %s", vm.Settings.JavaHome, err.Error())
	}
	return vm.generateInterpreter()
}

// Heap is the Java heap.
func (vm *VM) Heap() *heap.Heap { return vm.world.Heap }

// HeapWasFull reports whether an allocation has ever found no room.
func (vm *VM) HeapWasFull() bool { return vm.world.HeapWasFull.Load() }

// Tainted reports whether Java code was ever stopped by force while the VM lived on.
func (vm *VM) Tainted() bool { return vm.world.Tainted.Load() }

// Taint records such a stop.
func (vm *VM) Taint() { vm.world.Tainted.Store(true) }

// ClassPath lists the jars and folders that the application loader searches, by absolute paths.
func (vm *VM) ClassPath() []string { return vm.classPath }

// Stop unwinds every thread. The first cause is the one that counts. The caller must not be a running thread.
func (vm *VM) Stop(cause error) {
	vm.end.Do(func() {
		vm.cause = cause
		vm.world.Abort(cause)
		close(vm.ended)
		vm.Host.Stop()
	})
}

// Events is where to hear of what the VM does.
func (vm *VM) Events() *thread.Events { return &vm.world.Events }

// Halt implements binding.Machine.
func (vm *VM) Halt(e *binding.Env, status int) error {
	e.Announce(&vm.Events().Dying)
	e.Blocking(func() { vm.Stop(&Exit{status}) })
	return e.Aborted()
}

// Exit implements binding.Machine.
func (vm *VM) Exit(status int) { vm.Stop(&Exit{status}) }

// Ended is closed once Wait no longer blocks.
func (vm *VM) Ended() <-chan struct{} { return vm.ended }

// Wait blocks until the VM exits or is closed, and returns an *Exit or ErrClosed.
func (vm *VM) Wait() error {
	<-vm.ended
	return vm.cause
}

// Close stops every thread, waits for them to unwind, and releases all that the VM holds.
func (vm *VM) Close() error {
	vm.Stop(ErrClosed)
	vm.Natives.Foreign.Close()
	vm.census.awaitNone()
	if vm.code.Broker != nil {
		vm.code.Broker.Wait()
	}
	return vm.release()
}

func (vm *VM) release() error {
	err := vm.FinishDiagnostics()
	for _, c := range vm.closers {
		err = errors.Join(err, c.Close())
	}
	if vm.Host != nil {
		err = errors.Join(err, vm.Host.Close())
	}
	if vm.world.Heap != nil {
		vm.world.Heap.Close()
	}
	vm.stopCatching()
	vm.copying.Wait()
	return errors.Join(err, vm.RemoveTempDirs(), vm.world.Close(), vm.arena.Close())
}

// collectorView is the VM as a heap.World.
type collectorView struct {
	*thread.World
	vm *VM
}

func (v collectorView) VisitRoots(visitor heap.Visitor) {
	v.World.VisitRoots(visitor)
	v.vm.visitHeld(visitor)
	if v.vm.debugger != nil {
		v.vm.debugger.VisitRoots(visitor)
	}
}

// visitHeld shows the objects that the Go program and C hold.
func (vm *VM) visitHeld(visitor heap.Visitor) {
	vm.Roots.Visit(visitor)
	vm.Natives.Foreign.VisitRoots(visitor)
}

func (v collectorView) ReferencesPending() {
	if t := v.vm.referenceHandler.Load(); t != nil {
		t.Wake()
	}
}

// AwaitPendingReferences implements binding.Machine.
func (vm *VM) AwaitPendingReferences(e *binding.Env) error {
	vm.referenceHandler.Store(e.Thread)
	return e.AwaitRestartably(thread.Forever, e.Heap().HasPendingReferences)
}
