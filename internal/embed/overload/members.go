package overload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Visible reports whether a class of the application, in the unnamed package, would see a member.
func Visible(m *object.Member) bool {
	return m.Flags.Has(classfile.Public) || !m.Flags.Has(classfile.Private) && m.Class().Package() == ""
}

// Methods lists the visible methods that a class declares or inherits, less those that are overridden or hidden.
// Constructors are among them. An empty name matches all.
func Methods(c *object.Class, name string) (methods []*object.Method) {
	seen := map[[2]string]bool{}
	for _, holder := range supertypes(c) {
		declared := holder.Methods.Get()
		for i := range declared {
			m := &declared[i]
			inherited := !m.IsConstructor() && (!m.IsStatic() || !holder.IsInterface())
			if name != "" && m.Name() != name || m.Name() == "<clinit>" || !Visible(&m.Member) || holder != c && !inherited ||
				m.Flags.Has(classfile.Synthetic) && m.Flags.Has(classfile.Bridge) {
				continue
			}
			parameters, _, _ := strings.Cut(m.Descriptor(), ")")
			if key := [2]string{m.Name(), parameters}; !seen[key] {
				seen[key], methods = true, append(methods, m)
			}
		}
	}
	return methods
}

// supertypes lists a class, its superclasses and its interfaces, each before those that it overrides.
func supertypes(c *object.Class) (all []*object.Class) {
	for super := c; super != nil; super = super.Super.Get() {
		all = append(all, super)
	}
	classes := len(all)
	for _, entry := range c.SupertypeTable() {
		if face := entry.Class.In(arena.BaseOf(c)); face != nil && face != c && face.IsInterface() {
			all = append(all, face)
		}
	}
	// An interface is loaded after those that it extends.
	slices.SortFunc(all[classes:], func(a, b *object.Class) int { return cmp.Compare(b.Serial, a.Serial) })
	return all
}

// Functional returns the one abstract method of a functional interface (JLS 9.8), or nil.
func Functional(c *object.Class) *object.Method {
	if !c.IsInterface() {
		return nil
	}
	var found *object.Method
	for _, m := range Methods(c, "") {
		switch {
		case !m.IsAbstract() || c.Super.Get().DeclaredMethod(m.Name(), m.Descriptor()) != nil && m.Name() != "clone":
		case found == nil:
			found = m
		case found.Name() != m.Name() || Arity(found) != Arity(m): // else one is the other's erasure
			return nil
		}
	}
	return found
}

// Arity counts a method's parameters, without the receiver.
func Arity(m *object.Method) (n int) {
	for range classfile.Parameters(m.Descriptor()) {
		n++
	}
	return n
}
