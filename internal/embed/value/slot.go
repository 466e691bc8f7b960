package value

import (
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Slot says how a prepared call reads or writes a Go type without putting it in an interface. Its form is unfitForm if
// that takes one.
type Slot struct {
	form form
	kind classfile.Kind
}

// SlotOf describes a type.
func (s *Space) SlotOf(goType reflect.Type) Slot {
	switch k := goType.Kind(); {
	case goType == durationType, goType.Implements(reflect.TypeFor[Named]()):
		return Slot{}
	case k == reflect.Uint8:
		return Slot{uint8Form, classfile.Byte}
	case KindOf(goType) != 0:
		return Slot{primitiveForm, KindOf(goType)}
	case k == reflect.Int:
		return Slot{intForm, classfile.Long}
	case k == reflect.String:
		return Slot{form: textForm}
	case s.IsObjectType(goType):
		return Slot{form: objectForm}
	case k == reflect.Slice && KindOf(goType.Elem()) != 0 && goType.Elem() != durationType:
		return Slot{primitivesForm, KindOf(goType.Elem())}
	default:
		return Slot{}
	}
}

// Is reports whether the Go type is exactly a Java primitive.
func (s Slot) Is(kind classfile.Kind) bool {
	return s.kind == kind && (s.form == primitiveForm || s.form == uint8Form)
}

// Pass is ArgumentOf for a value of a Slot's type.
func Pass[T any](s Slot, v T) Argument {
	switch p := unsafe.Pointer(&v); s.form {
	case primitiveForm:
		return Argument{form: primitiveForm, kind: s.kind, bits: Word(s, v).Bits}
	case uint8Form:
		return Argument{form: uint8Form, kind: s.kind, bits: uint64(*(*uint8)(p))}
	case intForm:
		return integer(int64(*(*int)(p)))
	case textForm:
		return Argument{form: textForm, data: *(*string)(p)}
	case objectForm:
		return reference(*(**Object)(p))
	case primitivesForm:
		elements := *(*[]byte)(p) // only its header is read
		return primitives(s.kind, unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
	default:
		return ArgumentOf(v)
	}
}

// Word is a primitive as a stack slot holds it. The size is a constant in each instantiation.
func Word[T any](s Slot, v T) object.Value {
	switch p := unsafe.Pointer(&v); {
	case unsafe.Sizeof(v) == 8:
		return object.Value{Bits: *(*uint64)(p), Wide: true}
	case unsafe.Sizeof(v) == 4:
		return object.Value{Bits: uint64(*(*uint32)(p))}
	case unsafe.Sizeof(v) == 1:
		return object.Value{Bits: uint64(uint32(*(*int8)(p)))}
	case s.kind == classfile.Char:
		return object.Value{Bits: uint64(*(*uint16)(p))}
	default:
		return object.Value{Bits: uint64(uint32(*(*int16)(p)))}
	}
}

// Receive is Decode into a Slot's type, which needs no allocation for a number.
func Receive[T any](space *Space, t *Thread, s Slot, v object.Value, kind classfile.Kind) (T, error) {
	if s.form == primitiveForm || s.form == intForm {
		number, from := space.Unbox(v, kind)
		if wide, ok := number.Widen(from, s.kind); ok {
			return *(*T)(unsafe.Pointer(&wide.Bits)), nil // a slot holds a narrow value in its first bytes
		}
	}
	var decoded T
	err := space.Decode(t, v, kind, reflect.ValueOf(&decoded).Elem())
	return decoded, err
}
