//go:build linux || darwin || windows

package files

// A snapshot keeps what can be had again by its path: files that are open or mapped for reading only. The standard
// streams are always the new VM's own. A new VM opens the files as any other, so its policy has its say.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/posix"
)

// Stamp describes the present version of a file. That of a device has only its path.
func (f *Files) Stamp(name string) (Stamp, error) {
	if content := f.content(name); content != nil {
		return Stamp{name, int64(len(content.Data)), int64(content.Sum)}, nil
	}
	status, err := f.Stat(WorkingDir, name, true)
	return stampOf(name, status), err
}

func stampOf(name string, status Status) Stamp {
	if !status.IsRegular() {
		return Stamp{Path: name}
	}
	return Stamp{name, status.Size, status.Modified.UnixNano()}
}

// Check fails unless a file is as it was.
func (f *Files) Check(was Stamp) error { return was.compare(f.Stamp(was.Path)) }

// Save describes what the VM has open, or names something that another VM could not have.
func (f *Files) Save() (s Saved, _ error) {
	for fd, d := range f.table.Ordinary {
		file, err := f.saveFile(d)
		if err != nil {
			return s, err
		}
		file.FD = fd
		s.Files = append(s.Files, file)
	}
	inside, outside := f.memory.Mappings()
	for i, x := range slices.Concat(inside, outside) {
		stamp, err := f.Stamp(x.Path)
		if err != nil || x.Writable || i >= len(inside) {
			return s, fmt.Errorf("the file %s is mapped, and is writable, deleted or too large", x.Path)
		}
		s.Mappings = append(s.Mappings, savedMapping{stamp, x.Start, x.Offset, x.Size})
	}
	return s, nil
}

func (f *Files) saveFile(d *fdtable.Descriptor) (file savedFile, err error) {
	if d.Sys >= 0 {
		file.Position, _ = posix.Seek(d.Sys, 0, io.SeekCurrent) // a device may have no position
	} else if x, _ := d.Extra.(*extra); x != nil {
		file.Position = x.position
	}
	file.Stamp, err = f.Stamp(d.Path)
	if f.content(d.Path) != nil {
		return file, err
	}
	switch status, _ := statusOfOpen(d); { // a failure leaves it of no known kind
	case status.Mode&typeMask == socketType:
		return file, fmt.Errorf("a socket is open%s", socketName(d.Sys))
	case d.Path == "":
		return file, errors.New("a pipe, a selector or a watch service is open")
	case d.Path == "/dev/random" || d.Path == "/dev/urandom": // the JDK writes seeds to it
		file.Writable = !d.ReadOnly
	case !status.IsRegular():
		return file, fmt.Errorf("%s is open, and is not a plain file", d.Path)
	case !d.ReadOnly:
		return file, fmt.Errorf("the file %s is open for writing", d.Path)
	case err != nil || file.Stamp != stampOf(d.Path, status):
		return file, fmt.Errorf("the file %s is open, and was deleted or replaced", d.Path)
	}
	return file, nil
}

func socketName(sys int) string {
	address, _ := posix.Getsockname(sys) // without one the message is only shorter
	switch a := address.(type) {
	case *posix.SockaddrInet4:
		return fmt.Sprintf(" on port %d", a.Port)
	case *posix.SockaddrInet6:
		return fmt.Sprintf(" on port %d", a.Port)
	case *posix.SockaddrUnix:
		return " at " + cmp.Or(a.Name, "no path")
	default:
		return ""
	}
}

// Restore opens a snapshot's files in a new VM.
func (f *Files) Restore(s *Saved) error {
	for _, x := range s.Mappings {
		if err := f.Check(x.Stamp); err != nil {
			return err
		}
		if _, err := f.mapByName(offheap.Mapping{Start: x.Start, Size: x.Length, Path: x.Path, Offset: x.Offset}); err != nil {
			return x.compare(Stamp{}, err)
		}
	}
	for _, file := range s.Files {
		if err := f.Check(file.Stamp); err != nil {
			return err
		}
		if err := f.reopen(file); err != nil {
			return file.compare(Stamp{}, err)
		}
	}
	return nil
}

func (f *Files) reopen(file savedFile) error {
	flags := posix.O_RDONLY
	if file.Writable {
		flags = posix.O_WRONLY
	}
	d, _, err := f.open(fdtable.Caller{}, WorkingDir, file.Path, flags, 0)
	if err != nil {
		return err
	}
	if x, _ := d.Extra.(*extra); x != nil && d.Sys < 0 {
		x.position = file.Position
	} else if file.Position > 0 {
		_, _ = posix.Seek(d.Sys, file.Position, io.SeekStart) // as in saveFile
	}
	return f.table.InstallAt(file.FD, d)
}
