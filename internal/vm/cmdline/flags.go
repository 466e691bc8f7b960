package cmdline

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// flag applies the text after "-XX:", which is +Name, -Name or Name=value.
func (p *vmParser) flag(text string) error {
	name, value, hasValue := strings.Cut(text, "=")
	on, hasSign := strings.HasPrefix(name, "+"), hasAnyPrefix(name, "+", "-")
	if hasSign {
		name, text = name[1:], text[1:]
	}
	setSwitch, setValue := p.switchFlag(name), p.valueFlag(name, text)
	switch {
	case setSwitch == nil && setValue == nil:
		return p.unrecognized("Unrecognized VM option '%s'", text)
	case setSwitch != nil && !hasSign:
		return vmError("Missing +/- setting for VM option '%s'", text)
	case setValue != nil && hasSign:
		return vmError("Unexpected +/- setting in VM option '%s'", text)
	case hasSign == hasValue:
		return improperFlag(text)
	case hasSign:
		setSwitch(on)
		return nil
	}
	return setValue(value)
}

func improperFlag(text string) error { return vmError("Improperly specified VM option '%s'", text) }

func listed(table, name string) bool { return slices.Contains(strings.Fields(table), name) }

// switchFlag returns the setter of a +/- flag, or nil if name is not one.
func (p *vmParser) switchFlag(name string) func(on bool) {
	switch {
	case name == "OmitStackTraceInFastThrow":
		return func(on bool) { p.KeepStackTraces = !on }
	case name == "DisableExplicitGC":
		return func(on bool) { p.DisableExplicitGC = on }
	case name == "ExitOnOutOfMemoryError":
		return func(on bool) { p.ExitOnOutOfMemory = on }
	case name == "ReduceSignalUsage":
		return func(on bool) { p.ReduceSignalUsage = on }
	case name == "RequireBootSnapshot":
		return func(on bool) { p.RequireBootSnapshot = on }
	case name == "VerifyHeap":
		return func(on bool) { p.VerifyHeap = on }
	case name == "PrintCompilation":
		return func(on bool) { p.Compiler.Print = on }
	case name == "BackgroundCompilation":
		return func(on bool) { p.Compiler.Foreground = !on }
	case name == "VerifyIR":
		return func(on bool) { p.Compiler.Verify = on }
	case name == "UseBaselineCPU":
		return func(on bool) { p.Compiler.BaselineCPU = on }
	case name == "IgnoreUnrecognizedVMOptions" || listed(inertSwitches, name):
		return func(bool) {}
	}
	return p.Diagnostics.switchFlag(name)
}

// valueFlag returns the setter of a Name=value flag, or nil if name is not one.
func (p *vmParser) valueFlag(name, text string) func(value string) error {
	typed := "-XX:" + text
	// checked adapts a setter that reports whether the value is well formed.
	checked := func(set func(value string) bool) func(string) error {
		return func(value string) error {
			if !set(value) {
				return improperFlag(text)
			}
			return nil
		}
	}
	count := func(n *int) func(string) error {
		return checked(func(value string) bool {
			parsed, err := strconv.ParseUint(value, 10, 31)
			*n = int(parsed)
			return err == nil
		})
	}
	switch {
	case name == "MaxHeapSize":
		return func(value string) error { return p.size("-Xmx", value, typed) }
	case name == "InitialHeapSize":
		return func(value string) error { return p.size("-Xms", value, typed) }
	case name == "ThreadStackSize":
		return func(value string) error {
			kib, ok := parseSize(value)
			if !ok {
				return improperFlag(text)
			}
			return p.setStackSize(min(kib, maxStack)<<10, typed)
		}
	case name == "MaxDirectMemorySize":
		return checked(func(value string) bool {
			size, ok := parseSize(value)
			p.setProperty("sun.nio.MaxDirectMemorySize", strconv.FormatUint(size, 10))
			return ok && size <= math.MaxInt64
		})
	case name == "MaxRAMPercentage":
		return checked(func(value string) bool {
			percent, err := strconv.ParseFloat(value, 64)
			p.MaxRAMPercentage = percent
			return err == nil && 0 <= percent && percent <= 100
		})
	case name == "ActiveProcessorCount":
		return checked(func(value string) bool {
			count, err := strconv.ParseInt(value, 10, 32)
			p.ActiveProcessorCount = max(int(count), 0) // HotSpot's default is -1.
			return err == nil
		})
	case name == "ParallelGCThreads":
		return count(&p.ParallelGCThreads)
	case name == "GCStress":
		return count(&p.GCStress)
	case name == "CompileThreshold":
		return count(&p.Compiler.Threshold)
	case name == "DeoptimizeAtRandom":
		return count(&p.Compiler.DeoptimizeAtRandom)
	case name == "ReservedCodeCacheSize":
		return checked(func(value string) (ok bool) {
			p.Compiler.CodeCacheSize, ok = parseSize(value)
			return ok
		})
	case name == "DisablePass":
		return checked(func(value string) bool {
			p.Compiler.DisabledPasses = append(p.Compiler.DisabledPasses, strings.Split(value, ",")...)
			return value != ""
		})
	case name == "Snapshot":
		return checked(func(value string) bool {
			p.Snapshot = value
			return value != ""
		})
	case name == "CompileCommand":
		return checked(p.Compiler.command)
	case p.Diagnostics.pathFlag(name) != nil:
		return checked(func(value string) bool {
			*p.Diagnostics.pathFlag(name) = value
			return value != "" || name == "HeapDumpPath"
		})
	case listed(inertNumbers, name):
		return checked(func(value string) bool {
			_, isSize := parseSize(value)
			_, err := strconv.ParseFloat(value, 64)
			return isSize || err == nil
		})
	case listed(inertTexts, name):
		return func(string) error { return nil }
	}
	return nil
}
