// Package guest is a VM as a Go program has it: started from a Config, wired to the packages that convert and call, and
// closed. Package bromo gives it its public names.
//
// Imports point down: guest; invoke and peer; failure; value; callpool, overload and peerclass.
package guest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/embed/failure"
	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/embed/peer"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/startup/bootcache"
	"github.com/bromovm/bromo/internal/vm"
)

// Public is the API's side: the types that programs know.
type Public interface {
	failure.Public
	Object(*value.Object) any
}

// Guest is one VM.
type Guest struct {
	Machine *vm.VM
	Pool    *callpool.Pool
	Space   value.Space
	Errors  failure.Exporter
	Peers   peer.Table
	Calls   invoke.Caller

	writing  atomic.Int64 // how many threads are in a Write of the program's
	closing  sync.Once
	closeErr error
}

// Start starts a Guest that is zero. The owner is what its objects give as their VM.
func (g *Guest) Start(ctx context.Context, cfg Config, public Public, owner any) error {
	return callpool.Outside(ctx, func(ctx context.Context) error {
		if err := g.makeMachine(cfg); err != nil {
			return fmt.Errorf("bromo: %w", err)
		}
		g.Space = value.Space{Roots: &g.Machine.Roots, Peers: &g.Peers, Publish: public.Object, Owner: owner}
		g.Errors = failure.Exporter{Public: public, Machine: g.Machine, Space: &g.Space, GoError: g.Peers.GoError}
		g.Peers.Space, g.Peers.Errors, g.Calls.Space = &g.Space, &g.Errors, &g.Space
		g.Machine.Events().Unloading.Add(func(*object.Loader) { g.Calls.Forget() })
		g.Machine.Natives.Application = g.Peers.NativeOf

		stop := context.AfterFunc(ctx, func() { g.Machine.Stop(callpool.Cancellation(ctx)) })
		err := g.Machine.Boot(func(e *binding.Env) error { return g.ready(e, cfg) })
		if !stop() {
			return errors.Join(callpool.Cancellation(ctx), g.Machine.Close())
		}
		if g.Machine.Host.Guard.IsExhausted() {
			return errors.Join(g.Errors.Export(nil, g.Machine.Wait()), g.Machine.Close())
		}
		if err != nil {
			return errors.Join(fmt.Errorf("bromo: %w", err), g.Machine.Close())
		}
		return nil
	})
}

func (g *Guest) makeMachine(cfg Config) error {
	config, err := cfg.machine(&g.writing)
	if err != nil {
		return err
	}
	return cfg.Snapshot.use(func(saved *vm.Snapshot) (err error) {
		config.Snapshot = saved
		g.Machine, err = bootcache.Cache{Dir: cfg.CacheDir}.New(config)
		return err
	})
}

// ready runs on the thread that booted the JDK.
func (g *Guest) ready(e *binding.Env, cfg Config) error {
	loader, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	g.Space.Loader = e.Loaders.Of(loader.Handle.Get())
	g.Pool = callpool.New(g.Machine, e, g.Space.Loader, g.Errors.Export)
	g.Peers.Pool, g.Calls.Pool = g.Pool, g.Pool
	if err := g.Space.Start(e); err != nil {
		return err
	}
	isFirst, err := g.Peers.Start(e)
	if err == nil && isFirst {
		err = openClassPath(e)
	}
	if err == nil && cfg.PrivateTempDir {
		err = g.Machine.UsePrivateTempDir(e)
	}
	return err
}

// HookTime is how long Close gives the shutdown hooks.
const HookTime = 5 * time.Second

// Close is Shutdown, with HookTime for the hooks.
func (g *Guest) Close() error {
	defer goroutine.Leave().Enter()
	ctx, cancel := context.WithTimeout(context.Background(), HookTime)
	defer cancel()
	return g.Shutdown(ctx)
}

// Shutdown runs the shutdown hooks until ctx ends, and releases the VM. Later calls return the same error.
func (g *Guest) Shutdown(ctx context.Context) error {
	g.closing.Do(func() {
		g.closeErr = callpool.Outside(ctx, func(ctx context.Context) error {
			g.Pool.StartClosing()
			return g.Machine.RunShutdownHooks(ctx)
		})
		defer goroutine.Leave().Enter()
		if cancelled, _ := errors.AsType[callpool.Cancelled](g.closeErr); g.closeErr != nil && !cancelled.Refused {
			g.closeErr = fmt.Errorf("bromo: %w", g.closeErr)
		}
		g.closeErr = errors.Join(g.closeErr, g.release())
	})
	return g.closeErr
}

func (g *Guest) release() error {
	const patience = time.Second
	g.Machine.Stop(vm.ErrClosed)
	var err error
	released := make(chan struct{})
	go func() {
		defer close(released)
		err = g.Machine.Close()
		g.Peers.Clear()
	}()
	go g.Pool.Drain(released)
	for {
		select {
		case <-released:
			return err
		case <-time.After(patience):
			if g.Pool.WaitsForGo() || g.writing.Load() > 0 {
				return errors.New("bromo: the VM has stopped, but is released only when the Go code that it called returns")
			}
		}
	}
}

// Ended returns the error of every call to a VM that has stopped, or nil.
func (g *Guest) Ended() error {
	select {
	case <-g.Machine.Ended():
		return g.Errors.Export(nil, g.Machine.Wait())
	default:
		return nil
	}
}

// IsSound reports whether the VM is fit for another caller.
func (g *Guest) IsSound() bool {
	return g.Ended() == nil && !g.Machine.Tainted() && !g.Errors.RanOutOfMemory() && !g.Machine.HeapWasFull()
}

// With runs body on a thread, with an object of this VM.
func (g *Guest) With(ctx context.Context, o *value.Object, body func(t *value.Thread, self object.Handle) error) error {
	return g.Pool.Do(ctx, func(t *value.Thread) error {
		self, err := g.Space.Handle(t, o)
		if err != nil {
			return err
		}
		return body(t, self)
	})
}

// Extend makes an instance of a subclass whose methods are Go functions, and runs a constructor of its superclass.
func (g *Guest) Extend(t *value.Thread, constructor string, functions map[string]any, args []any) (object.Object, error) {
	name, parameters := invoke.SplitConstructor(constructor)
	super, err := g.Space.FindClass(t, name)
	if err != nil {
		return object.Object{}, err
	}
	instance, err := g.Peers.Extend(t, super, functions)
	if err == nil {
		err = g.Calls.Initialize(t, instance, parameters, args)
	}
	if err != nil {
		return object.Object{}, err
	}
	return instance.Get(), nil
}

// RunMain runs a class's main method on a new thread, and waits for the threads that descend from it.
func (g *Guest) RunMain(ctx context.Context, class string, args []string) error {
	var family *vm.Family
	err := g.Pool.DoAlone(ctx, "main", false, func(t *value.Thread) error {
		family = g.Machine.FoundFamily(t.Thread)
		c, err := g.Space.FindClass(t, class)
		if err == nil {
			err = vm.CallMain(t.Env, c, args)
		}
		if errors.Is(err, vm.ErrNoMain) {
			return fmt.Errorf("bromo: %s has %w", class, err)
		}
		return err
	})
	if err == nil && !family.Wait(ctx) {
		err = callpool.Cancellation(ctx)
	}
	if err == nil {
		return g.Ended()
	}
	if family != nil && ctx.Err() != nil {
		cause := callpool.Cancellation(ctx)
		defer goroutine.Leave().Enter()
		family.Cancel(g.Machine, cause)
	}
	return err
}
