package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// Record runs a program some times in one VM, and saves that VM at path.
func Record(options *cmdline.Options, runs int, path string) error {
	if options.Action != cmdline.Run {
		return errors.New("the command line names no program to run")
	}
	options.NoApplicationCache = true // the snapshot is to hold only what it names
	paceGo()
	machine, err := start(vm.Config{Options: options, Signals: vm.NoSignals{}, RealAddresses: true}, nil)
	if err != nil {
		return err
	}
	r := &recorder{machine: machine}
	machine.Events().Exiting.Add(r.exit)
	// The file comes first, so that a bad path costs no run.
	err = whole.Write(path, 0o600, func(file *os.File) error {
		var outcome error
		err := machine.Boot(func(e *binding.Env) error {
			for i := 0; i < runs && outcome == nil; i++ {
				if e.Blocking(func() { outcome = r.run(options) }); outcome == nil {
					outcome = renew.Streams(e)
				}
			}
			if runs > 1 {
				renew.KeepSingleHooks(e)
			}
			if outcome == nil {
				outcome = machine.Save(e, file, vm.Saving{})
			}
			outcome = vm.Explain(e, outcome)
			return nil
		})
		return errors.Join(err, outcome)
	})
	const hookTime = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), hookTime)
	defer cancel()
	return errors.Join(err, machine.RunShutdownHooks(ctx), machine.Close())
}

// recorder makes System.exit end one run, and not the VM. It unwinds only the caller and the main thread: a pool that a
// static field keeps would be of no use to later runs without its threads.
type recorder struct {
	machine *vm.VM
	current atomic.Pointer[run]
}

// run is one call of main.
type run struct {
	mu   sync.Mutex
	main *thread.Thread // nil once main has returned
	end  context.CancelCauseFunc
}

func (r *run) setMain(t *thread.Thread) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.main = t
}

func (r *run) stop(exit *vm.Exit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.end(exit); r.main != nil {
		r.main.Abort(exit)
	}
}

func (r *recorder) run(options *cmdline.Options) error {
	exited, end := context.WithCancelCause(context.Background())
	defer end(nil)
	current := &run{end: end}
	r.current.Store(current)
	var family *vm.Family
	err := r.machine.RunAsMain(func(e *binding.Env) error {
		family = r.machine.FoundFamily(e.Thread)
		current.setMain(e.Thread)
		defer current.setMain(nil)
		return act(e, options)
	})
	if err == nil {
		family.Wait(exited)
	}
	switch exit, _ := errors.AsType[*vm.Exit](context.Cause(exited)); {
	case exit != nil && exit.Status != 0:
		return fmt.Errorf("the warm-up run exited with status %d", exit.Status)
	case exit == nil && err != nil:
		return fmt.Errorf("the warm-up run failed: %s", err.Error())
	default:
		return nil
	}
}

// exit is called from Shutdown.exit or Runtime.halt, whose last parameter is the status.
func (r *recorder) exit(e *thread.Thread) error {
	exit := new(vm.Exit)
	if caller := e.LastFrame().Caller(); caller.Kind() == frame.Interpreted { // it is, unless options force compilation
		exit.Status = int(*frame.At[int32](caller.Local(caller.Method().ArgSlots() - 1)))
	}
	r.current.Load().stop(exit)
	e.Abort(exit)
	return e.Aborted()
}
