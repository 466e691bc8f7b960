//go:build linux || darwin || windows

package natives

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/attach"
	"github.com/bromovm/bromo/internal/jdk/natives/channel"
	"github.com/bromovm/bromo/internal/jdk/natives/commands"
	"github.com/bromovm/bromo/internal/jdk/natives/javaio"
	"github.com/bromovm/bromo/internal/jdk/natives/javanet"
	"github.com/bromovm/bromo/internal/jdk/natives/management"
	"github.com/bromovm/bromo/internal/jdk/natives/niofs"
	"github.com/bromovm/bromo/internal/jdk/natives/platform"
	"github.com/bromovm/bromo/internal/jdk/natives/process"
	"github.com/bromovm/bromo/internal/jdk/natives/zip"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// registerOS binds the natives that reach the operating system.
func registerOS(r *binding.Registry) {
	javaio.Register(r)
	r.Defer(platform.Register)
	r.Defer(niofs.Register)
	r.Defer(zip.Register)
	r.Defer(channel.Register)
	r.Defer(javanet.Register)
	r.Defer(process.Register)
	r.Defer(management.Register)
	r.Defer(commands.Register)
	r.Defer(attach.Register)
}

// PlatformProperties are what the JDK learns of the machine and its user as it boots.
func PlatformProperties(h *host.Host) map[string]string { return platform.Properties(h) }

// Listen lets the natives of a VM hear of its events.
func Listen(events *thread.Events, machine binding.Machine, globals *object.Globals) {
	notifier := &management.Notifier{Machine: machine, Globals: globals}
	events.Collected.Add(notifier.Collected)
}
