package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	javacommand "github.com/bromovm/bromo/internal/command"
	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/launcher"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/vm"
)

// program is a Java program that a tool looks into.
type program struct {
	*vm.VM
	options *launcher.Options
}

// newProgram makes the VM of a java command line, after the tool has adjusted its options. It always boots cold, so
// that the tool sees every class and all code.
func newProgram(command *cobra.Command, words []string, adjust func(*launcher.Options)) (*program, error) {
	options, err := launcher.Parse(words, os.Getenv, command.ErrOrStderr())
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
func (p *program) run(ctx context.Context, booted func(*native.Env)) error {
	if p.options.Action != launcher.Run {
		return errors.New("name a program after --, as java takes it: -- -cp classes Main")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return javacommand.RunForTool(ctx, p.VM, p.options, booted)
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
