package host

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func alwaysReady(stat *unix.Stat_t) bool {
	format := stat.Mode & unix.S_IFMT
	return format == unix.S_IFREG || format == unix.S_IFDIR || format == unix.S_IFBLK
}

// Open is openat.
func (h *Host) Open(dir FD, path string, flags int, mode uint32) (FD, error) {
	fd, _, err := h.OpenStat(Caller{}, dir, path, flags, mode)
	return fd, err
}

// OpenStat is Open for a file that may be a named pipe, which waits for its other end. It also describes the file.
func (h *Host) OpenStat(c Caller, dir FD, path string, flags int, mode uint32) (FD, unix.Stat_t, error) {
	if whole, ok := h.mounted(dir, path); ok {
		return h.openMounted(whole, flags)
	}
	var stat unix.Stat_t
	sys, err := With(h, dir, func(at int) (int, error) {
		if flags&(unix.O_EXCL|unix.O_DIRECTORY) == 0 && unix.Fstatat(at, path, &stat, 0) == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO {
			return h.openNamedPipe(c, dir, path, flags, mode)
		}
		return unix.Openat(at, path, flags|unix.O_CLOEXEC, mode)
	})
	if err != nil {
		return -1, stat, err
	}
	k := kindFile
	if err = unix.Fstat(sys, &stat); err == nil && !alwaysReady(&stat) {
		k, err = kindOwned, unix.SetNonblock(sys, true)
	}
	if err != nil {
		return -1, stat, errors.Join(err, unix.Close(sys))
	}
	d := newDescriptor(sys, k)
	d.path, d.readOnly = h.pathFrom(dir, path), flags&unix.O_ACCMODE == unix.O_RDONLY
	fd, err := h.install(d)
	return fd, stat, err
}

// openNamedPipe waits in a goroutine of its own, because only a signal could end the system call.
// If the caller leaves, the goroutine stays until the pipe's other end is opened.
func (h *Host) openNamedPipe(c Caller, dir FD, path string, flags int, mode uint32) (int, error) {
	type outcome struct {
		sys int
		err error
	}
	opened, left := make(chan outcome), make(chan struct{})
	defer close(left)
	go func() {
		sys, err := With(h, dir, func(at int) (int, error) { return unix.Openat(at, path, flags|unix.O_CLOEXEC, mode) })
		select {
		case opened <- outcome{sys, err}:
		case <-left:
			if err == nil {
				_ = unix.Close(sys) // nobody is left to hear of a failure
			}
		}
	}()
	select {
	case o := <-opened:
		return o.sys, o.err
	case <-c.Cancel:
	case <-h.stopped:
	}
	return -1, ErrCanceled
}

// ReadFile returns a file's contents.
func (h *Host) ReadFile(path string) ([]byte, error) {
	if f := h.files[path]; f != nil {
		return slices.Clone(f.Data), nil
	}
	return os.ReadFile(h.absolute(path))
}

// pathOf is the path by which a descriptor was opened, or empty.
func (h *Host) pathOf(fd FD) string {
	if fd == WorkingDir {
		return h.dir
	}
	h.table.mu.RLock()
	defer h.table.mu.RUnlock()
	if d := h.table.get(fd); d != nil {
		return d.path
	}
	return ""
}

// pathFrom is absolute for a path that is relative to any directory.
func (h *Host) pathFrom(dir FD, path string) string {
	switch {
	case strings.HasPrefix(path, "/"):
		return path
	case path == "":
		return h.pathOf(dir)
	default:
		return h.pathOf(dir) + "/" + path
	}
}

// absolute serves the system calls that have no form relative to a directory. It must not clean the path, because
// ".." after a symbolic link is not lexical.
func (h *Host) absolute(path string) string {
	if path == "" || strings.HasPrefix(path, "/") {
		return path
	}
	return h.dir + "/" + path
}

// Fstat describes an open file. A standard stream that is a Go value is described as a pipe.
func (h *Host) Fstat(fd FD) (stat unix.Stat_t, err error) {
	if whole, ok := h.mounted(fd, ""); ok {
		return h.statMounted(whole)
	}
	err = h.Control(fd, func(sys int) error { return unix.Fstat(sys, &stat) })
	if errors.Is(err, unix.ESPIPE) {
		return unix.Stat_t{Mode: unix.S_IFIFO | 0o600}, nil
	}
	return stat, err
}

// Size returns the length of an open file or block device.
func (h *Host) Size(fd FD) (int64, error) {
	stat, err := h.Fstat(fd)
	if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFBLK {
		return stat.Size, err
	}
	size, err := With(h, fd, func(sys int) (int, error) { return unix.IoctlGetInt(sys, unix.BLKGETSIZE64) })
	return int64(size), err
}

// Lseek moves the position of an open file.
func (h *Host) Lseek(fd FD, offset int64, whence int) (int64, error) {
	return With(h, fd, func(sys int) (int64, error) { return unix.Seek(sys, offset, whence) })
}

// Truncate is ftruncate.
func (h *Host) Truncate(fd FD, size int64) error {
	return h.Control(fd, func(sys int) error { return unix.Ftruncate(sys, size) })
}

// A listing holds the names that were read from a directory but not yet asked for.
type listing struct {
	mu     sync.Mutex
	names  []string
	buffer [8 << 10]byte
}

// NextName returns the next name in an open directory, other than "." and "..", or "" after the last.
func (h *Host) NextName(dir FD) (string, error) {
	d, err := h.acquire(dir)
	if err != nil {
		return "", err
	}
	defer h.done(d)
	if d.listing.Load() == nil {
		d.listing.CompareAndSwap(nil, &listing{names: h.listMounted(d.path)})
	}
	l := d.listing.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.names) == 0 {
		if d.sys < 0 {
			return "", nil
		}
		n, err := restart(func() (int, error) { return unix.Getdents(d.sys, l.buffer[:]) })
		if errors.Is(err, fs.ErrNotExist) { // the directory was removed
			return "", nil
		}
		if n <= 0 {
			return "", err
		}
		_, _, l.names = unix.ParseDirent(l.buffer[:n], -1, nil)
	}
	name := l.names[0]
	l.names = l.names[1:]
	return name, nil
}

// CopyRange is copy_file_range: it copies from one file's position to another's, or to *offset there.
// If the kernel cannot do that for these two, the error is errors.ErrUnsupported.
func (h *Host) CopyRange(to FD, offset *int64, from FD, count int) (int, error) {
	n, err := With(h, to, func(target int) (int, error) {
		return With(h, from, func(source int) (int, error) { return unix.CopyFileRange(source, nil, target, offset, count, 0) })
	})
	switch Errno(err) {
	case unix.EINVAL, unix.EXDEV, unix.ESPIPE, unix.ENOSYS, unix.EOPNOTSUPP, unix.EPERM, unix.ETXTBSY, unix.EOVERFLOW:
		return 0, errors.ErrUnsupported
	default:
		return max(n, 0), err
	}
}
