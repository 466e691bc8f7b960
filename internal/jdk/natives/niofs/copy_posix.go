//go:build linux || darwin

package niofs

import (
	"encoding/binary"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
)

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
