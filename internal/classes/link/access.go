package link

import (
	"slices"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// CheckClassAccess fails unless from may name the class to.
func (r *Resolver) CheckClassAccess(from, to *object.Class) error {
	if denial := r.Loaders.Denial(from, to); denial != "" {
		return throw.New(throw.IllegalAccess, "%s", denial)
	}
	return nil
}

// checkMember applies access control (JVMS 5.4.4) and the loading constraints to a member that from found in owner.
// A nil from is the VM, which may use anything.
func (r *Resolver) checkMember(t *thread.Thread, from, owner *object.Class, m *object.Member) error {
	if from == nil {
		return nil
	}
	allowed, err := r.canAccess(t, from, owner, m)
	if err != nil {
		return err
	}
	if allowed {
		return r.Constrain(from, m)
	}
	var modifiers string
	for _, modifier := range []struct {
		flag classfile.Flags
		name string
	}{{classfile.Abstract, "abstract "}, {classfile.Protected, "protected "}, {classfile.Private, "private "}} {
		if m.Flags.Has(modifier.flag) {
			modifiers += modifier.name
		}
	}
	what := "field " + m.Class().String() + "." + m.Name()
	if m.Descriptor()[0] == '(' {
		what = "method '" + object.DescribeMethod(m.Class().String()+".", m.Name(), m.Descriptor()) + "'"
	}
	return throw.New(throw.IllegalAccess, "class %s tried to access %s%s (%s)", from, modifiers, what, loader.WhereBoth(from, m.Class()))
}

func (r *Resolver) canAccess(t *thread.Thread, from, owner *object.Class, m *object.Member) (bool, error) {
	holder := m.Class()
	switch {
	case m.Flags.Has(classfile.Public) || from == holder || owner.IsArray() && m.Name() == "clone":
		return true, nil
	case m.Flags.Has(classfile.Private):
		return r.AreNestmates(t, from, holder)
	case m.Flags.Has(classfile.Protected) && !from.IsInterface() && from.IsSubtypeOf(holder) &&
		(m.IsStatic() || owner.IsSubtypeOf(from) || from.IsSubtypeOf(owner)):
		return true, nil
	default:
		return from.SamePackage(holder), nil
	}
}

// AreNestmates reports whether two classes have the same nest host.
func (r *Resolver) AreNestmates(t *thread.Thread, a, b *object.Class) (bool, error) {
	hostA, err := r.NestHost(t, a)
	if err != nil {
		return false, err
	}
	hostB, err := r.NestHost(t, b)
	return hostA == hostB, err
}

// NestHost returns the host of c's nest. A class whose claim does not hold is its own host.
func (r *Resolver) NestHost(t *thread.Thread, c *object.Class) (*object.Class, error) {
	if host := c.NestHost.Load(); host != nil {
		return host, nil
	}
	host := c
	if index := c.Pool().NestHost(c.Attributes); index != 0 && !c.Is(object.Hidden) {
		claimed, err := r.ResolveClass(t, c, index)
		if throw.IsUnwind(err) || throw.Is(err, throw.OutOfMemory) || throw.Is(err, throw.StackOverflow) {
			return nil, err
		}
		if err == nil && claimed.SamePackage(c) && slices.ContainsFunc(claimed.Pool().NestMembers(claimed.Attributes),
			func(member classfile.Index) bool { return claimed.Pool().ClassName(member) == c.Name() }) {
			host = claimed
		}
	}
	c.NestHost.Set(host)
	return host, nil
}
