package signals

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction.
type action struct {
	handler         uintptr
	flags, restorer uintptr
	mask            uint64
}

// exchange reads a signal's action into a, and replaces it unless next is nil.
func (a *action) exchange(signal unix.Signal, next *action) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(a)), unsafe.Sizeof(a.mask), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// swallowedByGo are the signals that should end a process, and that Go's runtime ignores or reports as a crash of its
// own. SIGPIPE, SIGXFSZ and SIGUSR2 are not among them, since java ignores those too.
func swallowedByGo() []unix.Signal {
	const firstFreeRealTime, lastRealTime = 35, 64 // C libraries keep the three below
	all := []unix.Signal{unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGALRM, unix.SIGSTKFLT, unix.SIGXCPU, unix.SIGVTALRM,
		unix.SIGIO, unix.SIGPWR, unix.SIGSYS}
	for sig := unix.Signal(firstFreeRealTime); sig <= lastRealTime; sig++ {
		all = append(all, sig)
	}
	return all
}

// raise sends a signal that takes effect before it returns.
func raise(signal unix.Signal) error { return unix.Tgkill(unix.Getpid(), unix.Gettid(), signal) }
