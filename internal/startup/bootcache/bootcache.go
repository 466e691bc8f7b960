// Package bootcache keeps boot snapshots in a folder, and makes each when it is first needed. Beside them it keeps one for
// each large application, with that one's classes (application.go).
//
// The cache is only ever a help: whatever goes wrong with it, the VM boots cold. key.go says which VMs may share a
// snapshot, and folder.go looks after the files.
package bootcache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/startup/warmup"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// Cache is a folder of snapshots.
type Cache struct {
	Dir string
	// StartBuilder, if set, is called as a VM ends, and has another process call Build with that name. Without it, the
	// next VM does that in the background.
	StartBuilder func(name string)
}

// New is vm.New, from a snapshot of the cache if it can be.
func (c Cache) New(config vm.Config) (*vm.VM, error) {
	if config.Snapshot != nil || config.Options.ColdBoot {
		return vm.New(config)
	}
	reason := needsColdBoot(config.Options)
	if reason == nil {
		machine, err := c.restore(config)
		if !errors.Is(err, vm.ErrSnapshot) {
			return machine, err
		}
		reason = err
	}
	if config.Options.RequireBootSnapshot {
		return nil, fmt.Errorf("-XX:+RequireBootSnapshot, but %w", reason)
	}
	return vm.New(config)
}

func (c Cache) restore(config vm.Config) (*vm.VM, error) {
	f := folder(c.Dir)
	if err := f.prepare(); err != nil {
		return nil, vm.Unusable("of the boot", err)
	}
	var app *application
	var own *vm.Snapshot
	config.Suits = func(machine *vm.VM) error { return checkSuits(machine, config.Options) }
	config.BootSnapshot = func(machine *vm.VM) (*vm.Snapshot, error) {
		key, err := keyOf(config.Options, &machine.Services)
		if err != nil {
			return nil, err
		}
		if app == nil && mayCacheApplication(config, &machine.Services) {
			app = newApplication(f, key, config, machine)
			if own = app.open(); own != nil {
				return own, nil
			}
		}
		return obtain(config, &machine.Services, f, key)
	}
	machine, err := vm.New(config)
	if own != nil && errors.Is(err, vm.ErrSnapshot) { // the boot's may still suit
		machine, err = vm.New(config)
	}
	if err == nil && app != nil {
		c.follow(app, machine, config.Host.Files)
	}
	return machine, err
}

// follow notes the classes that a VM loads, and sees to it that a builder gets the list.
func (c Cache) follow(app *application, machine *vm.VM, files host.Files) {
	name, stopBuilder := filepath.Base(app.stem), func() {}
	if c.StartBuilder == nil && exists(app.stem+pendingSuffix) {
		ctx, cancel := context.WithCancel(context.Background())
		var builder sync.WaitGroup
		builder.Go(func() { _ = Build(ctx, c.Dir, name, files) }) // the cache is only ever a help
		stopBuilder = func() {
			cancel()
			builder.Wait()
		}
	}
	machine.Events().Loaded.Add(app.note)
	machine.AtFinish(func() error {
		if stopBuilder(); app.finish(machine) && c.StartBuilder != nil {
			c.StartBuilder(name)
		}
		return nil
	})
}

// obtain opens the boot snapshot for a VM, after making it if need be.
func obtain(config vm.Config, s *binding.Services, f folder, key string) (*vm.Snapshot, error) {
	path := f.pathOf(key)
	if saved, err := f.open(path); err == nil {
		return saved, nil
	}
	lock, err := f.tryLock() // whoever loses a race boots cold, which is quicker than waiting
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if saved, err := f.open(path); err == nil { // the winner may have just finished
		return saved, nil
	}
	if err := f.makeRoom(Limit); err != nil {
		return nil, err
	}
	if err := whole.Write(path, 0o600, func(file *os.File) error { return build(config, s, file) }); err != nil {
		return nil, err
	}
	return f.open(path)
}

// build boots and warms a VM that has only the key's part of another's inputs, and saves it.
func build(config vm.Config, like *binding.Services, file *os.File) (err error) {
	given, frozen := config.Options, config.Options.Frozen()
	options := &cmdline.Options{Execution: frozen.Execution, Verify: frozen.Verify, Assertions: frozen.Assertions, Compiler: frozen.Compiler,
		EnablePreview: frozen.EnablePreview, DisableFinalization: frozen.DisableFinalization, ActiveProcessorCount: like.Settings.Processors,
		Properties: append(bootProperties(given), cmdline.Property{Name: renew.ClassPath, Value: warmup.NoClassPath})}
	options.Properties = append(options.Properties, consoleEncodings(given, like.Host)...)
	files := warmup.Files()
	maps.Copy(files, config.Host.Files)
	var printed bytes.Buffer
	machine, err := vm.New(vm.Config{JavaHome: like.Settings.JavaHome, Options: options, Signals: vm.NoSignals{}, Bias: like.Host.Memory.Bias,
		Host: host.Config{Stdin: strings.NewReader(""), Stdout: &printed, Stderr: &printed, Dir: "/", Env: like.Host.Environ(), Files: files,
			Policy: sameAccount{like.Host.Guard}}})
	if err != nil {
		return err
	}
	err = machine.Boot(func(e *binding.Env) error {
		if printed.Len() > 0 {
			return nil
		}
		if err := warmup.Run(e); err != nil {
			return vm.Explain(e, err)
		}
		return machine.Save(e, file, vm.Saving{BootOnly: true})
	})
	if err = errors.Join(err, machine.Close()); strings.TrimSpace(printed.String()) != "" { // a warning, which each run must print
		err = errors.Join(err, errors.New(printed.String()))
	}
	return err
}

// consoleEncodings are those that a host's streams have for being a console, which the streams of the VM that makes a
// snapshot are not. Options take precedence.
func consoleEncodings(o *cmdline.Options, h *host.Host) (all []cmdline.Property) {
	platform := natives.PlatformProperties(h)
	for _, stream := range []string{"stdin", "stdout", "stderr"} {
		name, encoding := stream+".encoding", platform[stream+"_encoding"]
		_, given := o.Property(name)
		_, givenByOldName := o.Property("sun." + name)
		if encoding != "" && !given && !givenByOldName {
			all = append(all, cmdline.Property{Name: name, Value: encoding})
		}
	}
	return all
}

// sameAccount lets the VM that makes a snapshot learn no more of its user than the one that asked for it may.
type sameAccount struct{ like policy.Guard }

func (s sameAccount) Allow(a policy.Access) bool {
	return a.Kind != policy.InspectMachine || s.like.CheckAccess(a) == nil
}
func (sameAccount) Charge(policy.Resource, int64) bool { return true }
func (sameAccount) IsExhausted() bool                  { return false }
