package loader

// The phrases with which HotSpot's messages tell classes of one name apart.

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Describe names a class loader, such as 'app'.
func Describe(l *object.Loader) string { return describeObject(l.Object().Get()) }

func describeObject(o object.Object) string {
	if o.IsNull() {
		return "'bootstrap'"
	}
	return o.Field(known.ClassLoaderNameAndId).Text()
}

// KindName is "interface", "abstract class" or "class".
func KindName(c *object.Class) string {
	switch {
	case c.IsInterface():
		return "interface"
	case c.Flags.Has(classfile.Abstract) && !c.IsArray():
		return "abstract class"
	default:
		return "class"
	}
}

func place(c *object.Class) string {
	module := c.Element().Module.Get()
	name := module.String()
	if version := module.Version.String(); version != "" && !isOfJDK(module) {
		name += "@" + version
	}
	return fmt.Sprintf("%s of loader %s", name, Describe(c.DefiningLoader()))
}

func isOfJDK(m *object.Module) bool {
	return m.Loader.Get().Pins > 0 && (strings.HasPrefix(m.Name.String(), "java.") || strings.HasPrefix(m.Name.String(), "jdk."))
}

// lineage is Where, with the parent of a loader that is not one of the JDK's own.
func lineage(c *object.Class) string {
	l := c.DefiningLoader()
	if l.Pins > 0 {
		return Where(c)
	}
	o := l.Object().Get()
	return Where(c) + ", parent loader " + describeObject(o.Field(known.ClassLoaderParent))
}

// Lineages tells the modules and loaders of two classes, and the loaders' parents.
func Lineages(a, b *object.Class) string { return lineage(a) + "; " + lineage(b) }

// Where tells a class's module and loader.
func Where(c *object.Class) string { return fmt.Sprintf("%s is in %s", c, place(c)) }

// WhereBoth is Where for two classes.
func WhereBoth(a, b *object.Class) string {
	if a.Module == b.Module {
		return fmt.Sprintf("%s and %s are in %s", a, b, place(a))
	}
	return Where(a) + "; " + Where(b)
}

// identify names a module, and tells unnamed ones apart by identity hash as Module.toString does.
func identify(m *object.Module) string {
	if m.IsNamed() || m.Object().IsNull() {
		return m.String()
	}
	return fmt.Sprintf("%s @0x%x", m, m.Object().Get().HashOr(m.Serial*0x9e3779b9|1))
}
