package vm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// Shutdown waits for the threads that are not daemons, and runs the shutdown hooks.
func (vm *VM) Shutdown() error {
	vm.census.awaitZero(&vm.census.users)
	return vm.runAtExit("java/lang/Shutdown", "shutdown")
}

func (vm *VM) runAtExit(class, method string) error {
	return vm.run("DestroyJavaVM", false, func(e *binding.Env) error {
		_, err := e.CallStatic(class, method, "()V")
		e.Announce(&vm.Events().Dying)
		return err
	})
}

// RunShutdownHooks runs them, and deletes the files of deleteOnExit, while the other threads go on. If ctx ends first,
// the hooks are left to Close, and the files are deleted all the same. It does nothing in a VM that has stopped.
func (vm *VM) RunShutdownHooks(ctx context.Context) error {
	start := func(class, method string) <-chan error {
		done := make(chan error, 1)
		go func() { done <- vm.runAtExit(class, method) }()
		return done
	}
	select {
	case err := <-start("java/lang/Shutdown", "shutdown"):
		if err == nil || throw.IsUnwind(err) {
			return nil
		}
		return fmt.Errorf("the shutdown hooks could not run: %s", err.Error())
	case <-vm.ended:
		return nil
	case <-ctx.Done():
	}
	const patience = time.Second
	select {
	case <-start("java/io/DeleteOnExitHook", "runHooks"):
	case <-time.After(patience):
	}
	return fmt.Errorf("the shutdown hooks had not ended: %w", context.Cause(ctx))
}

// UsePrivateTempDir gives the VM a temporary folder of its own, inside the one that it has. Close deletes it.
func (vm *VM) UsePrivateTempDir(e *binding.Env) error {
	if vm.IsConfined() { // it has one
		return nil
	}
	key, err := e.Keep(e.NewString(renew.TempDir))
	if err != nil {
		return err
	}
	value, err := e.CallStatic("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", key.Value())
	if err != nil {
		return err
	}
	shared := absolutePaths(value.Handle.Text(), vm.Host.Files.Dir())[0]
	e.Blocking(func() { vm.privateTempDir, err = private.NewFolder(shared) })
	if err != nil {
		return nil //nolint:nilerr // then Java can leave nothing there either
	}
	vm.sharedTempDir = shared
	return renew.Property(e, renew.TempDir, string(vm.privateTempDir))
}

// RemoveTempDirs removes the temporary folders that are the VM's alone. Close calls it.
func (vm *VM) RemoveTempDirs() error {
	return errors.Join(vm.privateTempDir.Remove(), vm.sandbox.tempDir.Remove())
}
