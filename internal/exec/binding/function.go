package binding

//go:generate go run ./gen

import (
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Function is a Go function that can stand for a native method.
type Function struct {
	// Call reads the arguments from the first one's slot down, and leaves the result in the thread's block.
	Call   func(e *Env, first frame.Address) error
	goType reflect.Type
}

// Parameter is the type of a native's parameter.
type Parameter interface {
	object.Primitive | object.Handle
}

// Result is the type of a native's result.
type Result interface {
	object.Primitive | object.Object
}

// The adapters tell kinds apart by size, which is a constant in each instantiation, so no test is left at run time.
// A reference's handle is its argument slot, which the collector knows from the method's descriptor.

func next[T Parameter](e *Env, at *frame.Address) (v T) {
	slot := *at
	switch size := unsafe.Sizeof(v); {
	case size == unsafe.Sizeof(object.Handle{}):
		*at -= object.SlotSize
		*(*object.Handle)(unsafe.Pointer(&v)) = object.HandleAt(e.Range(), frame.At[object.Ref](slot))
		return v
	case size == 8:
		*at -= 2 * object.SlotSize
		return *frame.At[T](slot - object.SlotSize)
	default:
		*at -= object.SlotSize
		return *frame.At[T](slot)
	}
}

func finish[T Result](e *Env, v T, err error) error {
	if err != nil {
		return err
	}
	switch p, size := unsafe.Pointer(&v), unsafe.Sizeof(v); {
	case size == unsafe.Sizeof(object.Object{}):
		e.VMResult = (*object.Object)(p).Ref()
	case size == 8:
		e.Result = *(*uint64)(p)
	case size == 4:
		e.Result = uint64(*(*uint32)(p))
	case size == 2:
		if _, signed := any(v).(int16); signed {
			e.Result = uint64(uint32(*(*int16)(p)))
		} else {
			e.Result = uint64(*(*uint16)(p))
		}
	default:
		e.Result = uint64(uint32(*(*int8)(p)))
	}
	return nil
}

// NextValue reads an argument whose kind is known only at run time, and steps to the next.
func NextValue(e *Env, at *frame.Address, kind classfile.Kind) object.Value {
	switch kind {
	case classfile.Reference:
		return next[object.Handle](e, at).Value()
	case classfile.Long, classfile.Double:
		return object.Long(next[int64](e, at))
	default:
		return object.Int(next[int32](e, at))
	}
}
