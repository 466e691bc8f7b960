package routines

import (
	"errors"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Debugger hears of threads, on those threads, while their stacks can be walked. Its error is the routine's.
type Debugger interface {
	// StopsAt tells the compiler where to leave for the interpreter.
	StopsAt(frame.Activation) bool
	// AtBytecode says that the innermost method is about to run a bytecode. It is one that is watched, or the
	// thread is being stepped. A compiled frame is followed by its interpreted form, for which again is true.
	AtBytecode(t *thread.Thread, again bool) error
	// InRoutine says that a routine is about to run.
	InRoutine(*thread.Thread, masm.Routine) error
}

// Controller is a Debugger that may also hold a thread, call Java on it, and move it: see control.go.
type Controller interface {
	Debugger
	// AfterRoutine follows a routine that may take long, and whose outcome does not spoil meanwhile.
	AfterRoutine(t *thread.Thread, routine masm.Routine, result object.Value, failed bool) error
	// Throwing says that an exception has reached its first Java frame, which is now the innermost.
	Throwing(t *thread.Thread, exception object.Handle) error
}

// ErrStayInterpreted is what InRoutine returns to keep a hot frame from the compiler.
var ErrStayInterpreted = errors.New("the frame is being stepped")

// IsWalkableIn reports whether a thread may look at its stack as a routine starts. Poll and FinishNative start in the safe state,
// compiled code has no site for WakeContender, and a leaf has no anchor.
func IsWalkableIn(routine masm.Routine) bool {
	return routine != stubs.Poll && routine != stubs.FinishNative && routine != stubs.WakeContender && routine < stubs.FloatRemainder
}

// runObserved is run for a thread that owes a sample, or has a debugger.
func (r *Runtime) runObserved(routine masm.Routine) error {
	if IsWalkableIn(routine) {
		r.Sample(0)
	}
	if r.code.Debugger == nil || routine == stubs.WakeContender {
		return r.run(routine)
	}
	outer, outerMove := r.routine.Swap(int32(routine)), r.move
	r.move = move{}
	defer func() {
		r.routine.Store(outer)
		r.move = outerMove
	}()
	err := r.runDebugged(routine)
	if r.move.isMade {
		r.Result, r.VMResult = r.move.result.Bits, r.move.result.Handle.Get().Ref()
	}
	return err
}

func (r *Runtime) runDebugged(routine masm.Routine) (err error) {
	switch {
	case routine == stubs.Poll:
	case routine == stubs.Step:
		return r.step(r.LastFrame())
	case r.IsInterpreterOnly() && (routine == stubs.HotMethod || routine == stubs.HotLoop):
		return nil
	case routine == stubs.Deoptimize && r.LastFrame().Site().Reason == compiled.Breakpoint:
		err, r.leftBreakpoint = r.code.Debugger.AtBytecode(r.Thread, false), true
	default:
		err = r.code.Debugger.InRoutine(r.Thread, routine)
	}
	if errors.Is(err, ErrStayInterpreted) {
		return nil
	} else if err != nil {
		return err
	}
	err = r.run(routine)
	if r.code.Controller == nil || !mayHoldAfter(routine) {
		return err
	}
	result := object.Value{Bits: r.Result, Handle: r.Handle(r.VMResult.In(r.Range()))}
	r.VMResult = 0
	if own := r.code.Controller.AfterRoutine(r.Thread, routine, result, err != nil); own != nil || r.move.isMade {
		return own
	}
	r.Result, r.VMResult = result.Bits, result.Handle.Get().Ref()
	return err
}

// step passes over the operations that do not start a bytecode.
func (r *Runtime) step(f frame.Frame) (err error) {
	interpreter, again := r.code.Interpreter, r.leftBreakpoint
	site := interpreter.Site(f.Method(), f.Word())
	if f.Word() == interpreter.SiteAt(f.Method(), f.BCI()).Word() {
		r.leftBreakpoint = false
		err = r.code.Debugger.AtBytecode(r.Thread, again)
	}
	r.Result = uint64(site.Op())
	return err
}

// sampleAfter charges a routine with the time that passed in it.
func (r *Runtime) sampleAfter(routine masm.Routine) {
	if routine != stubs.WakeContender && routine != stubs.Unwind { // an unwound frame no longer tells its kind
		r.Sample(int(routine))
	}
}
