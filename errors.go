package bromo

import (
	"errors"
	"fmt"
)

// ErrClosed is the error of a call on a VM that is closed.
var ErrClosed = errors.New("bromo: the VM is closed")

// ExitError says that Java code called System.exit or Runtime.halt. That VM has stopped, and all its calls return
// this error. It still needs [VM.Close].
type ExitError struct {
	Status int // the exit status
}

// Error gives the status.
func (e *ExitError) Error() string {
	return fmt.Sprintf("bromo: the VM exited with status %d", e.Status)
}

// Exception is a Java exception. All of it but Object outlives the VM. The verb %+v prints its stack and its causes.
//
// A Go function that Java calls can throw one of any class by returning an *Exception with just Class and Message.
type Exception struct {
	Class   string   // such as "java.io.IOException"
	Message string   // from getMessage
	Stack   []string // the frames, innermost first, such as "a.B.run(B.java:7)"
	Cause   error    // the *Exception from getCause, or the Go error that a bromo.GoException stands for, or nil
	Object  *Object  // the Throwable; nil if there was no room to make it
}

// Error gives the class and the message, as Java does.
func (e *Exception) Error() string {
	if e.Message == "" {
		return e.Class
	}
	return e.Class + ": " + e.Message
}

// Unwrap returns the cause.
func (e *Exception) Unwrap() error { return e.Cause }

// Format prints the exception as Java's printStackTrace does for %+v, and as Error does for the other verbs.
func (e *Exception) Format(f fmt.State, verb rune) {
	if verb != 'v' || !f.Flag('+') {
		fmt.Fprintf(f, fmt.FormatString(f, verb), e.Error())
		return
	}
	fmt.Fprint(f, e.Error())
	for _, frame := range e.Stack {
		fmt.Fprint(f, "\n\tat ", frame)
	}
	if e.Cause != nil {
		fmt.Fprintf(f, "\nCaused by: %+v", e.Cause)
	}
}
