package host

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limits is what the process's control groups allow it. Zero means no limit.
type Limits struct {
	Processors int
	Memory     int64
}

// Limits returns the control groups' limits, as they were when first asked for.
func (h *Host) Limits() Limits { return h.limits() }

// Processors returns how many processors the process may use.
func (h *Host) Processors() int {
	return int(tighter(int64(runtime.NumCPU()), int64(h.limits().Processors)))
}

// PhysicalMemory returns how many bytes of memory the process may use.
func (h *Host) PhysicalMemory() int64 {
	memory, _ := h.MachineMemory()
	return tighter(memory, h.limits().Memory)
}

// MachineMemory returns the bytes of memory and of swap space that the whole machine has.
func (*Host) MachineMemory() (memory, swap int64) {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int64(info.Totalram) * int64(info.Unit), int64(info.Totalswap) * int64(info.Unit)
}

// DescriptorLimit returns how many descriptors the process may have open.
func (*Host) DescriptorLimit() (int, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return int(min(limit.Max, math.MaxInt32)), err
}

// tighter returns the smaller limit, where one that is not positive is none.
func tighter(a, b int64) int64 {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

func readLimits() Limits { return limitsIn(os.DirFS("/")) }

// limitsIn finds the tightest limits on the way from the process's groups up to their root, for both versions of
// control groups. In a container the root is often all that is mounted, so missing levels are passed over.
func limitsIn(root fs.FS) Limits {
	const unlimited = 1 << 62 // version 1 writes a huge number
	numbers := func(dir, name string) (first, second int64) {
		text, _ := fs.ReadFile(root, path.Join(dir, name))
		a, b, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
		first, _ = strconv.ParseInt(a, 10, 64) // "max" and a missing file give 0
		second, _ = strconv.ParseInt(b, 10, 64)
		return first, second
	}
	var processors, memory int64
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers := strings.Split(fields[1], ",")
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", fields[1], group)
			var quota, period, bytes int64
			if fields[1] == "" {
				quota, period = numbers(dir, "cpu.max")
				bytes, _ = numbers(dir, "memory.max")
			}
			if slices.Contains(controllers, "cpu") {
				quota, _ = numbers(dir, "cpu.cfs_quota_us")
				period, _ = numbers(dir, "cpu.cfs_period_us")
			}
			if slices.Contains(controllers, "memory") {
				bytes, _ = numbers(dir, "memory.limit_in_bytes")
			}
			if quota > 0 && period > 0 {
				processors = tighter(processors, (quota+period-1)/period)
			}
			if bytes < unlimited {
				memory = tighter(memory, bytes)
			}
			if group == "/" {
				break
			}
		}
	}
	return Limits{Processors: int(processors), Memory: memory}
}
