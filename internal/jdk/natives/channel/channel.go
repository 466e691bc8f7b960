//go:build linux || darwin || windows

// Package channel implements the natives of sun.nio.ch that know no socket address: reading and writing, file
// channels, mappings, pipes and selectors.
//
// The JDK wakes a blocked thread by replacing its descriptor and sending it a signal. Here those are the host's
// PreClose and Interrupt, and the "native thread" is the VM's own.
//
// Reaches: Descriptors, Files, Machine, Memory.
package channel

import (
	"crypto/rand"
	"errors"
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const fileDescriptor = "Ljava/io/FileDescriptor;"

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerTransfers(r)
	registerFiles(r)
	registerMappings(r)
	registerOwn(r)

	const mostBuffers = 1024 // IOV_MAX
	c := r.Class("sun/nio/ch/IOUtil")
	c.Setup("initIDs")
	c.Bind("iovMax", "()I", oscall.Constant[int32](mostBuffers))
	c.Bind("writevMax", "()J", oscall.Constant[int64](math.MaxInt32))
	c.Bind("fdLimit", "()I", binding.Func0(descriptorLimit))
	c.Bind("fdVal", "("+fileDescriptor+")I", binding.Func1(func(_ *binding.Env, descriptor object.Handle) (int32, error) {
		return int32(oscall.FD(descriptor.Get())), nil
	}))
	c.Bind("setfdVal", "("+fileDescriptor+"I)V", binding.Proc2(func(_ *binding.Env, descriptor object.Handle, fd int32) error {
		oscall.SetFD(descriptor.Get(), host.FD(fd))
		return nil
	}))
	c.Bind("configureBlocking", "("+fileDescriptor+"Z)V", binding.Proc2(configureBlocking))
	c.Bind("write1", "(IB)I", binding.Func2(func(e *binding.Env, fd int32, b int8) (int32, error) { return post(e, fd, []byte{byte(b)}) }))
	c.Bind("drain", "(I)Z", binding.Func1(drain))
	c.Bind("drain1", "(I)I", binding.Func1(func(e *binding.Env, fd int32) (int32, error) { return take(e, fd, make([]byte, 1)) }))
	c.Bind("randomBytes", "([B)Z", binding.Func1(func(_ *binding.Env, array object.Handle) (bool, error) {
		_, err := rand.Read(array.Get().Bytes())
		return err == nil, nil
	}))
}

func closeFD(e *binding.Env, fd int32) error {
	if fd == -1 {
		return nil
	}
	return oscall.IOException(oscall.Close(e, host.FD(fd)))
}

func descriptorLimit(e *binding.Env) (int32, error) {
	limit, err := e.Host.Machine.DescriptorLimit()
	return int32(limit), oscall.IOException(err)
}

func configureBlocking(e *binding.Env, descriptor object.Handle, blocking bool) error {
	return oscall.IOException(e.Host.Descriptors.SetBlocking(oscall.FD(descriptor.Get()), blocking))
}

// post writes to a descriptor whose purpose is to wake a selector.
func post(e *binding.Env, fd int32, p []byte) (int32, error) {
	caller := e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Write(caller, host.FD(fd), p) })
	return oscall.Status[int32](n, err, oscall.IOException)
}

// take reads what was posted, which may be nothing.
func take(e *binding.Env, fd int32, p []byte) (int32, error) {
	caller := e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Read(caller, host.FD(fd), p) })
	if errors.Is(err, posix.EAGAIN) {
		return 0, nil
	}
	return oscall.Status[int32](n, err, oscall.IOException)
}

func drain(e *binding.Env, fd int32) (drained bool, _ error) {
	for p := make([]byte, 16); ; drained = true {
		if n, err := take(e, fd, p); int(n) < len(p) {
			return drained || n > 0, err
		}
	}
}
