//go:build linux || darwin

package channel

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What the class libraries of Linux and macOS have, and that of Windows does not.

const fileDispatcher = "sun/nio/ch/UnixFileDispatcherImpl"

// mappingNeedsFile says that the changes to a mapping reach the disk only with those to its file.
const mappingNeedsFile = false

func registerOwn(r *binding.Registry) {
	registerSelectors(r)

	c := r.Class("sun/nio/ch/NativeThread")
	c.Setup("init")
	c.Bind("supportPendingSignals0", "()Z", oscall.Constant(false))
	c.Bind("current0", "()J", binding.Func0(func(e *binding.Env) (int64, error) { return int64(e.Caller().Thread), nil }))
	c.Bind("signal0", "(J)V", binding.Proc1(func(e *binding.Env, thread int64) error {
		e.Host.Descriptors.Interrupt(fdtable.ThreadID(thread))
		return nil
	}))

	c = r.Class("sun/nio/ch/UnixDispatcher")
	c.Setup("init")
	c.Bind("close0", "("+fileDescriptor+")V", binding.Proc1(func(e *binding.Env, descriptor object.Handle) error {
		return closeFD(e, int32(oscall.FD(descriptor.Get())))
	}))
	c.Bind("preClose0", "("+fileDescriptor+")V", binding.Proc1(func(e *binding.Env, descriptor object.Handle) error {
		return oscall.IOException(e.Host.Descriptors.PreClose(oscall.FD(descriptor.Get())))
	}))

	r.Class("sun/nio/ch/IOUtil").Bind("makePipe", "(Z)J", binding.Func1(makePipe))
	c = r.Class("sun/nio/ch/DatagramDispatcher")
	c.Bind("dup0", "("+fileDescriptor+fileDescriptor+")V", binding.Proc2(func(e *binding.Env, from, to object.Handle) error {
		return oscall.IOException(e.Host.Descriptors.Dup2(oscall.FD(from.Get()), oscall.FD(to.Get())))
	}))

	c = r.Class(fileDispatcher)
	dispatcher{oscall.IOException, oscall.IOException}.register(c)
	c.Bind("setDirect0", "("+fileDescriptor+")I", binding.Func1(bypassCache))
	c.Bind("closeIntFD", "(I)V", binding.Proc1(closeFD))

	registerOwnFiles(r.Class("sun/nio/ch/FileDispatcherImpl"))

	r.Class("sun/nio/ch/FileKey").Bind("init", "("+fileDescriptor+"[J)V", binding.Proc2(identify))
	key := r.Class("sun/nio/ch/FileKey").Of(known.JDK21)
	key.Setup("initIDs")
	key.Bind("init", "("+fileDescriptor+")V", binding.Proc2(func(e *binding.Env, this, descriptor object.Handle) error {
		stat, err := ask(e, descriptor, e.Host.Files.Fstat)
		object.SetField(this.Get(), known.FileKeyStDev, int64(stat.Device))
		object.SetField(this.Get(), known.FileKeyStIno, int64(stat.Inode))
		return err
	}))
}

func makePipe(e *binding.Env, blocking bool) (int64, error) {
	read, write, err := e.Host.Descriptors.Pipe()
	if err == nil {
		err = errors.Join(e.Host.Descriptors.SetBlocking(read, blocking), e.Host.Descriptors.SetBlocking(write, blocking))
	}
	return int64(read)<<32 | int64(write), oscall.IOException(err)
}

func identify(e *binding.Env, descriptor, into object.Handle) error {
	stat, err := ask(e, descriptor, e.Host.Files.Fstat)
	copy(object.Elements[int64](into.Get()), []int64{int64(stat.Device), int64(stat.Inode)})
	return err
}

func bypassCache(e *binding.Env, descriptor object.Handle) (int32, error) {
	alignment, err := ask(e, descriptor, e.Host.Files.BypassCache)
	return int32(alignment), err
}
