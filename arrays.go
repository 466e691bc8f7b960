package bromo

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Len returns the length of an array.
func (o *Object) Len(ctx context.Context) (length int, err error) {
	err = o.withArray(ctx, func(_ *thread, array object.Handle) error {
		length = int(array.Get().Length())
		return nil
	})
	return length, err
}

// Index returns an element of an array. [As] copies all of them.
func (o *Object) Index(ctx context.Context, i int) (element any, err error) {
	err = o.withArray(ctx, func(t *thread, array object.Handle) error {
		if err := checkIndex(array, i); err != nil {
			return err
		}
		element = o.vm.toGo(getElement(t, array, i))
		return nil
	})
	return element, err
}

// SetIndex assigns to an element of an array.
func (o *Object) SetIndex(ctx context.Context, i int, value any) error {
	return o.withArray(ctx, func(t *thread, array object.Handle) error {
		if err := checkIndex(array, i); err != nil {
			return err
		}
		a := argumentOf(value)
		return o.vm.setElement(t, array, i, &a, 0)
	})
}

func (o *Object) withArray(ctx context.Context, body func(*thread, object.Handle) error) error {
	return o.with(ctx, func(t *thread, self object.Handle) error {
		if !self.Class().IsArray() {
			return fmt.Errorf("bromo: a %s is not an array", self.Class())
		}
		return body(t, self)
	})
}

func checkIndex(array object.Handle, i int) error {
	if length := int(array.Get().Length()); i < 0 || i >= length {
		return throw.New(throw.ArrayIndexOutOfBounds, "Index %d out of bounds for length %d", i, length)
	}
	return nil
}

func elementOffset(kind classfile.Kind, i int) uint64 {
	return object.ElementsOffset + uint64(i*kind.Size())
}

func getElement(t *thread, array object.Handle, i int) (object.Value, classfile.Kind) {
	kind := array.Class().Component.Get().Kind
	if kind == classfile.Reference {
		return t.Handle(array.Get().Element(i)).Value(), kind
	}
	return array.Get().Load(elementOffset(kind, i), kind), kind
}

func (vm *VM) setElement(t *thread, array object.Handle, i int, a *argument, depth int) error {
	component, handles := array.Class().Component.Get(), t.Handles()
	v, err := vm.toJava(t, a, component, depth)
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

func (vm *VM) newArray(t *thread, name string, args []any) (object.Object, error) {
	class, err := vm.findClass(t, name)
	if err != nil {
		return object.Object{}, err
	}
	if most := classfile.Dimensions(class.Name()); len(args) == 0 || len(args) > most {
		return object.Object{}, fmt.Errorf("bromo: a new %s takes from 1 to %d lengths, not %d", name, most, len(args))
	}
	var lengths []int32
	for _, value := range args {
		a := argumentOf(value)
		length, err := vm.toJava(t, &a, t.Globals.Primitive(classfile.Int), 0)
		if err != nil {
			return object.Object{}, err
		}
		lengths = append(lengths, length.Int())
	}
	array, err := t.NewMultiArray(class, lengths)
	if err != nil {
		return object.Object{}, err
	}
	return array, nil
}

const errTooDeep = mismatch("slices are nested more deeply than an array can be")

// innermost returns what a slice type holds under all its levels, and how many those are.
func innermost(slice reflect.Type) (element reflect.Type, dimensions int) {
	for element = slice; element.Kind() == reflect.Slice && dimensions <= classfile.MaxDimensions; element = element.Elem() {
		dimensions++
	}
	return element, dimensions
}

// kindOfInts is Long if a slice of Go ints, at any depth, holds one that needs it.
func kindOfInts(v reflect.Value) classfile.Kind {
	if v.Kind() == reflect.Int {
		return integer(v.Int()).kind
	}
	if element, _ := innermost(v.Type()); element.Kind() == reflect.Int {
		for i := range v.Len() {
			if kindOfInts(v.Index(i)) == classfile.Long {
				return classfile.Long
			}
		}
	}
	return classfile.Int
}

// arrayClassOf is the class that a slice has when nothing else decides. It is vague if the Go type does not settle it.
func arrayClassOf(t *thread, slice reflect.Type, ints classfile.Kind) (class *object.Class, vague bool, err error) {
	element, dimensions := innermost(slice)
	switch k := element.Kind(); {
	case dimensions > classfile.MaxDimensions:
		return nil, false, errTooDeep
	case kindOf(k) != 0:
		class = t.Globals.Primitive(kindOf(k))
	case k == reflect.String:
		class = t.Globals.Classes.String.Get()
	case k == reflect.Int:
		class, vague = t.Globals.Primitive(ints), true
	default:
		class, vague = t.Globals.Classes.Object.Get(), true
	}
	for ; dimensions > 0 && err == nil; dimensions-- {
		class, err = t.Loaders.ArrayOf(t.Thread, class)
	}
	return class, vague, err
}

func (vm *VM) sliceToJava(t *thread, a *argument, to *object.Class, depth int) (object.Handle, error) {
	if depth >= classfile.MaxDimensions {
		return object.Handle{}, errTooDeep
	}
	slice := reflect.ValueOf(a.ref)
	class, _, err := arrayClassOf(t, slice.Type(), a.kind)
	if err != nil {
		return object.Handle{}, err
	}
	if to.IsArray() && !class.IsSubtypeOf(to) {
		class = to
	}
	array, err := t.Keep(t.NewArray(class, int32(min(slice.Len(), 1<<31-1))))
	for i := 0; err == nil && i < slice.Len(); i++ {
		element := argumentOf(slice.Index(i).Interface())
		if err = t.Aborted(); err == nil {
			err = vm.setElement(t, array, i, &element, depth+1)
		}
	}
	return array, err
}

func (vm *VM) decodeArray(t *thread, array object.Handle, into reflect.Value, depth int) error {
	if depth >= classfile.MaxDimensions {
		return errTooDeep
	}
	length := int(array.Get().Length())
	slice := reflect.MakeSlice(into.Type(), length, length)
	if array.Class().Component.Get().Kind == kindOf(into.Type().Elem().Kind()) {
		data := array.Get().Bytes()
		copy(unsafe.Slice((*byte)(slice.UnsafePointer()), len(data)), data)
		length = 0
	}
	for i := range length {
		handles := t.Handles()
		v, kind := getElement(t, array, i)
		if err := vm.decode(t, v, kind, slice.Index(i), depth+1); err != nil {
			return err
		}
		t.ReleaseHandles(handles)
	}
	into.Set(slice)
	return nil
}
