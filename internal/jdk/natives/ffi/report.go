package ffi

// Reports of what ends the process: a crash in C, or a misuse of JNI that cannot be survived.

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// javaStack spells the frames of a running thread.
func (x *env) javaStack() string {
	var text strings.Builder
	for a := range x.Activations() {
		if !a.Method.Is(object.HiddenFrame) {
			fmt.Fprintf(&text, "\tat %s\n", threads.Place(a))
		}
	}
	return text.String()
}

// tell prints on standard output, as HotSpot does. Nothing moves meanwhile, since C may hold an array.
func (x *env) tell(message string) {
	_, _ = io.WriteString(x.Host.Stdout(), message+"\n"+x.javaStack())
}

// fatal takes the running thread, if there is one.
func fatal(x *env, message string) {
	message = "FATAL ERROR in native method: " + message
	if x == nil {
		signals.Abort(message+"\n", true)
	}
	x.tell(message)
	signals.Abort("", x.dumpsCore())
}

func (x *env) dumpsCore() bool { return x.Settings.Flags.IsOn("CreateCoredumpOnCrash") }

func (s *systemThread) reportCrash(signal int, pc, address uintptr) {
	dumpsCore := true
	report := fmt.Sprintf("#\n# A fatal error has been detected in native code:\n#\n#  %s at pc=%#x, address %#x\n#  in %s\n",
		signals.Name(signal), pc, address, describeCode(pc))
	for _, x := range slices.Backward(s.envs) {
		if !x.enter() {
			continue
		}
		for a := range x.Activations() {
			if function := x.bridge.functionOf(a.Method); function != 0 {
				report += "#  called through " + describeCode(function) + "\n"
			}
			break
		}
		report += fmt.Sprintf("#\nJava frames of thread %q:\n%s", x.Name(), x.javaStack())
		dumpsCore = dumpsCore && x.dumpsCore()
	}
	signals.Abort(report, dumpsCore)
}

// functionOf finds the C function that is a method's body, or returns zero.
func (b *Bridge) functionOf(m *object.Method) uintptr {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, body := range b.bodies {
		if body.link == binding.Link(m.Native) {
			return key.function
		}
	}
	return 0
}
