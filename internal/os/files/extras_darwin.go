package files

import (
	"cmp"
	"encoding/binary"
	"errors"
	"path"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/libc"
	"github.com/bromovm/bromo/internal/os/policy"
)

// What only macOS's class library asks for, or needs other calls here.

// pathFrom serves the calls that cannot start from a directory's descriptor.
func pathFrom(at int, name string) string {
	if at == unix.AT_FDCWD || path.IsAbs(name) {
		return name
	}
	return pathOfDescriptor(at) + "/" + name
}

// Mknod makes a special file.
func (f *Files) Mknod(name string, mode uint32, device int) error {
	return f.makeSpecial(name, func(at int, name string) error {
		name = pathFrom(at, name)
		if mode&typeMask == pipeType { // which needs no privilege
			return unix.Mkfifo(name, mode&^typeMask)
		}
		return unix.Mknod(name, mode, device)
	})
}

// SetOpenTimes sets the times of an open file.
func (f *Files) SetOpenTimes(fd fdtable.FD, accessed, modified time.Time) error {
	times, err := timespecs(accessed, modified)
	if err != nil {
		return err
	}
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error {
		_, err := libc.Call(libc.Futimens, uintptr(sys), uintptr(unsafe.Pointer(&times[0])))
		return err
	})
}

func birthAttribute(born time.Time) (*unix.Attrlist, []byte) {
	value := binary.NativeEndian.AppendUint64(nil, uint64(born.Unix()))
	return &unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_CRTIME},
		binary.NativeEndian.AppendUint64(value, uint64(born.Nanosecond()))
}

// SetOpenBirth sets the time at which an open file was made.
func (f *Files) SetOpenBirth(fd fdtable.FD, born time.Time) error {
	list, value := birthAttribute(born)
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error {
		_, err := libc.Call(libc.Fsetattrlist, uintptr(sys), uintptr(unsafe.Pointer(list)), uintptr(unsafe.Pointer(&value[0])), uintptr(len(value)), 0)
		return err
	})
}

// SetBirth is SetOpenBirth for a file that cannot be opened, such as a link. The options are setattrlist's.
func (f *Files) SetBirth(name string, born time.Time, options int) error {
	list, value := birthAttribute(born)
	return f.makeSpecial(name, func(at int, name string) error {
		name = pathFrom(at, name)
		return unix.Setattrlist(name, list, value, options)
	})
}

// BypassCache turns off caching, and returns the size that transfers should be aligned to.
func (f *Files) BypassCache(fd fdtable.FD) (int, error) {
	var store unix.Statfs_t
	err := fdtable.Control(f.table, fd, func(sys int) error {
		_, err := unix.FcntlInt(uintptr(sys), unix.F_NOCACHE, 1)
		return cmp.Or(err, unix.Fstatfs(sys, &store))
	})
	return int(store.Bsize), err
}

// SyncFully is Sync, and also empties the disk's own cache, where the file system can.
func (f *Files) SyncFully(fd fdtable.FD) error {
	return fdtable.Control(f.table, fd, func(sys int) error {
		_, err := unix.FcntlInt(uintptr(sys), unix.F_FULLFSYNC, 0)
		if errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.ENOTTY) || errors.Is(err, unix.EINVAL) {
			return unix.Fsync(sys)
		}
		return err
	})
}

// Mounts lists the file systems.
func (f *Files) Mounts() ([]unix.Statfs_t, error) {
	if err := f.guard.Check(policy.InspectMachine, "file systems"); err != nil {
		return nil, err
	}
	count, err := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	if err != nil {
		return nil, err
	}
	all := make([]unix.Statfs_t, count)
	count, err = unix.Getfsstat(all, unix.MNT_NOWAIT)
	return all[:max(count, 0)], err
}
