// Package link links and initializes classes, resolves their symbolic references, and selects methods
// (JVMS 5.4 and 5.5).
package link

import (
	"sync"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Java is the door into Java, which linking needs for initializers and bootstrap methods.
type Java interface {
	// Call calls exactly the method m.
	Call(t *thread.Thread, m *object.Method, args ...object.Value) (object.Value, error)
	CallStatic(t *thread.Thread, class *object.Class, name, descriptor string, args ...object.Value) (object.Value, error)
	Construct(t *thread.Thread, class *object.Class, descriptor string, args ...object.Value) (object.Handle, error)
	// Exception makes the exception that an error stands for.
	Exception(t *thread.Thread, err error) object.Handle
}

// Resolver is a VM's link resolver.
type Resolver struct {
	Java    Java
	Loaders *loader.Registry

	mu           sync.Mutex // guards class states, initializing and the linkers; never held across a safepoint
	initializing map[*object.Class]*initialization
}

// New makes a resolver.
func New(loaders *loader.Registry) *Resolver {
	return &Resolver{Loaders: loaders, initializing: map[*object.Class]*initialization{}}
}

// Link verifies a class and its supertypes, and imposes the constraints that its overrides need (JVMS 5.4.2).
// Threads that race here all do the work, and agree on the outcome.
func (r *Resolver) Link(t *thread.Thread, c *object.Class) error {
	if c.State() != object.Loaded {
		return nil
	}
	for _, super := range append([]arena.Ptr[object.Class]{c.Super}, c.Interfaces.Get()...) {
		if super != 0 {
			if err := r.Link(t, super.In(t.Range())); err != nil {
				return err
			}
		}
	}
	if !c.Is(object.SkipVerifier) {
		if err := r.verify(t, c); err != nil {
			return err
		}
	}
	if err := r.constrainOverrides(c); err != nil {
		return err
	}
	r.mu.Lock()
	isFirst := c.State() == object.Loaded
	if isFirst {
		c.SetState(object.Linked)
	}
	r.mu.Unlock()
	if isFirst {
		for _, hear := range t.World.Events.Linked.All() {
			hear(t, c)
		}
	}
	return nil
}
