package vm

// The -XX flags that choose sizes, or that print the choices.

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// flagValues starts from the flags that were given. Those that libraries read to size objects tell the truth, whatever
// was asked for.
func flagValues(o *cmdline.Options) *vmflags.Values {
	flags := new(vmflags.Values)
	for name, text := range o.Flags {
		flags.Set(name, text, vmflags.CommandLine)
	}
	settle(flags, "UseCompressedOops", object.RefSize == 4)
	settle(flags, "UseCompressedClassPointers", object.HeaderSize-object.ClassOffset == 4)
	settle(flags, "UseCompactObjectHeaders", object.HeaderSize == 8)
	settle(flags, "ObjectAlignmentInBytes", 1<<object.RefShift)
	settle(flags, "CompactStrings", true)
	if bytes := features.VectorBytes(); bytes > 0 { // libraries choose their vector code by these, which HotSpot calls defaults
		flags.Set("MaxVectorSize", fmt.Sprint(bytes), vmflags.Default)
		flags.Set("UseAVX", "2", vmflags.Default)
		flags.Set("UseFMA", "true", vmflags.Default)
	}
	return flags
}

// settle records what the VM has made of a flag.
func settle(flags *vmflags.Values, name string, value any) {
	was, text := flags.Get(name), fmt.Sprint(value)
	if was.Text != text {
		flags.Set(name, text, vmflags.Ergonomic)
	}
}

// traceDepth is -XX:MaxJavaStackTraceDepth, for which zero is no limit.
func traceDepth(flags *vmflags.Values) int {
	return cmp.Or(int(flags.Int("MaxJavaStackTraceDepth")), math.MaxInt32)
}

func (vm *VM) heapConfig(o *cmdline.Options) heap.Config {
	flags := vm.Settings.Flags
	c := heap.Config{Initial: o.InitialHeap, Max: o.MaxHeap, Stress: uint64(o.GCStress), Verify: o.VerifyHeap,
		ClearSoft: flags.Int("SoftRefLRUPolicyMSPerMB") == 0}
	c.SoftTimePerMiB = time.Duration(min(flags.Int("SoftRefLRUPolicyMSPerMB"), math.MaxInt32)) * time.Millisecond
	if flags.Get("MaxGCPauseMillis").Origin == vmflags.CommandLine {
		c.PauseGoal = time.Duration(min(flags.Int("MaxGCPauseMillis"), math.MaxInt32)) * time.Millisecond
	}
	c.Workers = vm.collectorWorkers()
	c.MaxMetadata, _ = strconv.ParseUint(flags.Get("MaxMetaspaceSize").Text, 10, 64) // the flag's parser has checked it
	memory := vm.memory()
	if c.Max == 0 {
		c.Max = min(max(defaultMaxHeap(flags, memory), c.Initial, heap.MinSize), heap.MaxSize, vm.arena.HeapRoom())
	}
	if c.Initial == 0 && flags.Get("InitialRAMPercentage").Origin == vmflags.CommandLine {
		c.Initial = min(shareOf(memory, flags, "InitialRAMPercentage"), c.Max)
	}
	return c
}

// collectorWorkers leaves a host one of Go's processors. While all are busy, Go looks at its sockets only every 10 ms, so
// a pause of Java would be one of the host too.
func (vm *VM) collectorWorkers() int {
	const most = 8
	usable := runtime.GOMAXPROCS(0)
	if !vm.ownsProcess {
		usable = max(usable-1, 1)
	}
	return cmp.Or(vm.options.ParallelGCThreads, min(vm.Settings.Processors, usable, most))
}

// memory is what the heap's shares refer to.
func (vm *VM) memory() uint64 {
	switch flags := vm.Settings.Flags; {
	case flags.Get("MaxRAM").Origin == vmflags.CommandLine:
		return uint64(flags.Int("MaxRAM"))
	case flags.IsOn("UseContainerSupport"):
		return uint64(vm.Host.Machine.UsableMemory())
	default:
		memory, _ := vm.Host.Machine.TotalMemory()
		return uint64(memory)
	}
}

func shareOf(memory uint64, flags *vmflags.Values, percentage string) uint64 {
	return uint64(float64(memory) * flags.Float(percentage) / 100)
}

// defaultMaxHeap is HotSpot's choice: a quarter of the memory, but not less than a usual size, unless that is over half.
func defaultMaxHeap(flags *vmflags.Values, memory uint64) uint64 {
	usual := uint64(flags.Int("MaxHeapSize"))
	size := shareOf(memory, flags, "MinRAMPercentage")
	if size >= usual {
		size = max(shareOf(memory, flags, "MaxRAMPercentage"), usual)
	}
	if limit := uint64(flags.Int("ErgoHeapSizeLimit")); limit != 0 {
		size = min(size, limit)
	}
	return size
}

// messages is where HotSpot would print for a flag.
func (vm *VM) messages() io.Writer {
	switch flags := vm.Settings.Flags; {
	case !flags.IsOn("DisplayVMOutput"):
		return io.Discard
	case flags.IsOn("DisplayVMOutputToStderr"):
		return vm.Host.Stderr()
	default:
		return vm.Host.Stdout()
	}
}

// finishFlags records the VM's choices, and acts on the flags that are left. A failure to print stops nothing.
func (vm *VM) finishFlags() {
	s, flags, total := vm.Settings, vm.Settings.Flags, vm.Heap().Total()
	settle(flags, "MaxHeapSize", total.Max)
	settle(flags, "ThreadStackSize", s.StackSize>>10)
	if vm.options.ParallelGCThreads == 0 { // HotSpot calls its own choice a default
		flags.Set("ParallelGCThreads", fmt.Sprint(vm.collectorWorkers()), vmflags.Default)
	}
	if flags.Get("InitialHeapSize").Origin == vmflags.Default {
		settle(flags, "InitialHeapSize", total.Committed)
	}
	if vm.options.Flags["PrintVMOptions"] == "true" {
		for _, argument := range s.Arguments {
			if flag, ok := strings.CutPrefix(argument, "-XX:"); ok {
				fmt.Fprintf(vm.messages(), "VM option '%s'\n", flag)
			}
		}
	}
	if vm.options.Flags["PrintCommandLineFlags"] == "true" {
		_ = flags.PrintChosen(vm.messages())
	}
	if vm.options.Flags["PrintFlagsFinal"] == "true" {
		_ = flags.PrintTable(vm.messages())
	}
	if minutes, _ := strconv.ParseFloat(vm.options.Flags["SelfDestructTimer"], 64); minutes > 0 {
		vm.selfDestruct(time.Duration(min(minutes*float64(time.Minute), math.MaxInt64/2)))
	}
}

func (vm *VM) selfDestruct(after time.Duration) {
	const status = 255
	go func() {
		select {
		case <-vm.ended:
		case <-time.After(after):
			fmt.Fprintln(vm.messages(), "VM self-destructed")
			vm.Stop(&Exit{status})
		}
	}()
}
