package loader

// A snapshot can bring classes that a loader defined while it was being made. They are dormant: in no table but their
// own, and unknown to the compiler and to tools. One wakes when its loader would otherwise go and define it, if that
// would give the same class. If there is any doubt it sleeps on, and the loader does as it always does.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// dormantSource is what a log gives as the source of a class that has woken.
const dormantSource = "the application's snapshot"

// preloading is the making of dormant classes.
type preloading struct {
	loader *object.Loader
	admits func(name string) bool
}

func (r *Registry) isPreloading(l *object.Loader) bool {
	p := r.preloading.Load()
	return p != nil && p.loader == l
}

// Preload makes dormant the classes that a loader, which has none yet, defines during load. The VM asks it only for the names
// that admits accepts. After an error, the registry is of no use.
func (r *Registry) Preload(l *object.Loader, admits func(name string) bool, load func() error) error {
	r.preloading.Store(&preloading{l, admits})
	defer r.preloading.Store(nil)
	if err := load(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all := maps.Collect(l.Classes.All())
	l.Classes, l.FirstClass, r.live = arena.Table[arena.Ptr[object.Class]]{}, 0, nil
	for name, ptr := range all {
		switch c := ptr.In(r.arena.Base()); {
		case c.DefiningLoader() != l:
			l.Classes.Put(r.arena, &l.Space, name, ptr)
		case c.State() != object.Loaded || r.isInitiatedElsewhere(c):
			return fmt.Errorf("%s is in use", c)
		default:
			l.Dormant.Put(r.arena, &l.Space, name, ptr)
			c.SetDormant(true)
			r.defined.Add(-1)
		}
	}
	return nil
}

func (r *Registry) isInitiatedElsewhere(c *object.Class) bool {
	for l := r.Boot(); l != nil; l = l.Next.Get() {
		if l.Classes.Get(c.Name()) == arena.PtrTo(c) {
			return true
		}
	}
	return false
}

// Wake is for a loader that is about to define a class. It returns the class if there turns out to be no need.
func (r *Registry) Wake(t *thread.Thread, l *object.Loader, name string) (*object.Class, error) {
	c := l.Dormant.Get(name).In(r.arena.Base()) // the table never changes
	if c == nil {
		return nil, nil
	}
	switch isSame, err := r.wouldBeDefined(t, c); {
	case throw.IsUnwind(err):
		return nil, err
	case isSame:
		if woken, _ := r.introduce(t, c, dormantSource); woken != nil { // or else another thread was first, or a constraint forbids it
			return woken, nil
		}
	}
	if r.Loaded(l, name) == c {
		return c, nil
	}
	// The loader may now define the class, so no other thread must wake it any more.
	r.Distrust(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asleep == nil {
		r.asleep = map[*object.Class]bool{}
	}
	r.asleep[c] = true
	return l.Classes.Get(name).In(r.arena.Base()), nil
}

// Distrust must come before the name of a dormant class can mean another.
func (r *Registry) Distrust(t *thread.Thread) {
	if r.Retract == nil || r.isRetracted.Load() {
		return
	}
	t.StopTheWorld(func() {
		if !r.isRetracted.Load() {
			r.Retract(t)
			r.isRetracted.Store(true)
		}
	})
}

// wouldBeDefined loads the supertypes, as a definition would.
func (r *Registry) wouldBeDefined(t *thread.Thread, c *object.Class) (bool, error) {
	if r.IsCurrent == nil || t.World.Events.Reading.All() != nil || r.appended() != nil { // an agent has its say
		return false, nil
	}
	if isCurrent, err := r.IsCurrent(t, c); !isCurrent {
		return false, err
	}
	for _, ptr := range slices.Concat(c.Interfaces.Get(), []arena.Ptr[object.Class]{c.Super}) {
		super := ptr.In(r.arena.Base())
		if found, err := r.loadSupertype(t, c.DefiningLoader(), c.Name(), super.Name()); found != super {
			return false, err
		}
	}
	return true, nil
}
