package natives

import (
	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/channel"
	"github.com/bromovm/bromo/internal/natives/javaio"
	"github.com/bromovm/bromo/internal/natives/javanet"
	"github.com/bromovm/bromo/internal/natives/management"
	"github.com/bromovm/bromo/internal/natives/niofs"
	"github.com/bromovm/bromo/internal/natives/platform"
	"github.com/bromovm/bromo/internal/natives/process"
	"github.com/bromovm/bromo/internal/natives/zip"
)

// registerOS binds the natives that reach the operating system.
func registerOS(r *native.Registry) {
	javaio.Register(r)
	niofs.Register(r)
	channel.Register(r)
	javanet.Register(r)
	process.Register(r)
	platform.Register(r)
	zip.Register(r)
	management.Register(r)
}

// PlatformProperties are what the JDK learns of the machine and its user as it boots.
func PlatformProperties(h *host.Host) map[string]string { return platform.Properties(h) }
