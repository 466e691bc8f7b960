package lang

import (
	"fmt"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func arraycopy(_ *binding.Env, source object.Handle, from int32, destination object.Handle, to, length int32) error {
	src, dst := source.Get(), destination.Get()
	if src.IsNull() || dst.IsNull() {
		return throw.Bare(throw.NullPointer)
	}
	srcClass, dstClass := src.Class(), dst.Class()
	references := srcClass.Shape == object.ObjectArray && dstClass.Shape == object.ObjectArray
	if !references && (srcClass != dstClass || !srcClass.IsArray()) {
		return mismatch(srcClass, dstClass)
	}
	if from|to|length < 0 || length > src.Length()-from || length > dst.Length()-to {
		return outOfBounds(src, from, dst, to, length)
	}
	if references && srcClass != dstClass && !srcClass.IsSubtypeOf(dstClass) {
		return copyChecked(src, int(from), dst, int(to), int(length))
	}
	shift := srcClass.ElementShift
	start, size := uint64(to)<<shift, uint64(length)<<shift
	vmem.Copy(dst.Bytes()[start:], src.Bytes()[uint64(from)<<shift:][:size])
	if references {
		dst.MarkCards(object.ElementsOffset+start, size)
	}
	return nil
}

// copyChecked copies between arrays of different classes, up to the first element that does not fit.
func copyChecked(src object.Object, from int, dst object.Object, to, length int) error {
	have, want := src.Class().Component.Get(), dst.Class().Component.Get()
	for i := range length {
		element := src.Element(from + i)
		switch {
		case element.IsNull() || element.Class().IsSubtypeOf(want):
			dst.SetElement(to+i, element)
		case want.IsSubtypeOf(have):
			return throw.New(throw.ArrayStore, "arraycopy: element type mismatch: can not cast one of the elements of %s[] "+
				"to the type of the destination array, %s", have, want)
		default:
			return throw.New(throw.ArrayStore, "arraycopy: type mismatch: can not copy %s[] into %s[]", have, want)
		}
	}
	return nil
}

func elementName(array *object.Class) string {
	if array.Shape == object.ObjectArray {
		return "object array"
	}
	return array.Component.Get().Name()
}

func mismatch(src, dst *object.Class) error {
	switch {
	case !src.IsArray():
		return throw.New(throw.ArrayStore, "arraycopy: source type %s is not an array", src)
	case !dst.IsArray():
		return throw.New(throw.ArrayStore, "arraycopy: destination type %s is not an array", dst)
	default:
		return throw.New(throw.ArrayStore, "arraycopy: type mismatch: can not copy %s[] into %s[]", elementName(src), elementName(dst))
	}
}

func outOfBounds(src object.Object, from int32, dst object.Object, to, length int32) error {
	outside := func(what string, index int64, array object.Object) string {
		return fmt.Sprintf("%s index %d out of bounds for %s[%d]", what, index, elementName(array.Class()), array.Length())
	}
	var problem string
	switch {
	case from < 0:
		problem = outside("source", int64(from), src)
	case to < 0:
		problem = outside("destination", int64(to), dst)
	case length < 0:
		problem = fmt.Sprintf("length %d is negative", length)
	case length > src.Length()-from:
		problem = outside("last source", int64(from)+int64(length), src)
	default:
		problem = outside("last destination", int64(to)+int64(length), dst)
	}
	return throw.New(throw.ArrayIndexOutOfBounds, "arraycopy: %s", problem)
}
