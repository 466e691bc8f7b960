//go:build linux

package niofs

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
)

func registerCopying(r *binding.Registry) {
	c := r.Class(linuxDispatcher)
	c.Bind("posix_fadvise", "(IJJI)I", binding.Func4(advise))
	c.Bind("directCopy0", "(IIJ)I", binding.Func3(copyInKernel))
	r.Class("sun/nio/fs/UnixFileSystem").Bind("bufferedCopy0", "(IIJIJ)V", binding.Proc5(copyThroughBuffer))
}

func advise(e *binding.Env, fd int32, offset, length int64, advice int32) (int32, error) {
	err := oscall.Do(e, func() error { return e.Host.Files.Advise(host.FD(fd), offset, length, int(advice)) })
	return int32(host.Errno(err)), nil
}

// copyPieces repeats a step until it copies nothing. Java cancels by setting the int at an address, if it gave one.
func copyPieces(e *binding.Env, cancelFlag int64, step func() (int, error)) error {
	for {
		if n, err := oscall.Call(e, step); n == 0 || err != nil {
			return err
		}
		if err := e.Aborted(); err != nil {
			return err
		}
		if cancelFlag != 0 && binary.NativeEndian.Uint32(oscall.Memory(e, cancelFlag, 4)) != 0 {
			return unix.ECANCELED
		}
	}
}

func copyInKernel(e *binding.Env, to, from int32, cancelFlag int64) (int32, error) {
	const piece = 16 << 20
	started := false
	err := copyPieces(e, cancelFlag, func() (int, error) {
		n, err := e.Host.Files.CopyRange(host.FD(to), nil, host.FD(from), piece)
		started = started || n > 0
		return n, err
	})
	// Some kernels copy nothing from a file such as those in /sys, and report no error.
	if !started && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		return oscall.UnsupportedCase, nil
	}
	return 0, exception(e, err)
}

func copyThroughBuffer(e *binding.Env, to, from int32, address int64, size int32, cancelFlag int64) error {
	buffer, caller := oscall.Memory(e, address, size), e.Caller()
	return exception(e, copyPieces(e, cancelFlag, func() (int, error) {
		n, err := e.Host.Descriptors.Read(caller, host.FD(from), buffer)
		for done, written := 0, 0; done < n && err == nil; done += written {
			written, err = e.Host.Descriptors.Write(caller, host.FD(to), buffer[done:n])
		}
		return n, err
	}))
}
