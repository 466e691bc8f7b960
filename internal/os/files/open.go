//go:build linux || darwin || windows

package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// entryCost is what a new file or folder counts as, in bytes written.
const entryCost = 4096

// openNow opens a file for the VM's own reading, with a system descriptor and no number.
func (f *Files) openNow(name string) (*fdtable.Descriptor, Status, error) {
	d, status, err := f.open(fdtable.Caller{}, WorkingDir, name, posix.O_RDONLY, 0)
	if err == nil && d.Unopened != nil {
		err = d.Unopened()
	}
	if err != nil {
		return nil, status, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return d, status, nil
}

// Fstat describes an open file. A standard stream that is a Go value is described as a pipe.
func (f *Files) Fstat(fd fdtable.FD) (Status, error) {
	d, err := f.table.Peek(fd)
	if err != nil {
		return Status{}, err
	}
	defer f.table.Done(d)
	return statusOfOpen(d)
}

func statusOfOpen(d *fdtable.Descriptor) (Status, error) {
	if x, _ := d.Extra.(*extra); x != nil && x.status != nil {
		return *x.status, nil
	}
	if d.Kind() == fdtable.Stream {
		return Status{Mode: pipeType | 0o600}, nil
	}
	return fdtable.Restart(func() (Status, error) { return statOpen(d.Sys) })
}

// SetPosition is lseek.
func (f *Files) SetPosition(fd fdtable.FD, offset int64, whence int) (int64, error) {
	return fdtable.With(f.table, fd, func(sys int) (int64, error) { return posix.Seek(sys, offset, whence) })
}

// Available returns how many bytes can be read without waiting. It is negative beyond the end of a file.
func (f *Files) Available(fd fdtable.FD) (int64, error) {
	if n, err := f.table.Queued(fd); err == nil {
		return n, nil
	}
	position, err := f.SetPosition(fd, 0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	size, err := f.Size(fd)
	return size - position, err
}

// Map maps the part of an open file that x describes. All that a shared, writable mapping covers counts as written.
func (f *Files) Map(fd fdtable.FD, x offheap.Mapping, extraFlags int) (offheap.Address, error) {
	d, err := f.table.Acquire(fd)
	if err != nil {
		return 0, err
	}
	defer f.table.Done(d)
	if x.Writable && !x.Private {
		if err := f.guard.Charge(policy.Written, x.Size); err != nil {
			return 0, err
		}
	}
	x.Path = d.Path
	return f.memory.Map(d.Sys, x.Offset, x, extraFlags)
}

// MapFile maps a whole file read-only, until Unmap or Close, and returns its address and size.
// An empty file has the address 0.
func (f *Files) MapFile(name string) (a offheap.Address, size int64, err error) {
	status, err := f.Stat(WorkingDir, name, true)
	if err == nil && status.Size > 0 {
		a, err = f.mapByName(offheap.Mapping{Path: name, Size: status.Size})
	}
	if err != nil {
		return 0, 0, &fs.PathError{Op: "map", Path: name, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return a, status.Size, nil
}

func (f *Files) mapByName(x offheap.Mapping) (offheap.Address, error) {
	if content := f.content(x.Path); content != nil && content.Backing != nil {
		return f.memory.Map(int(content.Backing.Fd()), content.Offset+x.Offset, x, 0)
	}
	d, _, err := f.openNow(x.Path)
	if err != nil {
		return 0, err
	}
	defer f.table.Done(d)
	x.Path = d.Path
	return f.memory.Map(d.Sys, x.Offset, x, 0)
}
