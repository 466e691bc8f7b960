// Package desktop implements the natives of java.desktop that need no display: drawing, filters, fonts, JPEG and colour.
//
// The work is done by packages raster, filter, font, jpeg and icc, which know nothing of the VM. Here are the adapters.
// Pixels are used in place, in the Java heap, so a long operation pauses now and then to let a collection or a
// cancellation through, and looks up its arrays again afterwards.
//
// Reaches: Environment, Files, Memory.
package desktop

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type (
	env    = binding.Env
	handle = object.Handle
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	observeImageCache(r)
	r.Defer(bindAll)
}

func bindAll(r *binding.Registry) {
	registerHeadless(r)
	new(painter).register(r)
	registerFilters(r)
	registerToolkitImages(r)
	new(colours).register(r)
	new(readers).register(r)
	new(writers).register(r)
	new(scalers).register(r)
	new(faces).register(r)
	if known.HasX11 {
		registerFontFiles(r)
	}
}

// pause lets a collection through, and returns the error that ends a cancelled thread.
func pause(e *env) error {
	e.Yield()
	return e.Aborted()
}

// checkSize refuses a buffer that is out of all proportion to the VM. A small heap still allows the usual ones.
func checkSize(e *env, bytes int64, purpose string) error {
	const always = 256 << 20
	limit := max(int64(e.Heap().Total().Max), always)
	if bytes < 0 || bytes > limit {
		return throw.New(throw.OutOfMemory, "%s needs %d MiB outside the heap, and the limit is %d MiB", purpose, bytes>>20, limit>>20)
	}
	return nil
}

// allocate takes zeroed memory from the VM's off-heap memory, where it counts against the VM's limits and ends with the VM.
func allocate(e *env, bytes int64, purpose string) (host.Address, error) {
	if err := checkSize(e, bytes, purpose); err != nil {
		return 0, err
	}
	at := e.Host.Memory.Allocate(max(bytes, 1))
	if at == 0 {
		return 0, throw.New(throw.OutOfMemory, "no room outside the heap for %s", purpose)
	}
	clear(e.Host.Memory.Bytes(at, int(bytes)))
	return at, nil
}

// offHeap views a record, which must hold no Go pointer, in off-heap memory.
func offHeap[T any](e *env, at int64) *T {
	var record T
	return (*T)(unsafe.Pointer(unsafe.SliceData(e.Host.Memory.Bytes(host.Address(at), int(unsafe.Sizeof(record))))))
}

// recast views the memory of a slice as elements of another type.
func recast[To, From any](s []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// elements views an array, and is nil for null.
func elements[T object.Primitive | byte](array handle) []T {
	if array.IsNull() {
		return nil
	}
	return object.Elements[T](array.Get())
}

// arrayBytes views an array of bytes, shorts or ints as bytes.
func arrayBytes(array object.Object) []byte {
	switch array.Class().Name() {
	case "[I":
		return recast[byte](object.Elements[int32](array))
	case "[S":
		return recast[byte](object.Elements[int16](array))
	}
	return object.Elements[byte](array)
}

func intField(o object.Object, f known.Field) int32 { return object.GetField[int32](o, f) }

func ints(values ...int) []object.Value {
	list := make([]object.Value, len(values))
	for i, v := range values {
		list[i] = object.Int(int32(v))
	}
	return list
}

func floats(values ...float32) []object.Value {
	list := make([]object.Value, len(values))
	for i, v := range values {
		list[i] = object.Float(v)
	}
	return list
}

func constant[T binding.Result](v T) binding.Function {
	return binding.Func0(func(*env) (T, error) { return v, nil })
}

// got turns a new object into a native's result.
func got(h handle, err error) (object.Object, error) {
	if err != nil {
		return object.Object{}, err
	}
	return h.Get(), nil
}
