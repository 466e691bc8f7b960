//go:build !linux && !darwin && !windows

package machine

import (
	"os"
	"time"
)

// CPUTime is documented for POSIX.
func (*Machine) CPUTime() time.Duration { return 0 }

func readKernelFile(name string) ([]byte, error) { return os.ReadFile(name) }
