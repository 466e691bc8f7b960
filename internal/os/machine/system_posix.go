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

// readKernelFile is os.ReadFile less Go's poller, which would double the system calls of each start.
func readKernelFile(name string) (text []byte, err error) {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }() // nothing was written
	var piece [1 << 10]byte
	for {
		n, err := unix.Read(fd, piece[:])
		if n <= 0 {
			return text, err
		}
		text = append(text, piece[:n]...)
	}
}
