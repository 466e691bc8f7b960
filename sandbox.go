package bromo

import (
	"context"
	"fmt"
	"io/fs"
	"net/netip"
	"time"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// Sandbox is all that a VM may reach. The zero Sandbox grants the JDK's and the class path's own files, the clock,
// randomness, the streams that the [Config] names, and an empty folder at /tmp. SECURITY.md says what is promised.
//
// Its functions are called from Java's threads, at the same time. They must not call the VM.
type Sandbox struct {
	// Read holds files that Java may read, by the absolute path at which it sees them. No link leads out of one.
	Read map[string]fs.FS
	// Write holds folders that Java may read and change, likewise. It cannot make symbolic links in them.
	Write map[string]string

	// Connect decides where Java may connect and send datagrams, and Listen where it may bind. Nil means nowhere.
	Connect, Listen func(netip.AddrPort) bool
	// LookUp gives the addresses of a name. Nil means that no name has any.
	LookUp func(ctx context.Context, name string) ([]netip.Addr, error)
	// Start decides which programs Java may start, by the name that it gives. A child is outside the sandbox.
	Start func(program string) bool

	// MachineDetails shows the machine's name, accounts and network interfaces.
	MachineDetails bool
	// OtherProcesses lets Java list, describe and signal processes that it did not start.
	OtherProcesses bool
	// Unsafe allows sun.misc.Unsafe, native access and options that open the JDK. Java code can then undo the sandbox,
	// so this is for a library that is trusted, though its input is not.
	Unsafe bool
	// Native allows all that, and native code too, to which no right or quota applies. It needs [Config.Native].
	Native bool

	Quotas Quotas

	// OnDenial, if set, hears of each access that is refused, before Java does.
	OnDenial func(Denial)
}

// Quotas bound a VM in a sandbox, as does [Config.MaxHeap]. Zero means the default, and a negative number no limit.
// A VM that passes one stops with a [QuotaError].
type Quotas struct {
	OffHeap       int64         // bytes of direct buffers, mappings and compressors; the heap's limit and 128 MiB
	Metadata      int64         // bytes of loaded classes; 256 MiB
	Stacks        int64         // bytes of the stacks of threads that Java has started; 1 GiB
	Threads       int           // live threads that Java has started; 512
	Descriptors   int           // open files and sockets; 512
	Written       int64         // bytes written to files, sockets and standard streams in all; 256 MiB
	ProcessorTime time.Duration // in all, over all threads; 5 minutes
}

// Denial is an access that a [Sandbox] has refused.
type Denial struct {
	Access string // such as "read", "write", "connect", "look up" or "start"
	Target string // a path as Java sees it, an address, or a name
}

// String gives the access and its target.
func (d Denial) String() string { return fmt.Sprintf("%s %q", d.Access, d.Target) }

// QuotaError says that a VM has passed one of its [Quotas]. That VM has stopped, and all its calls return this error.
// It still needs [VM.Close].
type QuotaError struct {
	// Quota is "heap", "off-heap memory", "metadata", "stacks", "threads", "descriptors", "bytes written" or "processor time".
	Quota string
	Limit int64 // in bytes, nanoseconds or pieces
}

// Error names the quota and its limit.
func (e *QuotaError) Error() string {
	return "bromo: " + (&sandbox.Exceeded{Resource: policy.Resource(e.Quota), Limit: e.Limit}).Error()
}

func (s *Sandbox) internal() *sandbox.Config {
	if s == nil {
		return nil
	}
	q := s.Quotas
	config := &sandbox.Config{
		Read: s.Read, Write: s.Write, Connect: s.Connect, Listen: s.Listen, LookUp: s.LookUp, Start: s.Start,
		MachineDetails: s.MachineDetails, OtherProcesses: s.OtherProcesses, Unsafe: s.Unsafe, Native: s.Native,
		Limits: map[policy.Resource]int64{
			policy.OffHeap: q.OffHeap, policy.Metadata: q.Metadata, policy.Stacks: q.Stacks, policy.Threads: int64(q.Threads),
			policy.Descriptors: int64(q.Descriptors), policy.Written: q.Written, policy.ProcessorTime: int64(q.ProcessorTime),
		},
	}
	if observe := s.OnDenial; observe != nil {
		config.OnDenial = func(a policy.Access) { observe(Denial{string(a.Kind), a.Target}) }
	}
	return config
}
