package channel

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What only macOS's class library has.

const synchronousMapping = 0

func registerQueues(r *binding.Registry) {
	var event fdtable.Kevent
	c := r.Class("sun/nio/ch/KQueue")
	c.Bind("keventSize", "()I", oscall.Constant(int32(unsafe.Sizeof(event))))
	c.Bind("identOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Ident))))
	c.Bind("filterOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Filter))))
	c.Bind("flagsOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Flags))))
	c.Bind("create", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return created(e.Host.Descriptors.KqueueCreate()) }))
	c.Bind("register", "(IIII)I", binding.Func4(kqueueRegister))
	c.Bind("poll", "(IJIJ)I", binding.Func4(kqueueWait))
}

func kqueueRegister(e *binding.Env, kqueue, fd, filter, flags int32) (int32, error) {
	err := oscall.Do(e, func() error {
		return e.Host.Descriptors.KqueueRegister(host.FD(kqueue), host.FD(fd), int16(filter), uint16(flags))
	})
	return int32(host.Errno(err)), nil
}

func kqueueWait(e *binding.Env, kqueue int32, array int64, capacity int32, timeout int64) (int32, error) {
	caller, events := e.Caller(), arrayAt[fdtable.Kevent](e, array, capacity)
	n, err := oscall.Call(e, func() (int, error) {
		return e.Host.Descriptors.KqueueWait(caller, host.FD(kqueue), events, oscall.Timeout(timeout))
	})
	return oscall.Status[int32](n, err, oscall.IOException)
}

func registerOwnFiles(c binding.Binder) {
	c.Bind("force0", "("+fileDescriptor+"Z)I", binding.Func2(func(e *binding.Env, descriptor object.Handle, _ bool) (int32, error) {
		return ask(e, descriptor, func(fd host.FD) (int32, error) { return 0, e.Host.Files.SyncFully(fd) })
	}))
	// The JDK then copies through memory.
	c.Bind("transferTo0", "("+fileDescriptor+"JJ"+fileDescriptor+"Z)J", binding.Func5(
		func(*binding.Env, object.Handle, int64, int64, object.Handle, bool) (int64, error) {
			return oscall.UnsupportedCase, nil
		}))
}
