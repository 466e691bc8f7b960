package files

// Calls that name a file. A relative path starts at the VM's working directory.

import (
	"errors"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Opening is how CreateFile is asked for a file.
type Opening struct {
	Access, Share, Disposition, Flags uint32
	Security                          unsafe.Pointer // the security descriptor of a new file, or nil
}

func attributesOf(descriptor unsafe.Pointer) *windows.SecurityAttributes {
	return &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: (*windows.SECURITY_DESCRIPTOR)(descriptor)}
}

func (o Opening) writes() bool {
	const changes = windows.GENERIC_WRITE | windows.GENERIC_ALL | windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.FILE_WRITE_ATTRIBUTES | windows.DELETE
	return o.Access&changes != 0 || o.Disposition != windows.OPEN_EXISTING || o.Flags&windows.FILE_FLAG_DELETE_ON_CLOSE != 0
}

// Create is CreateFile.
func (f *Files) Create(name string, o Opening) (fdtable.FD, error) {
	d, err := f.create(name, o)
	if err != nil {
		return -1, err
	}
	return f.table.Install(d)
}

func (f *Files) create(name string, o Opening) (d *fdtable.Descriptor, err error) {
	kind := policy.ReadFile
	if o.writes() {
		kind = policy.WriteFile
	}
	if o.Flags&windows.FILE_FLAG_BACKUP_SEMANTICS == 0 { // only a folder that is watched needs it: see fdtable.Table.Begin
		o.Flags &^= windows.FILE_FLAG_OVERLAPPED
	}
	err = f.visit(name, kind, func(p place) (err error) {
		if o.Disposition != windows.OPEN_EXISTING && f.guard.IsActive() && !p.exists() {
			err = f.guard.Charge(policy.Written, entryCost)
		}
		if err == nil {
			d, err = p.open(o)
		}
		if err == nil {
			d.Path, d.ReadOnly = p.whole, !o.writes()
		}
		return err
	})
	return d, err
}

func (p *place) open(o Opening) (*fdtable.Descriptor, error) {
	if p.path != nil {
		h, err := windows.CreateFile(p.path, o.Access, o.Share, attributesOf(o.Security), o.Disposition, o.Flags, 0)
		if err != nil {
			return nil, err
		}
		return fdtable.Describe(h), nil
	}
	status, err := describeVirtual(p.tree, p.name)
	if err != nil {
		return nil, err
	}
	if status.IsDir() && o.Flags&windows.FILE_FLAG_BACKUP_SEMANTICS == 0 {
		return nil, windows.ERROR_ACCESS_DENIED
	}
	return openVirtual(p.tree, p.name, status)
}

// Open opens a file as java.io does: others may read and write it meanwhile, but not remove it. It also describes the file.
func (f *Files) Open(c fdtable.Caller, dir fdtable.FD, name string, flags int, mode uint32) (fdtable.FD, Status, error) {
	d, status, err := f.open(c, dir, name, flags, mode)
	if err != nil {
		return -1, status, err
	}
	fd, err := f.table.Install(d)
	return fd, status, err
}

func (f *Files) open(_ fdtable.Caller, _ fdtable.FD, name string, flags int, _ uint32) (*fdtable.Descriptor, Status, error) {
	o := Opening{Access: windows.GENERIC_READ, Share: windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE, Disposition: windows.OPEN_EXISTING,
		Flags: windows.FILE_ATTRIBUTE_NORMAL}
	if flags&posix.O_WRONLY != 0 {
		o.Access = windows.GENERIC_WRITE
	} else if flags&posix.O_RDWR != 0 {
		o.Access |= windows.GENERIC_WRITE
	}
	if flags&posix.O_TRUNC != 0 {
		o.Disposition = windows.CREATE_ALWAYS
	} else if flags&posix.O_CREAT != 0 {
		o.Disposition = windows.OPEN_ALWAYS
	}
	if flags&(posix.O_SYNC|posix.O_DSYNC) != 0 {
		o.Flags = windows.FILE_FLAG_WRITE_THROUGH
	}
	d, err := f.create(name, o)
	if err != nil {
		return nil, Status{}, err
	}
	d.Appends.Store(flags&posix.O_APPEND != 0)
	status, _ := statusOfOpen(d) // a device may have none
	return d, status, nil
}

// ReadFile returns a file's contents.
func (f *Files) ReadFile(name string) ([]byte, error) {
	if content := f.content(name); content != nil {
		return slices.Clone(content.Data), nil
	}
	d, status, err := f.openNow(name)
	if err != nil {
		return nil, err
	}
	defer f.table.Done(d)
	all := make([]byte, status.Size)
	n, err := readAt(d.Sys, all, 0)
	return all[:n], err
}

func statusOf(data *windows.Win32FileAttributeData) Status {
	s := Status{Mode: regularType | 0o777, Links: 1, Attributes: data.FileAttributes, Size: int64(data.FileSizeHigh)<<32 | int64(data.FileSizeLow),
		Born: win32.Time(data.CreationTime), Accessed: win32.Time(data.LastAccessTime), Modified: win32.Time(data.LastWriteTime)}
	if s.Changed = s.Modified; s.Attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		s.Mode = folderType | 0o777
	}
	return s
}

// AttributeData is the Status as GetFileAttributesEx gives it.
func (s Status) AttributeData() windows.Win32FileAttributeData {
	return windows.Win32FileAttributeData{FileAttributes: s.Attributes, FileSizeHigh: uint32(s.Size >> 32), FileSizeLow: uint32(s.Size),
		CreationTime: win32.Filetime(s.Born), LastAccessTime: win32.Filetime(s.Accessed), LastWriteTime: win32.Filetime(s.Modified)}
}

// Stat describes a file, or with follow what a link leads to.
func (f *Files) Stat(_ fdtable.FD, name string, follow bool) (status Status, err error) {
	err = f.visit(name, policy.ReadFile, func(p place) (err error) {
		status, err = p.stat(follow)
		return err
	})
	return status, err
}

func (p *place) stat(follow bool) (status Status, _ error) {
	if p.path == nil {
		return describeVirtual(p.tree, p.name)
	}
	var data windows.Win32FileAttributeData
	err := windows.GetFileAttributesEx(p.path, windows.GetFileExInfoStandard, (*byte)(unsafe.Pointer(&data)))
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) { // the system has it for itself, but its folder knows about it
		var found windows.Win32finddata
		if search, failure := windows.FindFirstFile(p.path, &found); failure == nil {
			data, err = *(*windows.Win32FileAttributeData)(unsafe.Pointer(&found)), windows.FindClose(search)
		}
	}
	if err != nil {
		return Status{}, err
	}
	if status = statusOf(&data); follow && data.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		err = win32.Inspect(p.path, windows.FILE_READ_ATTRIBUTES, func(h windows.Handle) (err error) {
			status, err = statOpen(int(h))
			return err
		})
	}
	if err != nil && !errors.Is(err, windows.ERROR_CANT_ACCESS_FILE) { // as for a Unix socket, which leads nowhere else
		return Status{}, err
	}
	return status, nil
}

// SetAttributes is SetFileAttributes.
func (f *Files) SetAttributes(name string, attributes uint32) error {
	return f.onDisk(name, policy.ChangeFile, func(path *uint16) error { return windows.SetFileAttributes(path, attributes) })
}

// SetModified sets when a file was last written.
func (f *Files) SetModified(name string, modified time.Time) error {
	return f.onDisk(name, policy.ChangeFile, func(path *uint16) error {
		return win32.Inspect(path, windows.FILE_WRITE_ATTRIBUTES, func(h windows.Handle) error {
			return windows.SetFileTime(h, nil, nil, new(win32.Filetime(modified)))
		})
	})
}

// Mkdir makes a directory, with a security descriptor unless that is nil.
func (f *Files) Mkdir(name string, security unsafe.Pointer) error {
	return f.onDisk(name, policy.ChangeFile, func(path *uint16) error {
		if err := f.guard.Charge(policy.Written, entryCost); err != nil {
			return err
		}
		return windows.CreateDirectory(path, attributesOf(security))
	})
}

// Remove removes an empty folder, or else anything but a folder.
func (f *Files) Remove(name string, isFolder bool) error {
	if isFolder {
		return f.onDisk(name, policy.ChangeFile, windows.RemoveDirectory)
	}
	return f.onDisk(name, policy.ChangeFile, windows.DeleteFile)
}

func (f *Files) fromTo(from, to string, call func(from, to *uint16) error) error {
	return f.onDisk(from, policy.ChangeFile, func(from *uint16) error {
		return f.onDisk(to, policy.ChangeFile, func(to *uint16) error { return call(from, to) })
	})
}

// Move is MoveFileEx.
func (f *Files) Move(from, to string, flags uint32) error {
	return f.fromTo(from, to, func(source, target *uint16) error {
		err := windows.MoveFileEx(source, target, flags&^windows.MOVEFILE_COPY_ALLOWED)
		if !errors.Is(err, windows.ERROR_NOT_SAME_DEVICE) || flags&windows.MOVEFILE_COPY_ALLOWED == 0 {
			return err
		}
		status, _ := f.Stat(WorkingDir, from, false) // if it has gone, the move fails
		if err := f.guard.Charge(policy.Written, status.Size); err != nil {
			return err
		}
		return windows.MoveFileEx(source, target, flags)
	})
}

// Copy is CopyFileEx. It stops once cancel, which may be nil, points at anything but zero.
func (f *Files) Copy(from, to string, flags uint32, cancel unsafe.Pointer) error {
	return f.visit(from, policy.ReadFile, func(source place) error {
		status, err := source.stat(true)
		if err == nil {
			err = f.guard.Charge(policy.Written, entryCost+status.Size)
		}
		if err != nil && (source.path == nil || f.view != nil) { // else it may be a link that leads nowhere
			return err
		}
		return f.onDisk(to, policy.ChangeFile, func(to *uint16) error {
			if source.path == nil {
				return f.copyVirtual(source, to)
			}
			return win32.Kernel.Do("CopyFileExW", uintptr(unsafe.Pointer(source.path)), uintptr(unsafe.Pointer(to)), 0, 0, uintptr(cancel), uintptr(flags))
		})
	})
}

func (f *Files) copyVirtual(source place, to *uint16) error {
	content, err := f.ReadFile(source.whole)
	if err != nil {
		return err
	}
	h, err := windows.CreateFile(to, windows.GENERIC_WRITE, 0, nil, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return err
	}
	_, err = writeAt(int(h), content, 0)
	return errors.Join(err, windows.CloseHandle(h))
}

// Link gives an existing file another name.
func (f *Files) Link(existing, name string) error {
	return f.fromTo(existing, name, func(existing, name *uint16) error {
		if err := f.guard.Charge(policy.Written, entryCost); err != nil {
			return err
		}
		return win32.Kernel.Do("CreateHardLinkW", uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(existing)), 0)
	})
}

// Symlink is CreateSymbolicLink.
func (f *Files) Symlink(target, name string, flags uint32) error {
	text, err := windows.UTF16PtrFromString(target)
	if err != nil {
		return err
	}
	return f.onDisk(name, policy.MakeSpecial, func(path *uint16) error { return windows.CreateSymbolicLink(path, text, flags) })
}
