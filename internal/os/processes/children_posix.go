//go:build linux || darwin

package processes

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
)

// Processes is one VM's children, and its view of other processes. Its methods may be called from any goroutine.
type Processes struct {
	table *fdtable.Table
	files *files.Files
	guard policy.Guard
	env   []string
	path  string
	keep  bool
	system

	mu       sync.Mutex
	children map[PID]*child
	mark     string // the variable that their descendants are known by, once there is a child
	closed   bool
}

type child struct {
	ended   *fdtable.Descriptor // polls as readable once the child has ended
	copying []<-chan struct{}   // closed when the child's output has reached a Go writer
	gone    chan struct{}       // closed when the child is reaped, so that it is fed no more input
}

// New returns a VM's Processes.
func New(c Config, table *fdtable.Table, fileSystem *files.Files, guard policy.Guard) *Processes {
	return &Processes{table: table, files: fileSystem, guard: guard, env: c.Env, path: c.Path, keep: c.Keep,
		system: newSystem(), children: map[PID]*child{}}
}

func (p *Processes) child(pid PID) *child {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.children[pid]
}

// AnyChild returns a child that has not been reaped, or 0.
func (p *Processes) AnyChild() PID {
	p.mu.Lock()
	defer p.mu.Unlock()
	for pid := range p.children {
		return pid
	}
	return 0
}

// Wait waits for a child of this VM to end, and returns its status as a shell would: 128 is added to a signal.
// With reap, the child is then forgotten. For any other process the error is ECHILD.
func (p *Processes) Wait(c fdtable.Caller, pid PID, reap bool) (int, error) {
	// A grandchild may keep the output open for ever, so the end of copying is awaited only this long.
	const copyGrace = time.Second
	ch := p.child(pid)
	if ch == nil || !ch.ended.Retain() {
		return 0, unix.ECHILD
	}
	defer p.table.Done(ch.ended)
	for ch.ended.Ready(unix.POLLIN) == 0 {
		if err := p.table.Wait(c, fdtable.Forever, fdtable.Interest{Descriptor: ch.ended, Events: unix.POLLIN}); err != nil {
			return 0, err
		}
	}
	for _, finished := range ch.copying {
		if err := p.table.WaitFor(c, finished, copyGrace); err != nil {
			return 0, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.children[pid] != ch {
		return 0, unix.ECHILD
	}
	if reap {
		delete(p.children, pid)
		close(ch.gone)
		defer p.table.Done(ch.ended)
	}
	return exitStatus(pid, reap)
}

// kill ends and reaps a child. The number is still the child's, because it has not been reaped.
func kill(pid PID) {
	if unix.Kill(int(pid), unix.SIGKILL) == nil {
		_, _ = exitStatus(pid, true)
	}
}

// Close ends the children and their descendants, unless they are to be kept.
func (p *Processes) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.mark != "" {
		p.killDescendants()
	}
	for pid, ch := range p.children {
		if !p.keep {
			kill(pid)
		}
		p.table.Done(ch.ended)
	}
	p.children, p.closed = nil, true
}

// reach asks the policy about a process that is not a child.
func (p *Processes) reach(pid PID) error {
	if !p.guard.IsActive() || p.child(pid) != nil {
		return nil
	}
	return p.guard.Check(policy.ReachProcess, strconv.Itoa(int(pid)))
}

// All lists all processes.
func (p *Processes) All() ([]PID, error) {
	if p.guard.Check(policy.ReachProcess, "all") == nil {
		return listAll()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return append(slices.Sorted(maps.Keys(p.children)), Self()), nil
}

// Status describes a process, or fails if there is none.
func (p *Processes) Status(pid PID) (Status, error) {
	if pid != Self() {
		if err := p.reach(pid); err != nil {
			return Status{}, err
		}
	}
	return p.readStatus(pid)
}

// Origin describes how a process was started.
func (p *Processes) Origin(pid PID) Origin {
	if p.reach(pid) != nil {
		return Origin{User: -1}
	}
	return readOrigin(pid)
}

// Signal sends a signal to one process, which is never the VM's own.
func (p *Processes) Signal(pid PID, signal unix.Signal) error {
	if err := p.reach(pid); err != nil {
		return err
	}
	return send(pid, signal)
}

func send(pid PID, signal unix.Signal) error {
	if pid <= 0 || pid == Self() {
		return unix.EPERM
	}
	return unix.Kill(int(pid), signal)
}
