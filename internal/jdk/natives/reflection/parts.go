package reflection

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The attributes that the JDK parses itself.
const (
	annotations          = classfile.Annotations
	typeAnnotations      = classfile.TypeAnnotations
	parameterAnnotations = classfile.ParameterAnnotations
	annotationDefault    = classfile.AnnotationDefault
)

// parts makes the objects that describe a class or one of its members, each behind a handle.
// After a failure it makes nothing more, and keeps the error.
type parts struct {
	e       *binding.Env
	class   *object.Class
	version *object.Version
	err     error
}

func partsOf(e *binding.Env, v *object.Version) parts {
	return parts{e: e, class: v.Class(), version: v}
}

func (p *parts) keep(create func() (object.Object, error)) object.Value {
	var h object.Handle
	if p.err == nil {
		h, p.err = p.e.Keep(create())
	}
	return h.Value()
}

// result ends the work with one of the parts.
func (p *parts) result(v object.Value) (object.Object, error) { return v.Handle.Get(), p.err }

// construct ends the work with a new instance.
func (p *parts) construct(class, descriptor string, args ...object.Value) (object.Object, error) {
	if p.err != nil {
		return object.Object{}, p.err
	}
	instance, err := p.e.New(class, descriptor, args...)
	return instance.Get(), err
}

// array ends the work with an array of parts.
func (p *parts) array(component string, elements ...object.Value) (object.Object, error) {
	if p.err != nil {
		return object.Object{}, p.err
	}
	return binding.NewArrayOf(p.e, component, elements, p.result)
}

// name is an interned String, or null if the name is empty.
func (p *parts) name(name string) object.Value {
	if name == "" {
		return object.Value{}
	}
	return p.keep(func() (object.Object, error) { return p.e.Intern(name) })
}

// signature is a generic signature, or null.
func (p *parts) signature(at classfile.Attributes) object.Value {
	signature, _ := p.version.Pool().Signature(at)
	return p.name(signature)
}

// attribute is the bytes of an attribute, or null.
func (p *parts) attribute(at classfile.Attributes, name string) object.Value {
	body, found := p.version.Pool().Attribute(at, name)
	if !found {
		return object.Value{}
	}
	if p.version != &p.class.First {
		body = p.renumbered(name, body)
	}
	return p.keep(func() (object.Object, error) { return p.e.NewBytes(body) })
}

func (p *parts) loadType(descriptor string) (object.Object, error) {
	return mirrorOf(p.e.Loaders.LoadType(p.e.Thread, p.class.DefiningLoader(), descriptor))
}

func (p *parts) resolveClass(index classfile.Index) (object.Object, error) {
	return mirrorOf(p.e.Resolver.ResolveClass(p.e.Thread, p.version, index))
}

// typeOf is the Class of a field descriptor.
func (p *parts) typeOf(descriptor string) object.Value {
	return p.keep(func() (object.Object, error) { return p.loadType(descriptor) })
}

func (p *parts) parameterTypes(m *object.Method) object.Value {
	return p.keep(func() (object.Object, error) {
		return binding.NewArrayOf(p.e, classClass, slices.Collect(classfile.Parameters(m.Descriptor())), p.loadType)
	})
}

func (p *parts) exceptionTypes(m *object.Method) object.Value {
	pool := p.version.Pool()
	return p.keep(func() (object.Object, error) {
		return binding.NewArrayOf(p.e, classClass, pool.Exceptions(m.Attributes), func(index classfile.Index) (object.Object, error) {
			return mirrorOf(p.e.Loaders.Load(p.e.Thread, p.class.DefiningLoader(), pool.ClassName(index)))
		})
	})
}

// rawAttribute returns the bytes of an attribute, or null.
func rawAttribute(e *binding.Env, v *object.Version, at classfile.Attributes, name string) (object.Object, error) {
	p := partsOf(e, v)
	return p.result(p.attribute(at, name))
}
