//go:build !linux && !darwin && !windows

package kernel

import "time"

// ThreadTime is not known on this system, where no VM starts.
func ThreadTime() time.Duration { return 0 }
