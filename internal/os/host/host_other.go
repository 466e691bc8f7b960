//go:build !linux

package host

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"
)

// Host has no instances on this platform. Its methods exist so that the module compiles.
type Host struct{}

// New reports that the platform is not supported.
func New(Config) (*Host, error) {
	return nil, fmt.Errorf("running Java on %s: %w", runtime.GOOS, errors.ErrUnsupported)
}

// Stop is documented for Linux.
func (*Host) Stop() {}

// Close is documented for Linux.
func (*Host) Close() error { return errors.ErrUnsupported }

// Allocate is documented for Linux.
func (*Host) Allocate(int64) Address { return 0 }

// Reallocate is documented for Linux.
func (*Host) Reallocate(Address, int64) Address { return 0 }

// Free is documented for Linux.
func (*Host) Free(Address) {}

// Bytes is documented for Linux.
func (*Host) Bytes(Address, int) []byte { return nil }

// MapFile is documented for Linux.
func (*Host) MapFile(string) (Address, int64, error) { return 0, 0, errors.ErrUnsupported }

// ReadFile is documented for Linux.
func (*Host) ReadFile(string) ([]byte, error) { return nil, errors.ErrUnsupported }

// Stdout is documented for Linux.
func (*Host) Stdout() io.Writer { return io.Discard }

// Stderr is documented for Linux.
func (*Host) Stderr() io.Writer { return io.Discard }

// Dir is documented for Linux.
func (*Host) Dir() string { return "" }

// Getenv is documented for Linux.
func (*Host) Getenv(string) string { return "" }

// Processors is documented for Linux.
func (*Host) Processors() int { return 0 }

// PhysicalMemory is documented for Linux.
func (*Host) PhysicalMemory() int64 { return 0 }

// CPUTime returns zero.
func (*Host) CPUTime() time.Duration { return 0 }

// Stamp is documented for Linux.
func (*Host) Stamp(string) (Stamp, error) { return Stamp{}, errors.ErrUnsupported }

// Check is documented for Linux.
func (*Host) Check(Stamp) error { return errors.ErrUnsupported }

// Save is documented for Linux.
func (*Host) Save() (Saved, error) { return Saved{}, errors.ErrUnsupported }

// Restore is documented for Linux.
func (*Host) Restore(*Saved) error { return errors.ErrUnsupported }

// MemoryEnd is documented for Linux.
func (*Host) MemoryEnd() Address { return 0 }

// Environ is documented for Linux.
func (*Host) Environ() []string { return nil }

// Shell is documented for Linux.
func (*Host) Shell(string) error { return errors.ErrUnsupported }

// PID is documented for Linux.
func (*Host) PID() int { return 0 }

// Hostname is documented for Linux.
func (*Host) Hostname() (string, error) { return "", errors.ErrUnsupported }

// MachineMemory is documented for Linux.
func (*Host) MachineMemory() (memory, swap int64) { return 0, 0 }
