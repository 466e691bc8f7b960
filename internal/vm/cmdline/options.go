// Package cmdline parses the command line of `java`.
//
// The grammar has two layers. The command layer (command.go) expands argument
// files, finds what to run and takes the options that only a command line may
// hold, such as -cp. It passes the rest on, one word each, to the VM layer
// (vmoptions.go), which also reads JAVA_TOOL_OPTIONS and _JAVA_OPTIONS.
package cmdline

import (
	"github.com/bromovm/bromo/internal/diag/jdwp"
	"github.com/bromovm/bromo/internal/jit/tuning"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// Options is a parsed command line.
type Options struct {
	Action Action
	// ShowVersion asks for the version before the action.
	ShowVersion bool
	// ToStdout sends the version and help to standard output, as the options
	// with two dashes do, rather than to standard error.
	ToStdout bool
	// ShowSettings is the whole -XshowSettings option, as LauncherHelper takes it.
	ShowSettings string

	Mode Mode
	// What is the class, jar or module[/class] to run, or the module to describe.
	// In ModeSource it is the JDK's source launcher, and Args[0] is the file.
	What string
	Args []string

	// Properties are the system properties, each name once, in order of first
	// mention. They include those by which the JDK learns of other options.
	Properties []Property
	// VMArguments is what RuntimeMXBean.getInputArguments reports.
	VMArguments []string

	// Flags are the canonical values of the flags of HotSpot that were given, by name.
	Flags map[string]string

	// Sizes are in bytes. Zero means that the VM chooses.
	MaxHeap, InitialHeap, StackSize uint64
	// ActiveProcessorCount and ParallelGCThreads are zero if not given.
	ActiveProcessorCount, ParallelGCThreads int

	Execution  Execution
	Verify     Verify
	Assertions Assertions
	// ClassPathGiven says that the property java.class.path is no default.
	ClassPathGiven bool
	// BootClassPath holds the entries of -Xbootclasspath/a.
	BootClassPath []string
	// Patches holds the --patch-module options, which the boot loader needs too.
	Patches []Patch

	// Sandbox is nil unless flags ask for one.
	Sandbox *sandbox.Config
	// NoNativeCode is -XX:-UseNativeCode.
	NoNativeCode bool

	// Agents holds what follows each -javaagent.
	Agents []string
	// Recordings holds the options of each -XX:StartFlightRecording.
	Recordings []string
	// Debugger is nil without -agentlib:jdwp.
	Debugger *jdwp.Options
	// RemoteJMX says that the properties may ask for a JMX port.
	RemoteJMX bool

	EnablePreview       bool
	DisableFinalization bool
	DisableExplicitGC   bool
	// ReduceSignalUsage is -Xrs.
	ReduceSignalUsage bool
	// ColdBoot is -Xshare:off. RequireBootSnapshot makes the reason for any other cold boot an error.
	ColdBoot, RequireBootSnapshot bool
	// NoApplicationCache keeps a VM to the boot snapshot.
	NoApplicationCache bool
	// Snapshot is the file of -XX:Snapshot.
	Snapshot string
	// GCStress, if not zero, asks for a collection at every GCStress-th allocation.
	GCStress   int
	VerifyHeap bool

	Compiler    tuning.Flags
	Diagnostics Diagnostics
}

// Action is what the command is asked to do.
type Action uint8

// The actions. Each but Usage exits with status 0 when it succeeds.
const (
	Run              Action = iota // Call the main method.
	DryRun                         // Load the main class, and stop.
	Usage                          // Nothing to run: print the short usage, and exit with status 1.
	Help                           // -help
	ExtraHelp                      // -X
	Version                        // -version
	FullVersion                    // -fullversion, which needs no VM.
	ListModules                    // --list-modules
	DescribeModule                 // --describe-module
	ValidateModules                // Boot, which validates the modules, and stop.
	MakeBootSnapshot               // -Xshare:dump
	InitialFlags                   // -XX:+PrintFlagsInitial, which needs no VM.
)

// Mode says what Options.What names. The values are those that
// sun.launcher.LauncherHelper.checkAndLoadMain takes.
type Mode int32

// The launch modes.
const (
	ModeNone Mode = iota
	ModeClass
	ModeJar
	ModeModule
	ModeSource
)

// Execution says how bytecode should run.
type Execution uint8

// The execution modes.
const (
	Mixed       Execution = iota // -Xmixed
	Interpreted                  // -Xint
	Compiled                     // -Xcomp
)

// Verify says which classes are verified.
type Verify uint8

// The verification levels.
const (
	VerifyRemote Verify = iota // All but the boot loader's.
	VerifyAll
	VerifyNone
)

// Property is a system property.
type Property struct{ Name, Value string }

// Patch puts a class path before a module's own content.
type Patch struct {
	Module string
	Path   []string
}

// Assertions holds -ea, -da, -esa and -dsa.
type Assertions struct {
	// User and System are the defaults for classes with and without a loader.
	User, System bool
	// Classes and Packages are in command-line order, so the last match wins.
	Classes, Packages []Directive
}

// Directive switches assertions for a class, or for a package and those below
// it. Name is written with dots, and is empty for the unnamed package.
type Directive struct {
	Name    string
	Enabled bool
}

// Property returns the value of a system property.
func (o *Options) Property(name string) (value string, ok bool) {
	for _, p := range o.Properties {
		if p.Name == name {
			return p.Value, true
		}
	}
	return "", false
}

// DirectMemoryProperty is how the JDK learns of -XX:MaxDirectMemorySize.
const DirectMemoryProperty = "sun.nio.MaxDirectMemorySize"
