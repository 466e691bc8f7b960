//go:build linux || darwin

package machine

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// CPUTime returns the processor time that the whole process has used.
func (*Machine) CPUTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // fails only for a bad clock or address
	return time.Duration(used.Nano())
}

// DescriptorLimit returns how many descriptors the process may have open.
func (*Machine) DescriptorLimit() (int, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return int(min(limit.Max, math.MaxInt32)), err
}

// KernelRelease returns the version of the system.
func (*Machine) KernelRelease() string {
	var name unix.Utsname
	_ = unix.Uname(&name) // fails only for a bad address
	return unix.ByteSliceToString(name.Release[:])
}
