package loader

import (
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/classes/layout"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What agents and debuggers need of the loaders.

// Append adds places to the boot loader's search for packages of no module.
func (r *Registry) Append(places ...Place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.config.Append = append(slices.Clip(r.config.Append), places...)
}

func (r *Registry) appended() []Place {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.config.Append
}

// Verifies reports whether the verifier is on.
func (r *Registry) Verifies() bool { return !r.config.NoVerify }

// MayAddAndDeleteMethods reports whether a redefinition may.
func (r *Registry) MayAddAndDeleteMethods() bool { return r.config.AddAndDeleteMethods }

// IsExported reports whether a module exports a package to all.
func (r *Registry) IsExported(m *object.Module, pkg string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := m.Loader.Get().Packages.Get(pkg).In(r.arena.Base())
	return p == nil || m.Open || p.Exported
}

// Builder lays classes out among a loader's metadata.
func (r *Registry) Builder(l *object.Loader) layout.Builder {
	return layout.Builder{Arena: r.arena, Loader: l, Observers: r.config.Observers, PadAnyClass: r.config.PadAnyClass}
}

// AllLoaded yields every class, interface and array class. The world must be stopped.
func (r *Registry) AllLoaded(yield func(*object.Class) bool) { withArrays(r.Classes)(yield) }

// InitiatedBy yields those that a loader finds by name without asking. The world must be stopped.
func (r *Registry) InitiatedBy(l *object.Loader) iter.Seq[*object.Class] {
	return withArrays(func(yield func(*object.Class) bool) {
		for _, c := range l.Classes.All() {
			if !yield(c.In(r.arena.Base())) {
				return
			}
		}
		for _, c := range r.globals.Classes.Primitives {
			if c != 0 && !yield(c.In(r.arena.Base())) {
				return
			}
		}
	})
}

func withArrays(classes iter.Seq[*object.Class]) iter.Seq[*object.Class] {
	return func(yield func(*object.Class) bool) {
		for c := range classes {
			for ; c != nil; c = c.ArrayClass.Get() {
				if !c.IsPrimitive() && !yield(c) {
					return
				}
			}
		}
	}
}
