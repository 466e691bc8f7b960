//go:build linux

package channel

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
)

func registerSelectors(r *binding.Registry) {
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

	r.Class("sun/nio/ch/PollSelectorImpl").Bind("poll", "(JII)I", binding.Func3(poll))
}

func created(fd host.FD, err error) (int32, error) { return int32(fd), oscall.IOException(err) }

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

func poll(e *binding.Env, array int64, count, timeout int32) (int32, error) {
	caller := e.Caller()
	fds := arrayAt[fdtable.PollFD](e, array, count)
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Poll(caller, fds, oscall.Timeout(int64(timeout))) })
	return oscall.Status[int32](n, err, oscall.IOException)
}

// arrayAt views structures in off-heap memory.
func arrayAt[T any](e *binding.Env, address int64, count int32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(oscall.Memory(e, address, 1)))), count)
}
