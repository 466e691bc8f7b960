//go:build !linux && !darwin && !windows

package signals

import (
	"errors"
	"os/signal"
	"syscall"
)

func swallowedByGo() []syscall.Signal { return nil }

func restoreDefault(sig syscall.Signal) { signal.Reset(sig) }

// FaultHandlers is not used on this platform.
type FaultHandlers [1]uintptr

// InterceptCrashes fails: this system is not supported.
func InterceptCrashes(uintptr, *FaultHandlers) error { return errors.ErrUnsupported }

// Name describes a signal.
func Name(number int) string { return syscall.Signal(number).String() }

// Abort ends the process with a report.
func Abort(report string, _ bool) { panic(report) }
