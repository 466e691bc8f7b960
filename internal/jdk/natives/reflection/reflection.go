// Package reflection implements the natives of java.lang.Class, java.lang.reflect and jdk.internal.reflect.
//
// The slot of a Field is its index in Class.Fields, and that of a Method or Constructor its index in Class.Methods.
//
// Reaches: nothing.
package reflection

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Descriptors.
const (
	anyObject = "Ljava/lang/Object;"
	aClass    = "Ljava/lang/Class;"
	aString   = "Ljava/lang/String;"
)

// Classes.
const (
	classClass           = "java/lang/Class"
	fieldClass           = "java/lang/reflect/Field"
	methodClass          = "java/lang/reflect/Method"
	constructorClass     = "java/lang/reflect/Constructor"
	parameterClass       = "java/lang/reflect/Parameter"
	recordComponentClass = "java/lang/reflect/RecordComponent"
	constantPoolClass    = "jdk/internal/reflect/ConstantPool"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	bindClass(r)
	bindNesting(r)
	bindMembers(r)
	bindArray(r)
	bindConstantPool(r)
	bindInvocation(r)
	bindCaller(r)
	bindOtherJDKs(r)
}

// MethodOf returns the method that a java.lang.reflect.Method or Constructor stands for.
func MethodOf(executable object.Object) *object.Method {
	c, slot := holderAndSlot(executable)
	return &c.Methods.Get()[slot]
}

// FieldOf returns the field that a java.lang.reflect.Field stands for.
func FieldOf(field object.Object) *object.Field {
	c, slot := holderAndSlot(field)
	return &c.Fields.Get()[slot]
}

func holderAndSlot(member object.Object) (*object.Class, int32) {
	holder, slot := known.MethodClazz, known.MethodSlot
	switch member.Class().Name() {
	case "java/lang/reflect/Constructor":
		holder, slot = known.ConstructorClazz, known.ConstructorSlot
	case "java/lang/reflect/Field":
		holder, slot = known.FieldClazz, known.FieldSlot
	}
	return member.Field(holder).Mirrored(), object.GetField[int32](member, slot)
}

// InternalName turns a String that holds a class's binary name into its internal name; null is empty.
func InternalName(name object.Object) string {
	if name.IsNull() {
		return ""
	}
	return strings.ReplaceAll(mutf8.Encode(name.Chars()), ".", "/")
}

// onClass adapts a native whose only parameter is a Class, be it the receiver or not.
func onClass[R binding.Result](f func(*binding.Env, *object.Class) (R, error)) binding.Function {
	return binding.Func1(func(e *binding.Env, mirror object.Handle) (R, error) { return f(e, mirror.Mirrored()) })
}

// classFact is onClass for a native that only reads metadata.
func classFact[R binding.Result](f func(*object.Class) R) binding.Function {
	return binding.Func1(func(_ *binding.Env, mirror object.Handle) (R, error) { return f(mirror.Mirrored()), nil })
}

// mirrorOf returns a class's mirror, or null for nil.
func mirrorOf(c *object.Class, err error) (object.Object, error) {
	if c == nil || err != nil {
		return object.Object{}, err
	}
	return c.Mirror().Get(), nil
}

// newClasses makes a Class[].
func newClasses(e *binding.Env, classes []*object.Class) (object.Object, error) {
	return binding.NewArrayOf(e, classClass, classes, func(c *object.Class) (object.Object, error) { return mirrorOf(c, nil) })
}

// hasFile reports whether c came from a class file.
func hasFile(c *object.Class) bool { return !c.IsArray() && !c.IsPrimitive() }
