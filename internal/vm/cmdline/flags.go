package cmdline

// Every -XX flag of HotSpot is accepted, and its value is kept in Options.Flags, where the VM reads most of those that
// have an effect. This file has the rest: those that shape the Options, and Bromo's own.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// ownFlags are Bromo's, and those that only some builds of HotSpot have, with their types.
var ownFlags = map[string]string{
	"RequireBootSnapshot": "bool", "UseApplicationCache": "bool",
	"VerifyHeap": "bool", "VerifyIR": "bool", "UseBaselineCPU": "bool", "UseNativeCode": "bool",
	"GCStress": "uint", "DeoptimizeAtRandom": "uint", "SampleInterval": "uint",
	"DisablePass": "ccstr", "Snapshot": "ccstr", "CPUProfile": "ccstr", "AllocationProfile": "ccstr",
	"Sandbox": "bool", "SandboxRead": "ccstr", "SandboxWrite": "ccstr", "SandboxConnect": "ccstr", "SandboxListen": "ccstr",
	"SandboxStart": "ccstr", "SandboxAllow": "ccstr", "SandboxQuota": "ccstr",
	"UseGraalJIT": "bool", "CreateMinidumpOnCrash": "bool",
}

// removedFlags are those that HotSpot ignores with a warning, with the release that removed each.
var removedFlags = map[string]string{
	"DumpSharedSpaces": "19.0", "DynamicDumpSharedSpaces": "19.0", "RequireSharedSpaces": "19.0", "UseSharedSpaces": "19.0",
	"MetaspaceReclaimPolicy": "21.0", "ZGenerational": "24.0",
	"PerfDataSamplingInterval": "25.0", "UseLinuxPosixThreadCPUClocks": "25.0", "ZMarkStackSpaceLimit": "25.0",
}

// flag applies the text after "-XX:", which is +Name, -Name or Name=value.
func (p *vmParser) flag(text string) error {
	for _, recorder := range []string{"StartFlightRecording", "FlightRecorderOptions"} { // they take a colon too, or nothing
		if rest, ok := strings.CutPrefix(text+":", recorder+":"); ok {
			text = recorder + "=" + strings.TrimSuffix(rest, ":")
		}
	}
	name, value, hasValue := strings.Cut(text, "=")
	on, hasSign := strings.HasPrefix(name, "+"), hasAnyPrefix(name, "+", "-")
	if hasSign {
		name, text = name[1:], text[1:]
	}
	name, appends := strings.CutSuffix(name, "+")
	if release := removedFlags[name]; release != "" {
		p.warn("Ignoring option " + name + "; support was removed in " + release)
		return nil
	}
	f, ofHotSpot := vmflags.Lookup(name)
	if !ofHotSpot {
		f = vmflags.Flag{Name: name, Type: ownFlags[name]}
	}
	switch isSwitch := f.Kind() == vmflags.Switch; {
	case f.Type == "":
		return p.unrecognized("Unrecognized VM option '%s'", text)
	case isSwitch && !hasSign:
		return vmError("Missing +/- setting for VM option '%s'", text)
	case !isSwitch && hasSign:
		return vmError("Unexpected +/- setting in VM option '%s'", text)
	case hasSign == hasValue, appends && f.Kind() != vmflags.Lines:
		return improperFlag(text)
	case isSwitch:
		value = strconv.FormatBool(on)
		p.applySwitch(name, on)
	default:
		if err := p.applyValue(f, &value, text); err != nil {
			return err
		}
	}
	if earlier := p.Flags[name]; f.Kind() == vmflags.Lines && earlier != "" {
		value = earlier + "\n" + value
	}
	if ofHotSpot {
		p.Flags[name] = value
	}
	return nil
}

func improperFlag(text string) error { return vmError("Improperly specified VM option '%s'", text) }

func (p *vmParser) applySwitch(name string, on bool) {
	switch name {
	case "DisableExplicitGC":
		p.DisableExplicitGC = on
	case "ReduceSignalUsage":
		p.ReduceSignalUsage = on
	case "Sandbox":
		p.Sandbox = cmp.Or(p.Sandbox, new(sandbox.Config))
		if !on {
			p.Sandbox = nil
		}
	case "UseNativeCode":
		p.NoNativeCode = !on
	case "UseApplicationCache":
		p.NoApplicationCache = !on
	case "RequireBootSnapshot":
		p.RequireBootSnapshot = on
	case "VerifyHeap", "VerifyBeforeGC", "VerifyAfterGC":
		p.VerifyHeap = on
	case "BytecodeVerificationLocal":
		if on {
			p.Verify = VerifyAll
		} else if p.Verify == VerifyAll {
			p.Verify = VerifyRemote
		}
	case "BytecodeVerificationRemote":
		if !on && p.Verify == VerifyRemote {
			p.Verify = VerifyNone
		} else if on && p.Verify == VerifyNone {
			p.Verify = VerifyRemote
		}
	case "UseCompiler", "UseInterpreter":
		if !on {
			p.Execution = map[string]Execution{"UseCompiler": Interpreted, "UseInterpreter": Compiled}[name]
		}
	case "PrintCompilation":
		p.Compiler.Print = on
	case "BackgroundCompilation":
		p.Compiler.Foreground = !on
	case "VerifyIR":
		p.Compiler.Verify = on
	case "UseBaselineCPU":
		p.Compiler.BaselineCPU = on
	case "DumpPerfMapAtExit":
		p.Diagnostics.PerfMap = on
	case "PrintFlagsInitial":
		if on {
			p.Action = InitialFlags
		}
	}
}

// applyValue also makes the value canonical.
func (p *vmParser) applyValue(f vmflags.Flag, value *string, text string) error {
	typed := "-XX:" + text
	switch f.Name { // these have the messages of their short forms
	case "MaxHeapSize":
		*value, _ = f.Canonical(*value)
		return p.size("-Xmx", text[len(f.Name)+1:], typed)
	case "InitialHeapSize":
		*value, _ = f.Canonical(*value)
		return p.size("-Xms", text[len(f.Name)+1:], typed)
	}
	canonical, ok := f.Canonical(*value)
	if !ok || !isInRange(f.Name, canonical) {
		return improperFlag(text)
	}
	*value = canonical
	if grant, ok := strings.CutPrefix(f.Name, "Sandbox"); ok {
		p.Sandbox = cmp.Or(p.Sandbox, new(sandbox.Config))
		if err := p.Sandbox.Flag(grant, canonical); err != nil {
			return vmError("Cannot use %s: %v", typed, err)
		}
		return nil
	}
	n, _ := strconv.ParseInt(canonical, 10, 64) // for the flags that are numbers
	switch f.Name {
	case "ThreadStackSize":
		return p.setStackSize(uint64(min(n, maxStack+1))<<10, typed)
	case "MaxDirectMemorySize":
		p.setProperty(DirectMemoryProperty, canonical)
	case "AutoBoxCacheMax":
		p.setProperty("java.lang.Integer.IntegerCache.high", canonical)
	case "ActiveProcessorCount":
		p.ActiveProcessorCount = max(int(n), 0) // HotSpot's default is -1
	case "ParallelGCThreads":
		p.ParallelGCThreads = int(n)
	case "GCStress":
		p.GCStress = int(n)
	case "Snapshot":
		p.Snapshot = canonical
	case "CPUProfile":
		p.Diagnostics.CPUProfile = canonical
	case "AllocationProfile":
		p.Diagnostics.AllocationProfile = canonical
	case "StartFlightRecording":
		p.Recordings = append(p.Recordings, canonical)
	default:
		return p.applyCompilerValue(f.Name, canonical, n, text)
	}
	return nil
}

func (p *vmParser) applyCompilerValue(name, value string, n int64, text string) error {
	c := &p.Compiler
	switch name {
	case "TieredStopAtLevel":
		if n == 0 {
			p.Execution = Interpreted
		}
	case "CompileThreshold":
		c.Threshold = int(n)
	case "DeoptimizeAtRandom":
		c.DeoptimizeAtRandom = int(n)
	case "SampleInterval":
		c.SampleInterval = int(n)
	case "ReservedCodeCacheSize":
		c.CodeCacheSize = uint64(n)
	case "DisablePass":
		c.DisabledPasses = append(c.DisabledPasses, strings.Split(value, ",")...)
	case "CompileCommand":
		if !c.Command(value) {
			return improperFlag(text)
		}
	case "CompileOnly":
		for pattern := range strings.SplitSeq(value, ",") {
			c.Command("compileonly," + pattern)
		}
	case "CompileCommandFile":
		commands, _ := readOptionsFile(value) // as on HotSpot, a missing file holds none
		for line := range strings.Lines(commands) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
				c.Command(strings.Join(strings.Fields(line), ","))
			}
		}
	}
	return nil
}

// isInRange checks the canonical value of a flag that has an effect.
func isInRange(name, value string) bool {
	number, _ := strconv.ParseFloat(value, 64)
	switch {
	case strings.HasSuffix(name, "RAMPercentage"):
		return 0 <= number && number <= 100
	case name == "HeapDumpGzipLevel":
		return 0 <= number && number <= 9
	case name == "MaxDirectMemorySize":
		_, err := strconv.ParseInt(value, 10, 64)
		return err == nil
	case name == "ActiveProcessorCount":
		return math.MinInt32 <= number && number <= math.MaxInt32
	case slices.Contains([]string{"ParallelGCThreads", "GCStress", "CompileThreshold", "DeoptimizeAtRandom", "SampleInterval", "ThreadStackSize",
		"MaxJavaStackTraceDepth", "AutoBoxCacheMax", "SelfDestructTimer"}, name):
		return 0 <= number && number <= math.MaxInt32
	default:
		return value != "" || ownFlags[name] == ""
	}
}
