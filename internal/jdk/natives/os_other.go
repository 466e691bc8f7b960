//go:build !linux && !darwin && !windows

package natives

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// registerOS has nothing to bind: no VM starts on this platform.
func registerOS(*binding.Registry) {}

// PlatformProperties is documented for POSIX.
func PlatformProperties(*host.Host) map[string]string { return nil }

// Listen is documented for POSIX.
func Listen(*thread.Events, binding.Machine, *object.Globals) {}
