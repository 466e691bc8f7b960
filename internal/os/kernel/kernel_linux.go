package kernel

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The futex operations, on a word that is private to the process.
const futexWait, futexWake = 128, 129

// Nap sleeps while a word holds a value, for at most some time. Unlike Go's timers it keeps to microseconds, but it
// holds a system thread. It may return early.
func Nap(word *atomic.Uint32, value uint32, d time.Duration) {
	timeout := unix.NsecToTimespec(int64(d))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&timeout)), 0, 0)
}

// Rouse ends a Nap on a word, which the caller has changed.
func Rouse(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}

// ThreadTime is the processor time of the system thread that runs the caller. It may be called with no processor of
// Go's, where the stack cannot grow.
//
//go:nosplit
//go:norace
//go:nocheckptr
func ThreadTime() time.Duration {
	var now unix.Timespec
	unix.RawSyscallNoError(unix.SYS_CLOCK_GETTIME, unix.CLOCK_THREAD_CPUTIME_ID, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Sec)*time.Second + time.Duration(now.Nsec)
}
