package files

import (
	"errors"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What the POSIX files of this package need of macOS.

const (
	onlyPath    = unix.O_RDONLY
	setLock     = 90 // F_OFD_SETLK
	timeOmitted = -2 // UTIME_OMIT
)

// pathOfDescriptor is an open file's present name, or a path that leads nowhere.
func pathOfDescriptor(sys int) string {
	path := new([unix.PathMax]byte)
	var pinner runtime.Pinner // since the address travels as an int
	pinner.Pin(path)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(uintptr(sys), unix.F_GETPATH, int(uintptr(unsafe.Pointer(path)))); err != nil {
		return "/dev/null/gone"
	}
	return unix.ByteSliceToString(path[:])
}

func syncData(sys int) error { return unix.Fsync(sys) }

func blockDeviceSize(int) (int64, error) { return 0, errors.ErrUnsupported }

func withBirth(stat *unix.Stat_t, err error) (Status, error) {
	if err != nil {
		return Status{}, err
	}
	status := statusOf(stat)
	status.Born = time.Unix(stat.Btim.Unix())
	return status, nil
}

func statAt(at int, name string, flags int) (Status, error) {
	stat := new(unix.Stat_t)
	return withBirth(stat, unix.Fstatat(at, name, stat, flags))
}

func statOpen(sys int) (Status, error) {
	stat := new(unix.Stat_t)
	return withBirth(stat, unix.Fstat(sys, stat))
}

// hasWriter cannot be told here without taking from the pipe, so opening one to read waits until it has data.
func hasWriter(int) bool { return false }

// BlockSize is documented for Linux.
func BlockSize(s *unix.Statfs_t) int64 { return int64(s.Bsize) }

// LongestName is documented for Linux.
func LongestName(*unix.Statfs_t) int64 { return 0 }
