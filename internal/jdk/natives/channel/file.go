//go:build linux || darwin || windows

package channel

import (
	"io"
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerFiles(r *binding.Registry) {
	c := r.Class(fileDispatcher)
	c.Bind("pread0", "("+fileDescriptor+"JIJ)I", binding.Func4(readAt))
	c.Bind("pwrite0", "("+fileDescriptor+"JIJ)I", binding.Func4(writeAt))
	c.Bind("force0", "("+fileDescriptor+"Z)I", binding.Func2(force))
	c.Bind("seek0", "("+fileDescriptor+"J)J", binding.Func2(seek))
	c.Bind("truncate0", "("+fileDescriptor+"J)I", binding.Func2(truncate))
	c.Bind("size0", "("+fileDescriptor+")J", binding.Func1(size))
	c.Bind("available0", "("+fileDescriptor+")I", binding.Func1(available))
	c.Bind("isOther0", "("+fileDescriptor+")Z", binding.Func1(isSpecial))
	c.Bind("lock0", "("+fileDescriptor+"ZJJZ)I", binding.Func5(lock))
	c.Bind("release0", "("+fileDescriptor+"JJ)V", binding.Proc3(unlock))
}

// ask runs a call of the host on a java.io.FileDescriptor.
func ask[T any](e *binding.Env, descriptor object.Handle, f func(host.FD) (T, error)) (T, error) {
	fd := oscall.FD(descriptor.Get())
	result, err := oscall.Call(e, func() (T, error) { return f(fd) })
	return result, oscall.IOException(err)
}

func readAt(e *binding.Env, descriptor object.Handle, address int64, length int32, position int64) (int32, error) {
	fd := oscall.FD(descriptor.Get())
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Files.ReadAt(fd, oscall.Memory(e, address, length), position) })
	return readStatus[int32](n, err, oscall.IOException)
}

func writeAt(e *binding.Env, descriptor object.Handle, address int64, length int32, position int64) (int32, error) {
	fd := oscall.FD(descriptor.Get())
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Files.WriteAt(fd, oscall.Memory(e, address, length), position) })
	return oscall.Status[int32](n, err, oscall.IOException)
}

func force(e *binding.Env, descriptor object.Handle, metadata bool) (int32, error) {
	return ask(e, descriptor, func(fd host.FD) (int32, error) { return 0, e.Host.Files.Sync(fd, metadata) })
}

// seek only reports the position if it is given a negative one.
func seek(e *binding.Env, descriptor object.Handle, position int64) (int64, error) {
	whence := io.SeekStart
	if position < 0 {
		position, whence = 0, io.SeekCurrent
	}
	return ask(e, descriptor, func(fd host.FD) (int64, error) { return e.Host.Files.SetPosition(fd, position, whence) })
}

func truncate(e *binding.Env, descriptor object.Handle, size int64) (int32, error) {
	return ask(e, descriptor, func(fd host.FD) (int32, error) { return 0, e.Host.Files.Truncate(fd, size) })
}

func size(e *binding.Env, descriptor object.Handle) (int64, error) {
	return ask(e, descriptor, e.Host.Files.Size)
}

func available(e *binding.Env, descriptor object.Handle) (int32, error) {
	n, err := ask(e, descriptor, e.Host.Files.Available)
	return int32(min(max(n, 0), math.MaxInt32)), err
}

func isSpecial(e *binding.Env, descriptor object.Handle) (bool, error) {
	stat, err := ask(e, descriptor, e.Host.Files.Fstat)
	return !stat.IsRegular() && !stat.IsDir() && !stat.IsLink(), err
}

func changeLock(e *binding.Env, descriptor object.Handle, lockType int16, start, length int64, wait bool) error {
	if length == math.MaxInt64 {
		length = 0
	}
	fd, caller := oscall.FD(descriptor.Get()), e.Caller()
	return oscall.Do(e, func() error { return e.Host.Files.Lock(caller, fd, lockType, start, length, wait) })
}

func lock(e *binding.Env, descriptor object.Handle, wait bool, start, length int64, shared bool) (int32, error) {
	const refused, locked, interrupted = -1, 0, 2
	switch err := changeLock(e, descriptor, lockType(shared), start, length, wait); host.Errno(err) {
	case posix.EAGAIN:
		return refused, nil
	case posix.EINTR:
		return interrupted, nil
	default:
		return locked, oscall.IOException(err)
	}
}

func lockType(shared bool) int16 {
	if shared {
		return posix.F_RDLCK
	}
	return posix.F_WRLCK
}

func unlock(e *binding.Env, descriptor object.Handle, start, length int64) error {
	return oscall.IOException(changeLock(e, descriptor, posix.F_UNLCK, start, length, false))
}
