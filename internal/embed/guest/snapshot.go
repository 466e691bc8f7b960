package guest

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm"
)

// Snapshot is one that any goroutine may use or close.
type Snapshot struct {
	mu    sync.RWMutex
	saved *vm.Snapshot // nil once closed
}

var errSnapshotClosed = errors.New("the snapshot is closed")

// Snapshot fills a Snapshot that is zero.
func (g *Guest) Snapshot(ctx context.Context, into *Snapshot, objects map[string]*value.Object) error {
	bubble := goroutine.Leave()
	g.Pool.RetireIdle()
	bubble.Enter()
	err := g.Pool.DoAlone(ctx, "main", false, func(t *value.Thread) (err error) {
		saving := vm.Saving{Objects: map[string]object.Handle{}, Check: func() error { return g.Peers.CheckNone(t) }}
		for name, o := range objects {
			if o == nil {
				saving.Objects[name] = object.Handle{}
			} else if saving.Objects[name], err = g.Space.Handle(t, o); err != nil {
				return err
			}
		}
		into.saved, err = g.Machine.SaveInMemory(t.Env, saving)
		if err != nil && t.Aborted() == nil {
			return fmt.Errorf("bromo: %w", vm.Explain(t.Env, err))
		}
		return t.Aborted()
	})
	if err != nil {
		_ = into.Close() // it was cancelled too late to stop it
	}
	return err
}

// Open fills a Snapshot that is zero from a file, and checks all of it. It keeps a copy, since a VM maps its snapshot,
// and would change with a file that is overwritten.
func (s *Snapshot) Open(path string) error {
	file, err := vm.OpenSnapshot(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if s.saved, err = file.InMemory(); err != nil {
		return err
	}
	if err := s.saved.Verify(); err != nil {
		return errors.Join(err, s.Close())
	}
	return nil
}

// Save writes a file.
func (s *Snapshot) Save(path string) error {
	return s.use(func(saved *vm.Snapshot) error { return saved.Save(path) })
}

// Close releases the snapshot. Closing again does nothing.
func (s *Snapshot) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved := s.saved
	if saved == nil {
		return nil
	}
	s.saved = nil
	return saved.Close()
}

// use keeps the snapshot open during f. A nil Snapshot gives f nil.
func (s *Snapshot) use(f func(*vm.Snapshot) error) error {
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
