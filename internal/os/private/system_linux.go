package private

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
)

// Touched tells one file from any that later takes its place, and changes with its content. Unlike the time of
// modification, no program can set it; but copying the file changes it too.
func Touched(_ string, info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano() ^ int64(stat.Ino)
}

func createInMemory() (*os.File, error) {
	if apple.Rules {
		return nil, errors.ErrUnsupported
	}
	fd, err := unix.MemfdCreate("bromo", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "memory"), nil
}
