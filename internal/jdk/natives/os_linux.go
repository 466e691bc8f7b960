package natives

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/channel"
	"github.com/bromovm/bromo/internal/jdk/natives/javaio"
	"github.com/bromovm/bromo/internal/jdk/natives/javanet"
	"github.com/bromovm/bromo/internal/jdk/natives/management"
	"github.com/bromovm/bromo/internal/jdk/natives/niofs"
	"github.com/bromovm/bromo/internal/jdk/natives/platform"
	"github.com/bromovm/bromo/internal/jdk/natives/process"
	"github.com/bromovm/bromo/internal/jdk/natives/zip"
	"github.com/bromovm/bromo/internal/os/host"
)

// registerOS binds the natives that reach the operating system.
func registerOS(r *binding.Registry) {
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
