//go:build !linux && !darwin && !windows

package offheap

import "github.com/bromovm/bromo/internal/os/vmem"

// Granularity is documented for POSIX.
func Granularity() int { return vmem.PageSize }
