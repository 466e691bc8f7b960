package signals

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/win32"
)

// Go turns Ctrl-C and Ctrl-Break into SIGINT, and the closing of the console, logging off and shutting down into SIGTERM.

func swallowedByGo() []syscall.Signal { return nil }

func restoreDefault(sig syscall.Signal) { signal.Reset(sig) }

// raise has no system to go through.
func (o *Owner) raise(sig syscall.Signal) error {
	if _, isHandled := o.handlers.Load(sig); !isHandled {
		os.Exit(abortStatus)
	}
	o.received <- sig
	return nil
}

// abortStatus is that of a C program that has aborted, or has raised a signal without a handler.
const abortStatus = 3

// FaultHandlers is empty: the system itself asks one handler after another.
type FaultHandlers struct{}

// InterceptFaults puts two functions, which follow C's convention, in front of the process's handlers of exceptions. The
// first is asked to handle each. The second is told when a thread is about to go on, and must claim what the first has
// handled: Go's own would end the process.
func InterceptFaults(handler, continuer uintptr) error {
	const first = 1
	if added, err := win32.Kernel.Call("AddVectoredContinueHandler", first, continuer); added == 0 {
		return err
	}
	if added, err := win32.Kernel.Call("AddVectoredExceptionHandler", first, handler); added == 0 {
		return err
	}
	return nil
}

// InterceptCrashes fails: crashes in C are left to Go's report.
func InterceptCrashes(uintptr, *FaultHandlers) error { return errors.ErrUnsupported }

// Name describes an exception.
func Name(code int) string { return fmt.Sprintf("exception %#x", uint32(code)) }

// Abort prints a report on standard error, and ends the process as C's abort does, or else with status 1.
func Abort(report string, dumpsCore bool) {
	_, _ = os.Stderr.WriteString(report) // there is nobody else to tell
	if dumpsCore {
		windows.ExitProcess(abortStatus)
	}
	windows.ExitProcess(1)
}
