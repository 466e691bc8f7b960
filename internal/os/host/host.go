// Package host is a VM's one door to the operating system.
//
// A Host owns the VM's descriptors, standard streams, working directory, environment, children and off-heap memory,
// and changes nothing process-wide, so many share a process and Close can release all that one of them took.
//
// Failures of system calls are returned as bare syscall.Errno values, because the JDK wants the numbers. A method that
// can wait takes a Caller, and parks its goroutine instead of holding an OS thread.
package host

import (
	"errors"
	"io"
	"os"
	"unsafe"
)

// Config describes what a VM sees of its surroundings. Nil streams, an empty Dir and a nil Env mean the process's own.
type Config struct {
	// An *os.File is reached through a duplicate of its descriptor: it is never closed or made non-blocking.
	// A call that is inside the Write method of any other writer cannot be woken.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Dir    string
	Env    []string
	Memory Region
	Files  Files

	// KeepChildren lets child processes outlive Close, as they outlive the java command. Otherwise Close kills them
	// and their descendants.
	KeepChildren bool
	// OwnsStreams says that the process exists for this VM, so that closing a standard stream closes the process's own.
	OwnsStreams bool
}

// Region is the page-aligned part of a VM's address range that holds off-heap memory and mapped files.
// Its owner reserves it without access rights, and unmaps it after Close.
type Region struct {
	Base       unsafe.Pointer
	Start, End Address
}

// Address is what Java sees as an address: an offset from the base of the VM's range.
type Address int64

// ThreadID names a Java thread for Interrupt. Zero is nobody.
type ThreadID int64

// Caller says who may end a wait early. The zero Caller is woken only by closing the descriptor or the Host.
type Caller struct {
	Thread ThreadID        // Interrupt(Thread) ends the wait with EINTR
	Cancel <-chan struct{} // receiving from it ends the wait with ErrCanceled
}

// ErrCanceled ends a call whose Caller was cancelled, or whose Host has stopped.
var ErrCanceled = errors.New("the call was canceled")

// FD is a descriptor as Java sees it: an index into its Host's table, never one of the process's own numbers.
type FD int32

// MountPoint is the folder in which a VM sees its Files. It need not exist.
const MountPoint = "/.bromo"

// Files are read-only files that only the VM sees, by their clean paths under MountPoint.
type Files map[string]*File

// File is one of Files.
type File struct {
	Data []byte
	Sum  uint32 // a checksum of Data
	// Lasting says that each VM will be given the file, so that a snapshot need not hold it.
	Lasting bool
	// Backing, if set, holds Data at a page-aligned Offset, so that MapFile need not copy it.
	Backing *os.File
	Offset  int64
}

// Stamp tells one version of a file from another.
type Stamp struct {
	Path          string
	Size, Version int64
}

// CheckOnDisk is Host.Check for a file that is not among any Host's Files.
func (s Stamp) CheckOnDisk() error { return new(Host).Check(s) }

// MountedTime is when each of a Host's Files was last modified, in seconds since 1970. It never changes, and is not
// zero, which to Java means that there is no such file. Tools for reproducible jars give their entries the same day.
const MountedTime = 318211200

// Saved is what a VM has open in a snapshot.
type Saved struct {
	Files    []savedFile
	Mappings []savedMapping
}

// Stamps describe the files.
func (s *Saved) Stamps() (stamps []Stamp) {
	for _, f := range s.Files {
		stamps = append(stamps, f.Stamp)
	}
	for _, m := range s.Mappings {
		stamps = append(stamps, m.Stamp)
	}
	return stamps
}

type savedFile struct {
	Stamp
	FD       FD
	Position int64
	Writable bool // only the system's random device can be
}

type savedMapping struct {
	Stamp
	Start          Address
	Offset, Length int64
}
