//go:build linux || darwin || windows

// Package oscall holds what the natives that reach the operating system share.
//
// Reaches: Descriptors, Memory.
package oscall

import (
	"cmp"
	"errors"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// SocketException is the class of most failures of sockets.
const SocketException = "java/net/SocketException"

// Call runs f, which must not touch the Java heap, in the safe state. If the thread was interrupted from Go, a
// wait fails with fdtable.ErrCanceled, which Java sees as any other failure. Any other cancellation is a forced unwind.
func Call[T any](e *binding.Env, f func() (T, error)) (result T, err error) {
	e.Blocking(func() { result, err = f() })
	if err != nil {
		err = cmp.Or(e.AwaitExhaustion(), err)
	}
	if errors.Is(err, fdtable.ErrCanceled) && (e.Aborted() != nil || !e.FailsWait()) {
		err = cmp.Or[error](e.Aborted(), &throw.Unwind{Cause: err})
	}
	return result, err
}

// Do is Call for a function without a result.
func Do(e *binding.Env, f func() error) error {
	_, err := Call(e, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// Close closes a descriptor.
func Close(e *binding.Env, fd host.FD) error {
	return Do(e, func() error { return e.Host.Descriptors.Close(fd) })
}

// Exception turns a failure into an exception with the system's wording. Nil and a forced unwind stay as they are.
func Exception(class string, err error) error {
	if err == nil || throw.IsUnwind(err) {
		return err
	}
	return &throw.Error{Class: class, Message: host.Message(err)}
}

// IOException is Exception for java.io.IOException.
func IOException(err error) error { return Exception(throw.IO, err) }

// Succeeded serves the natives that answer a failure with false.
func Succeeded(err error) (bool, error) {
	if throw.IsUnwind(err) {
		return false, err
	}
	return err == nil, nil
}

// Constant is a static native without parameters whose answer is a fact about the system.
func Constant[T object.Primitive](value T) binding.Function {
	return binding.Func0(func(*binding.Env) (T, error) { return value, nil })
}

// SetFD writes a java.io.FileDescriptor.
func SetFD(descriptor object.Object, fd host.FD) {
	object.SetField(descriptor, known.FileDescriptorFD, int32(fd))
}

// Memory views off-heap memory by the address and length that Java passes.
func Memory(e *binding.Env, address int64, length int32) []byte {
	return e.Host.Memory.Bytes(host.Address(address), int(length))
}

// Timeout converts Java's milliseconds, where any negative number means none.
func Timeout(milliseconds int64) time.Duration {
	if milliseconds < 0 {
		return fdtable.Forever
	}
	return time.Duration(min(milliseconds, 1<<31-1)) * time.Millisecond
}

// NewArray makes a primitive array with the given elements.
func NewArray[T int32 | int64](e *binding.Env, elements ...T) (object.Object, error) {
	kind := classfile.Long
	if _, ok := any(elements).([]int32); ok {
		kind = classfile.Int
	}
	array, err := e.NewPrimitiveArray(kind, len(elements))
	if err == nil {
		copy(object.Elements[T](array), elements)
	}
	return array, err
}

// The results of sun.nio.ch.IOStatus.
const (
	EOF             = -1
	Unavailable     = -2
	Interrupted     = -3
	UnsupportedCase = -6
)

// Status reports a call that Java will try again as an IOStatus, and any other failure as an exception.
func Status[T int32 | int64](n int, err error, exception func(error) error) (T, error) {
	switch {
	case err == nil:
		return T(n), nil
	case errors.Is(err, posix.EAGAIN):
		return Unavailable, nil
	case errors.Is(err, posix.EINTR):
		return Interrupted, nil
	}
	return 0, exception(err)
}
