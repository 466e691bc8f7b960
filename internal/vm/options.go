package vm

import (
	"cmp"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// Version is the version of Bromo's module in this build.
func Version() string {
	const module = "github.com/bromovm/bromo"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

// vmVersion starts with the JDK's version, because programs parse it as one.
func vmVersion(release map[string]string) string {
	own := strings.NewReplacer("(", "", ")", "", "+", ".").Replace(Version())
	return cmp.Or(release["JAVA_RUNTIME_VERSION"], release["JAVA_VERSION"]) + "-bromo-" + own
}

func settings(config Config, home string, start time.Time, h *host.Host) *binding.Settings {
	o := config.Options
	// The clock starts far from zero, which some programs take for "never".
	s := &binding.Settings{JavaHome: home, Arguments: o.VMArguments, Start: start, Clock: start.UnixNano(), Signals: config.Signals,
		StackSize:      cmp.Or(o.StackSize, thread.DefaultStackSize),
		UserAssertions: o.Assertions.User, SystemAssertions: o.Assertions.System,
		EnablePreview: o.EnablePreview, DisableFinalization: o.DisableFinalization, DisableExplicitGC: o.DisableExplicitGC}
	s.Flags = flagValues(o)
	s.FixedProcessors, s.Contained = o.ActiveProcessorCount > 0, s.Flags.IsOn("UseContainerSupport")
	s.Processors = cmp.Or(o.ActiveProcessorCount, h.Machine.Processors(s.Contained))
	s.TraceDepth, s.ShowHiddenFrames, s.NoThrowableTraces = traceDepth(s.Flags), s.Flags.IsOn("ShowHiddenFrames"), !s.Flags.IsOn("StackTraceInThrowable")
	if o.ReduceSignalUsage {
		s.Signals = nil
	}
	for _, d := range o.Assertions.Classes {
		s.Assertions = append(s.Assertions, binding.Assertion{Name: d.Name, Enabled: d.Enabled})
	}
	for _, d := range o.Assertions.Packages {
		s.Assertions = append(s.Assertions, binding.Assertion{Name: d.Name, Package: true, Enabled: d.Enabled})
	}
	text, _ := h.Files.ReadFile(home + "/release") // whoever chose the JDK has read it
	release := javahome.ParseRelease(text)
	s.Properties = []binding.Property{
		{Key: "java.home", Value: filepath.FromSlash(home)},
		{Key: "java.class.path", Value: ""},
		{Key: "java.library.path", Value: h.LibraryPath(home)},
		{Key: "sun.boot.library.path", Value: filepath.Join(home, clib.JDKFolder())},
		{Key: "java.vm.specification.name", Value: "Java Virtual Machine Specification"},
		{Key: "java.vm.specification.vendor", Value: "Oracle Corporation"},
		{Key: "java.vm.specification.version", Value: strconv.Itoa(javahome.Feature(release))},
		{Key: "java.vm.name", Value: "Bromo 64-Bit VM"},
		{Key: "java.vm.vendor", Value: "Bromo"},
		{Key: "java.vm.version", Value: vmVersion(release)},
		{Key: "java.vm.info", Value: [...]string{cmdline.Mixed: "mixed", cmdline.Interpreted: "interpreted", cmdline.Compiled: "compiled"}[o.Execution] + " mode"},
		{Key: "jdk.debug", Value: "release"},
	}
	if o.Execution != cmdline.Interpreted { // the JDK has a CompilationMXBean only if this is set
		s.Properties = append(s.Properties, binding.Property{Key: "sun.management.compiler", Value: "Bromo JIT"})
	}
	if h.Getenv("DISPLAY") != "" || runtime.GOOS == "windows" { // without a display, the JDK is headless anyway
		s.Properties = append(s.Properties, binding.Property{Key: "java.awt.headless", Value: "true"})
	}
	for _, p := range o.Properties {
		if !p.DescribesVM() {
			s.Properties = append(s.Properties, binding.Property{Key: p.Name, Value: p.Value})
		}
	}
	return s
}

// evictImage lets go of the JDK image's pages if more classes were defined since it last did. A class is copied when
// it is defined, and the kernel maps far more around each than was read.
func (vm *VM) evictImage() {
	const step = 1 << 20
	if used := vm.arena.MetadataUsed(); used > vm.evictedAt+step {
		vm.evictedAt = used
		vmem.Evict(vm.Host.Memory.Bytes(vm.Settings.Image, int(vm.Settings.ImageSize)))
	}
}

func (vm *VM) loaderConfig(o *cmdline.Options) loader.Config {
	c := loader.Config{EnablePreview: o.EnablePreview, VerifyBoot: o.Verify == cmdline.VerifyAll, NoVerify: o.Verify == cmdline.VerifyNone,
		Append: vm.openPath(o.BootClassPath), Patches: map[string][]loader.Place{}, Observers: vm.Natives}
	for _, patch := range o.Patches {
		c.Patches[patch.Module] = vm.openPath(patch.Path)
	}
	if vm.IsConfined() {
		c.Hides = vm.hidesClass
	}
	c.PadAnyClass = !vm.Settings.Flags.IsOn("RestrictContended")
	c.KeepClasses = !vm.Settings.Flags.IsOn("ClassUnloading")
	c.AddAndDeleteMethods = vm.Settings.Flags.IsOn("AllowRedefinitionToAddDeleteMethods")
	return c
}

func (vm *VM) logClass(class *object.Class, source string) {
	if vm.log.Has(vmlog.ClassLoad) {
		vm.log.Printf(vmlog.ClassLoad, "%s source: %s", class, source)
	}
}

// absoluteClassPath lists the jars and folders that the application loader searches.
func absoluteClassPath(o *cmdline.Options, dir string) []string {
	path, _ := o.Property(renew.ClassPath)
	if path == "" && o.Mode == cmdline.ModeModule {
		return nil
	}
	return absolutePaths(path, dir)
}

func absolutePaths(path, dir string) (entries []string) {
	for entry := range strings.SplitSeq(path, string(filepath.ListSeparator)) {
		entries = append(entries, filepath.Clean(files.Resolve(dir, entry)))
	}
	return entries
}

// absoluteModulePath lists the entries of the module path and of the upgrade path.
func absoluteModulePath(properties []cmdline.Property, dir string) (entries []string) {
	for _, p := range properties {
		if p.Name == "jdk.module.path" || p.Name == "jdk.module.upgrade.path" {
			entries = append(entries, absolutePaths(p.Value, dir)...)
		}
	}
	return entries
}
