package launcher

import (
	"context"
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// RunForTool boots a VM that a tool has prepared, runs the options' program until it or ctx ends, and stops its threads.
// It calls booted on the main thread, before the main class is loaded. However the program ends, that is no error: an
// error says that it could not start, or is the cause with which the tool stopped the VM.
func RunForTool(ctx context.Context, machine *vm.VM, options *cmdline.Options, booted func(*binding.Env)) error {
	go func() {
		err := machine.Boot(func(e *binding.Env) error {
			booted(e)
			return act(e, options)
		})
		if err == nil || errors.Is(err, vm.ErrUncaught) {
			err = machine.Shutdown()
		}
		if err == nil || throw.IsUnwind(err) {
			err = vm.ErrClosed
		}
		machine.Stop(err)
	}()
	defer context.AfterFunc(ctx, func() { machine.Stop(vm.ErrClosed) })()
	if err := machine.Wait(); !errors.Is(err, vm.ErrClosed) && !errors.As(err, new(*vm.Exit)) {
		return err
	}
	return nil
}
