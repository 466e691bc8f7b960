//go:build linux || darwin

package niofs

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const dispatcher = "sun/nio/fs/UnixNativeDispatcher"

// Register binds the package's natives.
func Register(r *binding.Registry) {
	c := r.Class(dispatcher)
	c.Bind("init", "()I", binding.Func0(capabilities))
	c.Bind("strerror", "(I)[B", binding.Func1(func(e *binding.Env, errno int32) (object.Object, error) {
		return e.NewBytes([]byte(host.Message(unix.Errno(errno))))
	}))
	registerFiles(c)
	registerAttributes(c)
	registerAccounts(c)
	registerMounts(r)
	registerOwn(r)
	r.Class("sun/nio/fs/UnixFileSystem").Bind("bufferedCopy0", "(IIJIJ)V", binding.Proc5(copyThroughBuffer))
}

func capabilities(e *binding.Env) (int32, error) {
	const openat, extendedAttributes, birthTime = 1 << 1, 1 << 3, 1 << 16
	if e.Globals.JDK == known.JDK21 {
		const futimes, futimens, lutimes, extendedAttributes = 1 << 2, 1 << 3, 1 << 4, 1 << 5
		return openat | futimes | futimens | lutimes | extendedAttributes | birthTime, nil
	}
	return openat | extendedAttributes | birthTime, nil
}

// exception turns a failure into a UnixException.
func exception(e *binding.Env, err error) error {
	if err == nil || throw.IsUnwind(err) {
		return err
	}
	return e.Throw("sun/nio/fs/UnixException", "(I)V", object.Int(int32(host.Errno(err))))
}

func do(e *binding.Env, f func() error) error { return exception(e, oscall.Do(e, f)) }

// number is do for a call that returns a count or a descriptor.
func number[T int | host.FD](e *binding.Env, f func() (T, error)) (int32, error) {
	n, err := oscall.Call(e, f)
	return int32(n), exception(e, err)
}

// text is do for a call that returns a name, which Java gets as bytes; the empty one is null.
func text(e *binding.Env, f func() (string, error)) (object.Object, error) {
	name, err := oscall.Call(e, f)
	if err != nil || name == "" {
		return object.Object{}, exception(e, err)
	}
	return e.NewBytes([]byte(name))
}

func cString(e *binding.Env, address int64) string {
	return e.Host.Memory.CString(host.Address(address))
}
