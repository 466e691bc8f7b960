//go:build !linux && !darwin && !windows

package fdtable

import "io"

// Table has no instances on this platform.
type Table struct{}

// Messages has nowhere to write.
func (*Table) Messages(FD) io.Writer { return io.Discard }

// Stopped is documented for POSIX.
func (*Table) Stopped() <-chan struct{} { return nil }

// Mirror does nothing on this platform.
func (*Table) Mirror() {}

// AdmitStrangers does nothing on this platform.
func (*Table) AdmitStrangers() {}
