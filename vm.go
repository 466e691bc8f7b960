package bromo

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/startup/bootcache"
	jvm "github.com/bromovm/bromo/internal/vm"
)

// VM is a Java virtual machine. Its methods may be called from any goroutine. A process may have many.
type VM struct {
	machine *jvm.VM
	pool    *callpool.Pool
	loader  *object.Loader // the application's, whose classes are never unloaded
	missing []string       // entries of the class path that do not exist
	boxes   boxes

	sites    sync.Map // of siteKey to *site
	natives  sync.Map // of nativeKey to *binding.Function
	shells   sync.Map // of shellKey to *object.Class
	peers    peers
	rethrown atomic.Pointer[Exception] // the last that a callback passed on, so that it is not described anew

	outOfMemory atomic.Bool // a call has ended with that error

	lifetime context.Context // ends when the VM stops
	inGo     atomic.Int64    // how many Java threads wait for the program's own Go code
	close    func() error
}

// thread is a Java thread that is running, so that it may touch the Java heap.
type thread = callpool.Thread

// New starts a VM. The context bounds the start alone. The VM holds its memory until [VM.Close].
func New(ctx context.Context, cfg Config) (*VM, error) {
	if ctx.Err() != nil {
		return nil, callpool.Cancellation(ctx)
	}
	vm := new(VM)
	config, err := cfg.machine(&vm.inGo)
	if err == nil {
		err = cfg.Snapshot.use(func(saved *jvm.Snapshot) (err error) {
			config.Snapshot = saved
			vm.machine, err = bootcache.New(config, cfg.CacheDir)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("bromo: %w", err)
	}
	vm.machine.OnUnload, vm.machine.Natives.Application = vm.sites.Clear, vm.nativeOf

	vm.missing = missingEntries(vm.machine.Host, vm.machine.ClassPath())

	stop := context.AfterFunc(ctx, func() { vm.machine.Stop(callpool.Cancellation(ctx)) })
	if err = vm.machine.Boot(vm.start); !stop() {
		return nil, errors.Join(callpool.Cancellation(ctx), vm.machine.Close())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("bromo: %w", err), vm.machine.Close())
	}
	lifetime, end := context.WithCancel(context.Background())
	vm.lifetime, vm.close = lifetime, sync.OnceValue(vm.shutDown)
	go func() {
		<-vm.machine.Ended()
		end()
	}()
	return vm, nil
}

// start runs on the thread that booted the JDK.
func (vm *VM) start(e *binding.Env) error {
	loader, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	vm.loader = e.Loaders.Of(loader.Handle.Get())
	vm.pool = callpool.New(vm.machine, e, vm.loader, vm.export)
	if err := vm.boxes.load(e); err != nil {
		return err
	}
	return vm.prepareLoader(e)
}

// Close stops all Java code, without running shutdown hooks, and releases the VM's memory, descriptors, child
// processes and goroutines. Calls in progress, and later ones, return [ErrClosed]. Closing again does nothing.
//
// Go code that Java has called cannot be stopped. If some has not returned after a second, Close returns an error,
// and the VM is released when it does return.
func (vm *VM) Close() error { return vm.close() }

func (vm *VM) shutDown() error {
	const patience = time.Second
	vm.machine.Stop(jvm.ErrClosed)
	var err error
	released := make(chan struct{})
	go func() {
		defer close(released)
		err = vm.machine.Close()
		vm.peers.clear()
	}()
	go vm.pool.Drain(released)
	for {
		select {
		case <-released:
			return err
		case <-time.After(patience):
			if vm.inGo.Load() > 0 {
				return errors.New("bromo: the VM has stopped, but is released only when the Go code that it called returns")
			}
		}
	}
}

// Tainted reports whether Java code was ever stopped midway, by a context or by [runtime.Goexit]. The VM still
// takes calls and monitors were released, but no finally block ran: what that code was changing may be half
// changed, and a java.util.concurrent lock that it held stays locked.
func (vm *VM) Tainted() bool { return vm.pool.Tainted() }

// WithThread runs f with a context whose calls all run on one Java thread, as thread locals and locks need.
// The thread is new and ends with f, unless ctx comes from WithThread or from a callback, and so has one already.
//
// A thread serves one call at a time: a call that finds it taken by another goroutine runs on another thread.
func (vm *VM) WithThread(ctx context.Context, f func(ctx context.Context) error) error {
	vm.inGo.Add(1)
	defer vm.inGo.Add(-1)
	return vm.pool.WithThread(ctx, vm.lifetime, f)
}

// RunMain runs a class's main method, in any form that java accepts, on a new thread named main. Like java, it
// then waits for the threads that the program started, daemons aside; if ctx ends, it stops them too.
// An exception from main is returned at once, and not printed. System.exit gives an [*ExitError], even for status 0.
func (vm *VM) RunMain(ctx context.Context, class string, args ...string) error {
	var family *jvm.Family
	err := vm.pool.DoAlone(ctx, "main", false, func(t *thread) error {
		family = vm.machine.FoundFamily(t.Thread)
		c, err := vm.findClass(t, class)
		if err == nil {
			err = jvm.CallMain(t.Env, c, args)
		}
		if errors.Is(err, jvm.ErrNoMain) {
			return fmt.Errorf("bromo: %s has %w", class, err)
		}
		return err
	})
	if err == nil && !family.Wait(ctx) {
		err = callpool.Cancellation(ctx)
	}
	if err != nil && family != nil && ctx.Err() != nil {
		vm.pool.Taint()
		family.Cancel(callpool.Cancellation(ctx))
	}
	if err != nil {
		return err
	}
	select {
	case <-vm.machine.Ended():
		return vm.export(nil, &throw.Unwind{Cause: vm.machine.Wait()})
	default:
		return nil
	}
}
