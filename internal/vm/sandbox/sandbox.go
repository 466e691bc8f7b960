// Package sandbox is the policy of a VM that gets nothing unless it is granted. The system layer asks it about each access;
// package vm closes the ways past it that lie inside the JDK.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Config is bromo.Sandbox, which documents it.
type Config struct {
	Read  map[string]fs.FS
	Write map[string]string

	Connect, Listen func(netip.AddrPort) bool
	LookUp          func(ctx context.Context, name string) ([]netip.Addr, error)
	Start           func(program string) bool

	MachineDetails, OtherProcesses, Unsafe, Native bool

	// Limits holds the quotas that differ from the defaults. One that is negative is none.
	Limits map[policy.Resource]int64
	// OnDenial, if set, hears of each access that is refused.
	OnDenial func(policy.Access)

	// Only flags set the rest. ReadFiles are single files, by their own paths.
	ReadFiles   []string
	SystemNames bool // names are looked up as without a sandbox
	Environment bool // the VM gets the process's
}

// Exceeded is the cause with which a VM that has passed a quota is stopped.
type Exceeded struct {
	Resource policy.Resource
	Limit    int64
}

func (e *Exceeded) Error() string {
	limit := any(e.Limit)
	if e.Resource == policy.ProcessorTime {
		limit = time.Duration(e.Limit)
	}
	return fmt.Sprintf("the sandbox's quota of %s, %v, is used up", e.Resource, limit)
}

// DefaultHeap is the limit of a heap for which none is given.
const DefaultHeap = 512 << 20

// defaultLimits leaves off-heap memory some room above the JDK's own limit on direct buffers, which is the heap's: the JDK
// collects garbage when it reaches that.
func defaultLimits(heap int64) map[policy.Resource]int64 {
	return map[policy.Resource]int64{
		policy.Heap:          heap,
		policy.OffHeap:       heap + 128<<20,
		policy.Metadata:      256 << 20,
		policy.Stacks:        1 << 30,
		policy.Threads:       512,
		policy.Descriptors:   512,
		policy.Written:       256 << 20,
		policy.ProcessorTime: int64(5 * time.Minute),
	}
}

type quota struct {
	limit int64
	used  atomic.Int64
}

// Policy implements policy.Policy for one VM.
type Policy struct {
	config   *Config
	view     files.View
	quotas   map[policy.Resource]*quota
	exceeded atomic.Pointer[Exceeded]
	stop     func(error)
}

// New returns a Policy that calls stop, in a goroutine of its own, when a quota is first passed.
func New(c *Config, view files.View, heap int64, stop func(error)) *Policy {
	p := &Policy{config: c, view: view, quotas: map[policy.Resource]*quota{}, stop: stop}
	for r, limit := range defaultLimits(heap) {
		p.quotas[r] = &quota{limit: cmp.Or(c.Limits[r], limit)}
	}
	return p
}

// Limit returns a quota, which is negative if there is none.
func (p *Policy) Limit(r policy.Resource) int64 { return p.quotas[r].limit }

// Allow implements policy.Policy.
func (p *Policy) Allow(a policy.Access) bool {
	if !a.Escapes && p.grants(a) {
		return true
	}
	if p.config.OnDenial != nil && !a.Routine {
		p.config.OnDenial(a)
	}
	return false
}

func (p *Policy) grants(a policy.Access) bool {
	switch c := p.config; a.Kind {
	case policy.ReadFile, policy.WriteFile, policy.ChangeFile:
		return p.view.Grants(a)
	case policy.Connect:
		return grantsAddress(c.Connect, a.Target)
	case policy.Listen:
		return grantsAddress(c.Listen, a.Target)
	case policy.LookUp:
		return c.LookUp != nil || c.SystemNames
	case policy.StartProgram:
		return c.Start != nil && c.Start(a.Target)
	case policy.ReachProcess:
		return c.OtherProcesses
	case policy.InspectMachine:
		return c.MachineDetails
	case policy.BreakSafety:
		return c.Unsafe || c.Native
	default:
		return false
	}
}

// grantsAddress never grants a Unix socket: its path would be one of the system's.
func grantsAddress(decide func(netip.AddrPort) bool, target string) bool {
	address, err := netip.ParseAddrPort(target)
	return err == nil && decide != nil && decide(address)
}

// Charge implements policy.Policy.
func (p *Policy) Charge(r policy.Resource, amount int64) bool {
	q := p.quotas[r]
	if used := q.used.Add(amount); amount <= 0 || q.limit < 0 || amount <= q.limit && used <= q.limit {
		return true
	}
	q.used.Add(-amount)
	p.Exceed(r)
	return false
}

// Exceed stops the VM for passing a quota.
func (p *Policy) Exceed(r policy.Resource) {
	if cause := (&Exceeded{r, p.Limit(r)}); p.exceeded.CompareAndSwap(nil, cause) {
		go p.stop(cause)
	}
}

// IsExhausted implements policy.Policy.
func (p *Policy) IsExhausted() bool { return p.exceeded.Load() != nil }
