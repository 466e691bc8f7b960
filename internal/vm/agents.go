package vm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/instrument"
	"github.com/bromovm/bromo/internal/jdk/natives/recorder"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// readAgents reads the jars of -javaagent, before the boot, which must know what they add to the boot class path.
func (vm *VM) readAgents() (bootPath []string, _ error) {
	for _, text := range vm.options.Agents {
		jar, err := instrument.ReadJar(vm.Host, text, instrument.PremainClass)
		if err != nil {
			return nil, err
		}
		vm.premains, bootPath = append(vm.premains, jar), append(bootPath, jar.BootClassPath...)
	}
	if bootPath != nil {
		whole := strings.Join(slices.Concat(vm.options.BootClassPath, bootPath), string(filepath.ListSeparator))
		vm.Settings.Properties = append(vm.Settings.Properties, binding.Property{Key: "jdk.boot.class.path.append", Value: whole})
	}
	return bootPath, nil
}

// startTools starts what the options ask for, on the main thread of a VM that has booted.
func (vm *VM) startTools(e *binding.Env) error {
	vm.tools.Recorder.Ended = vm.ended
	if err := vm.appear(); err != nil {
		return err
	}
	if vm.debugger != nil {
		if err := vm.debugger.Start(e); throw.IsUnwind(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w\n%s", ErrBoot, err.Error())
		}
	}
	for _, jar := range vm.premains {
		if err := vm.tools.Agents.Premain(e, jar); throw.IsUnwind(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w\nprocessing of -javaagent failed: %s", ErrBoot, describe(e, err))
		}
	}
	return vm.startRecordings(e)
}

// startRecordings acts on -XX:FlightRecorderOptions and -XX:StartFlightRecording.
func (vm *VM) startRecordings(e *binding.Env) (err error) {
	run := func(command, options string) {
		var lines []string
		if err == nil {
			lines, err = recorder.Run(e, command, options, recorder.FromFlag())
		}
		e.Blocking(func() {
			for _, line := range lines {
				vm.log.Printf(vmlog.RecorderStart, "%s", line)
			}
		})
	}
	if options := vm.options.Flags["FlightRecorderOptions"]; options != "" {
		run("Configure", options)
	}
	for _, options := range vm.options.Recordings {
		run("Start", options)
	}
	if throw.Is(err, throw.UnsupportedOperation) { // as scripts for other JDKs should still start
		fmt.Fprintf(vm.Host.Stderr(), "Bromo VM warning: %v\n", err)
	} else if err != nil && !throw.IsUnwind(err) {
		return fmt.Errorf("%w\nFailure when starting JFR: %s", ErrBoot, err.Error())
	}
	return e.Aborted()
}
