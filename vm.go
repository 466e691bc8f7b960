package bromo

import (
	"context"

	"github.com/bromovm/bromo/internal/embed/guest"
)

// VM is a Java virtual machine. Its methods may be called from any goroutine. A process may have many.
type VM struct{ guest guest.Guest }

// New starts a VM. The context bounds the start alone. The VM holds its memory until [VM.Close].
func New(ctx context.Context, cfg Config) (*VM, error) {
	config, err := cfg.internal()
	if err != nil {
		return nil, err
	}
	return start(ctx, config)
}

func start(ctx context.Context, config guest.Config) (*VM, error) {
	vm := new(VM)
	if err := vm.guest.Start(ctx, config, public{}, vm); err != nil {
		return nil, err
	}
	return vm, nil
}

// Close ends the VM as java ends. It interrupts the calls in progress, runs the shutdown hooks, and deletes the files of
// deleteOnExit. Then it stops all Java code, kills the child processes and their descendants, and releases the VM's
// memory, descriptors and goroutines. Calls in progress, and later ones, return [ErrClosed]. Closing again does nothing.
//
// Hooks that have not ended after five seconds are stopped, and Close returns an error. Go code that Java has called
// cannot be stopped: if some has not returned after another second, Close returns an error, and the VM is released when
// it does return.
func (vm *VM) Close() error { return vm.guest.Close() }

// Shutdown is [VM.Close], but the shutdown hooks have until ctx ends. If it has ended already, none runs.
func (vm *VM) Shutdown(ctx context.Context) error { return vm.guest.Shutdown(ctx) }

// Tainted reports whether Java code was ever stopped by force: because it had not ended a second after its context did,
// or by [runtime.Goexit]. The VM still takes calls, but what that code was changing may be half changed.
func (vm *VM) Tainted() bool { return vm.guest.Machine.Tainted() }

// WithThread runs f with a context whose calls all run on one Java thread, as thread locals and locks need.
// The thread is new and ends with f, unless ctx comes from WithThread or from a callback, and so has one already.
//
// A thread serves one call at a time: a call that finds it taken by another goroutine runs on another thread.
func (vm *VM) WithThread(ctx context.Context, f func(ctx context.Context) error) error {
	return vm.guest.Pool.WithThread(ctx, f)
}

// RunMain runs a class's main method, in any form that java accepts, on a new thread named main. Like java, it
// then waits for the threads that the program started, daemons aside; if ctx ends, it cancels them too.
// An exception from main is returned at once, and not printed. System.exit gives an [*ExitError], even for status 0.
func (vm *VM) RunMain(ctx context.Context, class string, args ...string) error {
	return vm.guest.RunMain(ctx, class, args)
}
