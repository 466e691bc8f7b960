// Package jdwp lets a debugger control a VM, over the Java Debug Wire Protocol.
//
// One thread of the VM reads the debugger's commands and answers them (commands.go). The program's threads report their
// own events (events.go), and then hold themselves for as long as they are suspended (suspend.go). A goroutine writes
// what both have queued (link.go), so nobody waits for the network with a lock or a stopped world.
//
// A debugger that asks for nothing costs nearly nothing. A request marks only the methods that it concerns, and drops
// only their compiled code (watch.go). New code traps at the place, and the interpreter reports it.
package jdwp

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/os/rendezvous"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Config is what an Agent needs of its VM, whose interpreter must be steppable.
type Config struct {
	Options
	*binding.Services
	World       *thread.World
	Interpreter *interp.Interpreter
	// Drop invalidates the compiled code of some methods. The world is stopped.
	Drop  func(why string, isChanged func(*object.Method) bool)
	Ended <-chan struct{}
}

// Agent is a VM's end of the protocol.
type Agent struct {
	Config

	listener net.Listener // nil unless a server
	arrivals chan net.Conn
	// vacancy holds a token while no debugger is attached.
	vacancy chan struct{}
	// attached is closed once the first debugger has a session, and started once its commands may be read.
	attached, started, closed chan struct{}
	hasDied                   atomic.Bool
	link                      atomic.Pointer[link]
	server                    atomic.Pointer[thread.Thread]

	// wanted has a bit for each kind of event that is requested, and attention is true while any thread is to stop.
	// They spare the threads the lock.
	wanted    atomic.Uint64
	attention atomic.Bool
	// stops are the requests that concern places in code. It changes only while the world is stopped.
	stops []*request

	// mu guards what follows, and the debuggees. Only running threads take it, and never across a safepoint.
	mu          sync.Mutex
	ids         idTable
	requests    []*request
	lastRequest int32
	debuggees   map[threadID]*debuggee
	// suspensions is the count of each thread that has no debuggee.
	suspensions int
}

// New makes the agent of a VM that has not booted.
func New(config Config) *Agent {
	a := &Agent{Config: config, arrivals: make(chan net.Conn, 1), vacancy: make(chan struct{}, 1), attached: make(chan struct{}), started: make(chan struct{}), closed: make(chan struct{}),
		debuggees: map[threadID]*debuggee{}}
	a.Interpreter.SetFirstMode(interp.Plain)
	a.listen(&a.World.Events)
	return a
}

// Start opens the connection, on the main thread of a VM that has booted. It returns once the program may run.
func (a *Agent) Start(e *binding.Env) (err error) {
	// Debuggers look for these before any class has been loaded, since HotSpot always has them.
	for _, name := range []string{"NullPointerException", "ClassCastException", "ArithmeticException", "IllegalArgumentException", "OutOfMemoryError", "StackOverflowError"} {
		if _, err := e.Class("java/lang/" + name); err != nil {
			return err
		}
	}
	if e.Blocking(func() { err = a.open() }); err != nil {
		return fmt.Errorf("JDWP Transport dt_socket failed to initialize: %w", err)
	}
	return a.announceStart(e.Thread)
}

func (a *Agent) open() (err error) {
	if a.Server {
		if a.listener, err = rendezvous.ListenForDebugger(a.Host.Guard, a.HostName, a.Port); err != nil {
			return err
		}
		a.announceAddress()
		a.vacancy <- struct{}{}
		go a.accept()
	} else {
		c, err := rendezvous.DialDebugger(a.Host.Guard, a.HostName, a.Port, a.Timeout)
		if err != nil {
			return err
		}
		if err := shakeHands(c, a.Timeout, func() error { return nil }); err != nil {
			return errors.Join(err, c.Close())
		}
		a.arrivals <- c
	}
	go a.serve()
	if a.Server && !a.Suspend {
		return nil
	}
	select {
	case <-a.attached:
	case <-a.Ended:
	case <-time.After(cmp.Or(a.Timeout, thread.Forever)):
		return errors.New("timeout waiting for connection")
	}
	return nil
}

// Address is where the VM listens, or nil.
func (a *Agent) Address() net.Addr {
	if a.listener == nil {
		return nil
	}
	return a.listener.Addr()
}

func (a *Agent) announceAddress() {
	if !a.Quiet {
		fmt.Fprintf(a.Host.Stdout(), "Listening for transport dt_socket at address: %d\n", a.listener.Addr().(*net.TCPAddr).Port)
	}
}

// accept gives each caller a goroutine, so that one who says nothing keeps no debugger out.
func (a *Agent) accept() {
	const patience = 10 * time.Second
	for {
		c, err := a.listener.Accept()
		if err != nil {
			return
		}
		go func() {
			err := a.checkPeer(c)
			if err == nil {
				err = shakeHands(c, patience, a.awaitVacancy)
			}
			if err == nil {
				a.arrivals <- c
			} else {
				fmt.Fprintf(a.Host.Stderr(), "Debugger failed to attach: %v\n", errors.Join(err, c.Close()))
			}
		}()
	}
}

func (a *Agent) checkPeer(c net.Conn) error {
	peer := c.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	if a.Allowed != nil && !slices.ContainsFunc(a.Allowed, func(p netip.Prefix) bool { return p.Contains(peer) }) {
		return fmt.Errorf("peer %s is not allowed to connect", peer)
	}
	return nil
}

// awaitVacancy gives a debugger that has just left the time to be forgotten.
func (a *Agent) awaitVacancy() error {
	const patience = 3 * time.Second
	select {
	case <-a.vacancy:
		return nil
	case <-time.After(patience):
		return errors.New("another debugger is attached")
	}
}

// serve has one session after another.
func (a *Agent) serve() {
	attached := sync.OnceFunc(func() { close(a.attached) })
	defer attached()
	for {
		var l *link
		select {
		case c := <-a.arrivals:
			l = newLink(c)
		case <-a.closed:
			return
		}
		err := a.Machine.Run("JDWP Command Reader", func(e *binding.Env) error {
			a.server.Store(e.Thread)
			a.link.Store(l)
			attached()
			a.converse(e, l)
			e.Blocking(l.close) // first, since the program may end as soon as it goes on
			a.forgetDebugger(e.Thread)
			return e.Aborted()
		})
		if l.close(); err != nil || !a.Server || a.hasDied.Load() {
			return
		}
		a.announceAddress()
		a.vacancy <- struct{}{}
	}
}

// forgetDebugger lets the program go on as if none had been there.
func (a *Agent) forgetDebugger(t *thread.Thread) {
	a.link.Store(nil)
	a.removeRequests(t, func(*request) bool { return true })
	a.mu.Lock()
	defer a.mu.Unlock()
	a.suspensions = 0
	for _, d := range a.debuggees {
		d.suspensions, d.throws, d.early = 0, nil, nil
		d.wake()
	}
	a.ids.forget()
	a.updateAttention()
}

// Close sends what is queued, and stops listening. The VM has ended.
func (a *Agent) Close() error {
	a.hasDied.Store(true)
	close(a.closed)
	if l := a.link.Load(); l != nil {
		l.close()
	}
	if a.listener == nil {
		return nil
	}
	return a.listener.Close()
}
