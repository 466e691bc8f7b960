//go:build !linux

package natives

import (
	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/native"
)

// registerOS has nothing to bind: no VM starts on this platform.
func registerOS(*native.Registry) {}

// PlatformProperties is documented for Linux.
func PlatformProperties(*host.Host) map[string]string { return nil }
