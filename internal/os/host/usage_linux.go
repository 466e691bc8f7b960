package host

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// CPUTime returns the processor time that the whole process has used.
func (*Host) CPUTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // fails only for a bad clock or address
	return time.Duration(used.Nano())
}

// OpenDescriptors counts the descriptors that the whole process has open.
func (*Host) OpenDescriptors() (int, error) {
	entries, err := os.ReadDir("/proc/self/fd")
	return len(entries) - 1, err // one was the directory's own
}
