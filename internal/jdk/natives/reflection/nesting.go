package reflection

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// bindNesting binds the natives that relate classes to those around, inside and below them.
func bindNesting(r *binding.Registry) {
	c := r.Class(classClass)
	c.Bind("getEnclosingMethod0", "()["+anyObject, onClass(enclosingMethod))
	c.Bind("getDeclaringClass0", "()"+aClass, onClass(declaringClass))
	c.Bind("getSimpleBinaryName0", "()"+aString, onClass(simpleBinaryName))
	c.Bind("getDeclaredClasses0", "()["+aClass, onClass(declaredClasses))
	c.Bind("getNestHost0", "()"+aClass, onClass(func(e *binding.Env, c *object.Class) (object.Object, error) {
		return mirrorOf(e.Resolver.NestHost(e.Thread, c))
	}))
	c.Bind("getNestMembers0", "()["+aClass, onClass(nestMembers))
	c.Bind("getPermittedSubclasses0", "()["+aClass, onClass(permittedSubclasses))
	r.Class("jdk/internal/reflect/Reflection").Bind("areNestMates", "("+aClass+aClass+")Z",
		binding.Func2(func(e *binding.Env, a, b object.Handle) (bool, error) {
			return e.Resolver.AreNestmates(e.Thread, a.Mirrored(), b.Mirrored())
		}))
}

func enclosingMethod(e *binding.Env, c *object.Class) (object.Object, error) {
	class, method, found := c.Pool().EnclosingMethod(c.Attributes)
	if !found || class == 0 {
		return object.Object{}, nil
	}
	p := partsOf(e, c.Version())
	name, descriptor := c.Pool().NameAndType(method)
	enclosing := p.keep(func() (object.Object, error) { return p.resolveClass(class) })
	return p.array("java/lang/Object", enclosing, p.name(name), p.name(descriptor))
}

// nestedEntry is what the InnerClasses attribute of in says about c; it is zero if it says nothing.
func nestedEntry(in, c *object.Class) classfile.InnerClass {
	pool := in.Pool()
	for _, entry := range pool.InnerClasses(in.Attributes) {
		if pool.ClassName(entry.Inner) == c.Name() {
			return entry
		}
	}
	return classfile.InnerClass{}
}

// checkMember fails unless the class file of outer agrees that inner is its member.
func checkMember(e *binding.Env, outer, inner *object.Class) error {
	if entry := nestedEntry(outer, inner); outer.Pool().ClassName(entry.Outer) == outer.Name() {
		if named, err := e.Resolver.ResolveClass(e.Thread, outer.Version(), entry.Inner); err != nil || named == inner {
			return err
		}
	}
	return throw.New(throw.IncompatibleClassChange, "%s and %s disagree on InnerClasses attribute", outer, inner)
}

func declaringClass(e *binding.Env, c *object.Class) (object.Object, error) {
	entry := nestedEntry(c, c)
	if entry.Outer == 0 {
		return object.Object{}, nil
	}
	outer, err := e.Resolver.ResolveClass(e.Thread, c.Version(), entry.Outer)
	if err != nil {
		return object.Object{}, err
	}
	return mirrorOf(outer, checkMember(e, outer, c))
}

func simpleBinaryName(e *binding.Env, c *object.Class) (object.Object, error) {
	p := partsOf(e, c.Version())
	return p.result(p.name(c.Pool().UTF8(nestedEntry(c, c).Name)))
}

func declaredClasses(e *binding.Env, c *object.Class) (object.Object, error) {
	p, pool := partsOf(e, c.Version()), c.Pool()
	var members []classfile.Index
	for _, entry := range pool.InnerClasses(c.Attributes) {
		if entry.Inner != 0 && pool.ClassName(entry.Outer) == c.Name() {
			members = append(members, entry.Inner)
		}
	}
	return binding.NewArrayOf(e, classClass, members, p.resolveClass)
}

// isFatal tells the errors that even a lenient look-up passes on.
func isFatal(err error) bool {
	return throw.IsUnwind(err) || throw.Is(err, throw.OutOfMemory) || throw.Is(err, throw.StackOverflow)
}

// resolvable resolves class constants, and leaves out those that fail.
func resolvable(e *binding.Env, v *object.Version, indexes []classfile.Index) ([]*object.Class, error) {
	var classes []*object.Class
	for _, index := range indexes {
		class, err := e.Resolver.ResolveClass(e.Thread, v, index)
		if isFatal(err) {
			return nil, err
		}
		if err == nil && !class.IsArray() {
			classes = append(classes, class)
		}
	}
	return classes, nil
}

func nestMembers(e *binding.Env, c *object.Class) (object.Object, error) {
	host, err := e.Resolver.NestHost(e.Thread, c)
	if err != nil {
		return object.Object{}, err
	}
	claimed, err := resolvable(e, host.Version(), host.Pool().NestMembers(host.Attributes))
	if err != nil {
		return object.Object{}, err
	}
	members := slices.Grow([]*object.Class{host}, len(claimed))
	for _, member := range claimed {
		if actual, err := e.Resolver.NestHost(e.Thread, member); err != nil {
			return object.Object{}, err
		} else if actual == host {
			members = append(members, member)
		}
	}
	return newClasses(e, members)
}

func permittedSubclasses(e *binding.Env, c *object.Class) (object.Object, error) {
	indexes, sealed := c.Pool().PermittedSubclasses(c.Attributes)
	if !sealed {
		return object.Object{}, nil
	}
	classes, err := resolvable(e, c.Version(), indexes)
	if err != nil {
		return object.Object{}, err
	}
	return newClasses(e, classes)
}
