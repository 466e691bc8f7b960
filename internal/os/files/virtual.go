//go:build linux || darwin || windows

package files

import (
	"io"
	"path/filepath"
	"sync"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/private"
)

// Files that the system does not know need neither a disk nor /proc. Each open one gets a copy in memory when it is
// first used, so that calls on its descriptor need know nothing of this.

// extra is what a descriptor has beyond the system's, if it is a folder or a virtual file.
type extra struct {
	status   *Status // of a virtual file
	position int64   // at which its copy is to start

	mu    sync.Mutex
	names []string // that were read from a folder, but not yet asked for
}

func virtualFolder(status Status, names []string) *fdtable.Descriptor {
	d := fdtable.NewDescriptor(-1, fdtable.Stream)
	d.Extra = &extra{status: &status, names: names}
	return d
}

// virtualFile is a descriptor whose copy fill writes.
func virtualFile(status Status, fill func(copied io.Writer) error) *fdtable.Descriptor {
	d, x := fdtable.NewDescriptor(-1, fdtable.File), &extra{status: &status}
	d.Extra, d.Unopened = x, sync.OnceValue(func() error {
		file, err := private.MemoryFile()
		if err != nil {
			return err
		}
		defer file.Close()
		if err = fill(file); err == nil {
			_, err = file.Seek(x.position, io.SeekStart)
		}
		if err == nil {
			d.Sys, err = fdtable.DuplicateFile(file)
		}
		return err
	})
	return d
}

// content returns the Builtin file of a clean path, or nil.
func (f *Files) content(name string) *Content { return f.builtin[filepath.ToSlash(name)] }
