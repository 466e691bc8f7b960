package private

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Touched is documented for Linux.
func Touched(_ string, info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctimespec.Nano() ^ int64(stat.Ino)
}

func createInMemory() (*os.File, error) { return nil, errors.ErrUnsupported }
