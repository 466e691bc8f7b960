package cmdline

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
	propertyIndex      map[string]int // Into Properties.
	moduleOptionCount  map[string]int // By property prefix.
}

// parseVMOptions applies JAVA_TOOL_OPTIONS, the command's options and
// _JAVA_OPTIONS, in that order, so that the last one wins.
func parseVMOptions(o *Options, fromCommand []string, getenv func(string) string, stderr io.Writer) error {
	first, err := pickUp("JAVA_TOOL_OPTIONS", getenv, stderr)
	if err != nil {
		return err
	}
	last, err := pickUp("_JAVA_OPTIONS", getenv, stderr)
	if err != nil {
		return err
	}
	all, err := expandOptionsFiles(slices.Concat(first, fromCommand, last))
	if err != nil {
		return err
	}
	p := vmParser{Options: o, stderr: stderr, propertyIndex: map[string]int{}, moduleOptionCount: map[string]int{}}
	for _, option := range all {
		// This flag covers the options before it too.
		if option == "-XX:+IgnoreUnrecognizedVMOptions" || option == "-XX:-IgnoreUnrecognizedVMOptions" {
			p.ignoreUnrecognized = option[len("-XX:")] == '+'
		}
	}
	p.setProperty("java.class.path", "")
	if o.Mode == ModeClass {
		p.setProperty("java.class.path", ".")
	}
	p.setProperty("sun.java.launcher", "SUN_STANDARD")
	for _, option := range all {
		if err := p.apply(option); err != nil {
			return err
		}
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
	return p.checkHeap()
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
		return vmError("Bromo does not support agents: %s", option)
	case "-Xlog":
		p.Diagnostics.log(cmp.Or(value, "all"))
	case "-Xloggc":
		p.Diagnostics.GCLog = value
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
	case "-Xverify", "-Xverify:all":
		p.Verify = VerifyAll
	case "-Xverify:remote":
		p.Verify = VerifyRemote
	case "-Xverify:none", "-noverify":
		p.Verify = VerifyNone
		p.warn("Options -Xverify:none and -noverify were deprecated in JDK 13 and will likely be removed in a future release.")
	case "-verbose", "-verbose:class":
		p.VerboseClass = true
	case "-verbose:gc":
		p.Diagnostics.GCLog = "stdout"
	case "-esa", "-enablesystemassertions":
		p.Assertions.System = true
	case "-dsa", "-disablesystemassertions":
		p.Assertions.System = false
	case "-Xbatch":
		p.Compiler.Foreground = true
	case "-Xrs":
		p.ReduceSignalUsage = true
	case "-Xcheck:jni", "-Xdebug", "-Xnoclassgc":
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
	switch {
	case name == "":
		return nil // Java cannot ask for it.
	case name == "java.ext.dirs" && value != "":
		return vmError("%s is not supported.  Use -classpath instead.", option)
	case name == "java.endorsed.dirs" && value != "":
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
	size, ok := parseSize(value)
	switch name {
	case "-Xmx":
		if !ok || size == 0 {
			return vmError("Invalid maximum heap size: %s", typed)
		}
		p.MaxHeap = size
	case "-Xms":
		if !ok {
			return vmError("Invalid initial heap size: %s", typed)
		}
		p.InitialHeap = size
	case "-Xmn":
		if !ok {
			return vmError("Invalid initial young generation size: %s", typed)
		}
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
	p.StackSize = size
	return nil
}

// parseSize parses a decimal or 0x number with an optional k, m, g or t.
func parseSize(text string) (size uint64, ok bool) {
	text = strings.ToLower(text)
	shift := 0
	if end := len(text) - 1; end > 0 {
		if shift = 10 * (1 + strings.IndexByte("kmgt", text[end])); shift > 0 {
			text = text[:end]
		}
	}
	base := 10
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		text, base = digits, 16
	}
	size, err := strconv.ParseUint(text, base, 64)
	return size << shift, err == nil && size <= math.MaxUint64>>shift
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

func (p *vmParser) warn(text string) { warn(p.stderr, "Bromo VM warning: %s", text) }
