//go:build linux || darwin

package platform

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The natives of java.util.prefs answer with error numbers.

func registerPreferences(r *binding.Registry) {
	c := r.Class("java/util/prefs/FileSystemPreferences")
	c.Bind("chmod", "(Ljava/lang/String;I)I", binding.Func2(func(e *binding.Env, name object.Handle, mode int32) (int32, error) {
		file := name.Text()
		return int32(host.Errno(oscall.Do(e, func() error { return e.Host.Files.Chmod(host.WorkingDir, file, uint32(mode)) }))), nil
	}))
	c.Bind("lockFile0", "(Ljava/lang/String;IZ)[I", binding.Func3(lockFile))
	c.Bind("unlockFile0", "(I)I", binding.Func1(func(e *binding.Env, lock int32) (int32, error) {
		// Closing alone would keep the lock while a child that is being started shares the file.
		fd := host.FD(lock)
		return int32(host.Errno(oscall.Do(e, func() error {
			return errors.Join(e.Host.Files.Lock(host.Caller{}, fd, unix.F_UNLCK, 0, 0, false), e.Host.Descriptors.Close(fd))
		}))), nil
	}))
}

// lockFile returns a descriptor that holds the lock, or 0, and an error number.
func lockFile(e *binding.Env, name object.Handle, mode int32, shared bool) (object.Object, error) {
	file, flags, lockType := name.Text(), unix.O_WRONLY|unix.O_CREAT, int16(unix.F_WRLCK)
	if shared {
		flags, lockType = unix.O_RDONLY, unix.F_RDLCK
	}
	fd, err := oscall.Call(e, func() (host.FD, error) {
		fd, _, err := e.Host.Files.Open(host.Caller{}, host.WorkingDir, file, flags, uint32(mode))
		if err != nil {
			return 0, err
		}
		if err := e.Host.Files.Lock(host.Caller{}, fd, lockType, 0, 0, false); err != nil {
			return 0, errors.Join(err, e.Host.Descriptors.Close(fd))
		}
		return fd, nil
	})
	return oscall.NewArray(e, int32(fd), int32(host.Errno(err)))
}
