package binding

// The VM follows a few methods of the JDK that are not native. An observer runs before each call of its method, which
// is therefore never compiled, and so must be a rare one. A method that some JDK lacks is simply never heard of.

import (
	"slices"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Observer may read and replace the arguments, which are the frame's locals. Its error is thrown in place of the call.
type Observer func(e *Env, call frame.Frame) error

type observation struct {
	Name
	observer Observer
}

func (o observation) matches(m *object.Method) bool {
	return o.Class == m.Class().Name() && o.Method == m.Name() && (o.Descriptor == "" || o.Descriptor == m.Descriptor())
}

// Observe gives a method of the boot loader an observer. An empty descriptor stands for the overloads that have none yet.
func (b Binder) Observe(method, descriptor string, observer Observer) {
	b.registry.observed = append(b.registry.observed, observation{Name{b.class, method, descriptor}, observer})
}

// AddNote gives the class's instances a field for Note.
func (b Binder) AddNote() { b.registry.noted = append(b.registry.noted, b.class) }

// Note is the field that AddNote gave a class, in one of its instances. It starts at zero.
func Note(o object.Object, class string) *int32 {
	return (*int32)(o.At(o.Class().FieldOffset(class, object.NoteField)))
}

// HasNote implements layout.Observers.
func (r *Registry) HasNote(class string) bool { return slices.Contains(r.noted, class) }

// MarkObserved implements layout.Observers.
func (r *Registry) MarkObserved(v *object.Version) {
	name, methods := v.Class().Name(), v.Methods.Get()
	for _, o := range r.observed {
		for i := 0; o.Class == name && i < len(methods); i++ {
			if o.matches(&methods[i]) {
				methods[i].Marks |= object.Observed
			}
		}
	}
}

// Observe runs the observer of a call of a method that is object.Observed.
func (r *Registry) Observe(e *Env, call frame.Frame) error {
	m := call.Method()
	i := slices.IndexFunc(r.observed, func(o observation) bool { return o.matches(m) })
	return r.observed[i].observer(e, call)
}
