package niofs

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerWatching(r *binding.Registry) {
	c := r.Class("sun/nio/fs/LinuxWatchService")
	c.Bind("eventSize", "()I", oscall.Constant[int32](unix.SizeofInotifyEvent))
	c.Bind("eventOffsets", "()[I", binding.Func0(eventOffsets))
	c.Bind("inotifyInit", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return number(e, e.Host.Files.NewWatcher) }))
	c.Bind("inotifyAddWatch", "(IJI)I", binding.Func3(addWatch))
	c.Bind("inotifyRmWatch", "(II)V", binding.Proc2(removeWatch))
	c.Bind("configureBlocking", "(IZ)V", binding.Proc2(func(e *binding.Env, fd int32, blocking bool) error {
		return exception(e, e.Host.Descriptors.SetBlocking(host.FD(fd), blocking))
	}))
	c.Bind("socketpair", "([I)V", binding.Proc1(socketPair))
	c.Bind("poll", "(II)I", binding.Func2(awaitEither))
}

func eventOffsets(e *binding.Env) (object.Object, error) {
	var event unix.InotifyEvent
	return oscall.NewArray(e, int32(unsafe.Offsetof(event.Wd)), int32(unsafe.Offsetof(event.Mask)),
		int32(unsafe.Offsetof(event.Cookie)), int32(unsafe.Offsetof(event.Len)), unix.SizeofInotifyEvent)
}

func addWatch(e *binding.Env, queue int32, path int64, mask int32) (int32, error) {
	return number(e, func() (int, error) { return e.Host.Files.Watch(host.FD(queue), cString(e, path), uint32(mask)) })
}

func removeWatch(e *binding.Env, queue, watch int32) error {
	return do(e, func() error { return e.Host.Files.Unwatch(host.FD(queue), int(watch)) })
}

func socketPair(e *binding.Env, into object.Handle) error {
	first, second, err := e.Host.Sockets.Pair()
	copy(object.Elements[int32](into.Get()), []int32{int32(first), int32(second)})
	return exception(e, err)
}

func awaitEither(e *binding.Env, first, second int32) (int32, error) {
	caller := e.Caller()
	fds := []fdtable.PollFD{{FD: host.FD(first), Events: unix.POLLIN}, {FD: host.FD(second), Events: unix.POLLIN}}
	return number(e, func() (int, error) { return e.Host.Descriptors.Poll(caller, fds, fdtable.Forever) })
}
