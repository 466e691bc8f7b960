package value

import (
	"io"
	"math"
	"math/big"
	"reflect"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// form sorts Go values by how they reach Java.
type form uint8

const (
	unfitForm      form = iota // ref
	nullForm                   //
	primitiveForm              // kind and bits
	intForm                    // likewise, of a Go integer that has no Java twin, and narrows as a constant does
	uint8Form                  // likewise: its bits as a byte, and its value as anything wider
	textForm                   // data
	namedForm                  // data, and ref, a Named
	objectForm                 // ref, an *Object
	primitivesForm             // data views the memory of a slice, whose elements are of kind
	sliceForm                  // ref; kind is that of any ints in it
	mapForm                    // ref
	sequenceForm               // ref, an iter.Seq
	libraryForm                // ref, which libraryTypeOf knows
	absentForm                 // a nil pointer, which is null or an empty Optional
	methodsForm                // ref, a map[string]any of functions
	peerForm                   // ref, a function or a stream
)

// Argument is a Go value on its way into Java, in a form that needs no allocation.
type Argument struct {
	form form
	kind classfile.Kind
	bits uint64
	data string
	ref  any
}

// IsLong reports whether the argument holds a Go integer that is too large for an int.
func (a *Argument) IsLong() bool {
	return a.kind == classfile.Long && (a.form == intForm || a.form == sliceForm)
}

// Object returns the Java object that the argument is, or nil if it is anything else.
func (a *Argument) Object() *Object {
	if a.form != objectForm {
		return nil
	}
	return a.ref.(*Object)
}

func primitive(kind classfile.Kind, v object.Value) Argument {
	return Argument{form: primitiveForm, kind: kind, bits: v.Bits}
}

func integer(n int64) Argument {
	if n == int64(int32(n)) {
		return Argument{form: intForm, kind: classfile.Int, bits: object.Int(int32(n)).Bits}
	}
	return Argument{form: intForm, kind: classfile.Long, bits: uint64(n)}
}

func reference(o *Object) Argument {
	if o == nil {
		return Argument{form: nullForm}
	}
	return Argument{form: objectForm, ref: o}
}

func primitives(kind classfile.Kind, first unsafe.Pointer, length int) Argument {
	return Argument{form: primitivesForm, kind: kind, data: unsafe.String((*byte)(first), length*kind.Size())}
}

// KindOf is the Java primitive that is laid out as a Go type is, or zero.
func KindOf(goType reflect.Type) classfile.Kind {
	switch goType.Kind() {
	case reflect.Bool:
		return classfile.Boolean
	case reflect.Int8, reflect.Uint8:
		return classfile.Byte
	case reflect.Uint16:
		return classfile.Char
	case reflect.Int16:
		return classfile.Short
	case reflect.Int32:
		return classfile.Int
	case reflect.Int64:
		return classfile.Long
	case reflect.Float32:
		return classfile.Float
	case reflect.Float64:
		return classfile.Double
	default:
		return 0
	}
}

// isSized reports whether a Go kind is an integer whose Java type depends on its value.
func isSized(k reflect.Kind) bool {
	return k == reflect.Int || k == reflect.Uint || k == reflect.Uint32 || k == reflect.Uint64
}

// ArgumentOf sorts a value.
func ArgumentOf(value any) Argument {
	switch v := value.(type) {
	case nil:
		return Argument{form: nullForm}
	case int:
		return integer(int64(v))
	case int32:
		return primitive(classfile.Int, object.Int(v))
	case string:
		return Argument{form: textForm, data: v}
	case *Object:
		return reference(v)
	case holder:
		if isNilPointer(value) {
			return Argument{form: absentForm}
		}
		return reference(v.held())
	case time.Time, time.Duration, *big.Int, *big.Rat, *big.Float:
		if isNilPointer(value) {
			return Argument{form: absentForm}
		}
		return Argument{form: libraryForm, ref: value}
	case map[string]any:
		if isMethods(v) {
			return Argument{form: methodsForm, ref: value}
		}
	case io.Reader, io.Writer:
		if isNilPointer(value) {
			return Argument{form: nullForm}
		}
		return Argument{form: peerForm, ref: value}
	}
	return argumentByKind(value)
}

func isNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// isMethods reports whether a map holds a function, and so is meant to implement something.
func isMethods(m map[string]any) bool {
	for _, v := range m {
		if reflect.ValueOf(v).Kind() == reflect.Func {
			return true
		}
	}
	return false
}

func argumentByKind(value any) Argument {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Bool:
		return primitive(classfile.Boolean, object.Bool(v.Bool()))
	case reflect.Int8, reflect.Int16, reflect.Int32:
		return primitive(KindOf(v.Type()), object.Int(int32(v.Int())))
	case reflect.Uint8:
		return Argument{form: uint8Form, kind: classfile.Byte, bits: v.Uint()}
	case reflect.Uint16:
		return primitive(classfile.Char, object.Int(int32(v.Uint())))
	case reflect.Int64:
		return primitive(classfile.Long, object.Long(v.Int()))
	case reflect.Int:
		return integer(v.Int())
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		if v.Uint() > math.MaxInt64 {
			return Argument{form: libraryForm, ref: new(big.Int).SetUint64(v.Uint())}
		}
		return integer(int64(v.Uint()))
	case reflect.Float32:
		return primitive(classfile.Float, object.Float(float32(v.Float())))
	case reflect.Float64:
		return primitive(classfile.Double, object.Double(v.Float()))
	case reflect.String:
		if _, isNamed := value.(Named); isNamed {
			return Argument{form: namedForm, data: v.String(), ref: value}
		}
		return Argument{form: textForm, data: v.String()}
	case reflect.Slice:
		if kind := KindOf(v.Type().Elem()); kind != 0 && v.Type().Elem() != durationType {
			return primitives(kind, v.UnsafePointer(), v.Len())
		}
		return Argument{form: sliceForm, kind: kindOfInts(v), ref: value}
	case reflect.Map:
		return Argument{form: mapForm, ref: value}
	case reflect.Pointer:
		if v.IsNil() {
			return Argument{form: absentForm}
		}
		if k := v.Elem().Kind(); k != reflect.Pointer && k != reflect.Interface { // which might lead in a circle
			if target := ArgumentOf(v.Elem().Interface()); target.form != unfitForm {
				return target
			}
		}
	case reflect.Func:
		if v.IsNil() {
			return Argument{form: nullForm}
		}
		if v.Type().CanSeq() && v.Type().PkgPath() == "iter" {
			return Argument{form: sequenceForm, ref: value}
		}
		return Argument{form: peerForm, ref: value}
	}
	return Argument{ref: value}
}

// as converts a primitive to a kind, if that loses nothing that Java cares about.
func (a *Argument) as(kind classfile.Kind) (object.Value, bool) {
	v := object.Value{Bits: a.bits, Wide: a.kind.Slots() == 2}
	n := v.Int()
	switch {
	case a.form == uint8Form && kind == classfile.Byte:
		return object.Int(int32(int8(n))), true
	case a.form == uint8Form && kind == classfile.Char:
		return v, true
	case a.form != intForm || a.kind != classfile.Int:
	case kind == classfile.Byte && n == int32(int8(n)), kind == classfile.Short && n == int32(int16(n)), kind == classfile.Char && n == int32(uint16(n)):
		return v, true
	}
	return v.Widen(a.kind, kind)
}

// boxKind is the kind of box that a primitive takes where any object would do.
func (a *Argument) boxKind() classfile.Kind {
	if a.form == uint8Form {
		return classfile.Int
	}
	return a.kind
}
