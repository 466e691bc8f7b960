//go:build !windows

package kernel

import "time"

// Since is time.Since, as finely as the system can tell.
func Since(start time.Time) time.Duration { return time.Since(start) }

// Now is time.Now, for measuring with Since.
func Now() time.Time { return time.Now() }
