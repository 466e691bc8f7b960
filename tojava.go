package bromo

import (
	"context"
	"fmt"
	"io"
	"math"
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// ValueOf converts a Go value to an object of a class, as if it were assigned to a variable of that type. It keeps
// an array that Java is to fill, or gives a Go function or stream an identity:
//
//	vm.ValueOf(ctx, "byte[]", data)
//	vm.ValueOf(ctx, "java.lang.Runnable", func() { ... })
//	vm.ValueOf(ctx, "java.util.Iterator", map[string]any{"hasNext": hasNext, "next": next})
//	vm.ValueOf(ctx, "java.io.InputStream", reader)
func (vm *VM) ValueOf(ctx context.Context, class string, value any) (made *Object, err error) {
	err = vm.pool.Do(ctx, func(t *thread) error {
		c, err := vm.findClass(t, class)
		if err != nil {
			return err
		}
		if c.IsPrimitive() {
			return fmt.Errorf("bromo: %s is not a class of objects", class)
		}
		a := argumentOf(value)
		v, err := vm.toJava(t, &a, c, 0)
		if err == nil {
			made = vm.newObject(v.Handle.Get())
		}
		return err
	})
	return made, err
}

// form sorts Go values by how they reach Java.
type form uint8

const (
	unfitForm      form = iota // ref
	nullForm                   //
	primitiveForm              // kind and bits
	intForm                    // likewise, of a Go int, which narrows as a constant does
	textForm                   // data
	objectForm                 // ref, a *Object
	primitivesForm             // data views the memory of a slice, whose elements are of kind
	sliceForm                  // ref; kind is that of any ints in it
	functionForm               // ref
	methodsForm                // ref, a map[string]any
	streamForm                 // ref
)

// argument is a Go value on its way into Java, in a form that needs no allocation.
type argument struct {
	form form
	kind classfile.Kind
	bits uint64
	data string
	ref  any
}

// mismatch says that a value does not fit a type.
type mismatch string

func (m mismatch) Error() string { return "bromo: " + string(m) }

func primitive(kind classfile.Kind, v object.Value) argument {
	return argument{form: primitiveForm, kind: kind, bits: v.Bits}
}

func integer(n int64) argument {
	if n == int64(int32(n)) {
		return argument{form: intForm, kind: classfile.Int, bits: object.Int(int32(n)).Bits}
	}
	return argument{form: intForm, kind: classfile.Long, bits: uint64(n)}
}

func reference(o *Object) argument {
	if o == nil {
		return argument{form: nullForm}
	}
	return argument{form: objectForm, ref: o}
}

func primitives(kind classfile.Kind, first unsafe.Pointer, length int) argument {
	return argument{form: primitivesForm, kind: kind, data: unsafe.String((*byte)(first), length*kind.Size())}
}

// kindOf is the Java primitive that is laid out as a Go kind is, or zero.
func kindOf(k reflect.Kind) classfile.Kind {
	switch k {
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

func argumentOf(value any) argument {
	switch v := value.(type) {
	case nil:
		return argument{form: nullForm}
	case int:
		return integer(int64(v))
	case int32:
		return primitive(classfile.Int, object.Int(v))
	case string:
		return argument{form: textForm, data: v}
	case *Object:
		return reference(v)
	case map[string]any:
		return argument{form: methodsForm, ref: value}
	case io.Reader, io.Writer:
		if r := reflect.ValueOf(value); r.Kind() == reflect.Pointer && r.IsNil() {
			return argument{form: nullForm}
		}
		return argument{form: streamForm, ref: value}
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Bool:
		return primitive(classfile.Boolean, object.Bool(v.Bool()))
	case reflect.Int8, reflect.Int16, reflect.Int32:
		return primitive(kindOf(v.Kind()), object.Int(int32(v.Int())))
	case reflect.Uint8:
		return primitive(classfile.Byte, object.Int(int32(int8(v.Uint()))))
	case reflect.Uint16:
		return primitive(classfile.Char, object.Int(int32(v.Uint())))
	case reflect.Int64:
		return primitive(classfile.Long, object.Long(v.Int()))
	case reflect.Int:
		return integer(v.Int())
	case reflect.Float32:
		return primitive(classfile.Float, object.Float(float32(v.Float())))
	case reflect.Float64:
		return primitive(classfile.Double, object.Double(v.Float()))
	case reflect.String:
		return argument{form: textForm, data: v.String()}
	case reflect.Slice:
		if kind := kindOf(v.Type().Elem().Kind()); kind != 0 {
			return primitives(kind, v.UnsafePointer(), v.Len())
		}
		return argument{form: sliceForm, kind: kindOfInts(v), ref: value}
	case reflect.Func:
		if v.IsNil() {
			return argument{form: nullForm}
		}
		return argument{form: functionForm, ref: value}
	}
	return argument{ref: value}
}

// toJava converts as an assignment does (JLS 5.2). Depth counts the slices around the value.
func (vm *VM) toJava(t *thread, a *argument, to *object.Class, depth int) (object.Value, error) {
	var h object.Handle
	var err error
	switch a.form {
	case nullForm:
		if !to.IsPrimitive() {
			return object.Value{}, nil
		}
	case primitiveForm, intForm:
		kind := to.Kind
		if kind == classfile.Reference {
			if kind = vm.boxes.kindOf(to); kind == classfile.Reference {
				kind = a.kind
			}
		}
		v, ok := a.as(kind)
		if ok && to.IsPrimitive() {
			return v, nil
		}
		if ok {
			v, err = t.Calls.Invoke(t.Thread, vm.boxes.of(kind).valueOf, v)
			h = v.Handle
		}
	case textForm:
		h, err = t.Keep(t.NewString(a.data))
	case objectForm:
		if h, err = vm.handle(t, a.ref.(*Object)); err == nil && to.IsPrimitive() {
			if v, kind := vm.boxes.open(h.Get()); object.Widens(kind, to.Kind) {
				v, _ = v.Widen(kind, to.Kind)
				return v, nil
			}
		}
	case primitivesForm:
		if h, err = t.Keep(t.NewPrimitiveArray(a.kind, len(a.data)/a.kind.Size())); err == nil {
			copy(h.Get().Bytes(), a.data)
		}
	case sliceForm:
		h, err = vm.sliceToJava(t, a, to, depth)
	case functionForm, methodsForm:
		h, err = vm.implement(t, to, a.ref)
	case streamForm:
		h, err = vm.adapt(t, to, a.ref)
	}
	if err == nil && !h.Get().IsInstanceOf(to) {
		err = mismatch(fmt.Sprintf("cannot use %s as %s", vm.describeArgument(t, a), to.SourceName()))
	}
	return h.Value(), err
}

// as converts a primitive to a kind, if that loses nothing that Java cares about.
func (a *argument) as(kind classfile.Kind) (object.Value, bool) {
	v := object.Value{Bits: a.bits, Wide: a.kind.Slots() == 2}
	if n := v.Int(); a.form == intForm && a.kind == classfile.Int && (kind == classfile.Byte && n == int32(int8(n)) ||
		kind == classfile.Short && n == int32(int16(n)) || kind == classfile.Char && 0 <= n && n <= math.MaxUint16) {
		return v, true
	}
	return v.Widen(a.kind, kind)
}
