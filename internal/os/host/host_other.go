//go:build !linux && !darwin && !windows

package host

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/bromovm/bromo/internal/os/files"
)

// New reports that the platform is not supported.
func New(Config) (*Host, error) {
	return nil, fmt.Errorf("running Java on %s: %w", runtime.GOOS, errors.ErrUnsupported)
}

// Stop is documented for POSIX.
func (*Host) Stop() {}

// Close is documented for POSIX.
func (*Host) Close() error { return errors.ErrUnsupported }

// Save is documented for POSIX.
func (*Host) Save() (files.Saved, error) { return files.Saved{}, errors.ErrUnsupported }

// Restore is documented for POSIX.
func (*Host) Restore(*files.Saved) error { return errors.ErrUnsupported }
