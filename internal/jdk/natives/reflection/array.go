package reflection

import (
	"slices"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindArray(r *binding.Registry) {
	c := r.Class("java/lang/reflect/Array")
	c.Bind("getLength", "("+anyObject+")I", binding.Func1(func(_ *binding.Env, array object.Handle) (int32, error) {
		if _, err := componentKind(array.Get()); err != nil {
			return 0, err
		}
		return array.Get().Length(), nil
	}))
	c.Bind("get", "("+anyObject+"I)"+anyObject, binding.Func2(getElement))
	c.Bind("set", "("+anyObject+"I"+anyObject+")V", binding.Proc3(setElement))
	bindElement(c, "Boolean", classfile.Boolean, object.Value.Bool, object.Bool)
	bindNarrowElement[int8](c, "Byte", classfile.Byte)
	bindNarrowElement[uint16](c, "Char", classfile.Char)
	bindNarrowElement[int16](c, "Short", classfile.Short)
	bindElement(c, "Int", classfile.Int, object.Value.Int, object.Int)
	bindElement(c, "Long", classfile.Long, object.Value.Long, object.Long)
	bindElement(c, "Float", classfile.Float, object.Value.Float, object.Float)
	bindElement(c, "Double", classfile.Double, object.Value.Double, object.Double)
	c.Bind("newArray", "("+aClass+"I)"+anyObject, binding.Func2(newArray))
	c.Bind("multiNewArray", "("+aClass+"[I)"+anyObject, binding.Func2(newMultiArray))
}

func bindNarrowElement[T int8 | uint16 | int16](c binding.Binder, name string, kind classfile.Kind) {
	bindElement(c, name, kind, func(v object.Value) T { return T(v.Int()) }, func(v T) object.Value { return object.Int(int32(v)) })
}

func bindElement[T object.Primitive](c binding.Binder, name string, kind classfile.Kind, read func(object.Value) T, pass func(T) object.Value) {
	descriptor := string(rune(kind))
	c.Bind("get"+name, "("+anyObject+"I)"+descriptor, binding.Func2(func(_ *binding.Env, array object.Handle, i int32) (T, error) {
		stored, at, err := locatePrimitive(array.Get(), i)
		var v object.Value
		if err == nil {
			v, err = widen(array.Get().Load(at, stored), stored, kind)
		}
		return read(v), err
	}))
	c.Bind("set"+name, "("+anyObject+"I"+descriptor+")V", binding.Proc3(func(_ *binding.Env, array object.Handle, i int32, v T) error {
		return setPrimitive(array.Get(), i, pass(v), kind)
	}))
}

func componentKind(array object.Object) (classfile.Kind, error) {
	switch {
	case array.IsNull():
		return 0, throw.Bare(throw.NullPointer)
	case !array.Class().IsArray():
		return 0, illegalArgument("Argument is not an array")
	default:
		return array.Class().Component.Get().Kind, nil
	}
}

// locate returns the kind and the byte offset of an element.
func locate(array object.Object, i int32) (classfile.Kind, uint64, error) {
	kind, err := componentKind(array)
	if err != nil {
		return 0, 0, err
	}
	if i < 0 || i >= array.Length() {
		return kind, 0, throw.Bare(throw.ArrayIndexOutOfBounds)
	}
	return kind, object.ElementsOffset + uint64(i)<<array.Class().ElementShift, nil
}

func locatePrimitive(array object.Object, i int32) (classfile.Kind, uint64, error) {
	kind, at, err := locate(array, i)
	if kind == classfile.Reference {
		err = illegalArgument("Argument is not an array of primitive type")
	}
	return kind, at, err
}

func widen(v object.Value, from, to classfile.Kind) (object.Value, error) {
	wide, ok := v.Widen(from, to)
	if !ok {
		return object.Value{}, illegalArgument("argument type mismatch")
	}
	return wide, nil
}

func setPrimitive(array object.Object, i int32, v object.Value, kind classfile.Kind) error {
	stored, at, err := locatePrimitive(array, i)
	if err == nil {
		v, err = widen(v, kind, stored)
	}
	if err == nil {
		array.Store(at, stored, v)
	}
	return err
}

func getElement(e *binding.Env, array object.Handle, i int32) (object.Object, error) {
	switch kind, at, err := locate(array.Get(), i); {
	case err != nil:
		return object.Object{}, err
	case kind == classfile.Reference:
		return array.Get().Element(int(i)), nil
	default:
		return e.Resolver.Box(e.Thread, kind, array.Get().Load(at, kind))
	}
}

func setElement(_ *binding.Env, array object.Handle, i int32, element object.Handle) error {
	kind, _, err := locate(array.Get(), i)
	switch {
	case kind != 0 && kind != classfile.Reference && element.IsNull():
		return throw.Bare(throw.IllegalArgument)
	case err != nil:
		return err
	case kind != classfile.Reference:
		v, boxed := link.Unbox(element.Get())
		return setPrimitive(array.Get(), i, v, boxed)
	case !element.IsNull() && !element.Get().IsInstanceOf(array.Class().Component.Get()):
		return illegalArgument("array element type mismatch")
	}
	array.Get().SetElement(int(i), element.Get())
	return nil
}

// arrayClass returns the class of arrays with one dimension above c for each length.
func arrayClass(e *binding.Env, c *object.Class, lengths ...int32) (_ *object.Class, err error) {
	if c == nil {
		return nil, throw.Bare(throw.NullPointer)
	}
	if i := slices.IndexFunc(lengths, func(n int32) bool { return n < 0 }); i >= 0 {
		return nil, throw.New(throw.NegativeArraySize, "%d", lengths[i])
	}
	if c.Kind == classfile.Void {
		return nil, throw.Bare(throw.IllegalArgument)
	}
	for i := 0; err == nil && i < len(lengths); i++ {
		c, err = e.Loaders.ArrayOf(e.Thread, c)
	}
	return c, err
}

func newArray(e *binding.Env, component object.Handle, length int32) (object.Object, error) {
	c, err := arrayClass(e, component.Mirrored(), length)
	if err != nil {
		return object.Object{}, err
	}
	return e.NewArray(c, length)
}

func newMultiArray(e *binding.Env, element, dimensions object.Handle) (object.Object, error) {
	if element.IsNull() || dimensions.IsNull() {
		return object.Object{}, throw.Bare(throw.NullPointer)
	}
	if n := dimensions.Get().Length(); n == 0 || n > classfile.MaxDimensions {
		return object.Object{}, throw.Bare(throw.IllegalArgument)
	}
	lengths := slices.Clone(object.Elements[int32](dimensions.Get()))
	c, err := arrayClass(e, element.Mirrored(), lengths...)
	if err != nil {
		return object.Object{}, err
	}
	return e.NewMultiArray(c, lengths)
}
