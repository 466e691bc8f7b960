package machine

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// TotalMemory returns the bytes of memory and of swap space that the whole machine has.
func (*Machine) TotalMemory() (memory, swap int64) {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int64(info.Totalram) * int64(info.Unit), int64(info.Totalswap) * int64(info.Unit)
}

// allowedProcessors follows taskset, which runtime.NumCPU does not.
func allowedProcessors() int {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &allowed) != nil { // as on a machine with more than the set can hold
		return runtime.NumCPU()
	}
	return allowed.Count()
}

// Release returns the version of the system.
func (*Machine) Release() string {
	var name unix.Utsname
	_ = unix.Uname(&name) // fails only for a bad address
	return unix.ByteSliceToString(name.Release[:])
}

// TempDir returns where Java keeps temporary files.
func (*Machine) TempDir() string { return "/tmp" }
