//go:build linux || darwin || windows

package javaio

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerDescriptors(r *binding.Registry) {
	c := r.Class("java/io/FileDescriptor")
	c.Setup("initIDs")
	c.Bind("getHandle", "(I)J", binding.Func1(windowsHandle))
	c.Bind("getAppend", "(I)Z", binding.Func1(isAppending))
	c.Bind("sync0", "()V", binding.Proc1(syncDescriptor))
	c.Bind("close0", "()V", binding.Proc1(closeDescriptor))
	r.Class("java/io/FileCleanable").Bind("cleanupClose0", "(IJ)V", binding.Proc2(closeAbandoned))
}

func windowsHandle(_ *binding.Env, fd int32) (int64, error) { return oscall.HandleOf(host.FD(fd)), nil }

func isAppending(e *binding.Env, fd int32) (bool, error) {
	return e.Host.Files.IsAppending(host.FD(fd)), nil
}

func syncDescriptor(e *binding.Env, this object.Handle) error {
	fd := oscall.FD(this.Get())
	if oscall.Do(e, func() error { return e.Host.Files.Sync(fd, true) }) != nil {
		return throw.New("java/io/SyncFailedException", "sync failed")
	}
	return nil
}

func closeDescriptor(e *binding.Env, this object.Handle) error {
	fd := oscall.FD(this.Get())
	if fd == -1 {
		return nil
	}
	oscall.SetFD(this.Get(), -1)
	oscall.SetFile(this.Get(), -1)
	if fd > fdtable.Stderr {
		return oscall.IOException(oscall.Close(e, fd))
	}
	return oscall.IOException(oscall.Do(e, func() error { return e.Host.Descriptors.CloseStream(fd) }))
}

func closeAbandoned(e *binding.Env, fd int32, handle int64) error {
	if handle != -1 {
		fd = int32(handle)
	}
	if fd == -1 {
		return nil
	}
	return oscall.IOException(oscall.Close(e, host.FD(fd)))
}
