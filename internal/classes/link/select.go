package link

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Selection finds the method that a call runs, given the one that it resolved to (JVMS 5.4.6 and 6.5).

// Select returns the method that a call of m runs on an instance of receiver. It is invokeinterface if an interface
// declares m, and else invokevirtual.
func (r *Resolver) Select(receiver *object.Class, m *object.Method) (*object.Method, error) {
	return r.selectChecked(receiver, m, true)
}

// SelectInherited is Select for an invokevirtual that found m in an interface. It may run a method that is not public.
func (r *Resolver) SelectInherited(receiver *object.Class, m *object.Method) (*object.Method, error) {
	return r.selectChecked(receiver, m, false)
}

func (r *Resolver) selectChecked(receiver *object.Class, m *object.Method, mustBePublic bool) (*object.Method, error) {
	holder := m.Class()
	switch {
	case !receiver.IsSubtypeOf(holder):
		return nil, NotImplementedError(receiver, holder)
	case m.IsFinal():
		return m, nil
	case !holder.IsInterface():
		return receiver.Vtable()[m.VtableIndex].Get(), nil
	}
	cache := receiver.Probe(holder).SelectedAt(int(m.VtableIndex))
	if selected := cache.Load(); selected != nil {
		return selected, nil
	}
	selected, err := implementation(receiver, m)
	switch {
	case err != nil:
		return nil, err
	case mustBePublic && !selected.Flags.Has(classfile.Public):
		return nil, throw.New(throw.IllegalAccess, "'%s'", object.DescribeMethod(receiver.String()+".", m.Name(), m.Descriptor()))
	case selected.IsAbstract():
		return nil, AbstractError(receiver, m, selected)
	}
	if err := r.constrainImplementation(receiver, m, selected); err != nil {
		return nil, err
	}
	if selected.Flags.Has(classfile.Public) { // both kinds of call read the cache
		cache.Set(selected)
	}
	return selected, nil
}

// implementation is the method, perhaps an abstract one, that a class has for a method of an interface.
func implementation(class *object.Class, m *object.Method) (*object.Method, error) {
	return inherited(class, m, classfile.Static|classfile.Private)
}

// SelectSuper returns the method that an invokespecial in from runs, given its resolution m in owner.
// A nil from is the VM.
func (r *Resolver) SelectSuper(from, owner *object.Class, m *object.Method) (*object.Method, error) {
	selected, err := SelectSpecial(from, owner, m)
	if err == nil && from != nil && selected != m {
		err = r.Constrain(from, owner, &selected.Member) // a third loader may have defined it
	}
	return selected, err
}

// SelectSpecial is SelectSuper without its loading constraint.
func SelectSpecial(from, owner *object.Class, m *object.Method) (*object.Method, error) {
	if m.IsConstructor() || m.Is(object.Polymorphic) {
		return m, nil
	}
	if from != nil && from != owner && !owner.IsInterface() && from.IsSubtypeOf(owner) {
		owner = from.Super.Get()
	}
	selected, err := inherited(owner, m, classfile.Static)
	if err == nil && selected.IsAbstract() {
		return nil, throw.New(throw.AbstractMethod, "'%s'", object.DescribeMethod(owner.String()+".", m.Name(), m.Descriptor()))
	}
	return selected, err
}

// inherited finds the method like m that start declares or inherits, passing over those with any of some flags.
// If there is none, it returns an abstract method or an error.
func inherited(start *object.Class, m *object.Method, passOver classfile.Flags) (*object.Method, error) {
	name, descriptor := m.Name(), m.Descriptor()
	for c := start; c != nil; c = c.Super.Get() {
		found := declared(c, m.Signature, name, descriptor)
		if found != nil && !found.Flags.Has(passOver) && isVisibleFrom(start, found) {
			return found, nil
		}
	}
	candidates := mostSpecific(start, m.Signature, name, descriptor)
	defaults := withBodies(candidates)
	switch {
	case len(defaults) == 1:
		return defaults[0], nil
	case len(defaults) > 1:
		var names []string
		for _, d := range defaults {
			names = append(names, d.Class().Name()+"."+name)
		}
		return nil, throw.New(throw.IncompatibleClassChange, "Conflicting default methods: %s", strings.Join(names, " "))
	case m.IsAbstract():
		return m, nil
	case len(candidates) > 0:
		return candidates[0], nil
	default:
		return nil, AbstractError(start, m, m)
	}
}

// AbstractError reports that a call of resolved on an instance of receiver has no method to run but an abstract one.
func AbstractError(receiver *object.Class, resolved, selected *object.Method) error {
	modifier := ""
	if resolved.IsAbstract() {
		modifier = "abstract "
	}
	err := throw.New(throw.AbstractMethod, "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s %s.",
		receiver, modifier, object.DescribeMethod("", resolved.Name(), resolved.Descriptor()), loader.KindName(resolved.Class()), resolved.Class())
	if selected != resolved {
		err.Message += fmt.Sprintf(" Selected method is 'abstract %s'.", selected)
	}
	return err
}

// NotImplementedError reports a call through an interface that the receiver does not have.
func NotImplementedError(receiver, face *object.Class) error {
	return throw.New(throw.IncompatibleClassChange, "Class %s does not implement the requested interface %s", receiver, face)
}
