package reflection

import (
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindMembers(r *binding.Registry) {
	c := r.Class(classClass)
	c.Bind("getDeclaredFields0", "(Z)[L"+fieldClass+";", binding.Func2(declaredFields))
	c.Bind("getDeclaredMethods0", "(Z)[L"+methodClass+";", declaredExecutables(methodClass, func(m *object.Method) bool {
		return m.Name()[0] != '<'
	}))
	c.Bind("getDeclaredConstructors0", "(Z)[L"+constructorClass+";", declaredExecutables(constructorClass, (*object.Method).IsConstructor))
	c.Bind("getRecordComponents0", "()[L"+recordComponentClass+";", onClass(recordComponents))

	c = r.Class("java/lang/reflect/Executable")
	c.Bind("getParameters0", "()[L"+parameterClass+";", binding.Func1(parameters))
	c.Bind("getTypeAnnotationBytes0", "()[B", binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		m := MethodOf(this.Get())
		return rawAttribute(e, m.Version(), m.Attributes, typeAnnotations)
	}))
	r.Class(fieldClass).Bind("getTypeAnnotationBytes0", "()[B", binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		f := FieldOf(this.Get())
		return rawAttribute(e, f.Version(), f.Attributes, typeAnnotations)
	}))
}

func declaredFields(e *binding.Env, this object.Handle, publicOnly bool) (object.Object, error) {
	c := this.Mirrored()
	if err := e.Resolver.Link(e.Thread, c); err != nil {
		return object.Object{}, err
	}
	var chosen []*object.Field
	for i := range c.Fields.Get() {
		if f := &c.Fields.Get()[i]; !f.Is(object.Injected) && (!publicOnly || f.Flags.Has(classfile.Public)) {
			chosen = append(chosen, f)
		}
	}
	return binding.NewArrayOf(e, fieldClass, chosen, func(f *object.Field) (object.Object, error) { return NewField(e, f) })
}

func declaredExecutables(component string, wanted func(*object.Method) bool) binding.Function {
	return binding.Func2(func(e *binding.Env, this object.Handle, publicOnly bool) (object.Object, error) {
		c := this.Mirrored()
		if err := e.Resolver.Link(e.Thread, c); err != nil {
			return object.Object{}, err
		}
		var chosen []*object.Method
		for i := range c.Methods.Get() {
			if m := &c.Methods.Get()[i]; wanted(m) && !m.Is(object.Deleted) && (!publicOnly || m.Flags.Has(classfile.Public)) {
				chosen = append(chosen, m)
			}
		}
		return binding.NewArrayOf(e, component, chosen, func(m *object.Method) (object.Object, error) { return NewExecutable(e, m) })
	})
}

// NewField makes a Field.
func NewField(e *binding.Env, f *object.Field) (object.Object, error) {
	p, attributes := partsOf(e, f.Version()), f.Attributes
	slot := uintptr(arena.PtrTo(f)-p.class.Fields.Start) / unsafe.Sizeof(*f)
	return p.construct(fieldClass, "("+aClass+aString+aClass+"IZI"+aString+"[B)V",
		p.class.Mirror().Value(), p.name(f.Name()), p.typeOf(f.Descriptor()), object.Int(int32(f.Flags)), object.Bool(f.IsTrustedFinal()),
		object.Int(int32(slot)), p.signature(attributes), p.attribute(attributes, annotations))
}

// NewExecutable makes a Constructor or a Method.
func NewExecutable(e *binding.Env, m *object.Method) (object.Object, error) {
	p := partsOf(e, m.Version())
	holder, parameterTypes := p.class.Mirror().Value(), p.parameterTypes(m)
	const sharedDescriptor = "[" + aClass + "II" + aString + "[B[B"
	shared := []object.Value{p.exceptionTypes(m), object.Int(int32(m.Flags)), object.Int(int32(m.Index())), p.signature(m.Attributes),
		p.attribute(m.Attributes, annotations), p.attribute(m.Attributes, parameterAnnotations)}
	if m.IsConstructor() {
		return p.construct(constructorClass, "("+aClass+"["+aClass+sharedDescriptor+")V", slices.Concat([]object.Value{holder, parameterTypes}, shared)...)
	}
	first := []object.Value{holder, p.name(m.Name()), parameterTypes, p.typeOf(classfile.Result(m.Descriptor()))}
	last := []object.Value{p.attribute(m.Attributes, annotationDefault)}
	return p.construct(methodClass, "("+aClass+aString+"["+aClass+aClass+sharedDescriptor+"[B)V", slices.Concat(first, shared, last)...)
}

func parameters(e *binding.Env, this object.Handle) (object.Object, error) {
	m := MethodOf(this.Get())
	declared, found := m.Pool().MethodParameters(m.Attributes)
	if !found {
		return object.Object{}, nil
	}
	position := int32(-1)
	return binding.NewArrayOf(e, parameterClass, declared, func(parameter classfile.Parameter) (object.Object, error) {
		position++
		p := partsOf(e, m.Version())
		var name object.Value
		if parameter.Name != 0 {
			name = p.keep(func() (object.Object, error) { return utf8At(e, p.version, int32(parameter.Name)) })
		}
		return p.construct(parameterClass, "("+aString+"ILjava/lang/reflect/Executable;I)V",
			name, object.Int(int32(parameter.Flags)), this.Value(), object.Int(position))
	})
}

func recordComponents(e *binding.Env, c *object.Class) (object.Object, error) {
	v := c.Version()
	components, found := v.Pool().RecordComponents(v.Attributes)
	if !found {
		return object.Object{}, nil
	}
	if err := e.Resolver.Link(e.Thread, c); err != nil {
		return object.Object{}, err
	}
	return binding.NewArrayOf(e, recordComponentClass, components, func(component classfile.Member) (object.Object, error) {
		return newRecordComponent(e, v, component)
	})
}

func newRecordComponent(e *binding.Env, v *object.Version, component classfile.Member) (object.Object, error) {
	c, name, descriptor := v.Class(), v.Pool().UTF8(component.Name), v.Pool().UTF8(component.Descriptor)
	accessor := c.DeclaredMethod(name, "()"+descriptor)
	p := partsOf(e, v)
	fields := map[known.Field]object.Value{
		known.RecordComponentClazz:           c.Mirror().Value(),
		known.RecordComponentName:            p.name(name),
		known.RecordComponentType:            p.typeOf(descriptor),
		known.RecordComponentSignature:       p.signature(component.Attributes),
		known.RecordComponentAnnotations:     p.attribute(component.Attributes, annotations),
		known.RecordComponentTypeAnnotations: p.attribute(component.Attributes, typeAnnotations),
	}
	if accessor != nil {
		fields[known.RecordComponentAccessor] = p.keep(func() (object.Object, error) { return NewExecutable(e, accessor) })
	}
	made, err := p.construct(recordComponentClass, "()V")
	if err != nil {
		return object.Object{}, err
	}
	for field, value := range fields {
		made.SetField(field, value.Handle.Get())
	}
	return made, nil
}

func illegalArgument(message string) error {
	return &throw.Error{Class: throw.IllegalArgument, Message: message}
}
