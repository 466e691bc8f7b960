// Package debug stops a program at some place, draws its stack, and follows it from there one bytecode at a time.
//
// The methods of the target are marked as their class is defined. The interpreter then reports each of their
// bytecodes (interp/step.go), and compiled code traps at the target. The first thread to get there is the one that
// is followed. The others run on.
package debug

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/diag/asm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/diag/stack"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm"
)

// MaxSteps bounds Options.Steps, since each step keeps a drawing.
const MaxSteps = 10_000

// ErrDone is the cause with which the VM is stopped after the last step.
var ErrDone = errors.New("the last step was taken")

// Options say where to stop and how far to go.
type Options struct {
	At *Target
	// Skip is how many arrivals to let pass. With Compiled, only those in compiled code count.
	Skip     int
	Compiled bool
	Steps    int
}

// Step is a thread just before a bytecode or a routine.
type Step struct {
	Title   string
	Drawing stack.Drawing
	Method  *Method // the innermost
	BCI     int
	// Templates names those that run the bytecode: for one that it takes resolving, before and after.
	Templates []string
}

// Method is a method's listing.
type Method struct {
	Name string
	Code []listing.Line
}

// Session follows one run of a program.
type Session struct {
	Options
	machine     *vm.VM
	interpreter *interp.Interpreter
	artist      stack.Artist

	mainThread atomic.Pointer[thread.Thread] // nil while the JDK boots
	arrivals   atomic.Int64
	followed   atomic.Pointer[thread.Thread]

	mu      sync.Mutex
	steps   []Step
	methods map[string]*Method
	last    frame.Activation // of the last step, if that was interpreted
}

// Attach starts a session on a VM that is steppable, and has not booted. Once the steps are taken, or the target turns
// out not to exist, it stops the VM with ErrDone or with that error.
func Attach(machine *vm.VM, o Options) *Session {
	code, base := machine.Code()
	s := &Session{Options: o, machine: machine, interpreter: code.Interpreter, methods: map[string]*Method{},
		artist: stack.Artist{Code: asm.Code{Base: base, Stubs: code.Stubs, Interpreter: code.Interpreter}}}
	machine.Debug(s)
	Watch(machine, o.At)
	return s
}

// Watch marks a target's methods, and stops the VM if its class has none.
func Watch(machine *vm.VM, target *Target) {
	machine.ShowClasses(func(c *object.Class) {
		if err := target.Mark(c); err != nil {
			go machine.Stop(err) // this thread is running
		}
	})
}

// Arm says, on the main thread, that the JDK has booted. Nothing stops before that.
func (s *Session) Arm(t *thread.Thread) { s.mainThread.Store(t) }

// Result returns the stop and the steps after it, or says why there was no stop.
func (s *Session) Result() ([]Step, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch n := s.arrivals.Load(); {
	case s.steps != nil:
		return s.steps, nil
	case n > 0:
		return nil, s.At.Missed(fmt.Sprintf("was skipped each time: it was reached %d times", n))
	case s.Compiled:
		return nil, s.At.Missed("was never reached in compiled code: try -Xcomp or -Xbatch")
	default:
		return nil, s.At.Missed("was never reached")
	}
}

// StopsAt implements routines.Debugger.
func (s *Session) StopsAt(a frame.Activation) bool {
	return a.Method.Is(object.Watched) && a.BCI == s.At.bci
}

func innermost(t *thread.Thread) (frame.Activation, bool) {
	for a := range t.Activations() {
		return a, true
	}
	return frame.Activation{}, false
}

func isProgram(a frame.Activation) bool { return !a.Method.Class().Is(object.Trusted) }

// AtBytecode implements routines.Debugger.
func (s *Session) AtBytecode(t *thread.Thread, again bool) error {
	at, _ := innermost(t)
	switch {
	case again:
		return nil
	case s.followed.Load() == t || s.StopsAt(at) && s.arrives(t):
		return s.record(t, at, "is about to run "+asm.MethodName(at.Method)+" at "+stack.Instruction(at.Method, at.BCI), true)
	default:
		return nil
	}
}

// InRoutine implements routines.Debugger. Of a routine's calls, only those from the program's own methods count.
func (s *Session) InRoutine(t *thread.Thread, routine masm.Routine) error {
	wanted := slices.Contains(s.At.routines, routine)
	if !wanted && routine != stubs.CallNative {
		return nil
	}
	if at, ok := innermost(t); ok && (wanted && isProgram(at) || routine == stubs.CallNative && s.StopsAt(at)) && s.arrives(t) {
		return s.record(t, at, "is inside CallVM, about to run the routine "+stubs.RoutineName(routine), false)
	}
	return nil
}

// arrives reports whether a thread that has come to the target is the one to stop. The launcher's own work on the
// main thread does not count.
func (s *Session) arrives(t *thread.Thread) bool {
	main := s.mainThread.Load()
	if main == nil || s.followed.Load() != nil || s.Compiled && t.LastFrame().Kind() != frame.Compiled ||
		t == main && !slices.ContainsFunc(slices.Collect(t.Activations()), isProgram) {
		return false
	}
	return s.arrivals.Add(1) == int64(s.Skip)+1 && s.followed.CompareAndSwap(nil, t)
}

func (s *Session) record(t *thread.Thread, at frame.Activation, what string, atBytecode bool) error {
	step := Step{Title: fmt.Sprintf("Thread %q %s", t.Name(), what), Drawing: s.artist.Draw(t), BCI: at.BCI}
	switch taken := s.add(t, step, at, atBytecode && t.LastFrame().Kind() == frame.Interpreted); {
	case taken >= s.Steps:
		t.Blocking(func() { s.machine.Stop(ErrDone) })
		return t.Aborted()
	case taken == 0:
		s.interpreter.SetMode(t, interp.Stepping)
		for f := range frame.Walk(t.Range(), t.Anchor) {
			if f.Kind() == frame.Compiled {
				f.Redirect()
			}
		}
	}
	return nil
}

// add returns how many steps have been taken.
func (s *Session) add(t *thread.Thread, step Step, at frame.Activation, interpreted bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := at.Method
	name := asm.MethodName(m) + listing.Printable(m.Descriptor())
	key := fmt.Sprint(m.Class().Serial, name)
	if s.methods[key] == nil {
		s.methods[key] = &Method{name, listing.Code(m.Pool(), m.Code().Bytes)}
	}
	step.Method = s.methods[key]
	if len(s.steps) > 0 {
		previous := &s.steps[len(s.steps)-1]
		step.Drawing.MarkChanges(previous.Drawing)
		// The last bytecode may have been resolved since. Its method is still loaded if it is still running.
		for a := range t.Activations() {
			if a.Method == s.last.Method {
				previous.Templates = s.templates(previous.Templates, s.last)
				break
			}
		}
	}
	if s.last = (frame.Activation{}); interpreted {
		s.last, step.Templates = at, s.templates(nil, at)
	}
	s.steps = append(s.steps, step)
	return len(s.steps) - 1
}

func (s *Session) templates(known []string, at frame.Activation) []string {
	for _, name := range s.interpreter.SiteAt(at.Method, at.BCI).Templates() {
		if !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	return known
}
