package files

// Listing folders and streams, and watching folders.

import (
	"errors"
	"path/filepath"
	"runtime"
	"strings"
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

// FindFirst starts a search for a name, or for all in a folder if the name is "*". Closing the descriptor ends it.
func (f *Files) FindFirst(pattern string) (_ fdtable.FD, first *Found, _ error) {
	var d *fdtable.Descriptor
	first = new(Found)
	name, isFolder := strings.CutSuffix(pattern, "*")
	if isFolder = isFolder && strings.HasSuffix(name, `\`); !isFolder {
		name = pattern
	}
	err := f.visit(name, policy.ReadFile, func(p place) (err error) {
		var next search
		switch {
		case p.path == nil && isFolder:
			next, err = searchVirtual(p.tree, p.name)
		case p.path == nil || p.name == "." && !isFolder: // the system may know it by another name
			var status Status
			status, err = p.stat(true)
			next = searchNames([]string{filepath.Base(p.whole)}, func(string) Status { return status })
		case isFolder:
			d, err = searchDisk(strings.TrimSuffix(windows.UTF16PtrToString(p.path), `\`)+`\*`, first)
			return err
		default:
			d, err = searchDisk(windows.UTF16PtrToString(p.path), first)
			return err
		}
		if err != nil {
			return err
		}
		d = fdtable.NewResource(next, func() error { return nil })
		return next(first)
	})
	if err != nil {
		return -1, nil, err
	}
	fd, err := f.table.Install(d)
	return fd, first, err
}

func searchDisk(pattern string, first *Found) (*fdtable.Descriptor, error) {
	path, err := win32.Path(pattern)
	if err != nil {
		return nil, err
	}
	h, err := win32.Kernel.Call("FindFirstFileW", uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(first)))
	if windows.Handle(h) == windows.InvalidHandle {
		return nil, err
	}
	next := search(func(into *Found) error { return win32.Kernel.Do("FindNextFileW", h, uintptr(unsafe.Pointer(into))) })
	return fdtable.NewResource(next, func() error { return windows.FindClose(windows.Handle(h)) }), nil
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
