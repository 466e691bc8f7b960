//go:build linux || darwin

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

// rootTree is a folder of the system that can be read. os.Root keeps each path inside it, whatever links there are and
// whatever is renamed meanwhile.
type rootTree struct{ root *os.Root }

// fromRoot turns an error of os.Root into a number. Only that for a path which leaves the root has none.
func fromRoot(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	if errors.Is(err, fs.ErrExist) {
		return unix.EEXIST
	}
	if err != nil {
		return errEscapes
	}
	return nil
}

func (t rootTree) open(_ fdtable.Caller, p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error) {
	if writes(flags) {
		return nil, Status{}, unix.EROFS
	}
	return t.openAny(p, flags, mode)
}

// openAny does not wait for the other end of a named pipe.
func (t rootTree) openAny(p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error) {
	if flags&unix.O_NOFOLLOW != 0 { // which os.Root would ignore
		if status, _ := t.stat(p, false); status.IsLink() {
			return nil, Status{}, unix.ELOOP
		}
	}
	file, err := t.root.OpenFile(p.name, flags|unix.O_NONBLOCK, fs.FileMode(mode).Perm())
	if err != nil {
		return nil, Status{}, fromRoot(err)
	}
	defer file.Close()
	return describe(fdtable.DuplicateFile(file))
}

func (t rootTree) stat(p place, follow bool) (Status, error) {
	stat := t.root.Lstat
	if follow {
		stat = t.root.Stat
	}
	info, err := stat(p.name)
	if err != nil {
		return Status{}, fromRoot(err)
	}
	s, modified := info.Sys().(*syscall.Stat_t), info.ModTime()
	return Status{Mode: uint32(s.Mode), Inode: s.Ino, Device: uint64(s.Dev), Links: uint32(s.Nlink), User: s.Uid, Group: s.Gid, //nolint:unconvert // systems differ
		Size: s.Size, Accessed: modified, Modified: modified, Changed: modified}, nil
}

// permits goes by the owner's permissions.
func permits(p place, mode uint32, writable bool) error {
	status, err := p.tree.stat(p, true)
	switch {
	case err != nil:
		return err
	case mode&unix.W_OK != 0 && !writable:
		return unix.EROFS
	case mode&^(status.Mode>>6) != 0:
		return unix.EACCES
	default:
		return nil
	}
}

func (t rootTree) access(p place, mode uint32) error { return permits(p, mode, false) }

func (t rootTree) readlink(p place) (string, error) {
	target, err := t.root.Readlink(p.name)
	return target, fromRoot(err)
}

func (t rootTree) pin(p place, use func(string) error) error {
	d, _, err := t.openAny(p, unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(use(pathOfDescriptor(d.Sys)), unix.Close(d.Sys))
}

// writableRoot is a rootTree that can be changed too.
type writableRoot struct{ rootTree }

func (t writableRoot) open(_ fdtable.Caller, p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error) {
	return t.openAny(p, flags, mode)
}

func (t writableRoot) access(p place, mode uint32) error { return permits(p, mode, true) }

func (t writableRoot) mkdir(name string, mode uint32) error {
	return fromRoot(t.root.Mkdir(name, fs.FileMode(mode).Perm()))
}

func (t writableRoot) remove(name string, isFolder bool) error {
	switch status, err := t.stat(place{name: name}, false); {
	case err != nil:
		return err
	case status.IsDir() && !isFolder:
		return unix.EISDIR
	case !status.IsDir() && isFolder:
		return unix.ENOTDIR
	default:
		return fromRoot(t.root.Remove(name))
	}
}

func (t writableRoot) rename(name string, to place) error {
	if target, _ := to.tree.(writableRoot); target != t {
		return unix.EXDEV
	}
	return fromRoot(t.root.Rename(name, to.name))
}

func (t writableRoot) link(name string, to place) error {
	if target, _ := to.tree.(writableRoot); target != t {
		return unix.EXDEV
	}
	return fromRoot(t.root.Link(name, to.name))
}

func (t writableRoot) chmod(name string, mode uint32) error {
	return fromRoot(t.root.Chmod(name, fs.FileMode(mode).Perm()))
}

func (t writableRoot) setTimes(name string, accessed, modified time.Time, follow bool) error {
	if status, _ := t.stat(place{name: name}, false); status.IsLink() && !follow {
		return unix.ENOTSUP
	}
	return fromRoot(t.root.Chtimes(name, accessed, modified))
}
