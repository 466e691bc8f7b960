package vm

// How the JDK's tools find a VM. The launcher's VM can always be found, and an embedded one only if its options say
// -XX:+StartAttachListener or its own code wants a tool. The counters appear once a VM has lived for a moment, and the
// socket when a tool asks for it, so a short run makes no file.

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/attach"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/rendezvous"
)

const countersDelay, countersPeriod = 50 * time.Millisecond, 500 * time.Millisecond

// presence is what a VM has put where tools look.
type presence struct {
	mu       sync.Mutex
	socket   *rendezvous.Socket
	counters *rendezvous.Counters
	timer    *time.Timer
	isClosed bool
}

func (vm *VM) mayBeControlled() bool {
	return vm.Host.Guard.CheckAccess(policy.Access{Kind: policy.ControlVM, Target: "the VM from a tool", Routine: true}) == nil
}

func (vm *VM) isAttachable() bool {
	return !vm.Settings.Flags.IsOn("DisableAttachMechanism") && vm.mayBeControlled()
}

// appear lets tools find a VM that has booted.
func (vm *VM) appear() error {
	flags, p := vm.Settings.Flags, &vm.presence
	listensNow := flags.IsOn("StartAttachListener") || vm.ownsProcess && vm.Settings.Signals == nil // no signal could ask it to
	if !vm.ownsProcess && !listensNow || !vm.mayBeControlled() {
		return nil
	}
	if listensNow && vm.isAttachable() {
		if err := vm.listen(); err != nil && !vm.ownsProcess {
			return fmt.Errorf("cannot accept tools: %w", err)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if rendezvous.Supported && flags.IsOn("UsePerfData") && !flags.IsOn("PerfDisableSharedMem") && !p.isClosed {
		p.timer = time.AfterFunc(countersDelay, vm.publishCounters)
	}
	return nil
}

// AnswerTool implements binding.Machine.
func (vm *VM) AnswerTool() bool {
	return rendezvous.IsRequested(vm.Host.Files.Dir()) && vm.isAttachable() && vm.listen() == nil
}

// ExpectTool implements binding.Machine. A tool that finds no socket asks for one with SIGQUIT, which would end a Go host.
func (vm *VM) ExpectTool() {
	if !vm.ownsProcess && vm.isAttachable() {
		_ = vm.listen() // the child may be no tool, and must start all the same
	}
}

func (vm *VM) listen() (err error) {
	p := &vm.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isClosed || p.socket != nil && p.socket.IsReachable() {
		return nil
	}
	if p.socket != nil {
		_ = p.socket.Close() // nobody can reach it
	}
	if p.socket, err = rendezvous.Listen(); err == nil {
		go vm.acceptTools(p.socket)
	}
	return err
}

func (vm *VM) acceptTools(socket *rendezvous.Socket) {
	server := &attach.Server{Agents: &vm.tools.Agents, Run: func(needsJava bool, body func(*binding.Env) error) error {
		if needsJava {
			return vm.Run("Attach Listener", body)
		}
		return vm.runUnseen(body)
	}}
	for {
		c, err := socket.Accept()
		if err != nil {
			return
		}
		go server.Serve(c)
	}
}

// runUnseen runs Go code on a thread that has no java.lang.Thread.
func (vm *VM) runUnseen(body func(*binding.Env) error) error {
	e, err := vm.attach(vm.Settings.StackSize, true)
	if err != nil {
		return err
	}
	return vm.live(e, true, func() error { return body(e) })
}

// publishCounters writes the counters, and comes back to do so again. Like HotSpot, a VM that cannot does without.
func (vm *VM) publishCounters() {
	content, err := vm.counters()
	p := &vm.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil || p.isClosed:
		return
	case p.counters != nil:
		err = p.counters.Update(content)
	default:
		if p.socket == nil {
			_ = rendezvous.RemoveStaleSocket() // a tool would report one that stays
		}
		p.counters, err = rendezvous.Publish(content)
	}
	if err == nil {
		p.timer.Reset(countersPeriod)
	}
}

// vanish removes the files.
func (vm *VM) vanish() (err error) {
	p := &vm.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isClosed = true
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.socket != nil {
		err = p.socket.Close()
	}
	if p.counters != nil {
		err = errors.Join(err, p.counters.Close())
	}
	return err
}
