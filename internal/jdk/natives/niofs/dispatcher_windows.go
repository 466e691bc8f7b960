package niofs

// The class library of Windows calls the system's functions almost as they are. A path is the address of UTF-16 text, a
// handle is a descriptor, and a failure is a WindowsException with the error's number.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	dispatcher = "sun/nio/fs/WindowsNativeDispatcher"
	aString    = "Ljava/lang/String;"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	c := r.Class(dispatcher)
	c.Setup("initIDs")
	c.Bind("FormatMessage", "(I)"+aString, binding.Func1(oscall.Describe))
	registerFiles(c)
	registerSearches(c)
	registerVolumes(c)
	registerWatches(c)
	registerRights(c)
	registerTokens(c)
	r.Class("sun/nio/fs/RegistryFileTypeDetector").Bind("queryStringValue", "(JJ)"+aString, binding.Func2(func(e *binding.Env, key, name int64) (object.Object, error) {
		return text(e, func() (string, error) { return e.Host.Machine.FileTypeValue(wide(e, key), wide(e, name)), nil })
	}))
}

func failure(e *binding.Env, err error) error {
	if err == nil || throw.IsUnwind(err) {
		return err
	}
	return e.Throw("sun/nio/fs/WindowsException", "(I)V", object.Int(int32(host.Errno(err))))
}

// call runs f in the safe state.
func call[T any](e *binding.Env, f func() (T, error)) (T, error) {
	result, err := oscall.Call(e, f)
	return result, failure(e, err)
}

func do(e *binding.Env, f func() error) error { return failure(e, oscall.Do(e, f)) }

// text is call for a String, which is null if it is empty.
func text(e *binding.Env, f func() (string, error)) (object.Object, error) {
	result, err := call(e, f)
	if err != nil || result == "" {
		return object.Object{}, err
	}
	return e.NewString(result)
}

func wide(e *binding.Env, address int64) string {
	return e.Host.Memory.WideString(host.Address(address))
}

func pointer(e *binding.Env, address int64) unsafe.Pointer {
	return e.Host.Memory.Pointer(host.Address(address))
}

// at views a structure in off-heap memory.
func at[T any](e *binding.Env, address int64) *T { return (*T)(pointer(e, address)) }
