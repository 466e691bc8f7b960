package files

// What only Linux's class library asks for.

import (
	"cmp"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Mknod makes a special file.
func (f *Files) Mknod(name string, mode uint32, device int) error {
	return f.makeSpecial(name, func(at int, name string) error { return unix.Mknodat(at, name, mode, device) })
}

// SetOpenTimes sets the times of an open file.
func (f *Files) SetOpenTimes(fd fdtable.FD, accessed, modified time.Time) error {
	times, err := timespecs(accessed, modified)
	if err != nil {
		return err
	}
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error { return unix.UtimesNanoAt(sys, "", times, unix.AT_EMPTY_PATH) })
}

// Advise is posix_fadvise.
func (f *Files) Advise(fd fdtable.FD, offset, length int64, advice int) error {
	return fdtable.Control(f.table, fd, func(sys int) error { return unix.Fadvise(sys, offset, length, advice) })
}

// BypassCache turns on direct I/O, and returns the size that transfers must be aligned to.
func (f *Files) BypassCache(fd fdtable.FD) (int, error) {
	var store unix.Statfs_t
	err := fdtable.Control(f.table, fd, func(sys int) error {
		flags, err := unix.FcntlInt(uintptr(sys), unix.F_GETFL, 0)
		if err == nil {
			_, err = unix.FcntlInt(uintptr(sys), unix.F_SETFL, flags|unix.O_DIRECT)
		}
		return cmp.Or(err, unix.Fstatfs(sys, &store))
	})
	return int(store.Frsize), err
}

// CopyRange is copy_file_range: it copies from one file's position to another's, or to *offset there.
// If the kernel cannot do that for these two, the error is errors.ErrUnsupported.
func (f *Files) CopyRange(to fdtable.FD, offset *int64, from fdtable.FD, count int) (int, error) {
	if f.guard.IsActive() {
		return 0, errors.ErrUnsupported // so that the policy counts plain writes
	}
	n, err := fdtable.With(f.table, to, func(target int) (int, error) {
		return fdtable.With(f.table, from, func(source int) (int, error) { return unix.CopyFileRange(source, nil, target, offset, count, 0) })
	})
	switch fdtable.Errno(err) {
	case unix.EINVAL, unix.EXDEV, unix.ESPIPE, unix.ENOSYS, unix.EOPNOTSUPP, unix.EPERM, unix.ETXTBSY, unix.EOVERFLOW:
		return 0, errors.ErrUnsupported
	default:
		return max(n, 0), err
	}
}

// SendFile copies from a file at an offset to any descriptor. In blocking mode it sends all, as Write does. If the
// kernel cannot do that for these two, or could not be woken from it, the error is errors.ErrUnsupported.
func (f *Files) SendFile(c fdtable.Caller, to, from fdtable.FD, offset int64, count int) (sent int, err error) {
	target, err := f.table.Acquire(to)
	if err != nil {
		return 0, err
	}
	defer f.table.Done(target)
	source, err := f.table.Acquire(from)
	if err != nil {
		return 0, err
	}
	defer f.table.Done(source)
	if k := target.Kind(); k == fdtable.Stream || k == fdtable.Shared || source.Kind() != fdtable.File || f.guard.IsActive() {
		return 0, errors.ErrUnsupported
	}
	for more := true; more; {
		var n int
		n, err = f.table.Attempt(c, target, unix.POLLOUT, func() (int, error) { return unix.Sendfile(target.Sys, source.Sys, &offset, count-sent) })
		sent += n
		more = n > 0 && sent < count && target.IsBlocking()
	}
	switch {
	case sent > 0 && !errors.Is(err, fdtable.ErrCanceled):
		return sent, nil
	case errors.Is(err, unix.EINVAL): // also for a target that appends
		return 0, errors.ErrUnsupported
	default:
		return sent, err
	}
}

// NewWatcher returns a new queue of file events.
func (f *Files) NewWatcher() (fdtable.FD, error) {
	return f.table.Adopt(unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK))
}

// Watch adds a file to a queue, and returns the number of the watch.
func (f *Files) Watch(queue fdtable.FD, name string, mask uint32) (watch int, err error) {
	err = f.Pin(name, func(path string) (err error) {
		watch, err = fdtable.With(f.table, queue, func(sys int) (int, error) { return unix.InotifyAddWatch(sys, path, mask) })
		return err
	})
	return watch, err
}

// Unwatch removes a watch.
func (f *Files) Unwatch(queue fdtable.FD, watch int) error {
	_, err := fdtable.With(f.table, queue, func(sys int) (int, error) { return unix.InotifyRmWatch(sys, uint32(watch)) })
	return err
}
