package files

// Listing folders and streams, watching folders, and asking about volumes.

import (
	"errors"
	"path"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Found is the system's WIN32_FIND_DATAW.
type Found struct {
	windows.Win32FileAttributeData
	_    [2]uint32
	name [windows.MAX_PATH]uint16
	_    [14]uint16
}

// Name is the file's, without its folder.
func (f *Found) Name() string { return windows.UTF16ToString(f.name[:]) }

// A search yields one file after another, and then ERROR_NO_MORE_FILES.
type search func(*Found) error

// FindFirst starts a search for a name, which may hold wildcards. Closing the descriptor ends it.
func (f *Files) FindFirst(pattern string) (_ fdtable.FD, first *Found, _ error) {
	p, err := f.find(pattern, policy.ReadFile)
	if err != nil {
		return -1, nil, err
	}
	var d *fdtable.Descriptor
	if first = new(Found); p.path == nil {
		next := f.searchBuiltin(p.mounted)
		if next(first) != nil {
			return -1, nil, windows.ERROR_FILE_NOT_FOUND
		}
		d = fdtable.NewResource(next, func() error { return nil })
	} else {
		h, err := win32.Kernel.Call("FindFirstFileW", uintptr(unsafe.Pointer(p.path)), uintptr(unsafe.Pointer(first)))
		if windows.Handle(h) == windows.InvalidHandle {
			return -1, nil, err
		}
		next := search(func(into *Found) error { return win32.Kernel.Do("FindNextFileW", h, uintptr(unsafe.Pointer(into))) })
		d = fdtable.NewResource(next, func() error { return windows.FindClose(windows.Handle(h)) })
	}
	fd, err := f.table.Install(d)
	return fd, first, err
}

// searchBuiltin knows only the patterns that the JDK uses: one name, or all.
func (f *Files) searchBuiltin(pattern string) search {
	folder, names := path.Dir(pattern), []string{path.Base(pattern)}
	if names[0] == "*" {
		names = namesBelow(f.builtin, folder)
	}
	return func(into *Found) error {
		if len(names) == 0 {
			return windows.ERROR_NO_MORE_FILES
		}
		status, err := f.builtinStatus(place{mounted: folder + "/" + names[0]})
		*into = Found{Win32FileAttributeData: status.AttributeData()}
		copy(into.name[:len(into.name)-1], windows.StringToUTF16(names[0]))
		names = names[1:]
		return err
	}
}

// FindNext returns the next file of a search, or nil after the last.
func (f *Files) FindNext(fd fdtable.FD) (*Found, error) {
	return fdtable.WithResource(f.table, fd, func(next search) (*Found, error) {
		found := new(Found)
		err := next(found)
		if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
			return nil, nil
		}
		return found, err
	})
}

// foundStream is the system's WIN32_FIND_STREAM_DATA.
type foundStream struct {
	_    int64
	name [windows.MAX_PATH + 36]uint16
}

type streamSearch uintptr

// FindFirstStream starts a search for a file's streams. If it has none, the descriptor is -1.
func (f *Files) FindFirstStream(name string) (fd fdtable.FD, first string, err error) {
	fd = -1
	err = f.onDisk(name, policy.ReadFile, func(path *uint16) error {
		var found foundStream
		h, err := win32.Kernel.Call("FindFirstStreamW", uintptr(unsafe.Pointer(path)), 0, uintptr(unsafe.Pointer(&found)), 0)
		if h != 0 && windows.Handle(h) != windows.InvalidHandle {
			first = windows.UTF16ToString(found.name[:])
			fd, err = f.table.Install(fdtable.NewResource(streamSearch(h), func() error { return windows.FindClose(windows.Handle(h)) }))
		}
		return err
	})
	if errors.Is(err, windows.ERROR_HANDLE_EOF) {
		err = nil
	}
	return fd, first, err
}

// FindNextStream returns the name of the next, or "" after the last.
func (f *Files) FindNextStream(fd fdtable.FD) (string, error) {
	return fdtable.WithResource(f.table, fd, func(h streamSearch) (string, error) {
		var found foundStream
		if err := win32.Kernel.Do("FindNextStreamW", uintptr(h), uintptr(unsafe.Pointer(&found))); !errors.Is(err, windows.ERROR_HANDLE_EOF) {
			return windows.UTF16ToString(found.name[:]), err
		}
		return "", nil
	})
}

// watch is the request for a folder's changes that is under way.
type watch struct {
	overlapped windows.Overlapped
	changes    []byte // the system's, until the request has completed
	over       sync.WaitGroup
}

// BeginWatch is ReadDirectoryChanges as an operation of the folder's port. It holds a thread.
func (f *Files) BeginWatch(fd fdtable.FD, into []byte, subtree bool, filter uint32) error {
	const patience = 100 // milliseconds for which the end of the VM may go unnoticed
	w, started := &watch{changes: make([]byte, len(into))}, make(chan error, 1)
	err := f.table.Begin(fd, 0, func(d *fdtable.Descriptor) (_ int, err error) {
		runtime.LockOSThread() // the end of a thread may cancel its requests
		defer runtime.UnlockOSThread()
		w.over.Add(1)
		defer w.over.Done()
		if w.overlapped.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err == nil {
			defer func() { _ = windows.CloseHandle(w.overlapped.HEvent) }() // nobody waits for it any more
			err = windows.ReadDirectoryChanges(d.Handle(), &w.changes[0], uint32(len(w.changes)), subtree, filter, nil, &w.overlapped, 0)
		}
		f.watches.Store(d, w)
		defer f.watches.CompareAndDelete(d, w)
		if started <- err; err != nil {
			return 0, err
		}
		for {
			if outcome, _ := windows.WaitForSingleObject(w.overlapped.HEvent, patience); outcome != uint32(windows.WAIT_TIMEOUT) {
				break
			}
			if d.IsShut() || f.table.Check(fdtable.Caller{}) != nil {
				_ = windows.CancelIoEx(d.Handle(), &w.overlapped) // it may have just completed
			}
		}
		var n uint32
		err = windows.GetOverlappedResult(d.Handle(), &w.overlapped, &n, false)
		return copy(into, w.changes[:n]), err
	})
	if err != nil {
		return err
	}
	return <-started
}

// EndWatch cancels a folder's request, and waits until its buffer is no longer needed.
func (f *Files) EndWatch(fd fdtable.FD) error {
	d, err := f.table.Peek(fd)
	if err != nil {
		return err
	}
	defer f.table.Done(d)
	if pending, found := f.watches.Load(d); found {
		w := pending.(*watch)
		_ = windows.CancelIoEx(d.Handle(), &w.overlapped) // it may have just completed
		w.over.Wait()
	}
	return nil
}

// Drives has a bit for each letter that is in use, from A.
func (*Files) Drives() (uint32, error) { return windows.GetLogicalDrives() }

// DriveType is GetDriveType.
func (f *Files) DriveType(root string) (kind uint32) {
	_ = f.onDisk(root, policy.ReadFile, func(path *uint16) error { // then it is unknown
		kind = windows.GetDriveType(path)
		return nil
	})
	return kind
}

// Volume describes one.
type Volume struct {
	Name, FileSystem           string
	Serial, LongestName, Flags uint32
}

// Volume describes that of a root.
func (f *Files) Volume(root string) (v Volume, err error) {
	var name, system [windows.MAX_PATH + 1]uint16
	err = f.onDisk(root, policy.ReadFile, func(path *uint16) error {
		return windows.GetVolumeInformation(path, &name[0], uint32(len(name)), &v.Serial, &v.LongestName, &v.Flags, &system[0], uint32(len(system)))
	})
	v.Name, v.FileSystem = windows.UTF16ToString(name[:]), windows.UTF16ToString(system[:])
	return v, err
}

// RootOf returns where the volume that holds a file is mounted.
func (f *Files) RootOf(name string) (string, error) {
	root := make([]uint16, len(f.dir)+len(name)+windows.MAX_PATH)
	err := f.onDisk(name, policy.ReadFile, func(path *uint16) error { return windows.GetVolumePathName(path, &root[0], uint32(len(root))) })
	return windows.UTF16ToString(root), err
}

// Space is a volume's, in bytes.
type Space struct{ Usable, Total, Free uint64 }

// Space returns that of a folder's volume.
func (f *Files) Space(dir string) (s Space, err error) {
	err = f.onDisk(dir, policy.ReadFile, func(path *uint16) error { return windows.GetDiskFreeSpaceEx(path, &s.Usable, &s.Total, &s.Free) })
	return s, err
}

// SectorSize returns that of a root's volume.
func (f *Files) SectorSize(root string) (uint32, error) {
	var sizes [4]uint32
	err := f.onDisk(root, policy.ReadFile, func(path *uint16) error {
		return win32.Kernel.Do("GetDiskFreeSpaceW", uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(&sizes[0])), uintptr(unsafe.Pointer(&sizes[1])),
			uintptr(unsafe.Pointer(&sizes[2])), uintptr(unsafe.Pointer(&sizes[3])))
	})
	return sizes[1], err
}
