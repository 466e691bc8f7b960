//go:build !linux && !darwin && !windows

package machine

import "runtime"

// TotalMemory is not known on this platform.
func (*Machine) TotalMemory() (memory, swap int64) { return 0, 0 }

func allowedProcessors() int { return runtime.NumCPU() }
