package binding

import (
	"net"
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Machine is the life cycle of a VM, as natives drive it.
type Machine interface {
	// StartThread runs a java.lang.Thread on a new goroutine.
	StartThread(e *Env, javaThread object.Handle) error
	// Run runs Go code on a new daemon thread of that name, in the calling goroutine.
	Run(name string, body func(*Env) error) error
	// Attach makes a running thread that belongs to no goroutine, and Retire ends one.
	Attach(name string, daemon bool) (*Env, error)
	Retire(e *Env, daemon bool)
	// Halt stops every thread, and returns the forced unwind for the caller's own.
	Halt(e *Env, status int) error
	// Exit is Halt for a goroutine that is no running thread.
	Exit(status int)
	// CallSiteChanged invalidates the compiled code that relied on a call site's old target.
	CallSiteChanged(e *Env, site object.Handle)
	// ConstantsChanged drops the compiled code that may have folded the final fields which a class shares with its package.
	ConstantsChanged(e *Env, c *object.Class)
	// AwaitPendingReferences blocks until the collector has references for the JDK to enqueue.
	AwaitPendingReferences(e *Env) error
	// ThreadCounts tells how many threads were ever started, and the most that were alive at once since the last reset.
	ThreadCounts(resetPeak bool) (started, peak int64)
	// CompileTime is what all compilations have taken.
	CompileTime() time.Duration
	// DumpThreads and DumpHeap stop the world, and so must be called in the safe state. The file must be new.
	DumpThreads() ([]byte, error)
	DumpHeap(path string, gzipLevel int) error
	// AnswerTool starts to accept tools if one has asked to attach, and reports whether it does. It may block.
	AnswerTool() bool
	// ExpectTool starts to accept tools, for one that the program itself is about to start. It may block.
	ExpectTool()
	// DebuggerAddress is where the VM listens for a debugger, or nil.
	DebuggerAddress() net.Addr
	// IsVerbose and SetVerbose concern the log of collections, or else of class loads, on standard output.
	IsVerbose(collections bool) bool
	SetVerbose(collections, on bool)
}

// Property is a system property.
type Property struct{ Key, Value string }

// Assertion enables or disables the assertions of a class, or of a package and those below it.
type Assertion struct {
	Name             string // dotted
	Package, Enabled bool
}

// Signals delivers the process's signals. Only the launcher has one: the library installs no handler (rule R1).
type Signals interface {
	// Handle calls handler for each signal of that number, or restores the default action if handler is nil.
	Handle(number int, handler func())
	// Ignore discards a signal.
	Ignore(number int)
	// Raise sends the process a signal.
	Raise(number int) error
}

// Settings are what a VM was started with.
type Settings struct {
	JavaHome   string
	Properties []Property // a later one wins
	Arguments  []string   // the VM's flags, as typed
	Start      time.Time
	Clock      int64 // System.nanoTime at Start
	Processors int   // at Start
	// FixedProcessors says that a flag gave their number, and Contained that a container's limits count.
	FixedProcessors, Contained bool
	StackSize                  uint64

	// Prewarmed says that the VM started from a boot snapshot, which must not show.
	Prewarmed bool

	Flags *vmflags.Values
	// TraceDepth is the most frames that a stack trace records.
	TraceDepth       int
	ShowHiddenFrames bool
	// NoThrowableTraces is -XX:-StackTraceInThrowable.
	NoThrowableTraces bool

	Assertions                         []Assertion // a later one wins
	UserAssertions, SystemAssertions   bool
	EnablePreview, DisableFinalization bool
	DisableExplicitGC                  bool

	// Image is where the JDK's lib/modules is mapped.
	Image     host.Address
	ImageSize int64

	Signals Signals // may be nil

	// C is how the VM calls native code. If it is nil, WhyNoC tells the user why.
	C      *clib.Runtime
	WhyNoC string
	// OwnsProcess says that the process ends with the VM.
	OwnsProcess bool
}

// Property is a system property as the VM was started with it, or "".
func (s *Settings) Property(key string) string {
	for _, p := range slices.Backward(s.Properties) {
		if p.Key == key {
			return p.Value
		}
	}
	return ""
}

// NanoTime is the monotonic clock that Java sees.
func (s *Settings) NanoTime() int64 { return s.Clock + int64(kernel.Since(s.Start)) }
