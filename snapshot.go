package bromo

import (
	"context"
	"errors"
	"fmt"

	"github.com/bromovm/bromo/internal/embed/guest"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Snapshot is a VM at one moment: its heap, classes, threads, profiles and compiled code. Any number of VMs can start
// from it, through [Config.Snapshot]. Each is isolated, and shares the pages that it does not change.
//
// A snapshot is a cache, tied to one build of Bromo, one JDK, the jars of its class path and the features of the CPU.
// Any goroutine may use it.
type Snapshot struct{ saved guest.Snapshot }

// Snapshot takes a snapshot in memory, and the VM goes on. The VMs that start from it get the objects from [VM.Saved].
//
// It fails, and names the cause, if the VM has something that another could not take over: a call in progress, a thread
// that neither parks, sleeps nor waits, a socket, a child process, a file that is open for writing, or a Go value.
func (vm *VM) Snapshot(ctx context.Context, objects map[string]*Object) (*Snapshot, error) {
	s, kept := new(Snapshot), map[string]*value.Object{}
	for name, o := range objects {
		kept[name] = unwrap(o)
	}
	if err := vm.guest.Snapshot(ctx, &s.saved, kept); err != nil {
		return nil, err
	}
	return s, nil
}

// Saved returns the VM's own copy of an object that was given to [VM.Snapshot].
func (vm *VM) Saved(ctx context.Context, name string) (*Object, error) {
	return vm.make(ctx, func(*thread) (object.Object, error) {
		h, found := vm.guest.Machine.SavedObject(name)
		if !found {
			return object.Object{}, fmt.Errorf("bromo: the VM did not start from a snapshot with an object named %q", name)
		}
		return h.Get(), nil
	})
}

// OpenSnapshot reads a file that [Snapshot.Save] or bromoctl snapshot wrote, and checks all of it. The file holds
// machine code, so it must belong to the user or to root, and nobody else may be able to write it.
func OpenSnapshot(path string) (*Snapshot, error) {
	s := new(Snapshot)
	if err := s.saved.Open(path); err != nil {
		return nil, fmt.Errorf("bromo: %w", err)
	}
	return s, nil
}

// Save writes the snapshot to a file that is private to the user. It replaces a file whole, or not at all.
func (s *Snapshot) Save(path string) error {
	if s == nil {
		return errors.New("bromo: the snapshot is nil")
	}
	return s.saved.Save(path)
}

// Close releases the snapshot. The VMs that started from it go on. Closing again does nothing.
func (s *Snapshot) Close() error { return s.saved.Close() }
