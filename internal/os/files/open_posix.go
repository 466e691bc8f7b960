//go:build linux || darwin

package files

// Calls on a file that is open.

import (
	"errors"
	"io/fs"
	"path"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Size returns the length of an open file or block device.
func (f *Files) Size(fd fdtable.FD) (int64, error) {
	status, err := f.Fstat(fd)
	if err != nil || status.Mode&typeMask != blockType {
		return status.Size, err
	}
	return fdtable.With(f.table, fd, blockDeviceSize)
}

// ReadAt is pread.
func (f *Files) ReadAt(fd fdtable.FD, p []byte, offset int64) (int, error) {
	return fdtable.With(f.table, fd, func(sys int) (int, error) { return unix.Pread(sys, p, offset) })
}

// WriteAt is pwrite.
func (f *Files) WriteAt(fd fdtable.FD, p []byte, offset int64) (int, error) {
	return f.table.Charged(len(p), func() (int, error) {
		return fdtable.With(f.table, fd, func(sys int) (int, error) { return unix.Pwrite(sys, p, offset) })
	})
}

// Truncate is ftruncate.
func (f *Files) Truncate(fd fdtable.FD, size int64) error {
	return fdtable.Control(f.table, fd, func(sys int) error { return unix.Ftruncate(sys, size) })
}

// Sync writes a file's content to its disk, and with metadata its times too.
func (f *Files) Sync(fd fdtable.FD, metadata bool) error {
	if metadata {
		return fdtable.Control(f.table, fd, unix.Fsync)
	}
	return fdtable.Control(f.table, fd, syncData)
}

// IsAppending reports whether each write goes to the file's end.
func (f *Files) IsAppending(fd fdtable.FD) bool {
	flags, err := fdtable.With(f.table, fd, func(sys int) (int, error) { return unix.FcntlInt(uintptr(sys), unix.F_GETFL, 0) })
	return err == nil && flags&unix.O_APPEND != 0
}

// changeOpen asks the policy first: the system lets a file's owner change it through a descriptor that only reads.
func (f *Files) changeOpen(fd fdtable.FD, kind policy.Kind, call func(sys int) error) error {
	d, err := f.table.Acquire(fd)
	if err != nil {
		return err
	}
	defer f.table.Done(d)
	if err := f.guard.Check(kind, path.Clean(d.Path)); err != nil {
		return err
	}
	return call(d.Sys)
}

// Fchmod sets an open file's permissions. A confined VM makes no program run as its owner.
func (f *Files) Fchmod(fd fdtable.FD, mode uint32) error {
	if f.confined {
		mode &= uint32(fs.ModePerm)
	}
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error { return unix.Fchmod(sys, mode) })
}

// Fchown gives an open file away.
func (f *Files) Fchown(fd fdtable.FD, user, group int) error {
	return f.changeOpen(fd, policy.MakeSpecial, func(sys int) error { return unix.Fchown(sys, user, group) })
}

// NextName returns the next name in an open directory, other than "." and "..", or "" after the last.
func (f *Files) NextName(dir fdtable.FD) (string, error) {
	d, err := f.table.Peek(dir)
	if err != nil {
		return "", err
	}
	defer f.table.Done(d)
	x, _ := d.Extra.(*extra)
	if x == nil {
		return "", unix.ENOTDIR
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for len(x.names) == 0 {
		if x.status != nil {
			return "", nil
		}
		buffer := make([]byte, 8<<10)
		n, err := fdtable.Restart(func() (int, error) { return unix.ReadDirent(d.Sys, buffer) })
		if errors.Is(err, fs.ErrNotExist) { // the directory was removed
			return "", nil
		}
		if n <= 0 {
			return "", err
		}
		_, _, x.names = unix.ParseDirent(buffer[:n], -1, nil)
	}
	name := x.names[0]
	x.names = x.names[1:]
	return name, nil
}

// Lock takes or, with F_UNLCK, drops a lock on part of a file; a length of 0 reaches to any end. If another holds it,
// Lock waits or fails with EAGAIN. Locks belong to the open file, not the process, so that VMs exclude one another.
func (f *Files) Lock(c fdtable.Caller, fd fdtable.FD, lockType int16, start, length int64, wait bool) error {
	lock := unix.Flock_t{Type: lockType, Start: start, Len: length}
	return f.retry(c, func() (again bool, err error) {
		err = fdtable.Control(f.table, fd, func(sys int) error { return unix.FcntlFlock(uintptr(sys), setLock, &lock) })
		return wait && errors.Is(err, unix.EAGAIN), err
	})
}
