// Package machine tells a VM about the machine that it runs on: clocks, processors and memory, accounts and locales.
package machine

import (
	"os"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/os/apple"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Machine answers for one VM. Its methods may be called from any goroutine.
type Machine struct {
	guard policy.Guard
	*Container
}

// Container is what limits the process. The zero value has read nothing yet.
type Container struct {
	mu       sync.Mutex
	groups   []controlGroup
	limits   Limits
	measured time.Time
}

// New returns a VM's Machine.
func New(guard policy.Guard, c *Container) *Machine { return &Machine{guard, c} }

// Hostname returns the machine's name.
func (m *Machine) Hostname() (string, error) {
	if err := m.guard.Check(policy.InspectMachine, "the host's name"); err != nil {
		return "", err
	}
	return os.Hostname()
}

// Identity is who the process runs as.
type Identity struct {
	User, EffectiveUser, Group, EffectiveGroup int
	Groups                                     []int
}

// Identity returns the process's.
func (*Machine) Identity() Identity {
	groups, _ := os.Getgroups() // not every system has them
	return Identity{os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid(), groups}
}

// Limits returns what the process's container allows it. They are read again at most once a second.
func (c *Container) Limits() Limits {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.measured.IsZero() && !apple.Rules {
		c.groups = findGroups(readKernelFile)
	}
	if time.Since(c.measured) > time.Second {
		c.limits, c.measured = limitsOf(c.groups, readKernelFile), time.Now()
	}
	return c.limits
}

// Processors returns how many processors the process may use now, with or without regard to its container.
func (m *Machine) Processors(contained bool) int {
	if !contained {
		return allowedProcessors()
	}
	return int(tighter(int64(allowedProcessors()), int64(m.Limits().Processors)))
}

// UsableMemory returns how many bytes of memory the process may use.
func (m *Machine) UsableMemory() int64 {
	memory, _ := m.TotalMemory()
	return tighter(memory, m.Limits().Memory)
}
