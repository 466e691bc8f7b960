package loader

// A loading constraint says that two loaders must mean the same class by a name (JVMS 5.3.4). Each loader's table
// maps the name to the serial number of the class that it must be, or, while none of the loaders involved has loaded
// it, to a group that they share. Groups merge as in union-find. Serial numbers outlive the classes that they name.

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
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

// violation explains why l may not take c. It needs r.mu.
func (r *Registry) violation(l *object.Loader, c *object.Class) error {
	err := throw.New(throw.Linkage, "loader constraint violation: loader %s wants to load %s %s. ", Describe(l), KindName(c), c)
	required := r.constraint(l, c.Name())
	for rival := range r.Classes {
		if decided(rival) == required {
			err.Message += fmt.Sprintf("A different %s with the same name was previously loaded by %s. (%s)",
				KindName(rival), Describe(rival.DefiningLoader()), lineage(rival))
			return err
		}
	}
	err.Message += "(" + lineage(c) + ")"
	return err
}

// disputable is the class in a field descriptor, if two loaders could differ on it. None can define its own in java.*.
func disputable(field string) (name string, ok bool) {
	name, isClass := strings.CutPrefix(strings.TrimLeft(field, "["), "L")
	return strings.TrimSuffix(name, ";"), isClass && !strings.HasPrefix(name, "java/")
}

// CanDisagreeOn reports whether Constrain has anything to do for a method descriptor.
func CanDisagreeOn(descriptor string) bool {
	for parameter := range classfile.Parameters(descriptor) {
		if _, ok := disputable(parameter); ok {
			return true
		}
	}
	_, ok := disputable(classfile.Result(descriptor))
	return ok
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
		if name, ok := disputable(field); ok && !r.constrain(name, a, b) {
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
