//go:build linux || darwin

package files

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
)

// WorkingDir stands for the VM's working directory where a method takes a directory and a path.
const WorkingDir fdtable.FD = unix.AT_FDCWD

// Files is one VM's file system. Its methods may be called from any goroutine.
type Files struct {
	table  *fdtable.Table
	memory *offheap.Memory
	guard  policy.Guard

	workdir  *fdtable.Descriptor
	builtin  Builtin
	mounts   map[string]tree // by their paths
	view     View            // nil unless confined
	confined bool            // there is nothing but the mounts
	roots    []*os.Root
}

// A tree holds files by names of its own.
type tree interface {
	// open returns a descriptor, of the right kind and mode, with the status of its file.
	open(c fdtable.Caller, p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error)
	stat(p place, follow bool) (Status, error)
	access(p place, mode uint32) error
	readlink(p place) (string, error)
	// pin lends a path by which the system finds the same file, for the calls that take nothing else.
	pin(p place, use func(path string) error) error
}

// A place is a file in a tree.
type place struct {
	tree  tree
	name  string // the tree's
	whole string // the VM's, which is absolute
}

// New returns a VM's Files. Close them even if that fails.
func New(c Config, table *fdtable.Table, memory *offheap.Memory, guard policy.Guard) (f *Files, err error) {
	f = &Files{table: table, memory: memory, guard: guard, builtin: c.Builtin, mounts: map[string]tree{}, confined: c.View != nil}
	if len(c.Builtin) > 0 {
		f.mounts[MountPoint] = virtual{builtinTree(c.Builtin)}
	}
	if c.View != nil {
		f.workdir = fdtable.NewDescriptor(-1, fdtable.Stream)
		f.workdir.Path = path.Join("/", c.Dir)
		f.view = *c.View
		return f, f.mount(f.view)
	}
	if f.workdir, err = enter(c.Dir, c.OwnsProcess); err != nil {
		return f, fmt.Errorf("working directory %q: %w", c.Dir, err)
	}
	return f, nil
}

// enter holds a working directory open, so that it stays the VM's if the process changes its own, or it is renamed.
func enter(dir string, ownsProcess bool) (_ *fdtable.Descriptor, err error) {
	d := fdtable.NewDescriptor(unix.AT_FDCWD, fdtable.File)
	if dir == "" {
		if d.Path, err = unix.Getwd(); err != nil || ownsProcess {
			return d, err
		}
	} else if d.Path, err = realFolder(dir); err != nil {
		return nil, err
	}
	sys, err := unix.Open(d.Path, onlyPath|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		d.Sys = sys
	} else if dir != "" { // the process's own serves even where it may not be opened
		return nil, err
	}
	return d, nil
}

func realFolder(dir string) (string, error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(whole)
}

func (f *Files) mount(view View) error {
	for at, shown := range view {
		if folder, isFolder := folderOf(shown.FS); isFolder {
			shown = Shown{Folder: folder}
		}
		switch {
		case shown.Itself:
			f.mounts[at] = trustedTree{disk{f, unix.AT_FDCWD}, shown.Writable}
		case shown.FS != nil:
			f.mounts[at] = virtual{goTree{at, shown.FS, f.guard}}
		default:
			root, err := os.OpenRoot(shown.Folder)
			if err != nil {
				return fmt.Errorf("the folder for %s: %w", at, err)
			}
			f.roots, f.mounts[at] = append(f.roots, root), rootTree{root}
			if shown.Writable {
				f.mounts[at] = writableRoot{rootTree{root}}
			}
		}
	}
	return nil
}

// Close lets go of the folders.
func (f *Files) Close() (err error) {
	if f.workdir != nil {
		f.table.Done(f.workdir)
	}
	for _, root := range f.roots {
		err = errors.Join(err, root.Close())
	}
	return err
}

// Dir is the VM's working directory: absolute, and free of symbolic links.
func (f *Files) Dir() string { return f.workdir.Path }

// visit finds a file, by a path that may be relative to an open directory, for one kind of access.
func (f *Files) visit(dir fdtable.FD, name string, kind policy.Kind, use func(place) error) (err error) {
	base := f.workdir
	if dir != WorkingDir {
		base, err = f.table.Peek(dir)
	} else if !base.Retain() {
		err = unix.EBADF
	}
	if err != nil {
		return err
	}
	defer f.table.Done(base)
	p, err := f.find(base, name, kind)
	if err != nil {
		return err
	}
	_, err = fdtable.Restart(func() (struct{}, error) { return struct{}{}, use(p) })
	if errors.Is(err, errEscapes) {
		return f.guard.CheckAccess(policy.Access{Kind: kind, Target: p.whole, Escapes: true})
	}
	return err
}

// ask is visit for reading something about a file.
func ask[T any](f *Files, dir fdtable.FD, name string, get func(place) (T, error)) (result T, err error) {
	err = f.visit(dir, name, policy.ReadFile, func(p place) (err error) {
		result, err = get(p)
		return err
	})
	return result, err
}

// find takes ".." as text to choose a mount. The system's own files get the path as it came, since after a symbolic link
// ".." is not lexical.
func (f *Files) find(base *fdtable.Descriptor, name string, kind policy.Kind) (place, error) {
	whole := name
	switch {
	case name == "":
		return place{}, unix.ENOENT
	case name[0] != '/' && base.Path == "":
		return place{}, unix.ENOTDIR
	case name[0] != '/':
		whole = base.Path + "/" + name
	}
	onDisk := place{disk{f, base.Sys}, name, whole}
	if !f.confined && !f.guard.IsActive() && !strings.Contains(whole, MountPoint) {
		return onDisk, nil
	}
	whole = path.Clean(whole)
	if err := f.guard.Check(kind, whole); err != nil {
		return place{}, err
	}
	at, isMounted := longestAbove(f.mounts, whole)
	if !isMounted && !f.confined {
		return onDisk, nil
	}
	p := place{f.mounts[at], nameWithin(whole, at), whole}
	if names := namesBelow(f.mounts, whole); names != nil && (!isMounted || !p.exists()) {
		return place{virtual{outline{whole, names}}, ".", whole}, nil
	}
	if !isMounted {
		return place{}, policy.ErrDenied
	}
	return p, nil
}

func (p place) exists() bool {
	_, err := p.tree.stat(p, true)
	return err == nil
}

// Pin lends a path by which the system, or a child that is being started, finds a file of the VM.
func (f *Files) Pin(name string, use func(path string) error) error {
	return f.visit(WorkingDir, name, policy.ReadFile, func(p place) error { return p.tree.pin(p, use) })
}

// SocketPrefix goes before the relative path of a Unix socket, which is too short to be made absolute, and which the
// kernel starts at the process's working directory.
func (f *Files) SocketPrefix() string {
	if own, _ := unix.Getwd(); f.workdir.Sys < 0 || own == f.Dir() {
		return ""
	}
	return pathOfDescriptor(f.workdir.Sys) + "/"
}
