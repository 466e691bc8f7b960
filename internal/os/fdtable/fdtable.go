// Package fdtable holds a VM's descriptors and standard streams. It reads and writes them, and waits for them without
// holding an OS thread.
package fdtable

import (
	"errors"
	"io"
	"time"
)

// FD is a descriptor as Java sees it: an index into its VM's Table. Only in a VM that may call C is it the process's own number.
type FD int32

// The descriptors that every Table starts with.
const (
	Stdin FD = iota
	Stdout
	Stderr
	FirstOrdinary
)

// Streams are a VM's standard streams. Nil means the process's own.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Owned says that closing one closes the process's own.
	Owned bool
}

// ThreadID names a Java thread for Interrupt. Zero is nobody.
type ThreadID int64

// Caller says who may end a wait early. The zero Caller is woken only by closing the descriptor or stopping the Table.
type Caller struct {
	Thread ThreadID        // Interrupt(Thread) ends the wait with EINTR
	Cancel <-chan struct{} // receiving from it ends the wait with ErrCanceled
}

// ErrCanceled ends a call whose Caller was cancelled, or whose Table has stopped.
var ErrCanceled = errors.New("the call was canceled")

// Forever is the timeout of a wait without one.
const Forever time.Duration = -1
