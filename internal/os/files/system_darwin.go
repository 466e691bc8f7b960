package files

// What the POSIX files of this package need of macOS. It has never been run.

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	onlyPath    = unix.O_RDONLY
	setLock     = 90 // F_OFD_SETLK
	timeOmitted = -2 // UTIME_OMIT
)

func pathOfDescriptor(sys int) string { return "/dev/fd/" + strconv.Itoa(sys) }

func syncData(sys int) error { return unix.Fsync(sys) }

func blockDeviceSize(int) (int64, error) { return 0, errors.ErrUnsupported }

func statAt(at int, name string, flags int) (Status, error) { return plainStatAt(at, name, flags) }

func statOpen(sys int) (Status, error) { return plainStatOpen(sys) }

func hasWriter(int) bool { return false }
