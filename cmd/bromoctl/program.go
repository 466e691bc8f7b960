package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/tools/launcher"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// program is a Java program that a tool looks into.
type program struct {
	*vm.VM
	options *cmdline.Options
}

// newProgram makes the VM of a java command line, after the tool has adjusted its options. It always boots cold, so
// that the tool sees every class and all code.
func newProgram(command *cobra.Command, words []string, adjust func(*cmdline.Options)) (*program, error) {
	options, err := cmdline.Parse(words, os.Getenv, command.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	if options.Snapshot != "" {
		return nil, errors.New("this tool must see the JDK boot, and so takes no snapshot")
	}
	adjust(options)
	machine, err := vm.New(vm.Config{Options: options, Host: host.Config{Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr()}})
	return &program{machine, options}, err
}

// run runs the program until it ends or the user interrupts it.
func (p *program) run(ctx context.Context, booted func(*binding.Env)) error {
	if p.options.Action != cmdline.Run {
		return errors.New("name a program after --, as java takes it: -- -cp classes Main")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return launcher.RunForTool(ctx, p.VM, p.options, booted)
}

// splitAtDash separates a tool's arguments from the java command line after "--".
func splitAtDash(command *cobra.Command, args []string, own int) (ownArgs, words []string, err error) {
	dash := command.ArgsLenAtDash()
	if dash < 0 {
		dash = len(args)
	}
	if dash > own {
		return nil, nil, fmt.Errorf("unexpected argument %q: the java command line goes after --", args[own])
	}
	return args[:dash], args[dash:], nil
}
