// Command bromo runs Java programs. It takes the command line of java: see docs/launcher.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/jdk"
	"github.com/bromovm/bromo/internal/launcher"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/throw"
	"github.com/bromovm/bromo/internal/vm"
)

// errFailed ends the command with status 1, when the reason has been printed.
var errFailed = errors.New("failed")

func main() {
	// Go's heap holds little that lasts, so by default its collector would run every few classes. The library
	// leaves this choice to its host.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	err := run()
	if exit, ok := errors.AsType[*vm.Exit](err); ok {
		os.Exit(exit.Status)
	}
	if err == nil {
		return
	}
	if !errors.Is(err, errFailed) && !errors.Is(err, vm.ErrUncaught) && !errors.Is(err, vm.ErrBootLayer) {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}

func run() error {
	options, err := launcher.Parse(os.Args[1:], os.Getenv, os.Stderr)
	if err != nil {
		return err
	}
	if options.Action == launcher.FullVersion {
		return printFullVersion(options)
	}
	machine, err := vm.New(vm.Config{Options: options, Host: host.Config{KeepChildren: true}, Signals: newSignals()})
	if err != nil {
		return fmt.Errorf("Error: %w", err) //nolint:staticcheck // as java words it
	}
	// System.exit ends the process at once, even if the main thread is in a call that cannot be woken.
	outcome := make(chan error, 2)
	go func() { outcome <- machine.Wait() }()
	go func() {
		err := machine.Boot(func(e *native.Env) error { return act(e, options) })
		if !errors.Is(err, vm.ErrBoot) && !throw.IsUnwind(err) {
			if late := machine.Shutdown(); throw.IsUnwind(late) {
				err = late
			}
		}
		outcome <- err
	}()
	err = <-outcome
	if failure := machine.FinishDiagnostics(); failure != nil {
		fmt.Fprintln(os.Stderr, failure)
	}
	return err
}

func printFullVersion(options *launcher.Options) error {
	home, err := jdk.Find("")
	if err != nil {
		return err
	}
	release, err := jdk.Release(home)
	if err != nil {
		return err
	}
	if version := release["JAVA_RUNTIME_VERSION"]; options.ToStdout {
		fmt.Printf("openjdk %s\n", version)
	} else {
		fmt.Fprintf(os.Stderr, "openjdk full version %q\n", version)
	}
	return nil
}
