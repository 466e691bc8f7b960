package bromo

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/bromovm/bromo/internal/runtime/object"
	jvm "github.com/bromovm/bromo/internal/vm"
)

// Snapshot is a VM at one moment: its heap, classes, threads, profiles and compiled code. Any number of VMs can start
// from it, through [Config.Snapshot]. Each is isolated, and shares the pages that it does not change.
//
// A snapshot is a cache, tied to one build of Bromo, one JDK, the jars of its class path and the features of the CPU.
// Any goroutine may use it.
type Snapshot struct {
	mu    sync.RWMutex
	saved *jvm.Snapshot // nil once closed
}

var errSnapshotClosed = errors.New("the snapshot is closed")

// Snapshot takes a snapshot in memory, and the VM goes on. The VMs that start from it get the objects from [VM.Saved].
//
// It fails, and names the cause, if the VM has something that another could not take over: a call in progress, a thread
// that neither parks, sleeps nor waits, a socket, a child process, a file that is open for writing, or a Go value.
func (vm *VM) Snapshot(ctx context.Context, objects map[string]*Object) (*Snapshot, error) {
	s := new(Snapshot)
	vm.pool.RetireIdle()
	err := vm.pool.DoAlone(ctx, "main", false, func(t *thread) (err error) {
		saving := jvm.Saving{Objects: map[string]object.Handle{}, Check: func() error { return vm.peers.checkNone(t) }}
		for name, o := range objects {
			if o == nil {
				saving.Objects[name] = object.Handle{}
			} else if saving.Objects[name], err = vm.handle(t, o); err != nil {
				return err
			}
		}
		if s.saved, err = vm.machine.SaveInMemory(t.Env, saving); err != nil && t.Aborted() == nil {
			return fmt.Errorf("bromo: %w", err)
		} else if err != nil {
			return t.Aborted()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Saved returns the VM's own copy of an object that was given to [VM.Snapshot].
func (vm *VM) Saved(ctx context.Context, name string) (o *Object, err error) {
	err = vm.pool.Do(ctx, func(*thread) error {
		h, found := vm.machine.SavedObject(name)
		if !found {
			return fmt.Errorf("bromo: the VM did not start from a snapshot with an object named %q", name)
		}
		o = vm.newObject(h.Get())
		return nil
	})
	return o, err
}

// OpenSnapshot opens a file that [Snapshot.Save] or bromoctl snapshot wrote, and checks all of it. The file holds
// machine code, so it must belong to the user or to root, and nobody else may be able to write it.
func OpenSnapshot(path string) (*Snapshot, error) {
	saved, err := jvm.OpenSnapshot(path)
	if err != nil {
		return nil, fmt.Errorf("bromo: %w", err)
	}
	if err := saved.Verify(); err != nil {
		return nil, errors.Join(fmt.Errorf("bromo: %w", err), saved.Close())
	}
	return &Snapshot{saved: saved}, nil
}

// Save writes the snapshot to a file that is private to the user. It replaces a file whole, or not at all.
func (s *Snapshot) Save(path string) error {
	if s == nil {
		return errSnapshotClosed
	}
	return s.use(func(saved *jvm.Snapshot) error { return saved.Save(path) })
}

// Close releases the snapshot. The VMs that started from it go on. Closing again does nothing.
func (s *Snapshot) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved := s.saved
	if s.saved = nil; saved == nil {
		return nil
	}
	return saved.Close()
}

// use keeps the snapshot open during f. A nil Snapshot gives f nil.
func (s *Snapshot) use(f func(*jvm.Snapshot) error) error {
	if s == nil {
		return f(nil)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.saved == nil {
		return errSnapshotClosed
	}
	return f(s.saved)
}
