// Package policy is the one place where a VM's accesses to the system can be seen and refused, and its use of resources
// counted. Each part of the system layer asks its Guard before it acts.
package policy

import (
	"syscall"

	"github.com/bromovm/bromo/internal/os/posix"
)

// Kind is a way of reaching beyond the VM.
type Kind string

// The kinds, with what an Access of each has as its target.
const (
	ReadFile       Kind = "read"              // a clean, absolute path, as the VM sees it
	WriteFile      Kind = "write"             // the same; it covers creating the file
	ChangeFile     Kind = "change"            // the same: removing, renaming, making folders, and setting attributes
	MakeSpecial    Kind = "make link"         // the same: making a symbolic link or a device, or giving a file away
	Connect        Kind = "connect"           // an address and a port, or the path of a Unix socket
	Listen         Kind = "listen"            // the same
	LookUp         Kind = "look up"           // a name or an address
	RawNetwork     Kind = "use the network"   // what for: raw sockets and multicast groups
	StartProgram   Kind = "start"             // the program, as it was named
	ReachProcess   Kind = "reach process"     // its number, or "all": to list, describe or signal one that is no child
	InspectMachine Kind = "inspect"           // which detail: accounts, the host's name, network interfaces
	ControlVM      Kind = "control"           // what: dumping the heap, setting a flag, Windows's registry
	BreakSafety    Kind = "break safety with" // what: a class such as sun.misc.Unsafe, or native access
)

// Access is one attempt.
type Access struct {
	Kind   Kind
	Target string
	// Escapes says that the target has turned out to be a link that leads out of its folder. It is refused in any case.
	Escapes bool
	// Routine says that the JDK asks this in every run, and does without an answer.
	Routine bool
}

// Resource is something of which a VM may be allowed only so much.
type Resource string

// The resources. Most are counted in bytes.
const (
	Heap          Resource = "heap"
	OffHeap       Resource = "off-heap memory"
	Metadata      Resource = "metadata"
	Stacks        Resource = "stacks"
	Threads       Resource = "threads"
	Descriptors   Resource = "descriptors"
	Written       Resource = "bytes written"
	ProcessorTime Resource = "processor time"
)

// Policy decides for one VM. Any goroutine may call it, also one that holds a lock of the VM's.
type Policy interface {
	Allow(Access) bool
	// Charge adds to the use of a resource, unless that would be too much. A negative amount gives some back.
	// After a refusal it must have the VM stopped, and is exhausted.
	Charge(r Resource, amount int64) bool
	IsExhausted() bool
}

// The errors are numbers, which the JDK turns into the exceptions that programs expect.
const (
	ErrDenied = posix.EACCES
	ErrQuota  = syscall.EDQUOT
)

// Guard asks a Policy. The zero Guard has none, and allows everything.
type Guard struct{ Policy Policy }

// IsActive reports whether there is a Policy, and so a need to spell out targets.
func (g Guard) IsActive() bool { return g.Policy != nil }

// Check returns ErrDenied, or nil.
func (g Guard) Check(kind Kind, target string) error {
	return g.CheckAccess(Access{Kind: kind, Target: target})
}

// CheckAccess is Check for any Access.
func (g Guard) CheckAccess(a Access) error {
	if g.Policy != nil && !g.Policy.Allow(a) || a.Escapes {
		return ErrDenied
	}
	return nil
}

// Charge returns ErrQuota, or nil.
func (g Guard) Charge(r Resource, amount int64) error {
	if g.Policy != nil && !g.Policy.Charge(r, amount) {
		return ErrQuota
	}
	return nil
}

// Refund undoes a Charge.
func (g Guard) Refund(r Resource, amount int64) { _ = g.Charge(r, -amount) } // less is never too much

// IsExhausted reports whether the VM is being stopped for a quota.
func (g Guard) IsExhausted() bool { return g.Policy != nil && g.Policy.IsExhausted() }
