//go:build linux || darwin

package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// virtual has what read-only trees without links share.
type virtual struct{}

func (virtual) access(p place, mode uint32) error   { return permits(p, mode, false) }
func (virtual) pin(place, func(string) error) error { return unix.ENOTSUP }

func (virtual) readlink(p place) (string, error) {
	_, err := p.tree.stat(p, false)
	return "", cmp.Or[error](err, unix.EINVAL)
}

// checkOpening returns the status of a virtual file that can be opened so.
func checkOpening(p place, flags int) (Status, error) {
	status, err := p.tree.stat(p, flags&unix.O_NOFOLLOW == 0)
	switch {
	case writes(flags):
		return status, unix.EROFS
	case err == nil && status.IsLink():
		return status, unix.ELOOP
	case err == nil && flags&unix.O_DIRECTORY != 0 && !status.IsDir():
		return status, unix.ENOTDIR
	default:
		return status, err
	}
}

// builtinTree holds a VM's Builtin files.
type builtinTree struct {
	virtual
	files Builtin
}

func (t builtinTree) stat(p place, _ bool) (Status, error) {
	if content := t.files[p.whole]; content != nil {
		return virtualStatus(p.whole, 0, int64(len(content.Data)), time.Time{}), nil
	}
	if namesBelow(t.files, p.whole) != nil {
		return virtualStatus(p.whole, fs.ModeDir, 0, time.Time{}), nil
	}
	return Status{}, unix.ENOENT
}

func (t builtinTree) open(_ fdtable.Caller, p place, flags int, _ uint32) (*fdtable.Descriptor, Status, error) {
	status, err := checkOpening(p, flags)
	if err != nil {
		return nil, status, err
	}
	if status.IsDir() {
		return virtualFolder(status, namesBelow(t.files, p.whole)), status, nil
	}
	return virtualFile(status, func(copied io.Writer) error {
		_, err := copied.Write(t.files[p.whole].Data)
		return err
	}), status, nil
}

// outline is a folder that exists only because mounts lie below it.
type outline struct {
	virtual
	names []string
}

func (outline) stat(p place, _ bool) (Status, error) {
	return virtualStatus(p.whole, fs.ModeDir, 0, time.Time{}), nil
}

func (t outline) open(_ fdtable.Caller, p place, flags int, _ uint32) (*fdtable.Descriptor, Status, error) {
	status, err := checkOpening(p, flags)
	return virtualFolder(status, t.names), status, err
}

// goTree is an fs.FS of the host program.
type goTree struct {
	virtual
	files fs.FS
	guard policy.Guard
}

func fromGo(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return unix.ENOENT
	case errors.Is(err, fs.ErrPermission):
		return unix.EACCES
	default:
		return err
	}
}

// resolve follows links itself, since the FS might follow one out of its root.
func (t goTree) resolve(name string, follow bool) (string, error) {
	const mostLinks = 40
	done, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		rest = rest[1:]
		if next == ".." || strings.HasPrefix(next, "../") {
			return "", errEscapes
		}
		info, err := fs.Lstat(t.files, next)
		if err != nil {
			return "", fromGo(err)
		}
		if info.Mode()&fs.ModeSymlink == 0 || len(rest) == 0 && !follow {
			done = next
			continue
		}
		target, err := fs.ReadLink(t.files, next)
		links++
		switch {
		case err != nil:
			return "", fromGo(err)
		case links > mostLinks:
			return "", unix.ELOOP
		case path.IsAbs(target):
			return "", errEscapes
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return done, nil
}

func (t goTree) stat(p place, follow bool) (Status, error) {
	name, err := t.resolve(p.name, follow)
	if err != nil {
		return Status{}, err
	}
	info, err := fs.Lstat(t.files, name)
	if err != nil {
		return Status{}, fromGo(err)
	}
	return virtualStatus(p.whole, info.Mode(), info.Size(), info.ModTime()), nil
}

func (t goTree) readlink(p place) (string, error) {
	name, err := t.resolve(p.name, false)
	if err != nil {
		return "", err
	}
	target, err := fs.ReadLink(t.files, name)
	if err != nil {
		return "", unix.EINVAL
	}
	return target, nil
}

func (t goTree) open(_ fdtable.Caller, p place, flags int, _ uint32) (*fdtable.Descriptor, Status, error) {
	status, err := checkOpening(p, flags)
	if err != nil {
		return nil, status, err
	}
	name, err := t.resolve(p.name, true)
	if err != nil {
		return nil, status, err
	}
	if status.IsDir() {
		entries, err := fs.ReadDir(t.files, name)
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return virtualFolder(status, names), status, fromGo(err)
	}
	file, err := t.files.Open(name)
	if err != nil {
		return nil, status, fromGo(err)
	}
	defer file.Close()
	if system, isSystem := file.(*os.File); isSystem {
		return describe(fdtable.DuplicateFile(system))
	}
	meter := &meteredWriter{guard: t.guard}
	d := virtualFile(status, func(copied io.Writer) (err error) {
		meter.Writer = copied
		_, err = io.Copy(meter, file)
		return err
	})
	d.Closed = func() { t.guard.Refund(policy.OffHeap, meter.written) }
	if err := d.Unopened(); err != nil {
		d.Closed()
		return nil, status, err
	}
	return d, status, nil
}

// meteredWriter counts a copy in memory against the VM.
type meteredWriter struct {
	io.Writer
	guard   policy.Guard
	written int64
}

func (w *meteredWriter) Write(p []byte) (int, error) {
	if err := w.guard.Charge(policy.OffHeap, int64(len(p))); err != nil {
		return 0, err
	}
	w.written += int64(len(p))
	return w.Writer.Write(p)
}
