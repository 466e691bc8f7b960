package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// mountVolume makes MountPoint absolute, so that it does not depend on the working directory. The drive need not exist.
const mountVolume = "C:"

// WorkingDir stands for the VM's working directory where a method takes a directory and a path. There is no other here.
const WorkingDir fdtable.FD = -100

// Files is one VM's file system. Its methods may be called from any goroutine.
type Files struct {
	table   *fdtable.Table
	memory  *offheap.Memory
	guard   policy.Guard
	dir     string
	builtin Builtin
	watches sync.Map // of a folder's *fdtable.Descriptor to its *watch
}

// New returns a VM's Files.
func New(c Config, table *fdtable.Table, memory *offheap.Memory, guard policy.Guard) (f *Files, err error) {
	f = &Files{table: table, memory: memory, guard: guard, builtin: c.Builtin}
	if c.View != nil {
		return f, fmt.Errorf("confining a VM's files on Windows: %w", errors.ErrUnsupported)
	}
	if f.dir, err = filepath.Abs(c.Dir); err == nil && c.Dir != "" {
		_, err = os.Stat(f.dir + `\.`)
	}
	if err != nil {
		return f, fmt.Errorf("working directory %q: %w", c.Dir, err)
	}
	return f, nil
}

// Close has nothing to let go of.
func (*Files) Close() error { return nil }

// Dir is the VM's working directory, which is absolute.
func (f *Files) Dir() string { return f.dir }

// Resolve does for a folder what the system does for the process's working directory. It tidies nothing.
func Resolve(dir, name string) string {
	name = filepath.FromSlash(name)
	volume := filepath.VolumeName(name)
	switch {
	case filepath.IsAbs(name):
		return name
	case strings.HasPrefix(name, `\`):
		return filepath.VolumeName(dir) + name
	case volume != "" && !strings.EqualFold(volume, filepath.VolumeName(dir)): // each drive has a working directory of its own
		whole, _ := windows.FullPath(name)
		return whole
	case !strings.Contains(name, `\`):
		if whole, _ := windows.FullPath(name); strings.HasPrefix(whole, devices) { // such as CON
			return whole
		}
	}
	return strings.TrimSuffix(dir, `\`) + `\` + name[len(volume):]
}

const devices = `\\.\`

// A place is a file on a disk, or else among the Builtin files.
type place struct {
	whole   string
	path    *uint16 // for the system's calls, or nil
	mounted string  // the key in Builtin
}

// find asks the policy, and refuses a change of the Builtin files.
func (f *Files) find(name string, kind policy.Kind) (p place, err error) {
	if name == "" {
		return p, windows.ERROR_PATH_NOT_FOUND
	}
	p.whole = Resolve(f.dir, name)
	if err := f.guard.Check(kind, p.whole); err != nil {
		return p, windows.ERROR_ACCESS_DENIED
	}
	if strings.Contains(p.whole, filepath.Base(MountPoint)) {
		if key := filepath.ToSlash(filepath.Clean(win32.Plain(p.whole))); isWithin(key, MountPoint) {
			if p.mounted = key; kind != policy.ReadFile {
				return p, windows.ERROR_WRITE_PROTECT
			}
			return p, nil
		}
	}
	p.path, err = win32.Path(p.whole)
	return p, err
}

// onDisk lends the path of a file that the system knows.
func (f *Files) onDisk(name string, kind policy.Kind, use func(path *uint16) error) error {
	p, err := f.find(name, kind)
	if err != nil {
		return err
	}
	if p.path == nil {
		return windows.ERROR_NOT_SUPPORTED
	}
	return use(p.path)
}

// FullPath makes a name absolute, and tidies it as text.
func (f *Files) FullPath(name string) (string, error) { return windows.FullPath(Resolve(f.dir, name)) }

// IsDevice reports whether a name is reserved for one, as NUL and COM1 are.
func (f *Files) IsDevice(name string) bool {
	whole, _ := f.FullPath(name) // then it is none
	device, found := strings.CutPrefix(whole, devices)
	return found && !strings.ContainsAny(device, `\:`)
}

// RealPath returns the absolute path of an existing file, without links or short names, and in the case that the disk has.
func (f *Files) RealPath(name string) (final string, err error) {
	p, err := f.find(name, policy.ReadFile)
	if err != nil {
		return "", err
	}
	if p.path == nil {
		_, err := f.builtinStatus(p)
		return filepath.FromSlash(p.mounted), err
	}
	err = win32.Inspect(p.path, windows.FILE_READ_ATTRIBUTES, func(h windows.Handle) (err error) {
		final, err = finalPath(h)
		return err
	})
	return win32.Plain(final), err
}

func finalPath(h windows.Handle) (string, error) {
	return win32.Text(func(buffer *uint16, size uint32) (uint32, error) {
		return windows.GetFinalPathNameByHandle(h, buffer, size, 0)
	})
}

// FinalPath is RealPath for an open file, with the prefix of long paths.
func (f *Files) FinalPath(fd fdtable.FD) (string, error) {
	d, err := f.table.Peek(fd)
	if err != nil {
		return "", err
	}
	defer f.table.Done(d)
	if x, _ := d.Extra.(*extra); x != nil {
		return d.Path, nil
	}
	return finalPath(d.Handle())
}
