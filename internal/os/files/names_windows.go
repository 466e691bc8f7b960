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
	view    View     // nil unless confined
	watches sync.Map // of a folder's *fdtable.Descriptor to its *watch
}

// New returns a VM's Files.
func New(c Config, table *fdtable.Table, memory *offheap.Memory, guard policy.Guard) (f *Files, err error) {
	f = &Files{table: table, memory: memory, guard: guard, builtin: c.Builtin}
	if c.View != nil {
		f.dir = c.Dir
		return f, f.mount(*c.View)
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

// A place is a file on a disk, or else in a virtual tree.
type place struct {
	whole string  // the VM's path, which is absolute
	path  *uint16 // the system's, or nil
	tree  virtualTree
	name  string           // in the tree, or in what a View shows
	held  []windows.Handle // the folders on the way
}

func (p *place) release() {
	for _, folder := range p.held {
		_ = windows.CloseHandle(folder) // nothing was written
	}
	p.held = nil
}

func (p *place) exists() bool {
	var err error
	if p.path != nil {
		_, err = windows.GetFileAttributes(p.path)
	} else {
		_, err = p.tree.status(p.name, true)
	}
	return err == nil
}

// visit asks the policy, and finds a file for one kind of access.
func (f *Files) visit(name string, kind policy.Kind, use func(place) error) error {
	if name == "" {
		return windows.ERROR_PATH_NOT_FOUND
	}
	find := f.find
	if f.view != nil {
		find = f.findShown
	}
	p, err := find(name, kind)
	defer p.release()
	switch {
	case err != nil:
	case p.path == nil && kind != policy.ReadFile:
		err = windows.ERROR_WRITE_PROTECT
	default:
		err = use(p)
	}
	if errors.Is(err, errEscapes) {
		_ = f.guard.CheckAccess(policy.Access{Kind: kind, Target: p.whole, Escapes: true}) // it only hears of it
		return windows.ERROR_ACCESS_DENIED
	}
	return err
}

func (f *Files) find(name string, kind policy.Kind) (p place, err error) {
	p.whole = Resolve(f.dir, name)
	if err := f.guard.Check(kind, p.whole); err != nil {
		return p, windows.ERROR_ACCESS_DENIED
	}
	if strings.Contains(p.whole, filepath.Base(MountPoint)) {
		if key := Key(win32.Plain(p.whole)); isWithin(key, MountPoint) {
			p.tree, p.name = builtinTree(f.builtin), nameWithin(key, MountPoint)
			return p, nil
		}
	}
	p.path, err = win32.Path(p.whole)
	return p, err
}

// onDisk lends the path of a file that the system knows.
func (f *Files) onDisk(name string, kind policy.Kind, use func(path *uint16) error) error {
	return f.visit(name, kind, func(p place) error {
		if p.path == nil {
			return windows.ERROR_NOT_SUPPORTED
		}
		return use(p.path)
	})
}

// Pin lends a path by which a child that is being started finds a file of the VM.
func (f *Files) Pin(name string, use func(path *uint16) error) error {
	return f.onDisk(name, policy.ReadFile, use)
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
// A confined VM has only the paths of its View.
func (f *Files) RealPath(name string) (final string, err error) {
	err = f.visit(name, policy.ReadFile, func(p place) (err error) {
		if p.path != nil && f.view == nil {
			final, err = realPath(p.path)
			return err
		}
		final = filepath.Clean(win32.Plain(p.whole))
		if at, _ := longestAbove(f.view, Key(final)); f.view[at].RealPath != "" {
			final = filepath.Join(f.view[at].RealPath, p.name)
		}
		_, err = p.stat(true)
		return err
	})
	return final, err
}

func realPath(path *uint16) (final string, err error) {
	err = win32.Inspect(path, windows.FILE_READ_ATTRIBUTES, func(h windows.Handle) (err error) {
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
	if x, _ := d.Extra.(*extra); x != nil || f.view != nil {
		return d.Path, nil
	}
	return finalPath(d.Handle())
}
