//go:build linux || darwin

package signals

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// FaultHandlers holds the address of a signal handler for each signal of a bad access, by the signal's number.
type FaultHandlers [unix.SIGSEGV + 1]uintptr

// InterceptFaults puts a handler, which follows C's convention, in front of the process's handlers of bad accesses.
// It stores those in previous first, so that the new one can pass on what is not its own. Only the address changes:
// the signal stack, the mask and the way back stay Go's.
func InterceptFaults(handler uintptr, previous *FaultHandlers) error {
	return intercept(handler, previous, unix.SIGBUS, unix.SIGSEGV)
}

// InterceptCrashes is InterceptFaults for every signal that an instruction can raise.
func InterceptCrashes(handler uintptr, previous *FaultHandlers) error {
	return intercept(handler, previous, unix.SIGBUS, unix.SIGSEGV, unix.SIGILL, unix.SIGFPE)
}

// Name is a signal's, such as SIGSEGV.
func Name(number int) string { return unix.SignalName(unix.Signal(number)) }

// Abort prints a report on standard error, and ends the process as C's abort does, or else with status 1.
func Abort(report string, dumpsCore bool) {
	_, _ = os.Stderr.WriteString(report) // there is nobody else to tell
	if !dumpsCore {
		unix.Exit(1)
	}
	restoreDefault(unix.SIGABRT)
	_ = raise(unix.SIGABRT)            // a process may always signal itself
	unix.Exit(128 + int(unix.SIGABRT)) // the first process of a container ignores it
}

func intercept(handler uintptr, previous *FaultHandlers, signals ...unix.Signal) error {
	for _, signal := range signals {
		var a action
		if err := a.exchange(signal, nil); err != nil {
			return err
		}
		previous[signal], a.handler = a.handler, handler
		if err := new(action).exchange(signal, &a); err != nil {
			return err
		}
	}
	return nil
}

// restoreDefault does what signal.Reset does not: that leaves Go's handler in place.
func restoreDefault(sig unix.Signal) {
	if sig == unix.SIGPIPE || sig == unix.SIGXFSZ {
		signal.Reset(sig)
		return
	}
	signal.Ignore(sig)                         // so that Go knows to install its handler again, if it is asked to
	_ = new(action).exchange(sig, new(action)) // fails only for a signal that cannot be handled
}
