package files

import (
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
	"github.com/bromovm/bromo/internal/os/fdtable"
)

// What the POSIX files of this package need of Linux.

const (
	onlyPath    = unix.O_PATH
	setLock     = unix.F_OFD_SETLK
	timeOmitted = unix.UTIME_OMIT
)

// pathOfDescriptor is a path that leads to an open file.
func pathOfDescriptor(sys int) string {
	path := "/proc/self/fd/" + strconv.Itoa(sys)
	if apple.Rules { // where only the file's present name can be had
		path, _ = os.Readlink(path)
	}
	return path
}

func syncData(sys int) error { return unix.Fdatasync(sys) }

func blockDeviceSize(sys int) (int64, error) {
	size, err := unix.IoctlGetInt(sys, unix.BLKGETSIZE64)
	return int64(size), err
}

// isRefused reports whether a system call is missing, or barred by a filter such as older container runtimes have.
func isRefused(err error) bool { return errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) }

func statAt(at int, name string, flags int) (Status, error) {
	status, err := statx(at, name, flags)
	if isRefused(err) {
		return plainStatAt(at, name, flags)
	}
	return status, err
}

func statOpen(sys int) (Status, error) {
	status, err := statx(sys, "", unix.AT_EMPTY_PATH)
	if isRefused(err) {
		return plainStatOpen(sys)
	}
	return status, err
}

// statx alone knows a file's time of birth.
func statx(at int, name string, flags int) (Status, error) {
	var s unix.Statx_t
	if err := unix.Statx(at, name, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &s); err != nil {
		return Status{}, err
	}
	moment := func(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }
	status := Status{Mode: uint32(s.Mode), Inode: s.Ino, Device: unix.Mkdev(s.Dev_major, s.Dev_minor),
		SpecialDevice: unix.Mkdev(s.Rdev_major, s.Rdev_minor), Links: s.Nlink, User: s.Uid, Group: s.Gid, Size: int64(s.Size),
		Accessed: moment(s.Atime), Modified: moment(s.Mtime), Changed: moment(s.Ctime)}
	if s.Mask&unix.STATX_BTIME != 0 {
		status.Born = moment(s.Btime)
	}
	return status, nil
}

// hasWriter looks at an empty pipe without taking from it: tee reports the end of the input unless it has a writer.
func hasWriter(pipe int) bool {
	scratch, err := fdtable.NewPipe()
	if err != nil {
		return false
	}
	n, err := unix.Tee(pipe, scratch[1], 1, unix.SPLICE_F_NONBLOCK)
	_, _ = unix.Close(scratch[0]), unix.Close(scratch[1]) // nothing in it is wanted
	return n > 0 || err != nil
}

func plainStatOpen(sys int) (Status, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(sys, &stat); err != nil {
		return Status{}, err
	}
	return statusOf(&stat), nil
}

// BlockSize is the unit in which a file system counts its space.
func BlockSize(s *unix.Statfs_t) int64 { return int64(s.Frsize) } //nolint:unconvert // it is narrower on some platforms

// LongestName is the most bytes that a name in a file system has, or zero if that is not known.
func LongestName(s *unix.Statfs_t) int64 { return int64(s.Namelen) } //nolint:unconvert // likewise
