//go:build linux || darwin

package files

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// StatFS describes the file system that holds a file.
func (f *Files) StatFS(name string) (stat unix.Statfs_t, err error) {
	err = f.Pin(name, func(path string) error { return unix.Statfs(path, &stat) })
	return stat, err
}

// Attribute reads an extended attribute, and returns its length.
func (f *Files) Attribute(fd fdtable.FD, name string, value []byte) (int, error) {
	return fdtable.With(f.table, fd, func(sys int) (int, error) { return unix.Fgetxattr(sys, name, value) })
}

// AttributeNames is flistxattr.
func (f *Files) AttributeNames(fd fdtable.FD, list []byte) (int, error) {
	return fdtable.With(f.table, fd, func(sys int) (int, error) { return unix.Flistxattr(sys, list) })
}

// SetAttribute writes an extended attribute.
func (f *Files) SetAttribute(fd fdtable.FD, name string, value []byte) error {
	if err := f.guard.Charge(policy.Written, int64(len(name)+len(value))); err != nil {
		return err
	}
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error { return unix.Fsetxattr(sys, name, value, 0) })
}

// RemoveAttribute removes one.
func (f *Files) RemoveAttribute(fd fdtable.FD, name string) error {
	return f.changeOpen(fd, policy.ChangeFile, func(sys int) error { return unix.Fremovexattr(sys, name) })
}
