package bromo

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// As copies an object into a Go type: an array into a slice, at any depth; a String into a string; a box into any
// number that it widens to, or an int. An element may also be an *Object, or an any. Null is a nil slice or an empty string.
func As[T any](ctx context.Context, o *Object) (result T, err error) {
	into := reflect.ValueOf(&result).Elem()
	if o == nil {
		return result, decodeNull(into)
	}
	err = o.with(ctx, func(t *thread, self object.Handle) error {
		return o.vm.decode(t, self.Value(), classfile.Reference, into, 0)
	})
	return result, err
}

// toGo converts a result to the Go type that stands for it.
func (vm *VM) toGo(v object.Value, kind classfile.Kind) any {
	if kind == classfile.Reference {
		o := v.Handle.Get()
		if o.IsNull() {
			return nil
		}
		if isString(o) {
			return o.Text()
		}
		if v, kind = vm.boxes.open(o); kind == classfile.Reference {
			return vm.newObject(o)
		}
	}
	switch kind {
	case classfile.Boolean:
		return v.Bool()
	case classfile.Byte:
		return int8(v.Int())
	case classfile.Char:
		return uint16(v.Int())
	case classfile.Short:
		return int16(v.Int())
	case classfile.Int:
		return v.Int()
	case classfile.Long:
		return v.Long()
	case classfile.Float:
		return v.Float()
	case classfile.Double:
		return v.Double()
	default:
		return nil
	}
}

func isString(o object.Object) bool {
	return o.Class() == object.GlobalsOf(arena.BaseOf(o.Class())).Classes.String.Get()
}

// decodes reports whether a Go type can hold some values of a Java kind.
func decodes(kind classfile.Kind, into reflect.Type) bool {
	switch k := into.Kind(); {
	case k == reflect.Interface:
		return into.NumMethod() == 0
	case k == reflect.Int:
		return kind == classfile.Reference || object.Widens(kind, classfile.Long)
	case kindOf(k) != 0:
		return kind == classfile.Reference || object.Widens(kind, kindOf(k))
	default:
		return kind == classfile.Reference && (k == reflect.String || k == reflect.Slice || into == reflect.TypeFor[*Object]())
	}
}

func decodeNull(into reflect.Value) error {
	if k := into.Kind(); k == reflect.Int || kindOf(k) != 0 || !decodes(classfile.Reference, into.Type()) {
		return mismatch(fmt.Sprintf("cannot use null as Go's %v", into.Type()))
	}
	return nil
}

// decode stores a Java value in a Go variable that is zero. It neither allocates in Java nor calls it.
func (vm *VM) decode(t *thread, v object.Value, kind classfile.Kind, into reflect.Value, depth int) error {
	o, k := v.Handle.Get(), into.Kind()
	switch {
	case !decodes(kind, into.Type()):
	case kind == classfile.Reference && o.IsNull():
		return decodeNull(into)
	case k == reflect.Interface:
		if natural := vm.toGo(v, kind); natural != nil {
			into.Set(reflect.ValueOf(natural))
		}
		return nil
	case k == reflect.Pointer:
		into.Set(reflect.ValueOf(vm.newObject(o)))
		return nil
	case k == reflect.String:
		if isString(o) {
			into.SetString(o.Text())
			return nil
		}
	case k == reflect.Slice:
		if o.Class().IsArray() {
			return vm.decodeArray(t, v.Handle, into, depth)
		}
	default:
		from, to := kind, kindOf(k)
		if kind == classfile.Reference {
			v, from = vm.boxes.open(o)
		}
		if k == reflect.Int {
			to = classfile.Long
		}
		if wide, ok := v.Widen(from, to); ok {
			// A slot holds a narrow value in its first bytes.
			size := into.Type().Size()
			copy(unsafe.Slice((*byte)(into.Addr().UnsafePointer()), size), unsafe.Slice((*byte)(unsafe.Pointer(&wide.Bits)), size))
			return nil
		}
	}
	from := kind.String()
	if kind == classfile.Reference {
		from = describeObject(o)
	}
	return mismatch(fmt.Sprintf("cannot use %s as Go's %v", from, into.Type()))
}
