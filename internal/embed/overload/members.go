package overload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Access says whose eyes Go has.
type Access bool

// Go is a class of the application, in the unnamed package. To a class that it extends, it is a subclass too.
const Outsider, Subclass Access = false, true

// Sees reports whether a member is visible.
func (a Access) Sees(m *object.Member) bool {
	return m.Flags.Has(classfile.Public) || a == Subclass && m.Flags.Has(classfile.Protected) ||
		!m.Flags.Has(classfile.Private) && m.Class().Package() == ""
}

// Methods lists the visible methods that a class declares or inherits, less those that a method with the same
// parameters overrides or hides. Constructors are among them. An empty name matches all.
func (a Access) Methods(c *object.Class, name string) (methods []*object.Method) {
	seen := map[[2]string]bool{}
	for _, holder := range supertypes(c) {
		declared := holder.Methods.Get()
		for i := range declared {
			m := &declared[i]
			inherited := !m.IsConstructor() && (!m.IsStatic() || !holder.IsInterface())
			if name != "" && m.Name() != name || m.Name() == "<clinit>" || !a.Sees(&m.Member) || holder != c && !inherited ||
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

// IsErasure reports whether c overrides m with a method of narrower parameters, as String.compareTo(String) does
// Comparable's. The compiler then joins them with a bridge that casts its arguments, and sees m no more.
func IsErasure(c *object.Class, m *object.Method) bool {
	for _, holder := range supertypes(c) {
		bridge := holder.DeclaredMethod(m.Name(), m.Descriptor())
		if bridge != nil && bridge.Flags.Has(classfile.Bridge) && !bridge.IsAbstract() && casts(bridge) {
			return true
		}
	}
	return false
}

func casts(m *object.Method) bool {
	for at, code := 0, m.Code().Bytes; at < len(code); {
		instruction, err := bytecode.Decode(code, at)
		if err != nil || instruction.Op >= bytecode.Invokevirtual && instruction.Op <= bytecode.Invokeinterface {
			return false
		}
		if instruction.Op == bytecode.Checkcast {
			return true
		}
		at = instruction.Next
	}
	return false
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
	for _, m := range Outsider.Methods(c, "") {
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
