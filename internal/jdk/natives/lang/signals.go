package lang

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// signalNames are Linux's, in order from 1.
const signalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU " +
	"URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"

// How jdk.internal.misc.Signal numbers its handlers.
const (
	refused       = -1
	defaultAction = 0
	ignored       = 1
	javaHandler   = 2
)

func signalNumber(name string) int32 {
	if runtime.GOOS == "windows" { // as its C library has them
		return cmp.Or(map[string]int32{"INT": 2, "ILL": 4, "FPE": 8, "SEGV": 11, "TERM": 15, "ABRT": 22}[name], -1)
	}
	if i := slices.Index(strings.Fields(signalNames), name); i >= 0 {
		return int32(i) + 1
	}
	return -1
}

func registerSignals(r *binding.Registry) {
	c := r.Class("jdk/internal/misc/Signal")
	c.Bind("findSignal0", "(Ljava/lang/String;)I", binding.Func1(func(_ *binding.Env, name object.Handle) (int32, error) {
		return signalNumber(name.Text()), nil
	}))
	handlers := map[int32]int64{} // the Java side synchronizes
	binding.Keep(r, func() map[int32]int64 { return handlers }, func(e *binding.Env, saved map[int32]int64) {
		for number, handler := range saved {
			if setHandler(e, number, handler) {
				handlers[number] = handler
			}
		}
	})
	c.Bind("handle0", "(IJ)J", binding.Func2(func(e *binding.Env, number int32, handler int64) (int64, error) {
		if !setHandler(e, number, handler) {
			return refused, nil
		}
		old := handlers[number]
		handlers[number] = handler
		return old, nil
	}))
	c.Bind("raise0", "(I)V", binding.Proc1(func(e *binding.Env, number int32) error {
		if e.Settings.Signals == nil {
			return throw.New(throw.IllegalArgument, "an embedded VM cannot signal its host")
		}
		return e.Settings.Signals.Raise(int(number))
	}))
}

func setHandler(e *binding.Env, number int32, handler int64) bool {
	signals, machine := e.Settings.Signals, e.Machine
	reserved := func(name string) bool { return signalNumber(name) == number }
	switch {
	case signals == nil || slices.ContainsFunc([]string{"QUIT", "ILL", "BUS", "FPE", "KILL", "SEGV", "STOP", "URG", "PROF"}, reserved):
		return false
	case handler == defaultAction:
		signals.Handle(int(number), nil)
	case handler == ignored:
		signals.Ignore(int(number))
	case handler == javaHandler:
		signals.Handle(int(number), func() {
			err := machine.Run("Signal Dispatcher", func(e *binding.Env) error {
				_, err := e.CallStatic("jdk/internal/misc/Signal", "dispatch", "(I)V", object.Int(number))
				return err
			})
			// With no memory for a handler's thread, a request to end must still end the VM.
			if err != nil && slices.ContainsFunc([]string{"HUP", "INT", "TERM"}, reserved) {
				machine.Exit(128 + int(number))
			}
		})
	default:
		return false
	}
	return true
}
