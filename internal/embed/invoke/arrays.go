package invoke

import (
	"fmt"

	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Length returns that of an array, and fails for any other object.
func Length(array object.Handle) (int, error) {
	if !array.Class().IsArray() {
		return 0, fmt.Errorf("bromo: a %s is not an array", array.Class())
	}
	return int(array.Get().Length()), nil
}

func checkIndex(array object.Handle, i int) error {
	length, err := Length(array)
	if err == nil && (i < 0 || i >= length) {
		return throw.New(throw.ArrayIndexOutOfBounds, "Index %d out of bounds for length %d", i, length)
	}
	return err
}

// Index reads an element.
func Index(t *Thread, array object.Handle, i int) (Result, error) {
	if err := checkIndex(array, i); err != nil {
		return failed(err)
	}
	v, kind := value.Element(t, array, i)
	return Result{v, kind}, nil
}

// SetIndex assigns to an element.
func (c *Caller) SetIndex(t *Thread, array object.Handle, i int, element any) error {
	if err := checkIndex(array, i); err != nil {
		return err
	}
	a := value.ArgumentOf(element)
	return c.Space.SetElement(t, array, i, &a)
}

func (c *Caller) newArray(t *Thread, name string, args []any) (object.Object, error) {
	class, err := c.Space.FindClass(t, name)
	if err != nil {
		return object.Object{}, err
	}
	if most := classfile.Dimensions(class.Name()); len(args) == 0 || len(args) > most {
		return object.Object{}, fmt.Errorf("bromo: a new %s takes from 1 to %d lengths, not %d", name, most, len(args))
	}
	var lengths []int32
	for _, arg := range args {
		a := value.ArgumentOf(arg)
		length, err := c.Space.ToJava(t, &a, t.Globals.Primitive(classfile.Int))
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
