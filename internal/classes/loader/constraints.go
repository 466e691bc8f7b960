package loader

// A loading constraint says that two loaders must mean the same class by a name (JVMS 5.3.4). Each loader's table
// maps the name to the serial number of the class that it must be, or, while none of the loaders involved has loaded
// it, to a group that they share. Groups merge as in union-find. Serial numbers outlive the classes that they name.

import (
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// group is a Constraint that points at another one. Its offset is even, and a decided Constraint is odd.
type group struct{ next object.Constraint }

func decided(c *object.Class) object.Constraint { return object.Constraint(c.Serial<<1 | 1) }

func (r *Registry) group(c object.Constraint) *group {
	if c&1 != 0 {
		return nil
	}
	return arena.Ptr[group](c).In(r.arena.Base())
}

// constraint returns zero, a decided constraint or the root of a group.
func (r *Registry) constraint(l *object.Loader, name string) object.Constraint {
	if c := l.Classes.Get(name); c != 0 {
		return decided(c.In(r.arena.Base()))
	}
	c := l.Constraints.Get(name)
	for g := r.group(c); g != nil && g.next != 0; g = r.group(c) {
		c = g.next
	}
	return c
}

// satisfy reports whether l may take c for its name, and binds the rest of its group if so.
func (r *Registry) satisfy(l *object.Loader, c *object.Class) bool {
	constraint := r.constraint(l, c.Name())
	if g := r.group(constraint); g != nil {
		g.next = decided(c)
		return true
	}
	return constraint == 0 || constraint == decided(c)
}

func (r *Registry) constrain(name string, a, b *object.Loader) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	ca, cb := r.constraint(a, name), r.constraint(b, name)
	if ca == 0 && cb == 0 {
		cb = object.Constraint(arena.PtrTo(arena.Make[group](r.arena, &r.Boot().Space)))
		b.Constraints.Put(r.arena, &b.Space, name, cb)
	}
	switch {
	case ca == cb:
	case ca == 0:
		a.Constraints.Put(r.arena, &a.Space, name, cb)
	case cb == 0:
		b.Constraints.Put(r.arena, &b.Space, name, ca)
	case r.group(ca) != nil:
		r.group(ca).next = cb
	case r.group(cb) != nil:
		r.group(cb).next = ca
	default:
		return false
	}
	return true
}

// Constrain makes two loaders agree on each class in a field or method descriptor.
// It returns the first name on which they already differ, or "".
func (r *Registry) Constrain(descriptor string, a, b *object.Loader) string {
	differs := func(field string) string {
		name, isClass := strings.CutPrefix(strings.TrimLeft(field, "["), "L")
		name = strings.TrimSuffix(name, ";")
		// No loader can define a java.* class of its own.
		if isClass && !strings.HasPrefix(name, "java/") && !r.constrain(name, a, b) {
			return name
		}
		return ""
	}
	if a == b {
		return ""
	}
	if descriptor[0] != '(' {
		return differs(descriptor)
	}
	for parameter := range classfile.Parameters(descriptor) {
		if name := differs(parameter); name != "" {
			return name
		}
	}
	return differs(classfile.Result(descriptor))
}
