package cmdline

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/runtime/heap"
)

// HotSpot's limits, so that the same command lines start.
const (
	minHeap        = 2 << 20
	minInitialHeap = 1 << 20
	minStack       = 136 << 10
	maxStack       = 1 << 30
)

func vmError(format string, args ...any) error {
	return Error(fmt.Sprintf(format, args...) +
		"\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit.")
}

func initializationError(cause string) error {
	return Error("Error occurred during initialization of VM\n" + cause)
}

// vmParser is the state of the VM layer.
type vmParser struct {
	*Options
	stderr             io.Writer
	ignoreUnrecognized bool
	quiet              bool
	propertyIndex      map[string]int // Into Properties.
	moduleOptionCount  map[string]int // By property prefix.
}

// parseVMOptions applies the runtime image's options, JAVA_TOOL_OPTIONS, the
// command's options and _JAVA_OPTIONS, in that order, so that the last one wins.
func (c *command) parseVMOptions(ofImage string, getenv func(string) string) error {
	o, stderr := c.options, c.stderr
	baked, ok := splitWords(ofImage)
	if !ok {
		return vmError("Unmatched quote in the options of the runtime image")
	}
	first, err := pickUp("JAVA_TOOL_OPTIONS", getenv, stderr)
	if err != nil {
		return err
	}
	last, err := pickUp("_JAVA_OPTIONS", getenv, stderr)
	if err != nil {
		return err
	}
	all, err := expandOptionsFiles(slices.Concat(baked, first, c.vmOptions, last))
	if err != nil {
		return err
	}
	o.Flags = map[string]string{}
	p := vmParser{Options: o, stderr: stderr, propertyIndex: map[string]int{}, moduleOptionCount: map[string]int{}}
	p.ignoreUnrecognized = lastSetting(all, "IgnoreUnrecognizedVMOptions") == "+"
	p.quiet = lastSetting(all, "PrintWarnings") == "-"
	p.setProperty("java.class.path", "")
	if c.searchesHere {
		p.setProperty("java.class.path", ".")
	}
	p.setProperty("sun.java.launcher", "SUN_STANDARD")
	if slices.ContainsFunc(all, func(option string) bool { return strings.HasPrefix(option, "-XX:StartFlightRecording") }) {
		_ = p.log("jfr+startup") // it is valid, and any -Xlog overrides it
	}
	for _, option := range all {
		if err := p.apply(option); err != nil {
			return err
		}
		o.ClassPathGiven = o.ClassPathGiven || strings.HasPrefix(option, "-Djava.class.path=")
		if !hasAnyPrefix(option, "-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher") {
			o.VMArguments = append(o.VMArguments, option)
		}
	}
	for _, name := range []string{"com.sun.management.jmxremote.port", "com.sun.management.config.file"} {
		_, given := p.propertyIndex[name]
		o.RemoteJMX = o.RemoteJMX || given
	}
	if o.RemoteJMX {
		if err := p.moduleOption("--add-modules", "jdk.management.agent"); err != nil {
			return err
		}
	}
	if err := p.addToolModules(); err != nil {
		return err
	}
	p.applyLastFlags()
	return p.checkHeap()
}

// lastSetting is the sign of a switch that covers the options before it too, or empty.
func lastSetting(options []string, name string) (sign string) {
	for _, option := range options {
		if option == "-XX:+"+name || option == "-XX:-"+name {
			sign = option[len("-XX:"):][:1]
		}
	}
	return sign
}

// applyLastFlags acts on the flags whose effect depends on other options, wherever those stand.
func (p *vmParser) applyLastFlags() {
	logs := &p.Diagnostics.Logs
	if (p.Flags["PrintGC"] == "true" || p.Flags["PrintGCDetails"] == "true") && !logs.Has(vmlog.GC) {
		logs.SetVerbose(vmlog.GC, true)
	}
	if p.Flags["IgnoreEmptyClassPaths"] == "true" {
		path, _ := p.Property("java.class.path")
		entries := slices.DeleteFunc(filepath.SplitList(path), func(entry string) bool { return entry == "" })
		p.setProperty("java.class.path", strings.Join(entries, pathSeparator))
	}
}

func pickUp(variable string, getenv func(string) string, stderr io.Writer) ([]string, error) {
	text := getenv(variable)
	if text == "" {
		return nil, nil
	}
	warn(stderr, "Picked up %s: %s", variable, text)
	words, ok := splitWords(text)
	if !ok {
		return nil, vmError("Unmatched quote in %s", variable)
	}
	return words, nil
}

func expandOptionsFiles(options []string) (expanded []string, err error) {
	const prefix = "-XX:VMOptionsFile="
	for _, option := range options {
		path, isFile := strings.CutPrefix(option, prefix)
		if settings, ok := strings.CutPrefix(option, "-XX:Flags="); ok {
			flags, err := readSettingsFile(settings)
			if err != nil {
				return nil, err
			}
			expanded = append(flags, expanded...) // every other source overrides them
			continue
		}
		if !isFile {
			expanded = append(expanded, option)
			continue
		}
		text, err := readOptionsFile(path)
		if err != nil {
			return nil, vmError("Could not open options file '%s': %v", path, err)
		}
		words, ok := splitWords(text)
		if !ok {
			return nil, vmError("Unmatched quote in %s", path)
		}
		if slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, prefix) }) {
			return nil, vmError("The VM options file '%s' may not refer to a VM options file.", path)
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}

// readSettingsFile returns the flags of a file in which they stand without "-XX:".
func readSettingsFile(path string) (flags []string, _ error) {
	text, err := readOptionsFile(path)
	if err != nil {
		return nil, vmError("Could not open flags file '%s': %v", path, err)
	}
	for _, word := range splitArgumentFile(text) {
		flags = append(flags, "-XX:"+word)
	}
	return flags, nil
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (p *vmParser) apply(option string) error {
	switch {
	case strings.HasPrefix(option, "-D"):
		return p.define(option)
	case strings.HasPrefix(option, "-XX:"):
		return p.flag(option[len("-XX:"):])
	case strings.HasPrefix(option, "--"):
		return p.longOption(option)
	case hasAnyPrefix(option, "-Xmx", "-Xms", "-Xss", "-Xmn"):
		return p.size(option[:len("-Xmx")], option[len("-Xmx"):], option)
	case strings.HasPrefix(option, "-Xmaxjitcodesize"):
		return p.flag("ReservedCodeCacheSize=" + option[len("-Xmaxjitcodesize"):])
	case p.simpleOption(option) || hasAnyPrefix(option, "-Xminf", "-Xmaxf"):
		return nil
	}
	name, value, hasValue := strings.Cut(option, ":")
	switch name {
	case "-ea", "-enableassertions":
		p.assertion(value, hasValue, true)
	case "-da", "-disableassertions":
		p.assertion(value, hasValue, false)
	case "-Xbootclasspath/a":
		p.BootClassPath = append(p.BootClassPath, filepath.SplitList(value)...)
		p.setProperty("jdk.boot.class.path.append", strings.Join(p.BootClassPath, pathSeparator))
	case "-Xbootclasspath", "-Xbootclasspath/p":
		return vmError("%s is no longer a supported option.", name)
	case "-Xverify":
		return vmError("Unrecognized verification option: %s", option)
	case "-javaagent", "-agentlib", "-agentpath", "-Xrunjdwp":
		return p.agent(name, value, option)
	case "-Xlog":
		return p.log(value)
	case "-Xloggc":
		return p.log(`gc:file="` + value + `"`)
	case "-verbose":
	default:
		return p.unrecognized("Unrecognized option: %s", option)
	}
	return nil
}

// simpleOption applies the options that are fixed words.
func (p *vmParser) simpleOption(option string) (known bool) {
	switch option {
	case "-Xmixed":
		p.Execution = Mixed
	case "-Xint":
		p.Execution = Interpreted
	case "-Xcomp":
		p.Execution = Compiled
	case "-Xshare:off", "-Xshare:on", "-Xshare:auto":
		p.ColdBoot = option == "-Xshare:off"
	case "-Xverify", "-Xverify:all", "-Xfuture":
		p.Verify = VerifyAll
	case "-Xverify:remote":
		p.Verify = VerifyRemote
	case "-Xverify:none", "-noverify":
		p.Verify = VerifyNone
		p.warn("Options -Xverify:none and -noverify were deprecated in JDK 13 and will likely be removed in a future release.")
	case "-verbose", "-verbose:class":
		p.Diagnostics.Logs.SetVerbose(vmlog.ClassLoad, true)
	case "-verbose:gc":
		p.Diagnostics.Logs.SetVerbose(vmlog.GC, true)
	case "-esa", "-enablesystemassertions":
		p.Assertions.System = true
	case "-dsa", "-disablesystemassertions":
		p.Assertions.System = false
	case "-Xbatch":
		p.Compiler.Foreground = true
	case "-Xrs":
		p.ReduceSignalUsage = true
	case "-Xshare:dump":
		p.Action = MakeBootSnapshot
	case "-Xnoclassgc":
		p.Flags["ClassUnloading"] = "false"
	case "-Xcheck:jni":
		p.Flags["CheckJNICalls"] = "true"
	case "-Xdebug", "-Xprof", "-native":
	default:
		return false
	}
	return true
}

func (p *vmParser) longOption(option string) error {
	name, value, hasValue := strings.Cut(option, "=")
	switch {
	case option == "--enable-preview":
		p.EnablePreview = true
	case !hasValue:
		return p.unrecognized("Unrecognized option: %s", option)
	case name == "--finalization":
		if value != "enabled" && value != "disabled" {
			return vmError("Invalid finalization value '%s', must be 'disabled' or 'enabled'.", value)
		}
		p.DisableFinalization = value == "disabled"
	case name == "--sun-misc-unsafe-memory-access":
		if !slices.Contains([]string{"allow", "warn", "debug", "deny"}, value) {
			return vmError("Value specified to %s not recognized: '%s'", name, value)
		}
		p.setProperty("sun.misc.unsafe.memory.access", value)
	case name == "--illegal-access":
		p.warn("Ignoring option " + option + "; support was removed in 17.0")
	default:
		return p.moduleOption(name, value)
	}
	return nil
}

// moduleProperties are how the JDK's ModuleBootstrap learns of module options.
// A name that ends in a dot is numbered from 0, one for each use of the option.
var moduleProperties = map[string]string{
	"--module-path":           "jdk.module.path",
	"--upgrade-module-path":   "jdk.module.upgrade.path",
	"--limit-modules":         "jdk.module.limitmods",
	"--illegal-native-access": "jdk.module.illegal.native.access",
	"--add-modules":           "jdk.module.addmods.",
	"--add-exports":           "jdk.module.addexports.",
	"--add-opens":             "jdk.module.addopens.",
	"--add-reads":             "jdk.module.addreads.",
	"--patch-module":          "jdk.module.patch.",
	"--enable-native-access":  "jdk.module.enable.native.access.",
}

func (p *vmParser) moduleOption(name, value string) error {
	property, ok := moduleProperties[name]
	if !ok {
		return p.unrecognized("Unrecognized option: %s", name+"="+value)
	}
	if name == "--patch-module" {
		module, path, ok := strings.Cut(value, "=")
		if !ok {
			return vmError("Missing '=' in --patch-module specification")
		}
		p.Patches = append(p.Patches, Patch{module, filepath.SplitList(path)})
	}
	if strings.HasSuffix(property, ".") {
		number := p.moduleOptionCount[property]
		p.moduleOptionCount[property]++
		property += strconv.Itoa(number)
	}
	p.setProperty(property, value)
	return nil
}

func (p *vmParser) define(option string) error {
	name, value, _ := strings.Cut(option[len("-D"):], "=")
	isEmpty := value == "" || value == `""` // as old scripts leave it
	switch {
	case name == "":
		return nil // Java cannot ask for it.
	case name == DirectMemoryProperty:
		return nil // Only the flag sets it.
	case name == "java.ext.dirs" && !isEmpty:
		return vmError("%s is not supported.  Use -classpath instead.", option)
	case name == "java.endorsed.dirs" && !isEmpty:
		return vmError("%s is not supported. Use --upgrade-module-path instead.", option)
	}
	for _, reserved := range moduleProperties {
		if strings.HasPrefix(name+".", strings.TrimSuffix(reserved, ".")+".") {
			p.warn("Ignoring " + option + ": the property is reserved for the module options.")
			return nil
		}
	}
	p.setProperty(name, value)
	return nil
}

func (p *vmParser) setProperty(name, value string) {
	if i, ok := p.propertyIndex[name]; ok {
		p.Properties[i].Value = value
		return
	}
	p.propertyIndex[name] = len(p.Properties)
	p.Properties = append(p.Properties, Property{name, value})
}

func (p *vmParser) assertion(target string, hasTarget, enabled bool) {
	a := &p.Assertions
	name, isPackage := strings.CutSuffix(target, "...")
	directive := Directive{strings.ReplaceAll(name, "/", "."), enabled}
	switch {
	case !hasTarget:
		a.User = enabled
	case isPackage:
		a.Packages = append(a.Packages, directive)
	default:
		a.Classes = append(a.Classes, directive)
	}
}

// size applies one of the -X sizes; typed is the option as the user wrote it.
func (p *vmParser) size(name, value, typed string) error {
	size, ok := vmflags.ParseSize(value)
	switch name {
	case "-Xmx":
		if !ok || size == 0 {
			return vmError("Invalid maximum heap size: %s", typed)
		}
		p.MaxHeap, p.Flags["MaxHeapSize"] = size, strconv.FormatUint(size, 10)
	case "-Xms":
		if !ok {
			return vmError("Invalid initial heap size: %s", typed)
		}
		p.InitialHeap, p.Flags["InitialHeapSize"] = size, strconv.FormatUint(size, 10)
	case "-Xmn":
		if !ok {
			return vmError("Invalid initial young generation size: %s", typed)
		}
		p.Flags["NewSize"], p.Flags["MaxNewSize"] = strconv.FormatUint(size, 10), strconv.FormatUint(size, 10)
	case "-Xss":
		if !ok {
			return vmError("Invalid thread stack size: %s", typed)
		}
		return p.setStackSize(size, typed)
	}
	return nil
}

func (p *vmParser) setStackSize(size uint64, typed string) error {
	if size > maxStack {
		return vmError("Invalid thread stack size: %s\nThe specified size exceeds the maximum of 1g.", typed)
	}
	if size != 0 && size < minStack {
		return vmError("The Java thread stack size specified is too small. Specify at least %dk", minStack>>10)
	}
	p.StackSize, p.Flags["ThreadStackSize"] = size, strconv.FormatUint(size>>10, 10)
	return nil
}

func (p *vmParser) checkHeap() error {
	if p.MaxHeap > heap.MaxSize && p.InitialHeap <= p.MaxHeap { // scripts for large machines should still start
		p.warn(fmt.Sprintf("The heap is limited to %d GiB.", heap.MaxSize>>30))
		p.MaxHeap, p.InitialHeap = heap.MaxSize, min(p.InitialHeap, heap.MaxSize)
	}
	switch {
	case p.MaxHeap != 0 && p.MaxHeap < minHeap:
		return initializationError("Too small maximum heap")
	case p.InitialHeap != 0 && p.InitialHeap < minInitialHeap:
		return initializationError("Too small initial heap")
	case p.MaxHeap != 0 && p.InitialHeap > p.MaxHeap:
		return initializationError("Initial heap size set to a larger value than the maximum heap size")
	}
	return nil
}

func (p *vmParser) unrecognized(format, option string) error {
	if p.ignoreUnrecognized {
		return nil
	}
	return vmError(format, option)
}

func (p *vmParser) warn(text string) {
	if !p.quiet {
		warn(p.stderr, "Bromo VM warning: %s", text)
	}
}
