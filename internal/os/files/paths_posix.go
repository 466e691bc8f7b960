//go:build linux || darwin

package files

// Calls that name a file. A relative path starts at the given directory, or else at the VM's working directory.

import (
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Open is openat. It waits for the other end of a named pipe. It also describes the file.
func (f *Files) Open(c fdtable.Caller, dir fdtable.FD, name string, flags int, mode uint32) (fdtable.FD, Status, error) {
	d, status, err := f.open(c, dir, name, flags, mode)
	if err != nil {
		return -1, status, err
	}
	fd, err := f.table.Install(d)
	return fd, status, err
}

func writes(flags int) bool {
	return flags&unix.O_ACCMODE != unix.O_RDONLY || flags&(unix.O_CREAT|unix.O_TRUNC) != 0
}

func (f *Files) open(c fdtable.Caller, dir fdtable.FD, name string, flags int, mode uint32) (d *fdtable.Descriptor, status Status, err error) {
	kind := policy.ReadFile
	if writes(flags) {
		kind = policy.WriteFile
	}
	err = f.visit(dir, name, kind, func(p place) (err error) {
		if flags&unix.O_CREAT != 0 && f.guard.IsActive() && !p.exists() {
			err = f.guard.Charge(policy.Written, entryCost)
		}
		if err == nil {
			d, status, err = p.tree.open(c, p, flags, mode)
		}
		if err == nil {
			d.Path, d.ReadOnly = p.whole, !writes(flags)
		}
		return err
	})
	return d, status, err
}

// ReadFile returns a file's contents.
func (f *Files) ReadFile(name string) ([]byte, error) {
	if content := f.builtin[name]; content != nil {
		return slices.Clone(content.Data), nil
	}
	d, _, err := f.openNow(name)
	if err != nil {
		return nil, err
	}
	defer f.table.Done(d)
	var all []byte
	for {
		all = slices.Grow(all, 4096)
		n, err := fdtable.Restart(func() (int, error) { return unix.Read(d.Sys, all[len(all):cap(all)]) })
		if n <= 0 {
			return all, err
		}
		all = all[:len(all)+n]
	}
}

// Stat describes a file, or with follow what a link leads to.
func (f *Files) Stat(dir fdtable.FD, name string, follow bool) (Status, error) {
	return ask(f, dir, name, func(p place) (Status, error) { return p.tree.stat(p, follow) })
}

// Access checks the real user's permissions.
func (f *Files) Access(name string, mode uint32) error {
	return f.visit(WorkingDir, name, policy.ReadFile, func(p place) error { return p.tree.access(p, mode) })
}

// Readlink returns the target of a symbolic link.
func (f *Files) Readlink(name string) (string, error) {
	return ask(f, WorkingDir, name, func(p place) (string, error) { return p.tree.readlink(p) })
}

// RealPath returns the absolute path of an existing file, without symbolic links. In a mount, where a link's target may
// have no path that the VM sees, links stay.
func (f *Files) RealPath(name string) (string, error) {
	return ask(f, WorkingDir, name, func(p place) (string, error) {
		// The kernel's verdict comes first, because EvalSymlinks has no error number for a loop.
		if _, err := p.tree.stat(p, true); err != nil {
			return "", err
		}
		if _, onDisk := p.tree.(disk); onDisk {
			return filepath.EvalSymlinks(p.whole)
		}
		at, _ := longestAbove(f.view, p.whole)
		if resolved := f.view[at].RealPath; resolved != "" {
			return resolved + p.whole[len(at):], nil
		}
		return p.whole, nil
	})
}

// A changer is a tree that can be changed.
type changer interface {
	mkdir(name string, mode uint32) error
	remove(name string, isFolder bool) error
	// rename and link fail with EXDEV for a tree of another kind.
	rename(name string, to place) error
	link(name string, to place) error
	chmod(name string, mode uint32) error
	setTimes(name string, accessed, modified time.Time, follow bool) error
}

func (f *Files) change(dir fdtable.FD, name string, use func(c changer, name string) error) error {
	return f.visit(dir, name, policy.ChangeFile, func(p place) error {
		if c, ok := p.tree.(changer); ok {
			return use(c, p.name)
		}
		return unix.EROFS
	})
}

// Mkdir makes a directory.
func (f *Files) Mkdir(name string, mode uint32) error {
	return f.change(WorkingDir, name, func(c changer, name string) error {
		if err := f.guard.Charge(policy.Written, entryCost); err != nil {
			return err
		}
		return c.mkdir(name, mode)
	})
}

// Remove removes an empty folder, or else anything but a folder.
func (f *Files) Remove(dir fdtable.FD, name string, isFolder bool) error {
	return f.change(dir, name, func(c changer, name string) error { return c.remove(name, isFolder) })
}

// Rename is renameat.
func (f *Files) Rename(fromDir fdtable.FD, from string, toDir fdtable.FD, to string) error {
	return f.change(fromDir, from, func(c changer, name string) error {
		return f.visit(toDir, to, policy.ChangeFile, func(target place) error { return c.rename(name, target) })
	})
}

// Link gives an existing file another name.
func (f *Files) Link(existing, name string) error {
	return f.change(WorkingDir, existing, func(c changer, existing string) error {
		if err := f.guard.Charge(policy.Written, entryCost); err != nil {
			return err
		}
		return f.visit(WorkingDir, name, policy.ChangeFile, func(target place) error { return c.link(existing, target) })
	})
}

// Chmod sets a file's permissions.
func (f *Files) Chmod(dir fdtable.FD, name string, mode uint32) error {
	return f.change(dir, name, func(c changer, name string) error { return c.chmod(name, mode) })
}

// SetTimes sets a file's times. One that is zero stays as it is.
func (f *Files) SetTimes(dir fdtable.FD, name string, accessed, modified time.Time, follow bool) error {
	return f.change(dir, name, func(c changer, name string) error { return c.setTimes(name, accessed, modified, follow) })
}

// makeSpecial serves the calls that only the system's own files have: what they leave could mislead whoever comes later.
func (f *Files) makeSpecial(name string, call func(at int, name string) error) error {
	return f.visit(WorkingDir, name, policy.MakeSpecial, func(p place) error {
		if d, onDisk := p.tree.(disk); onDisk {
			return call(d.at, p.name)
		}
		return unix.EROFS
	})
}

// Symlink makes a symbolic link.
func (f *Files) Symlink(target, name string) error {
	return f.makeSpecial(name, func(at int, name string) error { return unix.Symlinkat(target, at, name) })
}

// Chown gives a file away. An ID of -1 stays as it is.
func (f *Files) Chown(name string, user, group int, follow bool) error {
	return f.makeSpecial(name, func(at int, name string) error { return unix.Fchownat(at, name, user, group, linkFlags(follow)) })
}
