//go:build !linux && !darwin && !windows

package files

import (
	"errors"
	"io"

	"github.com/bromovm/bromo/internal/os/offheap"
)

// Files has no instances on this platform. It has the methods that the portable part of the VM calls.
type Files struct{}

// Dir is documented for POSIX.
func (*Files) Dir() string { return "" }

// ReadFile is documented for POSIX.
func (*Files) ReadFile(string) ([]byte, error) { return nil, errors.ErrUnsupported }

// RealPath is documented for POSIX.
func (*Files) RealPath(string) (string, error) { return "", errors.ErrUnsupported }

// MapFile is documented for POSIX.
func (*Files) MapFile(string) (offheap.Address, int64, error) { return 0, 0, errors.ErrUnsupported }

// Stamp is documented for POSIX.
func (*Files) Stamp(string) (Stamp, error) { return Stamp{}, errors.ErrUnsupported }

// Check is documented for POSIX.
func (*Files) Check(Stamp) error { return errors.ErrUnsupported }

// OpenSection is documented for POSIX.
func (*Files) OpenSection(string) (*io.SectionReader, func() error, error) {
	return nil, nil, errors.ErrUnsupported
}

// Rewrite is documented for POSIX.
func (*Files) Rewrite(string) (Writer, error) { return nil, errors.ErrUnsupported }
