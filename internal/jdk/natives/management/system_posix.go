//go:build linux || darwin

package management

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// tick is the unit of /proc/stat.
const tick = 10 * time.Millisecond

func bindSystem(r *binding.Registry) {
	c := r.Class("com/sun/management/internal/OperatingSystemImpl")
	c.Setup("initialize0")
	c.Bind("getTotalMemorySize0", "()J", getter(func(e *binding.Env) int64 { return e.Host.Machine.UsableMemory() }))
	c.Bind("getFreeMemorySize0", "()J", kibibytes("/proc/meminfo", "MemFree:"))
	c.Bind("getTotalSwapSpaceSize0", "()J", kibibytes("/proc/meminfo", "SwapTotal:"))
	c.Bind("getFreeSwapSpaceSize0", "()J", kibibytes("/proc/meminfo", "SwapFree:"))
	c.Bind("getCommittedVirtualMemorySize0", "()J", kibibytes("/proc/self/status", "VmSize:"))
	c.Bind("getMaxFileDescriptorCount0", "()J", binding.Func1(func(e *binding.Env, _ object.Handle) (int64, error) {
		limit, err := e.Host.Machine.DescriptorLimit()
		return int64(limit), err
	}))
	c.Bind("getOpenFileDescriptorCount0", "()J", binding.Func1(func(e *binding.Env, _ object.Handle) (int64, error) {
		var open int
		var err error
		e.Blocking(func() { open, err = e.Host.Processes.OpenDescriptors() })
		return int64(open), err
	}))
	c.Bind("getProcessCpuTime0", "()J", getter(func(e *binding.Env) int64 { return int64(e.Host.Machine.CPUTime()) }))
	c.Bind("getHostOnlineCpuCount0", "()I", getter(func(e *binding.Env) int32 { return int32(strings.Count(readProc(e, "/proc/stat"), "\ncpu")) }))
	c.Bind("getHostTotalCpuTicks0", "()J", getter(func(e *binding.Env) int64 { return int64(sampleCPU(e, "cpu").total) }))

	meters := &loadMeters{last: map[string]cpuSample{}}
	c.Bind("getCpuLoad0", "()D", getter(func(e *binding.Env) float64 { return meters.since("cpu", sampleCPU(e, "cpu")) }))
	c.Bind("getSingleCpuLoad0", "(I)D", binding.Func2(func(e *binding.Env, _ object.Handle, cpu int32) (float64, error) {
		name := fmt.Sprint("cpu", cpu)
		return meters.since(name, sampleCPU(e, name)), nil
	}))
	c.Bind("getProcessCpuLoad0", "()D", getter(func(e *binding.Env) float64 {
		return meters.since("process", cpuSample{e.Host.Machine.CPUTime(), sampleCPU(e, "cpu").total})
	}))
}

// readProc is empty if the file cannot be read, which makes its figures unknown.
func readProc(e *binding.Env, path string) string {
	var text []byte
	e.Blocking(func() { text, _ = e.Host.Files.ReadFile(path) })
	return string(text)
}

// numbersAfter returns the numbers on the line of text whose first word is key.
func numbersAfter(text, key string) (numbers []int64) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == key {
			for _, word := range words[1:] {
				if n, err := strconv.ParseInt(word, 10, 64); err == nil {
					numbers = append(numbers, n)
				}
			}
		}
	}
	return numbers
}

func kibibytes(path, key string) binding.Function {
	return getter(func(e *binding.Env) int64 {
		if numbers := numbersAfter(readProc(e, path), key); len(numbers) > 0 {
			return numbers[0] << 10
		}
		return unknown
	})
}

func sampleCPU(e *binding.Env, name string) (s cpuSample) {
	const idle, ioWait, firstGuest = 3, 4, 8 // guests are counted in the earlier columns too
	ticks := numbersAfter(readProc(e, "/proc/stat"), name)
	for column, n := range ticks[:min(len(ticks), firstGuest)] {
		if s.total += time.Duration(n) * tick; column != idle && column != ioWait {
			s.busy += time.Duration(n) * tick
		}
	}
	return s
}
