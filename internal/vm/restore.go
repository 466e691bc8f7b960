package vm

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// under completes a Config that names a snapshot.
func (c Config) under(s *Snapshot) (_ Config, err error) {
	if c.Options, err = c.Options.Under(s.state.Frozen); err != nil {
		return c, err
	}
	c.Options.MaxHeap, c.Options.StackSize = cmp.Or(c.Options.MaxHeap, s.state.MaxHeap), cmp.Or(c.Options.StackSize, s.state.StackSize)
	c.Options.Properties = slices.DeleteFunc(c.Options.Properties, func(p cmdline.Property) bool {
		return p.Name == renew.ClassPath && !c.Options.ClassPathGiven // the default gives way to the snapshot's
	})
	if len(s.state.Files) > 0 {
		files := host.Files{}
		for name, f := range s.state.Files {
			files[name] = &host.File{Data: f.Data, Sum: f.Sum}
		}
		maps.Copy(files, c.Host.Files)
		c.Host.Files = files
	}
	switch {
	case s.state.Bundle != "" && s.state.Bundle != c.Bundle:
		return c, fmt.Errorf("it needs the bundle that it was taken with: %s", s.state.Bundle)
	case !javahome.IsNamed(c.JavaHome):
		c.JavaHome = s.state.JavaHome
	}
	return c, nil
}

// mapSnapshot stands in for loading the first classes and generating the code.
func (vm *VM) mapSnapshot(s *Snapshot) (err error) {
	saved := &s.state
	if err := vm.checkInputs(saved); err != nil {
		return err
	}
	if err := s.MapInto(vm.arena); err != nil {
		return err
	}
	if err := vm.Host.Restore(&saved.Host); err != nil {
		return err
	}
	vm.restored, vm.Settings.Image, vm.Settings.ImageSize = saved, saved.Image, saved.ImageSize
	vm.Settings.Prewarmed = saved.BootOnly
	// The clock starts from the time of day, so it has gone on since the snapshot, and what was cached expires.
	vm.Settings.Clock = max(vm.Settings.Clock, saved.Clock)
	config := vm.heapConfig(vm.options)
	if vm.world.Heap, err = heap.New(vm.arena, config, collectorView{&vm.world, vm}); err != nil {
		return err
	}
	if old := vm.world.Heap.Old(); old.Used > old.Max {
		return fmt.Errorf("its objects take %d MiB, too much for a heap of %d MiB", old.Used>>20, config.Max>>20)
	}
	classes := vm.loaderConfig(vm.options)
	if classes.Image, err = jimage.Open(vm.Host.Memory.Bytes(saved.Image, int(saved.ImageSize))); err != nil {
		return err
	}
	classes.Restored = saved.Classes
	vm.wire(loader.New(vm.world.Heap, classes))
	if saved.Jars != nil {
		vm.letClassesWake(saved.Jars)
		vm.copyAhead(saved.Anticipated.Written)
	}
	vm.code.Stubs, vm.code.Interpreter = saved.Stubs, interp.Restore(vm.arena, &saved.Interpreter)
	if err = vm.makeBroker(vm.options); vm.code.Broker != nil {
		vm.code.Broker.Restore(vm.code.Interpreter, saved.Broker.Decode)
	}
	return err
}

func (vm *VM) checkInputs(saved *state) error {
	if saved.JavaHome != vm.Settings.JavaHome {
		return fmt.Errorf("it was taken with the JDK in %s, not %s", saved.JavaHome, vm.Settings.JavaHome)
	}
	if saved.BootOnly {
		return nil
	}
	if _, given := vm.options.Property(renew.ClassPath); given && !slices.Equal(vm.classPath, saved.ClassPath) {
		return fmt.Errorf("it was taken with the class path %s", strings.Join(saved.ClassPath, string(filepath.ListSeparator)))
	}
	vm.classPath, vm.modulePath = saved.ClassPath, absoluteModulePath(saved.Frozen.Modules, vm.Host.Files.Dir())
	if !slices.Equal(vm.modulePath, saved.ModulePath) {
		return fmt.Errorf("it was taken with the module path %s", strings.Join(saved.ModulePath, string(filepath.ListSeparator)))
	}
	for _, stamp := range saved.Stamps {
		if err := vm.Host.Files.Check(stamp); err != nil {
			return err
		}
	}
	return saved.Sources.Check()
}

// resume stands in for the JDK's boot. The threads of the snapshot stay where they are until their inputs are new.
func (vm *VM) resume(e *binding.Env) error {
	saved := vm.restored
	bind(e.Thread, saved.Main.In(e.Range()).Get())
	e.Heap().FillCell(saved.Main, object.Object{})
	saved.Patches.Apply(e.Range(), vm.Settings.Clock-saved.Clock)
	changes := renew.Changes{NewClassPath: saved.BootOnly, NewSignals: !saved.HadSignals && vm.Settings.Signals != nil,
		Surroundings: saved.Surroundings}
	for _, p := range vm.options.Properties {
		if !p.DescribesVM() && (!saved.BootOnly || !p.ShapesBoot()) {
			changes.Properties = append(changes.Properties, binding.Property{Key: p.Name, Value: p.Value})
		}
	}
	err := vm.Natives.Restore(e, saved.Natives)
	if err == nil {
		err = renew.Inputs(e, changes)
	}
	for _, t := range vm.resting {
		daemon := isDaemon(t, t.Self().Get())
		if t.ID == saved.ReferenceHandler {
			vm.referenceHandler.Store(t)
		}
		vm.census.add(1, daemon)
		vm.suspend(routines.Attach(t, &vm.Services, &vm.code.Code), daemon, t.ResumeAsSuspended())
	}
	if saved.Jars != nil && vm.code.Broker != nil {
		vm.code.Broker.ThawSoon()
	}
	if vm.resting = nil; e.Heap().HasPendingReferences() {
		collectorView{&vm.world, vm}.ReferencesPending()
	}
	return err
}

// Restored reports whether the VM comes from a snapshot.
func (vm *VM) Restored() bool { return vm.restored != nil }

// SavedObject returns one of the Objects of the VM's snapshot.
func (vm *VM) SavedObject(name string) (_ object.Handle, found bool) {
	if vm.restored == nil || vm.restored.Objects[name] == 0 {
		return object.Handle{}, false
	}
	return vm.restored.Objects[name].In(vm.arena.Base()), true
}
