// Package host puts together the parts through which one VM reaches the operating system.
//
// The parts own the VM's descriptors, standard streams, working directory, children and off-heap memory, and change nothing
// process-wide, so many VMs share a process and Close can release all that one of them took. Each asks the VM's policy
// before it acts. In each, a file named _posix holds what only Linux and macOS share, and one named for a system the rest.
//
// Failures of system calls are returned as bare syscall.Errno values, because the JDK wants the numbers. A method that
// can wait takes a Caller, and parks its goroutine instead of holding an OS thread.
package host

import (
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/os/sockets"
)

// The words that all users of a Host need.
type (
	// Address is what Java sees as an address.
	Address = offheap.Address
	// FD is what Java sees as a descriptor.
	FD = fdtable.FD
	// Caller says who may end a wait early.
	Caller = fdtable.Caller
	// Files are read-only files that only the VM sees, by their paths under MountPoint.
	Files = files.Builtin
	// File is one of Files.
	File = files.Content
	// Stamp tells one version of a file from another.
	Stamp = files.Stamp
)

// MountPoint is the folder in which a VM sees its Files.
const MountPoint = files.MountPoint

// IsMounted reports whether a path lies under MountPoint.
func IsMounted(path string) bool { return strings.HasPrefix(filepath.ToSlash(path), MountPoint+"/") }

// Config describes what a VM sees of its surroundings. Nil streams, an empty Dir and a nil Env mean the process's own.
type Config struct {
	// An *os.File is reached through a duplicate of its descriptor: it is never closed or made non-blocking.
	// A call that is inside the Write method of any other writer cannot be woken.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Dir    string
	Env    []string
	Memory offheap.Region
	Files  Files
	// Container, if set, may have read the limits ahead.
	Container *machine.Container

	// OwnsProcess says that the process exists for this VM. Then closing a standard stream closes the process's own, and
	// children outlive Close, as they outlive the java command. Otherwise Close kills them and their descendants.
	OwnsProcess bool

	// Policy, if set, sees each access. View and Resolver, if set, stand in for the system's files and names.
	Policy   policy.Policy
	View     *files.View
	Resolver sockets.Resolver
}

// Host is one VM's share of the operating system. It may be used from any goroutine.
type Host struct {
	Guard       policy.Guard
	Descriptors *fdtable.Table
	Files       *files.Files
	Sockets     *sockets.Sockets
	Processes   *processes.Processes
	Memory      *offheap.Memory
	Machine     *machine.Machine

	env       []string
	outputDir string
	closeOnce sync.Once
}

// Stdout is the configured standard output, for the VM's own messages.
func (h *Host) Stdout() io.Writer { return h.Descriptors.Messages(fdtable.Stdout) }

// Stderr is the configured standard error, for the VM's own messages.
func (h *Host) Stderr() io.Writer { return h.Descriptors.Messages(fdtable.Stderr) }

// Environ returns the VM's environment as "name=value" strings.
func (h *Host) Environ() []string { return slices.Clone(h.env) }

// Getenv returns a variable of the VM's environment, or "". As in os/exec, the last of several entries counts.
func (h *Host) Getenv(name string) string {
	for _, entry := range slices.Backward(h.env) {
		if key, value, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Message words an error as the JDK's exceptions quote it.
func Message(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err.Error()
	}
	return posix.Describe(errno)
}
