package signals

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/libc"
)

// action is the C library's struct sigaction.
type action struct {
	handler     uintptr
	mask, flags uint32
}

// exchange reads a signal's action into a, and replaces it unless next is nil.
func (a *action) exchange(signal unix.Signal, next *action) error {
	_, err := libc.Call(libc.Sigaction, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(a)))
	return err
}

// swallowedByGo is documented for Linux.
func swallowedByGo() []unix.Signal {
	return []unix.Signal{unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGALRM, unix.SIGXCPU, unix.SIGVTALRM, unix.SIGEMT, unix.SIGSYS}
}

func raise(signal unix.Signal) error { return unix.Kill(unix.Getpid(), signal) }
