package binding

import (
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// FuncOf adapts a native with too many parameters for a list, and a result. They are the fields of a struct, in order.
func FuncOf[Parameters any, R Result](f func(*Env, *Parameters) (R, error)) Function {
	return Function{func(e *Env, at frame.Address) error {
		result, err := f(e, gather[Parameters](e, at))
		return finish(e, result, err)
	}, reflect.TypeOf(f)}
}

// ProcOf is FuncOf with no result.
func ProcOf[Parameters any](f func(*Env, *Parameters) error) Function {
	return Function{func(e *Env, at frame.Address) error {
		return f(e, gather[Parameters](e, at))
	}, reflect.TypeOf(f)}
}

func gather[Parameters any](e *Env, at frame.Address) *Parameters {
	parameters := new(Parameters)
	fields := reflect.ValueOf(parameters).Elem()
	for i := range fields.NumField() {
		field := fields.Field(i)
		switch to := unsafe.Pointer(field.UnsafeAddr()); field.Type().Size() {
		case 1:
			*(*int8)(to) = next[int8](e, &at)
		case 2:
			*(*int16)(to) = next[int16](e, &at)
		case 4:
			*(*int32)(to) = next[int32](e, &at)
		case 8:
			*(*int64)(to) = next[int64](e, &at)
		default:
			*(*object.Handle)(to) = next[object.Handle](e, &at)
		}
	}
	return parameters
}

// parameters lists the function's parameter types, with those of FuncOf and ProcOf taken out of their struct.
func (f Function) parameters() (types []reflect.Type) {
	for in := range f.goType.Ins() {
		if len(types) == 0 || in.Kind() != reflect.Pointer {
			types = append(types, in)
			continue
		}
		for field := range in.Elem().Fields() {
			types = append(types, field.Type)
		}
	}
	return types
}
