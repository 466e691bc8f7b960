package link

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Wherever a value can pass between classes of two loaders, those must agree on its type (JVMS 5.3.4).

// constrainOverrides imposes the constraints of the methods that a class has in place of its supertypes' (JVMS 5.4.2).
func (r *Resolver) constrainOverrides(c *object.Class) error {
	if c.Super == 0 || c.IsInterface() || c.DefiningLoader().IsBoot() {
		return nil
	}
	base := arena.BaseOf(c)
	for slot, old := range c.Super.Get().Vtable() {
		if own := c.Vtable()[slot]; own != old {
			if err := r.constrainOverride(c, old.In(base), own.In(base)); err != nil {
				return err
			}
		}
	}
	isMixed := mixesLoaders(c)
	for _, e := range c.SupertypeTable() {
		face := e.Class.In(base)
		if face == nil || !face.IsInterface() || !isMixed && face.DefiningLoader() == c.DefiningLoader() {
			continue
		}
		if err := r.constrainInterface(c, face); err != nil {
			return err
		}
	}
	return nil
}

// mixesLoaders reports whether a class may inherit a method from a loader other than its own and the boot loader.
func mixesLoaders(c *object.Class) bool {
	isForeign := func(super *object.Class) bool {
		return super != nil && super.DefiningLoader() != c.DefiningLoader() && !super.DefiningLoader().IsBoot()
	}
	for super := c.Super.Get(); super != nil; super = super.Super.Get() {
		if isForeign(super) {
			return true
		}
	}
	return slices.ContainsFunc(c.SupertypeTable(), func(e object.Supertype) bool { return isForeign(e.Class.In(arena.BaseOf(c))) })
}

func (r *Resolver) constrainInterface(c, face *object.Class) error {
	methods := face.Methods.Get()
	for i := range methods {
		m := &methods[i]
		if m.Flags.Has(classfile.Static|classfile.Private) || !loader.CanDisagreeOn(m.Descriptor()) {
			continue
		}
		selected, err := implementation(c, m)
		if err != nil || selected.IsAbstract() || !selected.Flags.Has(classfile.Public) {
			continue // the error is a call's
		}
		if err := r.constrainImplementation(c, m, selected); err != nil {
			return err
		}
	}
	return nil
}

// disagreement constrains the loaders of two classes, and names the type in m's descriptor on which they differ, if any.
func (r *Resolver) disagreement(m *object.Member, a, b *object.Class) string {
	return strings.ReplaceAll(r.Loaders.Constrain(m.Descriptor(), a.DefiningLoader(), b.DefiningLoader()), "/", ".")
}

func loaderOf(c *object.Class) string { return loader.Describe(c.DefiningLoader()) }

func (r *Resolver) constrainOverride(c *object.Class, old, own *object.Method) error {
	sub, super := own.Class(), old.Class()
	name := r.disagreement(&old.Member, sub, super)
	if name == "" {
		return nil
	}
	return throw.New(throw.Linkage, "loader constraint violation for class %s: when selecting overriding method '%s' the class loader %s "+
		"of the selected method's type %s, and the class loader %s for its super type %s have different Class objects for the type %s "+
		"used in the signature (%s)", c, own, loaderOf(sub), sub, loaderOf(super), super, name, loader.Lineages(sub, super))
}

func (r *Resolver) constrainImplementation(c *object.Class, m, selected *object.Method) error {
	face, holder := m.Class(), selected.Class()
	name := r.disagreement(&m.Member, face, holder)
	if name == "" {
		return nil
	}
	return throw.New(throw.Linkage, "loader constraint violation in interface itable initialization for class %s: when selecting method '%s' "+
		"the class loader %s for super interface %s, and the class loader %s of the selected method's %s, %s have different Class objects "+
		"for the type %s used in the signature (%s)",
		c, m, loaderOf(face), face, loaderOf(holder), loader.KindName(holder), holder, name, loader.Lineages(face, holder))
}

// Constrain makes user and the class that declares m, which it found in owner, agree on the classes in m's descriptor.
func (r *Resolver) Constrain(user, owner *object.Class, m *object.Member) error {
	holder := m.Class()
	name := r.disagreement(m, user, holder)
	if name == "" {
		return nil
	}
	if m.Descriptor()[0] != '(' {
		return throw.New(throw.Linkage, "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of the "+
			"current class, %s, and the class loader %s for the field's defining %s, %s, have different Class objects for type %s (%s)",
			m.Name(), name, loaderOf(user), user, loaderOf(holder), loader.KindName(holder), holder, name, loader.Lineages(user, holder))
	}
	kind := "method"
	if owner.IsInterface() {
		kind = "interface method"
	}
	return throw.New(throw.Linkage, "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, %s, and "+
		"the class loader %s for the method's defining class, %s, have different Class objects for the type %s used in the signature (%s)",
		kind, object.DescribeMethod(owner.String()+".", m.Name(), m.Descriptor()), loaderOf(user), user.Name(), loaderOf(holder), holder.Name(),
		strings.ReplaceAll(name, ".", "/"), loader.Lineages(user, holder))
}
