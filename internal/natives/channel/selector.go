//go:build linux

package channel

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/oscall"
)

func registerSelectors(r *native.Registry) {
	var event unix.EpollEvent
	c := r.Class("sun/nio/ch/EPoll")
	c.Bind("eventSize", "()I", oscall.Constant(int32(unsafe.Sizeof(event))))
	c.Bind("eventsOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Events))))
	c.Bind("dataOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event.Fd))))
	c.Bind("create", "()I", native.Func0(func(e *native.Env) (int32, error) { return created(e.Host.EpollCreate()) }))
	c.Bind("ctl", "(IIII)I", native.Func4(epollControl))
	c.Bind("wait", "(IJII)I", native.Func4(epollWait))

	c = r.Class("sun/nio/ch/EventFD")
	c.Bind("eventfd0", "()I", native.Func0(func(e *native.Env) (int32, error) { return created(e.Host.EventFD()) }))
	c.Bind("set0", "(I)I", native.Func1(func(e *native.Env, fd int32) (int32, error) {
		return post(e, fd, binary.NativeEndian.AppendUint64(nil, 1))
	}))

	r.Class("sun/nio/ch/PollSelectorImpl").Bind("poll", "(JII)I", native.Func3(poll))
}

func created(fd host.FD, err error) (int32, error) { return int32(fd), oscall.IOException(err) }

func epollControl(e *native.Env, epoll, op, fd, events int32) (int32, error) {
	err := oscall.Do(e, func() error { return e.Host.EpollControl(host.FD(epoll), int(op), host.FD(fd), uint32(events)) })
	return int32(host.Errno(err)), nil
}

func epollWait(e *native.Env, epoll int32, array int64, capacity, timeout int32) (int32, error) {
	caller := e.Caller()
	n, err := oscall.Call(e, func() (int, error) {
		return e.Host.EpollWait(caller, host.FD(epoll), host.Address(array), int(capacity), oscall.Timeout(int64(timeout)))
	})
	return oscall.Status[int32](n, err, oscall.IOException)
}

func poll(e *native.Env, array int64, count, timeout int32) (int32, error) {
	caller := e.Caller()
	memory := oscall.Memory(e, array, count*int32(unsafe.Sizeof(host.PollFD{})))
	fds := unsafe.Slice((*host.PollFD)(unsafe.Pointer(unsafe.SliceData(memory))), count)
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Poll(caller, fds, oscall.Timeout(int64(timeout))) })
	return oscall.Status[int32](n, err, oscall.IOException)
}
