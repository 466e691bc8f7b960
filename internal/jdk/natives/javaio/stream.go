//go:build linux || darwin || windows

package javaio

import (
	"errors"
	"io"
	"math"
	"runtime"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// A stream is one of the three classes that keep a FileDescriptor.
type stream struct{ fd known.Field }

var (
	input        = stream{known.FileInputStreamFD}
	output       = stream{known.FileOutputStreamFD}
	randomAccess = stream{known.RandomAccessFileFD}
)

func registerStreams(r *binding.Registry) {
	c := r.Class("java/io/FileInputStream")
	c.Setup("initIDs")
	c.Bind("open0", "(Ljava/lang/String;)V", binding.Proc2(openInput))
	c.Bind("read0", "()I", binding.Func1(input.readByte))
	c.Bind("readBytes", "([BII)I", binding.Func4(input.readBytes))
	c.Bind("length0", "()J", binding.Func1(input.length))
	c.Bind("position0", "()J", binding.Func1(input.position))
	c.Bind("skip0", "(J)J", binding.Func2(skip))
	c.Bind("available0", "()I", binding.Func1(available))
	c.Bind("isRegularFile0", "(Ljava/io/FileDescriptor;)Z", binding.Func2(isRegularFile))

	// The descriptor itself appends, so the last parameter of the writes says nothing new.
	c = r.Class("java/io/FileOutputStream")
	c.Setup("initIDs")
	c.Bind("open0", "(Ljava/lang/String;Z)V", binding.Proc3(openOutput))
	c.Bind("write", "(IZ)V", binding.Proc3(func(e *binding.Env, this object.Handle, b int32, _ bool) error {
		return output.writeByte(e, this, b)
	}))
	c.Bind("writeBytes", "([BIIZ)V", binding.Proc5(func(e *binding.Env, this, array object.Handle, offset, length int32, _ bool) error {
		return output.writeBytes(e, this, array, offset, length)
	}))

	c = r.Class("java/io/RandomAccessFile")
	c.Setup("initIDs")
	c.Bind("open0", "(Ljava/lang/String;I)V", binding.Proc3(openRandomAccess))
	c.Bind("read0", "()I", binding.Func1(randomAccess.readByte))
	c.Bind("readBytes0", "([BII)I", binding.Func4(randomAccess.readBytes))
	c.Bind("write0", "(I)V", binding.Proc2(randomAccess.writeByte))
	c.Bind("writeBytes0", "([BII)V", binding.Proc4(randomAccess.writeBytes))
	c.Bind("getFilePointer", "()J", binding.Func1(randomAccess.position))
	c.Bind("seek0", "(J)V", binding.Proc2(seek))
	c.Bind("length0", "()J", binding.Func1(randomAccess.length))
	c.Bind("setLength0", "(J)V", binding.Proc2(setLength))
}

func (s stream) descriptor(this object.Handle) object.Object {
	return this.Get().Field(s.fd)
}

// use runs f on the stream's descriptor in the safe state. A channel of the same file may interrupt the thread for
// its own sake, so f then starts again.
func use[T any](e *binding.Env, s stream, this object.Handle, f func(host.FD) (T, error)) (result T, err error) {
	for {
		fd := oscall.FD(s.descriptor(this))
		if fd == -1 {
			return result, throw.New(throw.IO, "Stream Closed")
		}
		if result, err = oscall.Call(e, func() (T, error) { return f(fd) }); !errors.Is(err, posix.EINTR) {
			return result, oscall.IOException(err)
		}
	}
}

func (s stream) open(e *binding.Env, this, name object.Handle, flags int) error {
	if name.IsNull() {
		return throw.Bare(throw.NullPointer)
	}
	path, caller := name.Text(), e.Caller()
	fd, err := oscall.Call(e, func() (host.FD, error) {
		fd, stat, err := e.Host.Files.Open(caller, host.WorkingDir, path, flags, 0o666)
		if err == nil && stat.IsDir() {
			err = errors.Join(posix.EISDIR, e.Host.Descriptors.Close(fd))
		}
		return fd, err
	})
	if throw.IsUnwind(err) {
		return err
	}
	if err != nil && path == "" && runtime.GOOS == "windows" { // its JDK asks the system nothing, and so has no reason to give
		return e.Throw("java/io/FileNotFoundException", "(Ljava/lang/String;)V", name.Value())
	}
	if err != nil {
		return throw.New("java/io/FileNotFoundException", "%s (%s)", path, host.Message(err))
	}
	descriptor := s.descriptor(this)
	oscall.SetFile(descriptor, fd)
	object.SetField(descriptor, known.FileDescriptorAppend, flags&posix.O_APPEND != 0)
	return nil
}

func openInput(e *binding.Env, this, name object.Handle) error {
	return input.open(e, this, name, posix.O_RDONLY)
}

func openOutput(e *binding.Env, this, name object.Handle, appending bool) error {
	if appending {
		return output.open(e, this, name, posix.O_WRONLY|posix.O_CREAT|posix.O_APPEND)
	}
	return output.open(e, this, name, posix.O_WRONLY|posix.O_CREAT|posix.O_TRUNC)
}

func openRandomAccess(e *binding.Env, this, name object.Handle, mode int32) error {
	const readWrite, syncAll, syncData = 2, 4, 8
	flags := posix.O_RDONLY
	if mode&readWrite != 0 {
		flags = posix.O_RDWR | posix.O_CREAT
	}
	if mode&syncAll != 0 {
		flags |= posix.O_SYNC
	}
	if mode&syncData != 0 {
		flags |= posix.O_DSYNC
	}
	return randomAccess.open(e, this, name, flags)
}

func (s stream) read(e *binding.Env, this object.Handle, p []byte) (int, error) {
	caller := e.Caller()
	return use(e, s, this, func(fd host.FD) (int, error) { return e.Host.Descriptors.Read(caller, fd, p) })
}

func (s stream) write(e *binding.Env, this object.Handle, p []byte) error {
	for caller := e.Caller(); len(p) > 0; {
		n, err := use(e, s, this, func(fd host.FD) (int, error) { return e.Host.Descriptors.Write(caller, fd, p) })
		if err != nil {
			return err
		}
		p = p[n:]
	}
	return nil
}

func (s stream) readByte(e *binding.Env, this object.Handle) (int32, error) {
	var b [1]byte
	if n, err := s.read(e, this, b[:]); n == 0 {
		return -1, err
	}
	return int32(b[0]), nil
}

func (s stream) writeByte(e *binding.Env, this object.Handle, b int32) error {
	return s.write(e, this, []byte{byte(b)})
}

// stage checks a slice of an array, and allocates as much off the heap: the array may move during a system call.
func stage(e *binding.Env, array object.Handle, offset, length int32) (host.Address, error) {
	if array.IsNull() {
		return 0, throw.Bare(throw.NullPointer)
	}
	if offset < 0 || length < 0 || array.Get().Length()-offset < length {
		return 0, throw.Bare(throw.IndexOutOfBounds)
	}
	buffer := e.Host.Memory.Allocate(int64(length))
	if buffer == 0 {
		return 0, throw.Bare(throw.OutOfMemory)
	}
	return buffer, nil
}

func (s stream) readBytes(e *binding.Env, this, array object.Handle, offset, length int32) (int32, error) {
	buffer, err := stage(e, array, offset, length)
	defer e.Host.Memory.Free(buffer)
	if err != nil || length == 0 {
		return 0, err
	}
	p := e.Host.Memory.Bytes(buffer, int(length))
	n, err := s.read(e, this, p)
	if n == 0 {
		return -1, err
	}
	return int32(copy(array.Get().Bytes()[offset:], p[:n])), nil
}

func (s stream) writeBytes(e *binding.Env, this, array object.Handle, offset, length int32) error {
	buffer, err := stage(e, array, offset, length)
	if err != nil {
		return err
	}
	defer e.Host.Memory.Free(buffer)
	p := e.Host.Memory.Bytes(buffer, int(length))
	copy(p, array.Get().Bytes()[offset:])
	return s.write(e, this, p)
}

func (s stream) length(e *binding.Env, this object.Handle) (int64, error) {
	return use(e, s, this, e.Host.Files.Size)
}

func (s stream) position(e *binding.Env, this object.Handle) (int64, error) {
	return use(e, s, this, func(fd host.FD) (int64, error) { return e.Host.Files.SetPosition(fd, 0, io.SeekCurrent) })
}

func skip(e *binding.Env, this object.Handle, n int64) (int64, error) {
	return use(e, input, this, func(fd host.FD) (int64, error) {
		_, err := e.Host.Files.SetPosition(fd, n, io.SeekCurrent)
		return n, err
	})
}

func available(e *binding.Env, this object.Handle) (int32, error) {
	n, err := use(e, input, this, e.Host.Files.Available)
	return int32(min(max(n, 0), math.MaxInt32)), err
}

func isRegularFile(e *binding.Env, _, descriptor object.Handle) (bool, error) {
	fd := oscall.FD(descriptor.Get())
	stat, err := oscall.Call(e, func() (files.Status, error) { return e.Host.Files.Fstat(fd) })
	return err == nil && stat.IsRegular(), nil
}

func seek(e *binding.Env, this object.Handle, position int64) error {
	_, err := use(e, randomAccess, this, func(fd host.FD) (int64, error) { return e.Host.Files.SetPosition(fd, position, io.SeekStart) })
	return err
}

func setLength(e *binding.Env, this object.Handle, length int64) error {
	_, err := use(e, randomAccess, this, func(fd host.FD) (int64, error) {
		if err := e.Host.Files.Truncate(fd, length); err != nil {
			return 0, err
		}
		position, err := e.Host.Files.SetPosition(fd, 0, io.SeekCurrent)
		if err != nil || position <= length {
			return position, err
		}
		return e.Host.Files.SetPosition(fd, length, io.SeekStart)
	})
	return err
}
