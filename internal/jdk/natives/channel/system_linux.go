package channel

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What only Linux's class library has.

const synchronousMapping = unix.MAP_SYNC | unix.MAP_SHARED_VALIDATE

func registerQueues(r *binding.Registry) {
	var event unix.EpollEvent
	c := r.Class("sun/nio/ch/EPoll")
	c.Bind("eventSize", "()I", oscall.Constant(int32(unsafe.Sizeof(event))))
	c.Bind("eventsOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Events))))
	c.Bind("dataOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Fd))))
	c.Bind("create", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return created(e.Host.Descriptors.EpollCreate()) }))
	c.Bind("ctl", "(IIII)I", binding.Func4(epollControl))
	c.Bind("wait", "(IJII)I", binding.Func4(epollWait))

	c = r.Class("sun/nio/ch/EventFD")
	c.Bind("eventfd0", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return created(e.Host.Descriptors.EventFD()) }))
	c.Bind("set0", "(I)I", binding.Func1(func(e *binding.Env, fd int32) (int32, error) {
		return post(e, fd, binary.NativeEndian.AppendUint64(nil, 1))
	}))
}

func registerOwnFiles(c binding.Binder) {
	c.Setup("init0")
	c.Bind("transferTo0", "("+fileDescriptor+"JJ"+fileDescriptor+"Z)J", binding.Func5(transferTo))
	c.Bind("transferFrom0", "("+fileDescriptor+fileDescriptor+"JJZ)J", binding.Func5(transferFrom))
}

func epollControl(e *binding.Env, epoll, op, fd, events int32) (int32, error) {
	err := oscall.Do(e, func() error {
		return e.Host.Descriptors.EpollControl(host.FD(epoll), int(op), host.FD(fd), uint32(events))
	})
	return int32(host.Errno(err)), nil
}

func epollWait(e *binding.Env, epoll int32, array int64, capacity, timeout int32) (int32, error) {
	caller := e.Caller()
	events := arrayAt[unix.EpollEvent](e, array, capacity)
	n, err := oscall.Call(e, func() (int, error) {
		return e.Host.Descriptors.EpollWait(caller, host.FD(epoll), events, oscall.Timeout(int64(timeout)))
	})
	return oscall.Status[int32](n, err, oscall.IOException)
}

func transferTo(e *binding.Env, source object.Handle, position, count int64, target object.Handle, _ bool) (int64, error) {
	from, to, caller := oscall.FD(source.Get()), oscall.FD(target.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Files.SendFile(caller, to, from, position, int(count)) })
	if errors.Is(err, errors.ErrUnsupported) {
		return oscall.UnsupportedCase, nil
	}
	return oscall.Status[int64](n, err, oscall.IOException)
}

func transferFrom(e *binding.Env, source, target object.Handle, position, count int64, appending bool) (int64, error) {
	if appending {
		return oscall.UnsupportedCase, nil
	}
	from, to := oscall.FD(source.Get()), oscall.FD(target.Get())
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Files.CopyRange(to, &position, from, int(count)) })
	if errors.Is(err, errors.ErrUnsupported) {
		return oscall.UnsupportedCase, nil
	}
	return oscall.Status[int64](n, err, oscall.IOException)
}
