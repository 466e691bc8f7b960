package loader

import (
	"slices"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// A class's supertypes are loaded while it is being defined. If they lead back to it, one thread would recurse for
// ever, and two that started at different classes of the cycle would each wait for a lock of the loader that the other
// holds. So the registry knows which supertype each definition in progress is waiting for.

type pendingDefinition struct {
	by           *thread.Thread
	loader       *object.Loader
	name, awaits string
}

// loadSupertype loads a direct supertype of a class that is being defined.
func (r *Registry) loadSupertype(t *thread.Thread, l *object.Loader, name, super string) (*object.Class, error) {
	if c := r.Loaded(l, super); c != nil {
		return c, nil
	}
	d := pendingDefinition{t, l, name, super}
	if !r.beginWaiting(d) {
		return nil, throw.New(throw.ClassCircularity, "%s", name)
	}
	defer r.endWaiting(d)
	return r.Load(t, l, super)
}

// beginWaiting reports false if the wait would close a cycle.
func (r *Registry) beginWaiting(d pendingDefinition) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	recurses := slices.ContainsFunc(r.pending, func(p pendingDefinition) bool { return p.by == d.by && p.loader == d.loader && p.name == d.name })
	if recurses || r.waitsForItself(d) {
		return false
	}
	r.pending = append(r.pending, d)
	return true
}

// waitsForItself follows what other threads' definitions wait for, and reports whether that leads to one of d's thread.
func (r *Registry) waitsForItself(d pendingDefinition) bool {
	wanted, crossesThreads := d.awaits, false
	for range len(r.pending) + 1 {
		if crossesThreads && wanted == d.name {
			return true
		}
		next := slices.IndexFunc(r.pending, func(p pendingDefinition) bool { return p.loader == d.loader && p.name == wanted })
		if next < 0 {
			return false
		}
		wanted, crossesThreads = r.pending[next].awaits, crossesThreads || r.pending[next].by != d.by
	}
	return false
}

func (r *Registry) endWaiting(d pendingDefinition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.pending, d)
	r.pending = slices.Delete(r.pending, i, i+1)
}
