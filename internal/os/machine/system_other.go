//go:build !linux && !darwin

package machine

import "time"

// CPUTime is documented for POSIX.
func (*Machine) CPUTime() time.Duration { return 0 }
