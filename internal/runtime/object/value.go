package object

import (
	"math"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// Value is an argument or result of a call into Java. A descriptor says which kind it is.
// The zero Value is null, false and the int zero.
type Value struct {
	// Bits is a primitive as a stack slot holds it: anything but a long or double is in the low half, as an int.
	Bits   uint64
	Handle Handle
	Wide   bool // a long or double, which takes two slots
}

// Value passes h to Java.
func (h Handle) Value() Value { return Value{Handle: h} }

// Int passes an int, short, char or byte to Java.
func Int(v int32) Value { return Value{Bits: uint64(uint32(v))} }

// Long passes a long to Java.
func Long(v int64) Value { return Value{Bits: uint64(v), Wide: true} }

// Float passes a float to Java.
func Float(v float32) Value { return Value{Bits: uint64(math.Float32bits(v))} }

// Double passes a double to Java.
func Double(v float64) Value { return Value{Bits: math.Float64bits(v), Wide: true} }

// Bool passes a boolean to Java.
func Bool(v bool) Value {
	if v {
		return Int(1)
	}
	return Int(0)
}

// Int reads an int, short, char or byte.
func (v Value) Int() int32 { return int32(v.Bits) }

// Long reads a long.
func (v Value) Long() int64 { return int64(v.Bits) }

// Float reads a float.
func (v Value) Float() float32 { return math.Float32frombits(uint32(v.Bits)) }

// Double reads a double.
func (v Value) Double() float64 { return math.Float64frombits(v.Bits) }

// Bool reads a boolean.
func (v Value) Bool() bool { return v.Int() != 0 }

// Load reads a primitive of the given kind from a field, or at any byte offset of an array.
func (o Object) Load(at uint64, kind classfile.Kind) Value {
	switch p := o.base.At(o.ref.Offset() + at); kind {
	case classfile.Boolean, classfile.Byte:
		return Int(int32(*(*int8)(p)))
	case classfile.Char:
		return Int(int32(*(*uint16)(p)))
	case classfile.Short:
		return Int(int32(*(*int16)(p)))
	case classfile.Int, classfile.Float:
		return Int(*(*int32)(p))
	default:
		return Long(*(*int64)(p))
	}
}

// Store is the reverse of Load.
func (o Object) Store(at uint64, kind classfile.Kind, v Value) {
	switch p := o.base.At(o.ref.Offset() + at); kind.Size() {
	case 1:
		*(*uint8)(p) = uint8(v.Bits)
	case 2:
		*(*uint16)(p) = uint16(v.Bits)
	case 4:
		*(*uint32)(p) = uint32(v.Bits)
	default:
		*(*uint64)(p) = v.Bits
	}
}

// Widen applies an identity or widening primitive conversion (JLS 5.1.2), if there is one.
func (v Value) Widen(from, to classfile.Kind) (Value, bool) {
	switch {
	case from == to:
		return v, true
	case !Widens(from, to):
		return Value{}, false
	case from == classfile.Float:
		return Double(float64(v.Float())), true
	}
	n := int64(v.Int())
	if from == classfile.Long {
		n = v.Long()
	}
	switch to {
	case classfile.Long:
		return Long(n), true
	case classfile.Float:
		return Float(float32(n)), true
	case classfile.Double:
		return Double(float64(n)), true
	default:
		return v, true
	}
}

// Widens reports whether one primitive kind is a subtype of another (JLS 4.10.1).
func Widens(from, to classfile.Kind) bool {
	for from != to {
		switch from {
		case classfile.Byte:
			from = classfile.Short
		case classfile.Short, classfile.Char:
			from = classfile.Int
		case classfile.Int:
			from = classfile.Long
		case classfile.Long:
			from = classfile.Float
		case classfile.Float:
			from = classfile.Double
		default:
			return false
		}
	}
	return true
}
