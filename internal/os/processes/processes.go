// Package processes starts a VM's children, and tells about other processes.
package processes

import (
	"os"
	"time"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

// PID identifies a process.
type PID int

// Self is the process that the VM is in.
func Self() PID { return PID(os.Getpid()) }

// NewPipe, as a stream of a Command, asks for a pipe to the child.
const NewPipe fdtable.FD = -1

// Command describes a child process.
type Command struct {
	Args        []string // the first names the program; without a slash it is looked for on the VM's PATH
	Env         []string // nil means the VM's
	Dir         string   // empty means the VM's
	Streams     [3]fdtable.FD
	MergeStderr bool // standard error goes where standard output does
}

// Config says what children get.
type Config struct {
	Env  []string
	Path string // where programs are looked for
	// Keep lets children outlive Close.
	Keep bool
}

// Status is the cheap part of what is known about a process.
type Status struct {
	Parent  PID
	Started time.Time // with the PID, it tells a process from a later one of the same number
	CPU     time.Duration
}

// Origin is how a process was started. Parts that may not be read are empty.
type Origin struct {
	Executable string
	Args       []string
	User       int    // -1 if unknown
	UserName   string // where users have no numbers
}
