package host

// Calls that name a file. A relative path starts at the given directory, or else at the VM's working directory.

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Stat is statx, which alone knows a file's time of birth. With AT_EMPTY_PATH it describes dir itself.
func (h *Host) Stat(dir FD, path string, flags int) (stat unix.Statx_t, err error) {
	if whole, ok := h.mounted(dir, path); ok {
		s, err := h.statMounted(whole)
		at := unix.StatxTimestamp{Sec: MountedTime}
		return unix.Statx_t{Mode: uint16(s.Mode), Ino: s.Ino, Size: uint64(s.Size), Nlink: 1, Atime: at, Btime: at, Ctime: at, Mtime: at}, err
	}
	err = h.Control(dir, func(at int) error {
		return unix.Statx(at, path, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &stat)
	})
	return stat, err
}

// StatFS describes the file system that holds a file.
func (h *Host) StatFS(path string) (stat unix.Statfs_t, err error) {
	return restart(func() (unix.Statfs_t, error) {
		err := unix.Statfs(h.absolute(path), &stat)
		return stat, err
	})
}

// Access checks the real user's permissions.
func (h *Host) Access(path string, mode uint32) error {
	if whole, ok := h.mounted(WorkingDir, path); ok {
		stat, err := h.statMounted(whole)
		if err == nil && mode&^stat.Mode != 0 {
			return unix.EACCES
		}
		return err
	}
	return h.Control(WorkingDir, func(at int) error { return unix.Faccessat(at, path, mode, 0) })
}

// Mkdir makes a directory.
func (h *Host) Mkdir(path string, mode uint32) error {
	return h.Control(WorkingDir, func(at int) error { return unix.Mkdirat(at, path, mode) })
}

// Mknod makes a special file.
func (h *Host) Mknod(path string, mode uint32, device int) error {
	return h.Control(WorkingDir, func(at int) error { return unix.Mknodat(at, path, mode, device) })
}

// Unlink is unlinkat.
func (h *Host) Unlink(dir FD, path string, flags int) error {
	return h.Control(dir, func(at int) error { return unix.Unlinkat(at, path, flags) })
}

// Rename is renameat.
func (h *Host) Rename(fromDir FD, from string, toDir FD, to string) error {
	return h.Control(fromDir, func(fromAt int) error {
		return h.Control(toDir, func(toAt int) error { return unix.Renameat(fromAt, from, toAt, to) })
	})
}

// Link gives an existing file another name.
func (h *Host) Link(existing, path string) error {
	return h.Control(WorkingDir, func(at int) error { return unix.Linkat(at, existing, at, path, 0) })
}

// Symlink makes a symbolic link at path.
func (h *Host) Symlink(target, path string) error {
	return h.Control(WorkingDir, func(at int) error { return unix.Symlinkat(target, at, path) })
}

// Readlink returns the target of a symbolic link.
func (h *Host) Readlink(path string) (string, error) {
	return With(h, WorkingDir, func(at int) (string, error) {
		var target [unix.PathMax]byte
		n, err := unix.Readlinkat(at, path, target[:])
		return string(target[:max(n, 0)]), err
	})
}

// RealPath returns the absolute path of an existing file, without symbolic links.
func (h *Host) RealPath(path string) (string, error) {
	// The kernel's verdict comes first, because EvalSymlinks has no error number for a loop.
	if _, err := h.Stat(WorkingDir, path, 0); err != nil {
		return "", err
	}
	if whole, ok := h.mounted(WorkingDir, path); ok {
		return whole, nil
	}
	return filepath.EvalSymlinks(h.absolute(path))
}

// Chmod is fchmodat.
func (h *Host) Chmod(dir FD, path string, mode uint32, flags int) error {
	return h.Control(dir, func(at int) error { return unix.Fchmodat(at, path, mode, flags) })
}

// Chown is fchownat. An ID of -1 stays as it is.
func (h *Host) Chown(dir FD, path string, user, group, flags int) error {
	return h.Control(dir, func(at int) error { return unix.Fchownat(at, path, user, group, flags) })
}

// SetTimes is utimensat. With AT_EMPTY_PATH it changes dir itself.
func (h *Host) SetTimes(dir FD, path string, access, modification unix.Timespec, flags int) error {
	return h.Control(dir, func(at int) error {
		return unix.UtimesNanoAt(at, path, []unix.Timespec{access, modification}, flags)
	})
}

// InotifyInit returns a new queue of file events.
func (h *Host) InotifyInit() (FD, error) {
	return h.adopt(unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK))
}

// InotifyAdd watches a file, and returns the number of the watch.
func (h *Host) InotifyAdd(queue FD, path string, mask uint32) (int, error) {
	return With(h, queue, func(sys int) (int, error) { return unix.InotifyAddWatch(sys, h.absolute(path), mask) })
}
