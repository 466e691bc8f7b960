package value

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func elementOffset(kind classfile.Kind, i int) uint64 {
	return object.ElementsOffset + uint64(i*kind.Size())
}

// Element reads an array, at an index that is in bounds.
func Element(t *Thread, array object.Handle, i int) (object.Value, classfile.Kind) {
	kind := array.Class().Component.Get().Kind
	if kind == classfile.Reference {
		return t.Handle(array.Get().Element(i)).Value(), kind
	}
	return array.Get().Load(elementOffset(kind, i), kind), kind
}

// SetElement writes an array, at an index that is in bounds.
func (s *Space) SetElement(t *Thread, array object.Handle, i int, a *Argument) error {
	return s.setElement(t, array, i, a, 0)
}

func (s *Space) setElement(t *Thread, array object.Handle, i int, a *Argument, depth int) error {
	component, handles := array.Class().Component.Get(), t.Handles()
	v, err := s.toJava(t, a, component, depth)
	if err != nil {
		return err
	}
	if component.IsPrimitive() {
		array.Get().Store(elementOffset(component.Kind, i), component.Kind, v)
	} else {
		array.Get().SetElement(i, v.Handle.Get())
	}
	t.ReleaseHandles(handles)
	return nil
}

// innermost returns what a slice type holds under all its levels, and how many those are.
func innermost(slice reflect.Type) (element reflect.Type, dimensions int) {
	for element = slice; element.Kind() == reflect.Slice && dimensions <= classfile.MaxDimensions; element = element.Elem() {
		dimensions++
	}
	return element, dimensions
}

// kindOfInts is Long if a slice of Go ints, at any depth, holds one that needs it.
func kindOfInts(v reflect.Value) classfile.Kind {
	if isSized(v.Kind()) {
		if v.CanUint() {
			return integer(int64(min(v.Uint(), math.MaxInt64))).kind
		}
		return integer(v.Int()).kind
	}
	if element, _ := innermost(v.Type()); isSized(element.Kind()) {
		for i := range v.Len() {
			if kindOfInts(v.Index(i)) == classfile.Long {
				return classfile.Long
			}
		}
	}
	return classfile.Int
}

// arrayClassOf is the class that a slice has when nothing else decides. Others says how well it fits other array
// classes, as it may if the Go type does not settle it.
func arrayClassOf(t *Thread, slice reflect.Type, ints classfile.Kind) (class *object.Class, others overload.Fit, err error) {
	element, dimensions := innermost(slice)
	others = overload.Near
	switch {
	case dimensions > classfile.MaxDimensions:
		return nil, overload.Never, errTooDeep
	case KindOf(element) != 0 && element != durationType:
		class, others = t.Globals.Primitive(KindOf(element)), overload.Never
	case element.Kind() == reflect.String && !element.Implements(reflect.TypeFor[Named]()):
		class, others = t.Globals.Classes.String.Get(), overload.Far
	case isSized(element.Kind()):
		class = t.Globals.Primitive(ints)
	default:
		class = t.Globals.Classes.Object.Get()
	}
	for ; dimensions > 0 && err == nil; dimensions-- {
		class, err = t.Loaders.ArrayOf(t.Thread, class)
	}
	return class, others, err
}

func (s *Space) sliceToJava(t *Thread, a *Argument, to *object.Class, depth int) (object.Handle, error) {
	if a.form == primitivesForm {
		array, err := t.Keep(t.NewPrimitiveArray(a.kind, len(a.data)/a.kind.Size()))
		if err != nil {
			return array, err
		}
		copy(array.Get().Bytes(), a.data)
		return s.arrayAs(t, array, to)
	}
	slice := reflect.ValueOf(a.ref)
	class, _, err := arrayClassOf(t, slice.Type(), a.kind)
	switch {
	case err != nil:
	case to.IsArray() && !class.IsSubtypeOf(to):
		class = to
	case isCollection(to) && !class.Component.Get().IsPrimitive():
		return s.elementsToJava(t, slice, to, depth)
	}
	if err != nil {
		return object.Handle{}, err
	}
	array, err := t.Keep(t.NewArray(class, int32(min(slice.Len(), math.MaxInt32))))
	for i := 0; err == nil && i < slice.Len(); i++ {
		element := ArgumentOf(slice.Index(i).Interface())
		if err = t.Aborted(); err == nil {
			err = s.setElement(t, array, i, &element, depth+1)
		}
	}
	if err != nil {
		return array, err
	}
	return s.arrayAs(t, array, to)
}

func (s *Space) decodeArray(t *Thread, array object.Handle, into reflect.Value, depth int) error {
	length := int(array.Get().Length())
	slice := reflect.MakeSlice(into.Type(), length, length)
	if array.Class().Component.Get().Kind == KindOf(into.Type().Elem()) {
		data := array.Get().Bytes()
		copy(unsafe.Slice((*byte)(slice.UnsafePointer()), len(data)), data)
		length = 0
	}
	for i := range length {
		handles := t.Handles()
		v, kind := Element(t, array, i)
		if err := s.decode(t, v, kind, slice.Index(i), depth+1); err != nil {
			return err
		}
		t.ReleaseHandles(handles)
	}
	into.Set(slice)
	return nil
}
