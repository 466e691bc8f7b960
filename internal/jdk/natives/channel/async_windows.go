package channel

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Asynchronous channels. An operation is known by the address of an OVERLAPPED, which is only a number here.

func registerPorts(r *binding.Registry) {
	c := r.Class("sun/nio/ch/Iocp")
	c.Setup("initIDs")
	c.Bind("createIoCompletionPort", "(JJII)J", binding.Func4(func(e *binding.Env, fd, port int64, key, _ int32) (int64, error) {
		port, err := oscall.JoinPort(e, fd, port, int64(key))
		return port, oscall.IOException(err)
	}))
	c.Bind("close0", "(J)V", binding.Proc1(closeHandle))
	c.Bind("getQueuedCompletionStatus", "(JLsun/nio/ch/Iocp$CompletionStatus;)V", binding.Proc2(awaitCompletion))
	c.Bind("postQueuedCompletionStatus", "(JI)V", binding.Proc2(func(e *binding.Env, port int64, key int32) error {
		return oscall.IOException(e.Host.Descriptors.Post(host.FD(port), int64(key)))
	}))
	c.Bind("getErrorMessage", "(I)Ljava/lang/String;", binding.Func1(oscall.Describe))

	c = r.Class("sun/nio/ch/WindowsAsynchronousFileChannelImpl")
	c.Bind("readFile", "(JJIJJ)I", binding.Func5(func(e *binding.Env, fd, address int64, length int32, position, operation int64) (int32, error) {
		return oscall.Begin(e, func() error {
			return e.Host.Files.BeginRead(host.FD(fd), operation, oscall.Memory(e, address, length), position)
		})
	}))
	c.Bind("writeFile", "(JJIJJ)I", binding.Func5(func(e *binding.Env, fd, address int64, length int32, position, operation int64) (int32, error) {
		return oscall.Begin(e, func() error {
			return e.Host.Files.BeginWrite(host.FD(fd), operation, oscall.Memory(e, address, length), position)
		})
	}))
	c.Bind("lockFile", "(JJJZJ)I", binding.Func5(func(e *binding.Env, fd, start, length int64, shared bool, operation int64) (int32, error) {
		return oscall.Begin(e, func() error { return e.Host.Files.BeginLock(host.FD(fd), operation, lockType(shared), start, length) })
	}))

	c = r.Class("sun/nio/ch/WindowsAsynchronousSocketChannelImpl")
	c.Bind("read0", "(JIJJ)I", binding.Func4(func(e *binding.Env, fd int64, count int32, array, operation int64) (int32, error) {
		return oscall.Begin(e, func() error {
			return e.Host.Descriptors.BeginRead(host.FD(fd), operation, socketBuffers(e, array, count))
		})
	}))
	c.Bind("write0", "(JIJJ)I", binding.Func4(func(e *binding.Env, fd int64, count int32, array, operation int64) (int32, error) {
		return oscall.Begin(e, func() error {
			return e.Host.Descriptors.BeginWrite(host.FD(fd), operation, socketBuffers(e, array, count))
		})
	}))
	c.Bind("closesocket0", "(J)V", binding.Proc1(closeHandle))
	r.Class("sun/nio/ch/WindowsAsynchronousServerSocketChannelImpl").Bind("closesocket0", "(J)V", binding.Proc1(closeHandle))
}

func awaitCompletion(e *binding.Env, port int64, status object.Handle) error {
	caller := e.Caller()
	done, err := oscall.Call(e, func() (fdtable.Completion, error) { return e.Host.Descriptors.AwaitCompletion(caller, host.FD(port)) })
	object.SetField(status.Get(), known.IocpStatusError, int32(host.Errno(done.Err)))
	object.SetField(status.Get(), known.IocpStatusBytesTransferred, int32(done.Count))
	object.SetField(status.Get(), known.IocpStatusCompletionKey, int32(done.Key))
	object.SetField(status.Get(), known.IocpStatusOverlapped, done.Operation)
	return oscall.IOException(err)
}

// socketBuffers views an array of WSABUF, whose bases are Java's addresses.
func socketBuffers(e *binding.Env, array int64, count int32) (all [][]byte) {
	type entry struct {
		length int32
		base   int64
	}
	for _, buffer := range arrayAt[entry](e, array, count) {
		all = append(all, oscall.Memory(e, buffer.base, buffer.length))
	}
	return all
}
