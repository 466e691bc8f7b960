//go:build linux || darwin || windows

package channel

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// A dispatcher reads and writes one kind of descriptor. The kinds differ only in the exceptions that they throw.
type dispatcher struct{ readFailure, writeFailure func(error) error }

func registerTransfers(r *binding.Registry) {
	dispatcher{socketReadFailure, oscall.IOException}.register(r.Class("sun/nio/ch/SocketDispatcher"))
	dispatcher{datagramFailure, datagramFailure}.register(r.Class("sun/nio/ch/DatagramDispatcher"))
}

func (d dispatcher) registerReads(c binding.Binder) {
	c.Bind("read0", "("+fileDescriptor+"JI)I", binding.Func3(d.read))
	c.Bind("readv0", "("+fileDescriptor+"JI)J", binding.Func3(d.scatter))
}

func (d dispatcher) register(c binding.Binder) {
	d.registerReads(c)
	c.Bind("write0", "("+fileDescriptor+"JI)I", binding.Func3(d.write))
	c.Bind("writev0", "("+fileDescriptor+"JI)J", binding.Func3(d.gather))
}

func socketReadFailure(err error) error {
	if errors.Is(err, posix.ECONNRESET) {
		return throw.New("sun/net/ConnectionResetException", "Connection reset")
	}
	return oscall.IOException(err)
}

func datagramFailure(err error) error {
	if errors.Is(err, posix.ECONNREFUSED) {
		return throw.Bare("java/net/PortUnreachableException")
	}
	return oscall.IOException(err)
}

func readStatus[T int32 | int64](n int, err error, failure func(error) error) (T, error) {
	if n == 0 && err == nil {
		return oscall.EOF, nil
	}
	return oscall.Status[T](n, err, failure)
}

// buffers views an array of iovec, whose bases are Java's addresses.
func buffers(e *binding.Env, array int64, count int32) [][]byte {
	const entrySize = 16
	all := make([][]byte, 0, count)
	for entry := range slices.Chunk(oscall.Memory(e, array, count*entrySize), entrySize) {
		base, length := binary.NativeEndian.Uint64(entry), binary.NativeEndian.Uint64(entry[8:])
		all = append(all, e.Host.Memory.Bytes(host.Address(base), int(length)))
	}
	return all
}

func (d dispatcher) read(e *binding.Env, descriptor object.Handle, address int64, length int32) (int32, error) {
	fd, caller := oscall.FD(descriptor.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Read(caller, fd, oscall.Memory(e, address, length)) })
	return readStatus[int32](n, err, d.readFailure)
}

func (d dispatcher) scatter(e *binding.Env, descriptor object.Handle, array int64, count int32) (int64, error) {
	fd, caller := oscall.FD(descriptor.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Readv(caller, fd, buffers(e, array, count)) })
	return readStatus[int64](n, err, d.readFailure)
}

func (d dispatcher) write(e *binding.Env, descriptor object.Handle, address int64, length int32) (int32, error) {
	fd, caller := oscall.FD(descriptor.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Write(caller, fd, oscall.Memory(e, address, length)) })
	return oscall.Status[int32](n, err, d.writeFailure)
}

func (d dispatcher) gather(e *binding.Env, descriptor object.Handle, array int64, count int32) (int64, error) {
	fd, caller := oscall.FD(descriptor.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Writev(caller, fd, buffers(e, array, count)) })
	return oscall.Status[int64](n, err, d.writeFailure)
}

// arrayAt views structures in off-heap memory.
func arrayAt[T any](e *binding.Env, address int64, count int32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(oscall.Memory(e, address, 1)))), count)
}
