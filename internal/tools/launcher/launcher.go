// Package launcher does what a command line of java asks, in a process that exists for nothing else.
package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/startup/bootcache"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// errFailed ends the command with status 1, when the reason has been printed.
var errFailed = errors.New("failed")

// Main runs a command line, which starts with the command's name, and returns the status with which the process should
// exit at once. With no C library, which may be nil, Java can call no native code.
func Main(line []string, c *clib.Runtime) int {
	if isBuilder() {
		return Status(build(nil))
	}
	goroutine.GrowStack()
	paceGo() // it stops the world, which is quickest before the groundwork
	groundwork := vm.LayGroundwork()
	in, args, getenv := invoked(line[0]), line[1:], os.Getenv
	if in.tool != "" {
		args, getenv = toolCommand(in.tool, args), toolEnvironment
	}
	jdk, _ := javahome.Find(in.home) // the VM reports a failure, unless a snapshot names its JDK
	options, err := cmdline.ParseFor(imageOptions(jdk), args, getenv, os.Stderr)
	if err != nil {
		return Status(err)
	}
	config := vm.Config{JavaHome: in.home, Options: options, C: c, Groundwork: groundwork}
	if jdk != "" && (options.Snapshot == "" || javahome.IsNamed(in.home)) {
		config.JavaHome = jdk
	}
	return Status(launch(config, startBuilder, func(jdk string) string { return in.shownHome(jdk, options) }))
}

// imageOptions are those that jlink --add-options has stored in a JDK. The VM reports an image that cannot be read.
func imageOptions(jdk string) string {
	file, err := os.Open(filepath.Join(jdk, "lib", "modules"))
	if err != nil {
		return ""
	}
	defer file.Close()
	data, err := vmem.MapWhole(file)
	if err != nil {
		return ""
	}
	defer func() { _ = vmem.UnmapWhole(data) }() // it only saves memory
	image, err := jimage.Open(data)
	if err != nil {
		return ""
	}
	text, _, _ := image.Read("java.base", "jdk/internal/vm/options")
	return string(text)
}

// Status gives the exit status for an outcome, and prints the error if nobody has.
func Status(err error) int {
	if exit, ok := errors.AsType[*vm.Exit](err); ok {
		return exit.Status
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errFailed) && !errors.Is(err, vm.ErrUncaught) && !errors.Is(err, vm.ErrBootLayer) {
		fmt.Fprintln(os.Stderr, err)
	}
	return 1
}

// start makes the VM, from the snapshot that the options name or else from the user's cache.
func start(config vm.Config, startBuilder func(string)) (_ *vm.VM, err error) {
	if path := config.Options.Snapshot; path != "" {
		if config.Snapshot, err = bootcache.Open(path, bootcache.UserDir()); err != nil {
			return nil, err
		}
		defer config.Snapshot.Close()
	}
	return bootcache.Cache{Dir: bootcache.UserDir(), StartBuilder: startBuilder}.New(config)
}

// launch is Main for a parsed command line. It gives the VM the process's signals, and leaves it open. homeFor gives the
// folder that the program should see in place of the JDK's, or is nil.
func launch(config vm.Config, startBuilder func(string), homeFor func(jdk string) string) error {
	options := config.Options
	if options.Action == cmdline.FullVersion {
		return printFullVersion(config.JavaHome, options)
	}
	if options.Action == cmdline.InitialFlags {
		return new(vmflags.Values).PrintTable(os.Stdout)
	}
	if line := processes.CommandLine(); line != "" {
		options.Args = expandWildcards(options.Args, line)
	}
	owner := signals.Own()
	config.Host.OwnsProcess, config.Signals = true, owner
	config.Booted = func(machine *vm.VM, e *binding.Env) error {
		handleQuit(machine)
		defer e.Blocking(owner.Settle)
		if homeFor == nil || machine.IsConfined() {
			return nil
		}
		return showHome(e, homeFor(e.Settings.JavaHome))
	}
	machine, err := start(config, startBuilder)
	if err != nil {
		return fmt.Errorf("Error: %w", err) //nolint:staticcheck // as java words it
	}
	// System.exit ends the process at once, even if the main thread is in a call that cannot be woken.
	outcome := make(chan error, 2)
	go func() { outcome <- machine.Wait() }()
	go func() {
		goroutine.GrowStack()
		err := machine.Boot(func(e *binding.Env) error { return act(e, options) })
		if !errors.Is(err, vm.ErrBoot) && !throw.IsUnwind(err) {
			if late := machine.Shutdown(); throw.IsUnwind(late) {
				err = late
			}
		}
		outcome <- err
	}()
	err = <-outcome
	if failure := errors.Join(machine.FinishDiagnostics(), machine.RemoveTempDirs()); failure != nil {
		fmt.Fprintln(os.Stderr, failure)
	}
	if machine.Natives.Foreign.FirstLibrary() != "" {
		machine.Natives.Foreign.Exit(Status(err), errors.As(err, new(*vm.Exit)))
	}
	return err
}

func printFullVersion(home string, options *cmdline.Options) error {
	home, err := javahome.Find(home)
	if err != nil {
		return err
	}
	release, err := javahome.Release(home)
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
