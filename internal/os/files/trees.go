//go:build linux || darwin || windows

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// A virtualTree holds read-only files that the system does not know, by names as package fs has them.
type virtualTree interface {
	status(name string, follow bool) (Status, error)
	list(folder string) ([]string, error)
	read(file string, status Status) (*fdtable.Descriptor, error)
}

// errEscapes says that a link leads out of its tree.
var errEscapes = errors.New("the path leads out of its folder")

func openVirtual(t virtualTree, name string, status Status) (*fdtable.Descriptor, error) {
	if !status.IsDir() {
		return t.read(name, status)
	}
	names, err := t.list(name)
	return virtualFolder(status, names), err
}

// builtinTree holds a VM's Builtin files.
type builtinTree Builtin

func (t builtinTree) status(name string, _ bool) (Status, error) {
	whole := path.Join(MountPoint, name)
	if content := t[whole]; content != nil {
		return virtualStatus(whole, 0, int64(len(content.Data)), time.Time{}), nil
	}
	if namesBelow(t, whole) != nil {
		return virtualStatus(whole, fs.ModeDir, 0, time.Time{}), nil
	}
	return Status{}, syscall.ENOENT
}

func (t builtinTree) list(folder string) ([]string, error) {
	return namesBelow(t, path.Join(MountPoint, folder)), nil
}

func (t builtinTree) read(file string, status Status) (*fdtable.Descriptor, error) {
	return virtualFile(status, func(copied io.Writer) error {
		_, err := copied.Write(t[path.Join(MountPoint, file)].Data)
		return err
	}), nil
}

// outline is a folder that exists only because mounts lie below it.
type outline struct {
	at    string
	names []string
}

func (t outline) status(string, bool) (Status, error) {
	return virtualStatus(t.at, fs.ModeDir, 0, time.Time{}), nil
}

func (t outline) list(string) ([]string, error)                  { return t.names, nil }
func (outline) read(string, Status) (*fdtable.Descriptor, error) { return nil, syscall.EISDIR }

// goTree is an fs.FS of the host program.
type goTree struct {
	at    string
	files fs.FS
	guard policy.Guard
}

// folderOf sees through os.DirFS, which would follow a link to anywhere.
func folderOf(files fs.FS) (_ string, isFolder bool) {
	if files == nil || reflect.TypeOf(files) != reflect.TypeOf(os.DirFS("")) {
		return "", false
	}
	return reflect.ValueOf(files).String(), true
}

func fromGo(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return syscall.ENOENT
	case errors.Is(err, fs.ErrPermission):
		return errForbidden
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
		if info.Mode()&fs.ModeIrregular != 0 { // as Go calls a junction of Windows
			return "", errEscapes
		}
		if info.Mode()&fs.ModeSymlink == 0 || len(rest) == 0 && !follow {
			done = next
			continue
		}
		target, err := fs.ReadLink(t.files, next)
		target = filepath.ToSlash(target)
		links++
		switch {
		case err != nil:
			return "", fromGo(err)
		case links > mostLinks:
			return "", syscall.ELOOP
		case path.IsAbs(target) || filepath.VolumeName(target) != "":
			return "", errEscapes
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return done, nil
}

func (t goTree) status(name string, follow bool) (Status, error) {
	resolved, err := t.resolve(name, follow)
	if err != nil {
		return Status{}, err
	}
	info, err := fs.Lstat(t.files, resolved)
	if err != nil {
		return Status{}, fromGo(err)
	}
	return virtualStatus(path.Join(t.at, name), info.Mode(), info.Size(), info.ModTime()), nil
}

func (t goTree) list(folder string) ([]string, error) {
	folder, err := t.resolve(folder, true)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(t.files, folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, fromGo(err)
}

func (t goTree) read(name string, status Status) (*fdtable.Descriptor, error) {
	name, err := t.resolve(name, true)
	if err != nil {
		return nil, err
	}
	file, err := t.files.Open(name)
	if err != nil {
		return nil, fromGo(err)
	}
	defer file.Close()
	if system, isSystem := file.(*os.File); isSystem {
		return adopt(system)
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
		return nil, err
	}
	return d, nil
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
