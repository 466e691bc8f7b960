package channel

// What only the class library of Windows has.

import (
	"math"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	fileDispatcher     = "sun/nio/ch/FileDispatcherImpl"
	synchronousMapping = 0
	mappingNeedsFile   = true
)

func registerOwn(r *binding.Registry) {
	registerSelectors(r.Class("sun/nio/ch/WEPoll"))
	registerPorts(r)
	r.Class("sun/nio/ch/SocketDispatcher").Bind("close0", "(I)V", binding.Proc1(closeFD))
	r.Class("sun/nio/ch/FileKey").Bind("init", "("+fileDescriptor+"[I)V", binding.Proc2(func(e *binding.Env, descriptor, into object.Handle) error {
		stat, err := ask(e, descriptor, e.Host.Files.Fstat)
		copy(object.Elements[int32](into.Get()), []int32{int32(stat.Device), int32(stat.Inode >> 32), int32(stat.Inode)})
		return err
	}))

	c, d := r.Class(fileDispatcher), dispatcher{oscall.IOException, oscall.IOException}
	d.registerReads(c)
	c.Bind("write0", "("+fileDescriptor+"JIZ)I", binding.Func4(mayAppend(d.write)))
	c.Bind("writev0", "("+fileDescriptor+"JIZ)J", binding.Func4(mayAppend(d.gather)))
	c.Bind("close0", "("+fileDescriptor+")V", binding.Proc1(func(e *binding.Env, descriptor object.Handle) error {
		return closeFD(e, int32(oscall.FD(descriptor.Get())))
	}))
	c.Bind("duplicateHandle", "(J)J", binding.Func1(func(e *binding.Env, fd int64) (int64, error) {
		twin, err := oscall.Call(e, func() (host.FD, error) { return e.Host.Descriptors.Dup(host.FD(fd)) })
		return int64(twin), oscall.IOException(err)
	}))
	c.Bind("setDirect0", "("+fileDescriptor+"Ljava/nio/CharBuffer;)I", binding.Func2(func(*binding.Env, object.Handle, object.Handle) (int32, error) {
		return 0, throw.New(throw.IO, "Bromo cannot bypass the cache on Windows")
	}))
	// The JDK then copies through memory.
	c.Bind("maxDirectTransferSize0", "()I", oscall.Constant[int32](math.MaxInt32))
	c.Bind("transferTo0", "("+fileDescriptor+"JJ"+fileDescriptor+"Z)J", binding.Func5(
		func(*binding.Env, object.Handle, int64, int64, object.Handle, bool) (int64, error) {
			return oscall.UnsupportedCase, nil
		}))
}

// mayAppend serves a write that is told what elsewhere the opening is.
func mayAppend[T any](write func(*binding.Env, object.Handle, int64, int32) (T, error)) func(*binding.Env, object.Handle, int64, int32, bool) (T, error) {
	return func(e *binding.Env, descriptor object.Handle, address int64, length int32, appends bool) (T, error) {
		if appends {
			e.Host.Files.SetAppending(oscall.FD(descriptor.Get()))
		}
		return write(e, descriptor, address, length)
	}
}

// event is what a selector reports about a socket, in epoll's numbers.
type event struct {
	events uint32
	socket int64
}

// pollEvents gives poll's number for each bit of epoll's. Urgent data is never reported, so the JDK need not discard it.
var pollEvents = [...]int16{posix.POLLIN, 0, posix.POLLOUT, posix.POLLERR, posix.POLLHUP}

func registerSelectors(c binding.Binder) {
	c.Bind("eventSize", "()I", oscall.Constant(int32(unsafe.Sizeof(event{}))))
	c.Bind("eventsOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event{}.events))))
	c.Bind("dataOffset", "()I", oscall.Constant(int32(unsafe.Offsetof(event{}.socket))))
	c.Bind("create", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		fd, err := e.Host.Descriptors.NewSelector()
		return int64(fd), oscall.IOException(err)
	}))
	c.Bind("close", "(J)V", binding.Proc1(closeHandle))
	c.Bind("ctl", "(JIJI)I", binding.Func4(watch))
	c.Bind("wait", "(JJII)I", binding.Func4(selectReady))
}

func closeHandle(e *binding.Env, fd int64) error { return closeFD(e, int32(fd)) }

// watch need not know whether the JDK adds, changes or removes a socket: the events tell.
func watch(e *binding.Env, selector int64, _ int32, socket int64, events int32) (int32, error) {
	var wanted int16
	for bit, number := range pollEvents {
		if events&(1<<bit) != 0 {
			wanted |= number
		}
	}
	isOnce := events < 0
	return int32(host.Errno(oscall.Do(e, func() error { return e.Host.Descriptors.Watch(host.FD(selector), host.FD(socket), wanted, isOnce) }))), nil
}

func selectReady(e *binding.Env, selector, array int64, capacity, timeout int32) (int32, error) {
	caller := e.Caller()
	ready, err := oscall.Call(e, func() ([]fdtable.PollFD, error) {
		return e.Host.Descriptors.Select(caller, host.FD(selector), int(capacity), oscall.Timeout(int64(timeout)))
	})
	events := arrayAt[event](e, array, capacity)
	for i, fd := range ready {
		events[i] = event{socket: int64(fd.FD)}
		for bit, number := range pollEvents {
			if fd.Ready&number != 0 {
				events[i].events |= 1 << bit
			}
		}
	}
	return oscall.Status[int32](len(ready), err, oscall.IOException)
}
