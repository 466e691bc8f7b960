package win32

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Library is one of the system's. It is loaded when it is first called.
type Library string

// The libraries.
const (
	Kernel   Library = "kernel32.dll"
	Native   Library = "ntdll.dll"
	Security Library = "advapi32.dll"
	Sockets  Library = "ws2_32.dll"
	Network  Library = "iphlpapi.dll"
)

// functions holds the addresses that have been looked up, by name.
var functions sync.Map

func (l Library) find(name string) (uintptr, error) {
	if address, found := functions.Load(name); found {
		return address.(uintptr), nil
	}
	function := windows.NewLazySystemDLL(string(l)).NewProc(name)
	if function.Find() != nil {
		return 0, windows.ERROR_CALL_NOT_IMPLEMENTED
	}
	functions.Store(name, function.Addr())
	return function.Addr(), nil
}

// Call returns a function's result, and the thread's last error, which means something only if the result says so.
//
//go:uintptrescapes
func (l Library) Call(name string, args ...uintptr) (uintptr, error) {
	function, err := l.find(name)
	if err != nil {
		return 0, err
	}
	result, _, errno := syscall.SyscallN(function, args...)
	return result, errno
}

// Do calls a function whose result is a BOOL.
//
//go:uintptrescapes
func (l Library) Do(name string, args ...uintptr) error {
	if result, err := l.Call(name, args...); uint32(result) == 0 {
		return err
	}
	return nil
}

// Count calls a function of Winsock, whose result is negative if it fails.
//
//go:uintptrescapes
func (l Library) Count(name string, args ...uintptr) (int, error) {
	result, err := l.Call(name, args...)
	if int32(result) < 0 {
		return -1, err
	}
	return int(int32(result)), nil
}

// Data is the address of a buffer, which may be empty.
func Data[T any](buffer []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(buffer)) }

// Text calls a function that fills a buffer and returns the text's length, or else the size that it needs.
func Text(fill func(buffer *uint16, size uint32) (uint32, error)) (string, error) {
	for buffer := make([]uint16, windows.MAX_PATH); ; {
		n, err := fill(&buffer[0], uint32(len(buffer)))
		if err != nil {
			return "", err
		}
		if int(n) < len(buffer) {
			return windows.UTF16ToString(buffer[:n]), nil
		}
		buffer = make([]uint16, n+1)
	}
}

// Duplicate returns a second handle for the same object.
func Duplicate(h windows.Handle, inherited bool) (twin windows.Handle, err error) {
	self := windows.CurrentProcess()
	err = windows.DuplicateHandle(self, h, self, &twin, 0, inherited, windows.DUPLICATE_SAME_ACCESS)
	return twin, err
}

// At is the OVERLAPPED by which a call is given a position in a file.
func At(position int64) *windows.Overlapped {
	return &windows.Overlapped{Offset: uint32(position), OffsetHigh: uint32(position >> 32)}
}

// Duration reads a FILETIME that holds a length of time.
func Duration(t windows.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
}

// A FILETIME counts tenths of microseconds since 1601, and reaches beyond what nanoseconds since 1970 can.
const (
	ticksPerSecond = 10_000_000
	secondsTo1970  = 11_644_473_600
)

// Time reads a FILETIME that holds a moment.
func Time(t windows.Filetime) time.Time {
	ticks := int64(t.HighDateTime)<<32 | int64(t.LowDateTime)
	return time.Unix(ticks/ticksPerSecond-secondsTo1970, ticks%ticksPerSecond*100)
}

// Filetime is the inverse.
func Filetime(t time.Time) windows.Filetime {
	ticks := (t.Unix()+secondsTo1970)*ticksPerSecond + int64(t.Nanosecond()/100)
	return windows.Filetime{LowDateTime: uint32(ticks), HighDateTime: uint32(ticks >> 32)}
}
