package link

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// FindField resolves a field of owner on behalf of from, or of the VM if that is nil (JVMS 5.4.3.2).
func (r *Resolver) FindField(t *thread.Thread, from, owner *object.Class, name, descriptor string) (*object.Field, error) {
	f := LookUpField(owner, name, descriptor)
	if f == nil {
		return nil, throw.New(throw.NoSuchField, "Class %s does not have member field '%s %s'", owner, classfile.SourceName(descriptor), name)
	}
	return f, r.checkMember(t, from, owner, &f.Member)
}

// LookUpField finds a field that c declares or inherits, with no checks. An empty descriptor matches any.
func LookUpField(c *object.Class, name, descriptor string) *object.Field {
	return lookUpField(c, name, descriptor, map[*object.Class]bool{})
}

// lookUpField searches each interface once: diamonds make the paths to one exponential.
func lookUpField(c *object.Class, name, descriptor string, seen map[*object.Class]bool) *object.Field {
	for ; c != nil; c = c.Super.Get() {
		if f := c.DeclaredField(name, descriptor); f != nil && !f.Is(object.Injected) {
			return f
		}
		for _, ptr := range c.Interfaces.Get() {
			if face := ptr.In(arena.BaseOf(c)); !seen[face] {
				seen[face] = true
				if f := lookUpField(face, name, descriptor, seen); f != nil {
					return f
				}
			}
		}
	}
	return nil
}

// FindMethod resolves a method of owner on behalf of from, or of the VM if that is nil (JVMS 5.4.3.3 and 5.4.3.4).
func (r *Resolver) FindMethod(t *thread.Thread, from, owner *object.Class, name, descriptor string) (*object.Method, error) {
	m := lookUpMethod(owner, name, descriptor)
	if polymorphic := polymorphicMethod(owner, name); polymorphic != nil && (m == nil || m == polymorphic) {
		m = r.specialize(t, polymorphic, descriptor)
	}
	if m == nil || name == "<init>" && m.Class() != owner {
		return nil, throw.New(throw.NoSuchMethod, "'%s'", object.DescribeMethod(owner.String()+".", name, descriptor))
	}
	return m, r.checkMember(t, from, owner, &m.Member)
}

// LookUpMethod finds a method that c declares or inherits, with no checks.
func LookUpMethod(c *object.Class, name, descriptor string) *object.Method {
	if c.IsPrimitive() {
		return nil
	}
	if m := lookUpMethod(c, name, descriptor); m != nil && (name[0] != '<' || m.Class() == c) {
		return m
	}
	return nil
}

func declared(c *object.Class, signature uint32, name, descriptor string) *object.Method {
	methods := c.Methods.Get()
	for i := range methods {
		if m := &methods[i]; m.Signature == signature && m.Name() == name && m.Descriptor() == descriptor && !m.Is(object.Deleted) {
			return m
		}
	}
	return nil
}

func lookUpMethod(owner *object.Class, name, descriptor string) *object.Method {
	signature := object.SignatureHash(name, descriptor)
	for c := owner; c != nil; c = c.Super.Get() {
		if m := declared(c, signature, name, descriptor); m != nil && isVisibleFrom(owner, m) {
			return m
		}
	}
	candidates := mostSpecific(owner, signature, name, descriptor)
	if defaults := withBodies(candidates); len(defaults) == 1 {
		return defaults[0]
	}
	if len(candidates) == 0 {
		return nil
	}
	return candidates[0]
}

// isVisibleFrom reports whether a search up from start may find m. An interface sees only Object's public instance methods.
func isVisibleFrom(start *object.Class, m *object.Method) bool {
	return m.Class() == start || !start.IsInterface() || m.Flags.Has(classfile.Public) && !m.IsStatic()
}

// mostSpecific returns the maximally specific superinterface methods of c.
func mostSpecific(c *object.Class, signature uint32, name, descriptor string) []*object.Method {
	var all []*object.Method
	for _, e := range c.SupertypeTable() {
		if face := e.Class.In(arena.BaseOf(c)); face != nil && face.IsInterface() {
			if m := declared(face, signature, name, descriptor); m != nil && !m.Flags.Has(classfile.Private|classfile.Static) {
				all = append(all, m)
			}
		}
	}
	slices.SortFunc(all, func(a, b *object.Method) int { return int(a.Class().Serial) - int(b.Class().Serial) })
	return slices.DeleteFunc(slices.Clone(all), func(m *object.Method) bool {
		return slices.ContainsFunc(all, func(other *object.Method) bool { return other != m && other.Class().IsSubtypeOf(m.Class()) })
	})
}

func withBodies(methods []*object.Method) []*object.Method {
	return slices.DeleteFunc(slices.Clone(methods), (*object.Method).IsAbstract)
}

// CheckStatic fails unless m is static, or is not, as the instruction expects.
func CheckStatic(m *object.Method, static bool) error {
	switch {
	case m.IsStatic() == static:
		return nil
	case static:
		return throw.New(throw.IncompatibleClassChange, "Expected static method '%s'", m)
	default:
		return throw.New(throw.IncompatibleClassChange, "Expecting non-static method '%s'", m)
	}
}
