//go:build !linux && !darwin && !windows

package processes

import "errors"

// Processes has no instances on this platform.
type Processes struct{}

// Shell is documented for POSIX.
func (*Processes) Shell(string) error { return errors.ErrUnsupported }

// Detach is documented for POSIX.
func Detach(string, []string) error { return errors.ErrUnsupported }
