package routines

import (
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Debugger hears of threads, on those threads, while their stacks can be walked. Its error is the routine's.
type Debugger interface {
	// StopsAt tells the compiler where in a watched method to leave for the interpreter.
	StopsAt(frame.Activation) bool
	// AtBytecode says that the innermost method is about to run a bytecode. It is one that is watched, or the
	// thread is being stepped. A compiled frame is followed by its interpreted form, for which again is true.
	AtBytecode(t *thread.Thread, again bool) error
	// InRoutine says that a routine is about to run.
	InRoutine(*thread.Thread, masm.Routine) error
}

// IsWalkableIn reports whether a thread may look at its stack as a routine starts. Poll and FinishNative start in the safe state,
// compiled code has no site for WakeContender, and a leaf has no anchor.
func IsWalkableIn(routine masm.Routine) bool {
	return routine != stubs.Poll && routine != stubs.FinishNative && routine != stubs.WakeContender && routine < stubs.FloatRemainder
}

// runObserved is run for a thread that owes a sample, or has a debugger.
func (r *Runtime) runObserved(routine masm.Routine) error {
	if !IsWalkableIn(routine) {
		return r.run(routine)
	}
	r.Sample(0)
	if r.code.Debugger == nil {
		return r.run(routine)
	}
	var err error
	switch f := r.LastFrame(); {
	case routine == stubs.Step:
		return r.step(f)
	case r.IsInterpreterOnly() && (routine == stubs.HotMethod || routine == stubs.HotLoop):
		return nil
	case routine == stubs.Deoptimize && f.Site().Reason == compiled.Breakpoint:
		err, r.leftBreakpoint = r.code.Debugger.AtBytecode(r.Thread, false), true
	default:
		err = r.code.Debugger.InRoutine(r.Thread, routine)
	}
	if err != nil {
		return err
	}
	return r.run(routine)
}

// step passes over the operations that do not start a bytecode.
func (r *Runtime) step(f frame.Frame) error {
	interpreter, again := r.code.Interpreter, r.leftBreakpoint
	r.Result = uint64(interpreter.Site(f.Method(), f.Word()).Op())
	if f.Word() != interpreter.SiteAt(f.Method(), f.BCI()).Word() {
		return nil
	}
	r.leftBreakpoint = false
	return r.code.Debugger.AtBytecode(r.Thread, again)
}

// sampleAfter charges a routine with the time that passed in it.
func (r *Runtime) sampleAfter(routine masm.Routine) {
	if routine != stubs.WakeContender && routine != stubs.Unwind { // an unwound frame no longer tells its kind
		r.Sample(int(routine))
	}
}
