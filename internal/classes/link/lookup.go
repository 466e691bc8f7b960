package link

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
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

func declared(c *object.Class, signature uint32, name, descriptor string) *object.Method {
	methods := c.Methods.Get()
	for i := range methods {
		if m := &methods[i]; m.Signature == signature && m.Name() == name && m.Descriptor() == descriptor {
			return m
		}
	}
	return nil
}

func lookUpMethod(owner *object.Class, name, descriptor string) *object.Method {
	signature := object.SignatureHash(name, descriptor)
	for c := owner; c != nil; c = c.Super.Get() {
		// An interface sees only the public instance methods of Object.
		if m := declared(c, signature, name, descriptor); m != nil &&
			(c == owner || !owner.IsInterface() || m.Flags.Has(classfile.Public) && !m.IsStatic()) {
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

// Select returns the method that a virtual or interface call of m runs on an instance of receiver (JVMS 5.4.6).
func (r *Resolver) Select(receiver *object.Class, m *object.Method) (*object.Method, error) {
	holder := m.Class()
	switch {
	case !receiver.IsSubtypeOf(holder):
		return nil, throw.New(throw.IncompatibleClassChange, "Class %s does not implement the requested interface %s", receiver, holder)
	case m.IsFinal():
		return m, nil
	case !holder.IsInterface():
		return receiver.Vtable()[m.VtableIndex].Get(), nil
	}
	cache := receiver.Probe(holder).SelectedAt(int(m.VtableIndex))
	if selected := cache.Load(); selected != nil {
		return selected, nil
	}
	selected, err := selectFrom(receiver, m)
	switch {
	case err != nil:
		return nil, err
	case !selected.Flags.Has(classfile.Public):
		return nil, throw.New(throw.IllegalAccess, "'%s'", selected)
	}
	if err := r.Constrain(selected.Class(), &m.Member); err != nil {
		return nil, err
	}
	cache.Set(selected)
	return selected, nil
}

// SelectSpecial returns the method that an invokespecial in from runs, given its resolution m in owner.
func SelectSpecial(from, owner *object.Class, m *object.Method) (*object.Method, error) {
	if m.IsConstructor() || m.Flags.Has(classfile.Private) {
		return m, nil
	}
	if from != nil && from != owner && !owner.IsInterface() && from.IsSubtypeOf(owner) {
		owner = from.Super.Get()
	}
	return selectFrom(owner, m)
}

func selectFrom(start *object.Class, m *object.Method) (*object.Method, error) {
	name, descriptor := m.Name(), m.Descriptor()
	if m.Is(object.Polymorphic) {
		return m, nil
	}
	for c := start; c != nil; c = c.Super.Get() {
		if found := declared(c, m.Signature, name, descriptor); found != nil && !found.Flags.Has(classfile.Static|classfile.Private) {
			if found.IsAbstract() {
				return nil, AbstractError(start, m)
			}
			return found, nil
		}
	}
	switch defaults := withBodies(mostSpecific(start, m.Signature, name, descriptor)); len(defaults) {
	case 0:
		return nil, AbstractError(start, m)
	case 1:
		return defaults[0], nil
	default:
		var names []string
		for _, d := range defaults {
			names = append(names, d.Class().Name()+"."+name)
		}
		return nil, throw.New(throw.IncompatibleClassChange, "Conflicting default methods: %s", strings.Join(names, " "))
	}
}

// AbstractError reports that a call of m on an instance of receiver has no method to run.
func AbstractError(receiver *object.Class, m *object.Method) error {
	modifier := ""
	if m.IsAbstract() {
		modifier = "abstract "
	}
	return throw.New(throw.AbstractMethod, "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s %s.",
		receiver, modifier, object.DescribeMethod("", m.Name(), m.Descriptor()), loader.KindName(m.Class()), m.Class())
}
