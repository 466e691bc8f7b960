package files

// Calls on a file that is open.

import (
	"errors"
	"io"
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

func statOpen(sys int) (Status, error) {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(sys), &info); err != nil {
		if _, failure := posix.GetsockoptInt(sys, posix.SOL_SOCKET, posix.SO_TYPE); failure == nil {
			return Status{Mode: socketType}, nil
		}
		if kind, _ := windows.GetFileType(windows.Handle(sys)); kind == windows.FILE_TYPE_CHAR {
			return Status{Mode: pipeType, Attributes: windows.FILE_ATTRIBUTE_DEVICE}, nil
		}
		return Status{}, err
	}
	s := statusOf(&windows.Win32FileAttributeData{FileAttributes: info.FileAttributes, FileSizeHigh: info.FileSizeHigh, FileSizeLow: info.FileSizeLow,
		CreationTime: info.CreationTime, LastAccessTime: info.LastAccessTime, LastWriteTime: info.LastWriteTime})
	s.Device, s.Inode, s.Links = uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32|uint64(info.FileIndexLow), info.NumberOfLinks
	return s, nil
}

// Information is the Status as GetFileInformationByHandle gives it.
func (s Status) Information() windows.ByHandleFileInformation {
	data := s.AttributeData()
	return windows.ByHandleFileInformation{FileAttributes: data.FileAttributes, FileSizeHigh: data.FileSizeHigh, FileSizeLow: data.FileSizeLow,
		CreationTime: data.CreationTime, LastAccessTime: data.LastAccessTime, LastWriteTime: data.LastWriteTime,
		VolumeSerialNumber: uint32(s.Device), NumberOfLinks: s.Links, FileIndexHigh: uint32(s.Inode >> 32), FileIndexLow: uint32(s.Inode)}
}

func (f *Files) control(fd fdtable.FD, call func(windows.Handle) error) error {
	return fdtable.Control(f.table, fd, func(sys int) error { return call(windows.Handle(sys)) })
}

// Size returns the length of an open file.
func (f *Files) Size(fd fdtable.FD) (int64, error) {
	status, err := f.Fstat(fd)
	return status.Size, err
}

func readAt(sys int, p []byte, offset int64) (int, error) {
	var n uint32
	err := windows.ReadFile(windows.Handle(sys), p, &n, win32.At(offset))
	if errors.Is(err, windows.ERROR_HANDLE_EOF) {
		return 0, nil
	}
	return int(n), err
}

func writeAt(sys int, p []byte, offset int64) (int, error) {
	var n uint32
	err := windows.WriteFile(windows.Handle(sys), p, &n, win32.At(offset))
	return int(n), err
}

// keepingPosition undoes what a call with an offset does to a file's position. The JDK holds a lock meanwhile.
func (f *Files) keepingPosition(fd fdtable.FD, call func(sys int) (int, error)) (int, error) {
	return fdtable.With(f.table, fd, func(sys int) (int, error) {
		position, err := posix.Seek(sys, 0, io.SeekCurrent)
		if err != nil {
			return 0, err
		}
		n, err := call(sys)
		if _, late := posix.Seek(sys, position, io.SeekStart); err == nil {
			err = late
		}
		return n, err
	})
}

// ReadAt is pread.
func (f *Files) ReadAt(fd fdtable.FD, p []byte, offset int64) (int, error) {
	return f.keepingPosition(fd, func(sys int) (int, error) { return readAt(sys, p, offset) })
}

// WriteAt is pwrite.
func (f *Files) WriteAt(fd fdtable.FD, p []byte, offset int64) (int, error) {
	return f.keepingPosition(fd, func(sys int) (int, error) { return f.writeCharged(sys, p, offset) })
}

func (f *Files) writeCharged(sys int, p []byte, offset int64) (int, error) {
	return f.table.Charged(len(p), func() (int, error) { return writeAt(sys, p, offset) })
}

// BeginRead is ReadAt as an operation of the file's port.
func (f *Files) BeginRead(fd fdtable.FD, operation int64, p []byte, offset int64) error {
	return f.table.Begin(fd, operation, func(d *fdtable.Descriptor) (int, error) {
		n, err := readAt(d.Sys, p, offset)
		if n == 0 && err == nil {
			err = windows.ERROR_HANDLE_EOF
		}
		return n, err
	})
}

// BeginWrite is WriteAt as an operation of the file's port.
func (f *Files) BeginWrite(fd fdtable.FD, operation int64, p []byte, offset int64) error {
	return f.table.Begin(fd, operation, func(d *fdtable.Descriptor) (int, error) { return f.writeCharged(d.Sys, p, offset) })
}

// Truncate sets a file's length.
func (f *Files) Truncate(fd fdtable.FD, size int64) error {
	return f.control(fd, func(h windows.Handle) error {
		return windows.SetFileInformationByHandle(h, windows.FileEndOfFileInfo, (*byte)(unsafe.Pointer(&size)), uint32(unsafe.Sizeof(size)))
	})
}

// EndHere truncates a file at its position.
func (f *Files) EndHere(fd fdtable.FD) error { return f.control(fd, windows.SetEndOfFile) }

// Sync writes a file to its disk. One that is open only for reading has nothing to write.
func (f *Files) Sync(fd fdtable.FD, _ bool) error {
	if err := f.control(fd, windows.FlushFileBuffers); !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return err
	}
	return nil
}

// IsAppending is asked about the standard streams, whose handles append by themselves.
func (*Files) IsAppending(fdtable.FD) bool { return false }

// SetAppending sends each later write to the file's end.
func (f *Files) SetAppending(fd fdtable.FD) {
	if d, err := f.table.Peek(fd); err == nil {
		d.Appends.Store(true)
		f.table.Done(d)
	}
}

// SetTimes is SetFileTime. A time of -1 stays as it is.
func (f *Files) SetTimes(fd fdtable.FD, born, accessed, modified int64) error {
	given := func(ticks int64) *windows.Filetime {
		if ticks == -1 {
			return nil
		}
		return &windows.Filetime{LowDateTime: uint32(ticks), HighDateTime: uint32(ticks >> 32)}
	}
	return f.control(fd, func(h windows.Handle) error {
		return windows.SetFileTime(h, given(born), given(accessed), given(modified))
	})
}

// Request is DeviceIoControl, for a request without input.
func (f *Files) Request(fd fdtable.FD, code uint32, answer []byte) error {
	return f.control(fd, func(h windows.Handle) error {
		return windows.DeviceIoControl(h, code, nil, 0, unsafe.SliceData(answer), uint32(len(answer)), new(uint32), nil)
	})
}

// Lock takes or, with F_UNLCK, drops a lock on part of a file. If another holds it, Lock waits or fails with EAGAIN.
func (f *Files) Lock(c fdtable.Caller, fd fdtable.FD, lockType int16, start, length int64, wait bool) error {
	d, err := f.table.Acquire(fd)
	if err != nil {
		return err
	}
	defer f.table.Done(d)
	return f.lock(c, d, lockType, start, length, wait)
}

// BeginLock is Lock as an operation of the file's port.
func (f *Files) BeginLock(fd fdtable.FD, operation int64, lockType int16, start, length int64) error {
	return f.table.Begin(fd, operation, func(d *fdtable.Descriptor) (int, error) {
		return 0, f.lock(fdtable.Caller{}, d, lockType, start, length, true)
	})
}

// lock asks again and again: the system's own wait could not be ended.
func (f *Files) lock(c fdtable.Caller, d *fdtable.Descriptor, lockType int16, start, length int64, wait bool) error {
	const longestPause = 50 * time.Millisecond
	if length == 0 {
		length = math.MaxInt64
	}
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	switch lockType {
	case posix.F_UNLCK:
		if err := windows.UnlockFileEx(d.Handle(), 0, uint32(length), uint32(length>>32), win32.At(start)); !errors.Is(err, windows.ERROR_NOT_LOCKED) {
			return err
		}
		return nil
	case posix.F_WRLCK:
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	for pause := time.Millisecond; !d.IsShut(); pause = min(2*pause, longestPause) {
		if err := windows.LockFileEx(d.Handle(), flags, 0, uint32(length), uint32(length>>32), win32.At(start)); !errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
			return err
		}
		if !wait {
			return posix.EAGAIN
		}
		if err := f.table.Wait(c, pause); err != nil {
			return err
		}
	}
	return fdtable.ErrShut
}
