package vm

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
	"github.com/bromovm/bromo/internal/vm/snapshot"
	"github.com/bromovm/bromo/internal/vm/sources"
)

// Saving says what is special about one snapshot.
type Saving struct {
	// BootOnly promises that no class has come from the class path, but dormant ones. Jars describes where those came from.
	BootOnly    bool
	Jars        *sources.Record
	Anticipated Anticipated
	// Objects are for the new VMs to find by name.
	Objects map[string]object.Handle
	// Check, if set, may refuse. It runs with the world stopped, just after a full collection.
	Check func() error
}

// patience is how long Save waits for the other threads to come to rest.
const patience = time.Second

// errUnsettled says that the VM has work of its own left, which is sure to end.
var errUnsettled = errors.New("the VM is busy")

// busyError names a thread that may yet come to rest.
type busyError struct{ name, place string }

func (b *busyError) Error() string {
	return fmt.Sprintf("thread %q is busy%s; only a thread that parks, sleeps or waits, with no native method or class "+
		"initializer further up its stack, can be resumed", b.name, b.place)
}

// Save writes a snapshot to an empty file, and the VM goes on. The caller has no Java frames, and its Thread object
// becomes that of each new VM's first thread.
func (vm *VM) Save(e *binding.Env, file *os.File, saving Saving) (err error) {
	s := state{BootOnly: saving.BootOnly, Jars: saving.Jars, Anticipated: saving.Anticipated, Objects: map[string]object.Cell{}}
	if err := vm.describe(&s); err != nil {
		return fmt.Errorf("cannot take a snapshot: %w", err)
	}
	if !s.BootOnly {
		if s.Surroundings, err = vm.surroundings(e); err != nil {
			return err
		}
	}
	s.Main = e.Heap().NewCell(vm.Loaders.Boot(), e.Self().Get())
	for name, h := range saving.Objects {
		s.Objects[name] = e.Heap().NewCell(vm.Loaders.Boot(), h.Get())
	}
	defer func() {
		e.Heap().FillCell(s.Main, object.Object{})
		for _, cell := range s.Objects {
			e.Heap().FillCell(cell, object.Object{})
		}
	}()
	for deadline, collections := time.Now().Add(patience), 0; ; {
		e.StopTheWorld(func() {
			var others []*thread.Thread
			if others, err = vm.settle(e, &collections); err == nil {
				err = vm.write(e, file, &s, others, saving.Check)
			}
		})
		if _, busy := errors.AsType[*busyError](err); errors.Is(err, errUnsettled) {
			deadline = time.Now().Add(patience)
		} else if !busy || time.Now().After(deadline) {
			break
		}
		if err := e.Await(time.Millisecond, func() bool { return false }); err != nil {
			return err
		}
	}
	if _, busy := errors.AsType[*busyError](err); busy { // the thread may wait for a socket or a child
		_, open := vm.Host.Save()
		err = errors.Join(open, err)
	}
	if err != nil {
		return fmt.Errorf("cannot take a snapshot: %w", err)
	}
	return nil
}

// SaveInMemory is Save for a snapshot that is on no disk.
func (vm *VM) SaveInMemory(e *binding.Env, saving Saving) (*Snapshot, error) {
	file, err := private.MemoryFile()
	if err != nil {
		return nil, err
	}
	if err := vm.Save(e, file, saving); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return readSnapshot(file)
}

// describe fills in what is fixed for the VM's life.
func (vm *VM) describe(s *state) error {
	o := vm.options
	if len(o.BootClassPath)+len(o.Patches) > 0 {
		return fmt.Errorf("the VM has %s", cmdline.BootPaths)
	}
	if vm.tools.Agents.Any() || vm.debugger != nil || vm.tools.Recorder.IsCreated() {
		return errors.New("the VM has an agent, a debugger or a flight recorder")
	}
	s.JavaHome, s.Frozen, s.MaxHeap, s.StackSize = vm.Settings.JavaHome, o.Frozen(), o.MaxHeap, o.StackSize
	s.HadSignals, s.Image, s.ImageSize = vm.Settings.Signals != nil, vm.Settings.Image, vm.Settings.ImageSize
	s.Stubs, s.Interpreter, s.ClassPath, s.Files = vm.code.Stubs, vm.code.Interpreter.Save(), vm.classPath, map[string]savedFile{}
	s.ModulePath, s.Bundle, s.Bias = vm.modulePath, vm.bundle, vm.Host.Memory.Bias
	for name, f := range vm.files {
		if !f.Lasting && !s.BootOnly {
			s.Files[name] = savedFile{f.Data, f.Sum}
		}
	}
	return nil
}

// settle collects the heap of a VM that has nothing left to do, and returns the other threads. The world is stopped.
func (vm *VM) settle(e *binding.Env, collections *int) ([]*thread.Thread, error) {
	if library := vm.Natives.Foreign.FirstLibrary(); library != "" {
		return nil, fmt.Errorf("the VM has loaded the native library %s, whose state cannot be saved", library)
	}
	others, err := vm.restingThreads(e.Thread)
	if err != nil {
		return nil, err
	}
	if broker := vm.code.Broker; broker != nil && !broker.IsIdle() {
		return nil, errUnsettled
	}
	// Cleaners may yet close files that the program dropped. Some libraries leave a new reference after each collection.
	const mostCollections = 4
	e.Heap().Collect()
	if *collections++; e.Heap().HasPendingReferences() && *collections < mostCollections {
		return nil, errUnsettled
	}
	return others, nil
}

func (vm *VM) write(e *binding.Env, file *os.File, s *state, others []*thread.Thread, check func() error) (err error) {
	broker, heap := vm.code.Broker, e.Heap()
	if check != nil {
		if err := check(); err != nil {
			return err
		}
	}
	if s.Host, err = vm.Host.Save(); err != nil {
		return err
	}
	if s.Natives, err = vm.Natives.Save(); err != nil {
		return err
	}
	if broker != nil {
		if s.Broker, err = snapshot.Defer(broker.Save()); err != nil {
			return err
		}
	}
	if t := vm.referenceHandler.Load(); t != nil {
		s.ReferenceHandler = t.ID
	}
	if !s.BootOnly {
		s.Stamps, s.Unsafety = vm.stampMounted(), vm.unsafety()
		s.ClassPathGiven = vm.options.ClassPathGiven || vm.restored != nil && vm.restored.ClassPathGiven
		if s.Sources, err = sources.Take(vm.Loaders, vm.classPath, vm.modulePath); err != nil {
			return err
		}
		defer renew.HideEnvironment(e)()
	}
	s.Threads, s.Patches, s.Classes, s.Clock = vm.world.Save(others), renew.Survey(e), vm.Loaders.Defined(), vm.Settings.NanoTime()
	offHeap := arena.ExtentOf(arena.OffHeapStart, uint64(vm.Host.Memory.UsedEnd()-s.Bias))
	return snapshot.Write(file, vm.arena.Base(), slices.Concat(vm.arena.Extents(), heap.Extents(), []arena.Extent{offHeap}), s)
}

// restingThreads returns the Java threads but one, if all of them can be saved.
func (vm *VM) restingThreads(self *thread.Thread) (others []*thread.Thread, err error) {
	for _, t := range vm.world.Threads() {
		if t == self || t.Self().IsNull() {
			continue
		}
		if !t.CanSave() {
			busy := &busyError{name: t.Name()}
			for a := range t.Activations() {
				busy.place = fmt.Sprintf(" in %s.%s", a.Method.Class(), a.Method.Name())
				break
			}
			return nil, busy
		}
		others = append(others, t)
	}
	return others, nil
}

// stampMounted describes the entries of the class path that are the Host's own Files.
func (vm *VM) stampMounted() (stamps []host.Stamp) {
	for _, entry := range vm.classPath {
		if stamp, err := vm.Host.Files.Stamp(entry); err == nil && host.IsMounted(entry) {
			stamps = append(stamps, stamp)
		}
	}
	return stamps
}

func (vm *VM) surroundings(e *binding.Env) (*renew.Surroundings, error) {
	var given []string
	if vm.restored != nil && vm.restored.Surroundings != nil {
		given = slices.Clone(vm.restored.Surroundings.Given)
	}
	for _, p := range vm.options.Properties {
		given = append(given, p.Name)
	}
	return renew.SurroundingsOf(e, given, vm.sharedTempDir)
}
