package routines

// How a Controller moves the thread that it holds. A move changes the anchor, so the routine returns to another frame
// than its caller's. The thread itself must make it, in AtBytecode, AfterRoutine or Throwing.

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type move struct {
	isMade bool
	result object.Value // that the new innermost frame gets
}

// ErrOpaque says that a native method, or Go, stands in the way of a move.
var ErrOpaque = errors.New("the frame is opaque")

// Of is the Runtime of a thread that runs Java.
func Of(t *thread.Thread) *Runtime { return t.Runtime.(*Runtime) }

func mayHoldAfter(routine masm.Routine) bool {
	return routine == stubs.Poll || routine == stubs.CallNative || routine == stubs.MonitorEnter || routine == stubs.Resolve || routine == stubs.Thaw
}

// StandsStill reports whether the thread will come to AfterRoutine before any of its frames goes on. The world must be stopped.
func (r *Runtime) StandsStill() bool {
	return r.Anchor.SP == 0 || r.State.Load() == thread.Polling || mayHoldAfter(masm.Routine(r.routine.Load()))
}

// HasMoved reports whether the routine under way has made a move.
func (r *Runtime) HasMoved() bool { return r.move.isMade }

// CanPop reports whether the innermost activations can be given up, and their call be made again.
func (r *Runtime) CanPop(count int) bool {
	left := count + 1
	for f := r.LastFrame(); left > 0; f = f.Caller() {
		switch kind := f.Kind(); {
		case kind == frame.Entry || kind == frame.Interpreted && !f.HasStarted():
			return false
		case kind == frame.Compiled && f != r.LastFrame() && f.Site().Resumption != compiled.AfterCall:
			return false
		case kind == frame.Compiled:
			left -= int(f.Site().Scopes)
		case kind == frame.Interpreted:
			left--
		}
	}
	stack := slices.Collect(r.Activations())
	slots, isCall := slotsPassedAt(stack[count])
	return isCall && slots <= stack[count-1].Method.ArgSlots() // a method handle's linker keeps one back
}

// slotsPassedAt counts the operands of a call instruction.
func slotsPassedAt(a frame.Activation) (_ int, isCall bool) {
	in, _ := bytecode.Decode(a.Method.Code().Bytes, a.BCI) // it has run
	pops, _ := in.Effect(a.Method.Pool())
	return pops, bytecode.Invokevirtual <= in.Op && in.Op <= bytecode.Invokedynamic
}

// Pop gives up activations for which CanPop holds. The last one's arguments, as they are now, go back on its caller's
// operand stack. An error is to be thrown.
func (r *Runtime) Pop(count int) error {
	var args []object.Value
	for range count {
		f, err := r.interpretTop()
		if err != nil {
			return err
		}
		args = r.argumentsOf(f)
		r.leave(f)
	}
	f, err := r.interpretTop()
	if err != nil {
		return err
	}
	slots, _ := slotsPassedAt(frame.Activation{Method: f.Method(), BCI: f.BCI()})
	words := make([]uint64, slots)
	for i := range words {
		words[i] = args[i].Bits | uint64(args[i].Handle.Get().Ref())
	}
	r.Anchor, r.move.result = f.Reopen(words, r.code.Interpreter.Resumptions.Again), object.Value{}
	return nil
}

// CanReturn reports whether the innermost activation runs bytecode.
func (r *Runtime) CanReturn() bool {
	f := r.LastFrame()
	return r.Anchor.SP != 0 && (f.Kind() == frame.Compiled || f.Kind() == frame.Interpreted && f.HasStarted())
}

// Return ends the innermost activation with a result. An error is to be thrown.
func (r *Runtime) Return(result object.Value) error {
	f, err := r.interpretTop()
	if err == nil {
		r.leave(f)
		r.move.result = result
	}
	return err
}

func (r *Runtime) interpretTop() (frame.Frame, error) {
	f := r.LastFrame()
	if f.Kind() == frame.Adapter {
		f = f.Caller()
		r.Anchor = frame.Anchor{SP: f.Resume, FP: f.FP}
	}
	if f.Kind() == frame.Compiled {
		return r.rebuild(f, r.code.Interpreter.Resumptions.Again, false)
	}
	return f, nil
}

// leave drops an interpreted frame, and releases its locks.
func (r *Runtime) leave(f frame.Frame) {
	if f.Method().Is(object.TakesLocks) {
		r.UnlockTo(f.LockTop())
	}
	caller := f.Caller()
	r.Anchor, r.move.isMade = frame.Anchor{SP: caller.Resume, FP: caller.FP}, true
}

// argumentsOf has a value for each slot. A reference that the collector has not kept is null.
func (r *Runtime) argumentsOf(f frame.Frame) []object.Value {
	m, kept := f.Method(), r.Maps.References(f)
	args, references := make([]object.Value, m.ArgSlots()), flow.ReferenceArguments(m.Descriptor(), m.IsStatic())
	for i := range args {
		if !slices.Contains(references, i) {
			args[i].Bits = *frame.At[uint64](f.Local(i))
		} else if slices.Contains(kept, i) {
			args[i].Handle = r.Handle(f.Handle(f.Local(i)).Get())
		}
	}
	return args
}

// tellThrowing returns the exception that is to go on, unless the thread was moved.
func (r *Runtime) tellThrowing(exception object.Handle) object.Handle {
	if err := r.code.Controller.Throwing(r.Thread, exception); err != nil {
		r.move = move{}
		return r.Calls.Exception(r.Thread, err)
	}
	return exception
}
