package kernel

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/libc"
)

// ThreadTime is documented for Linux.
//
//go:nosplit
//go:norace
func ThreadTime() time.Duration {
	return time.Duration(libc.Quick(libc.ClockNanoseconds, unix.CLOCK_THREAD_CPUTIME_ID, 0))
}
