package routines

// An exception costs one trip into Go however many frames it passes. The unwinder pops a frame by moving the
// thread's anchor above it, and ends by writing the address to resume at where CallVM will return to. It stops at
// an entry frame, and JavaCalls hands the exception to the Go code that made the call. Compiled code has no
// handlers: a compiled frame that might catch the exception, or holds a lock, is deoptimized first.

import (
	"github.com/bromovm/bromo/internal/arena"
	"github.com/bromovm/bromo/internal/classfile"
	"github.com/bromovm/bromo/internal/frame"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
	"github.com/bromovm/bromo/internal/throw"
)

// unwind takes the pending exception to its handler. A null handle stands for a forced unwind.
func (r *Runtime) unwind(f frame.Frame) {
	var exception object.Handle
	if r.Pending != thread.Unwinding {
		exception = r.Handle(r.Pending.In(r.Range()))
	}
	r.Pending = 0
	for ; !f.IsEntry(); f = f.Caller() {
		r.Anchor = frame.Anchor{SP: f.Resume, FP: f.FP}
		kind := f.Kind()
		if kind == frame.Compiled && needsInterpreter(f, exception) {
			var err error
			if f, err = r.rebuild(f, r.code.Interpreter.Handler, true); err != nil && !exception.IsNull() {
				exception = r.Calls.Exception(r.Thread, err)
			}
		} else if kind != frame.Interpreted || !f.HasStarted() {
			continue
		}
		f.DropOperands()
		if r.findHandler(f, &exception) {
			r.resumeAt(f, r.code.Interpreter.Handler, exception.Get().Ref())
			return
		}
		if f.Method().Is(object.TakesLocks) && r.UnlockTo(f.LockTop()) > methodLocks(f) && !exception.IsNull() {
			exception = r.Calls.Exception(r.Thread, throw.Bare(throw.IllegalMonitorState))
		}
	}
	if exception.IsNull() {
		r.resumeAt(f, r.code.Stubs.CallStubCatch, thread.Unwinding)
	} else {
		r.resumeAt(f, r.code.Stubs.CallStubCatch, exception.Get().Ref())
	}
}

func (r *Runtime) resumeAt(f frame.Frame, code arena.Code, exception object.Ref) {
	r.Anchor, r.VMResult = frame.Anchor{SP: f.Resume, FP: f.FP}, exception
	*frame.At[uintptr](f.Resume) = code.Address(r.Range())
	if r.Failures == 0 {
		r.RearmYellowZone(f.FP, 0)
	}
}

// findHandler moves a frame to the handler of an exception, if it has one. A catch type that cannot be resolved
// replaces the exception.
func (r *Runtime) findHandler(f frame.Frame, exception *object.Handle) bool {
	m := f.Method()
	for _, h := range m.Handlers.Get() {
		if exception.IsNull() || !h.Covers(f.BCI()) {
			continue
		}
		if h.Catch != 0 {
			caught, err := r.Resolver.ResolveClass(r.Thread, m.Class(), h.Catch)
			if err != nil {
				*exception = r.Calls.Exception(r.Thread, err)
			}
			if err != nil || !exception.Class().IsSubtypeOf(caught) {
				continue
			}
		}
		f.SetWord(int(h.Word))
		return true
	}
	return false
}

// methodLocks is the number of locks that a frame may hold when it ends.
func methodLocks(f frame.Frame) int {
	if f.Method().Flags.Has(classfile.Synchronized) {
		return 1
	}
	return 0
}

// releaseFrame enforces structured locking (JVMS 2.11.10) on a method that returns.
func (r *Runtime) releaseFrame(f frame.Frame) error {
	if r.UnlockTo(f.LockTop()) != methodLocks(f) {
		return throw.Bare(throw.IllegalMonitorState)
	}
	return nil
}
