package binding

import (
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Name identifies a native method.
type Name struct{ Class, Method, Descriptor string }

func (n Name) String() string { return n.Class + "." + n.Method + n.Descriptor }

// Registry holds a VM's natives. But for its deferred areas, it is filled before the VM starts. A method
// remembers its function's place, in snapshots too, so natives must always be bound in the same order.
type Registry struct {
	first    area // the natives that are bound at once
	deferred []func() *area
	missed   sync.Map // of the names that ReportMissing has written
	observed []observation
	noted    []string
	prefixes atomic.Pointer[[]string]

	// Application, if set, finds the body that the Go program gave a native outside the JDK, or returns nil.
	// It is asked on each call, by any thread.
	Application func(*object.Method) *Function

	// Foreign is asked for the natives that have no body in Go.
	Foreign Foreign
	links   links
}

// Binder binds the natives of one class.
type Binder struct {
	registry *Registry
	class    string
	isOther  bool
}

// Class starts to bind the natives of a class of the boot or platform loader, by internal name.
func (r *Registry) Class(name string) Binder { return Binder{registry: r, class: name} }

// Of marks the natives that are bound with the result as those of another JDK than 25. A native is found by its name and
// descriptor, so those of all JDKs are bound side by side.
func (b Binder) Of(jdk known.JDK) Binder {
	b.isOther = jdk != known.JDK25
	return b
}

// IsOfOtherJDK reports whether a native was bound with [Binder.Of].
func (r *Registry) IsOfOtherJDK(name Name) bool {
	for _, a := range r.areas {
		if slices.Contains(a.others, name) {
			return true
		}
	}
	return false
}

// Bind gives a native method its implementation.
func (b Binder) Bind(method, descriptor string, f Function) {
	a, name := &b.registry.first, Name{b.class, method, descriptor}
	a.names, a.functions = append(a.names, name), append(a.functions, f)
	if b.isOther {
		a.others = append(a.others, name)
	}
}

// Setup binds methods such as registerNatives and initIDs, which take nothing and return nothing. They exist to
// prepare C code, and so have nothing to do here.
func (b Binder) Setup(methods ...string) {
	for _, method := range methods {
		b.Bind(method, "()V", Proc0(func(*Env) error { return nil }))
	}
}

// All yields every binding, in the order in which they were made.
func (r *Registry) All() iter.Seq2[Name, Function] {
	return func(yield func(Name, Function) bool) {
		for _, a := range r.areas {
			for i, name := range a.names {
				if !yield(name, a.functions[i]) {
					return
				}
			}
		}
	}
}

// Lookup returns a method's implementation, or an UnsatisfiedLinkError that names the method.
func (r *Registry) Lookup(m *object.Method) (*Function, error) {
	p := place(atomic.LoadUint32(&m.Native))
	if Link(p) >= firstLink {
		return r.Linked(Link(p)), nil
	}
	if p == 0 {
		if r.Application != nil && !m.Class().Is(object.Trusted) {
			if f := r.Application(m); f != nil {
				return f, nil
			}
		}
		name := Name{m.Class().Name(), r.Unwrapped(m).Name(), m.Descriptor()}
		if hasNativesHere(m.Class()) {
			p = r.find(name)
		}
		if p == 0 {
			return nil, throw.New(throw.UnsatisfiedLink, "'%s'", m)
		}
		if err := r.at(p).Check(m.Descriptor(), m.IsStatic()); err != nil {
			return nil, throw.New(throw.UnsatisfiedLink, "%s: %v", name, err)
		}
		atomic.StoreUint32(&m.Native, uint32(p))
	}
	return r.at(p), nil
}

// hasNativesHere is true of the JDK's classes. Of the modules that have natives, the application loader defines one.
func hasNativesHere(c *object.Class) bool {
	return c.Is(object.Trusted) || c.Module.Get().Name.String() == "jdk.attach"
}

// ReportMissing says once on standard error that a native of the JDK has no implementation. Libraries often catch the
// UnsatisfiedLinkError, and then give a wrong result in silence.
func (e *Env) ReportMissing(m *object.Method) {
	if !m.Class().Is(object.Trusted) {
		return
	}
	name := Name{m.Class().Name(), m.Name(), m.Descriptor()}.String()
	if _, isKnown := e.Natives.missed.LoadOrStore(name, nil); !isKnown {
		line := fmt.Sprintf("bromo: the JDK's native method '%s' is not implemented\n", m)
		e.Blocking(func() { _, _ = io.WriteString(e.Host.Stderr(), line) })
	}
}

// Check fails unless the Go function's type is the one that a descriptor calls for.
func (f Function) Check(descriptor string, static bool) error {
	goType := func(descriptor string, reference reflect.Type) reflect.Type {
		switch classfile.KindOf(descriptor) {
		case classfile.Boolean:
			return reflect.TypeFor[bool]()
		case classfile.Byte:
			return reflect.TypeFor[int8]()
		case classfile.Char:
			return reflect.TypeFor[uint16]()
		case classfile.Short:
			return reflect.TypeFor[int16]()
		case classfile.Int:
			return reflect.TypeFor[int32]()
		case classfile.Long:
			return reflect.TypeFor[int64]()
		case classfile.Float:
			return reflect.TypeFor[float32]()
		case classfile.Double:
			return reflect.TypeFor[float64]()
		default:
			return reference
		}
	}
	handle := reflect.TypeFor[object.Handle]()
	in, out := []reflect.Type{reflect.TypeFor[*Env]()}, []reflect.Type{reflect.TypeFor[error]()}
	if !static {
		in = append(in, handle)
	}
	for p := range classfile.Parameters(descriptor) {
		in = append(in, goType(p, handle))
	}
	if result := classfile.Result(descriptor); result != "V" {
		out = append([]reflect.Type{goType(result, reflect.TypeFor[object.Object]())}, out...)
	}
	if !slices.Equal(in, f.parameters()) || !slices.Equal(out, slices.Collect(f.goType.Outs())) {
		return fmt.Errorf("the Go function is %v, but must take %v and return %v", f.goType, in, out)
	}
	return nil
}
