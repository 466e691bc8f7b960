package routines

// An exception costs one trip into Go however many frames it passes. The unwinder pops a frame by moving the
// thread's anchor above it, and ends by writing the address to resume at where CallVM will return to. It stops at
// an entry frame, and JavaCalls hands the exception to the Go code that made the call. A compiled frame that
// might catch the exception, or holds a lock, gets it as the outcome of its call if its code expects that, and is
// otherwise deoptimized first.

import (
	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// unwind takes the pending exception to its handler. A null handle stands for a forced unwind.
func (r *Runtime) unwind(f frame.Frame) {
	var exception object.Handle
	if r.Pending != thread.Unwinding {
		exception = r.Handle(r.Pending.In(r.Range()))
	}
	r.Pending = 0
	isNews := r.code.Controller != nil && !exception.IsNull()
	for ; !f.IsEntry(); f = f.Caller() {
		r.Anchor = frame.Anchor{SP: f.Resume, FP: f.FP}
		if isNews && r.CanReturn() {
			if exception, isNews = r.tellThrowing(exception), false; r.HasMoved() {
				return
			}
			f = r.LastFrame()
		}
		switch f.Kind() {
		case frame.Compiled:
			site := f.Site()
			if !hasWorkFor(site, exception) {
				r.forgetAmendment(f)
				continue
			}
			if exception.IsNull() || site.Resumption == compiled.Entering {
				r.discard(f, true)
				continue
			}
			if site.Catches && !f.IsRedirected() {
				r.Caught = exception.Get().Ref()
				r.rearm(f)
				return
			}
			interpreted, err := r.interpretToCatch(f)
			if err != nil {
				r.discard(f, true)
				exception = r.Calls.Exception(r.Thread, err)
				continue
			}
			f = interpreted
		case frame.Interpreted:
			f.Method().Unwound = true
			if !f.HasStarted() {
				continue
			}
			f.DropOperands()
		default:
			continue
		}
		if r.hasBegun(f) && r.findHandler(f, &exception) {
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

// hasBegun is false of a synchronized method that failed to take its lock, which no handler of its own covers.
func (r *Runtime) hasBegun(f frame.Frame) bool {
	return methodLocks(f) == 0 || f.BCI() > 0 || r.LockTop > f.LockTop()
}

// hasWorkFor reports whether an exception that passes a compiled frame has anything to do there: a lock to release,
// or a handler that might take it.
func hasWorkFor(site *compiled.Site, exception object.Handle) bool {
	for s, left := site.Innermost(), site.Scopes; left > 0; s, left = s.Outer(), left-1 {
		m := s.Method.Get()
		m.Unwound = true
		if s.Locks > 0 {
			return true
		}
		for _, h := range m.Handlers.Get() {
			if !h.Covers(int(s.BCI)) || exception.IsNull() {
				continue
			} else if h.Catch == 0 {
				return true
			}
			if caught := link.Resolved[object.Class](m.Version(), h.Catch); caught == nil || exception.Class().IsSubtypeOf(caught) {
				return true
			}
		}
	}
	return false
}

// interpretToCatch deoptimizes a frame, and returns the innermost of the new ones. Code that keeps meeting exceptions
// at a call or a throw is compiled again, with the handlers that have run by then.
func (r *Runtime) interpretToCatch(f frame.Frame) (frame.Frame, error) {
	site := f.Site()
	compileAgain := (site.Resumption == compiled.AfterCall || site.Reason == compiled.Unexpected) &&
		r.code.Compiler.Trapped(site, compiled.Unexpected)
	f, err := r.rebuild(f, r.code.Interpreter.Handler, true)
	if err == nil {
		f.DropOperands()
	}
	if compileAgain {
		r.code.Compiler.Serve(r.Thread)
	}
	return f, err
}

func (r *Runtime) resumeAt(f frame.Frame, code arena.Code, exception object.Ref) {
	r.Anchor, r.VMResult = frame.Anchor{SP: f.Resume, FP: f.FP}, exception
	*frame.At[uintptr](f.Resume) = code.Address(r.Range())
	r.rearm(f)
}

func (r *Runtime) rearm(f frame.Frame) {
	if r.Failures == 0 {
		r.RearmYellowZone(f.FP, 0)
	}
}

// findHandler moves a frame to the handler of an exception, if it has one. A catch type that cannot be resolved
// replaces the exception.
func (r *Runtime) findHandler(f frame.Frame, exception *object.Handle) bool {
	m := f.Method()
	for i, h := range m.Handlers.Get() {
		if exception.IsNull() || !h.Covers(f.BCI()) {
			continue
		}
		if h.Catch != 0 {
			caught, err := r.Resolver.ResolveClass(r.Thread, m.Version(), h.Catch)
			if err != nil {
				*exception = r.Calls.Exception(r.Thread, err)
			}
			if err != nil || !exception.Class().IsSubtypeOf(caught) {
				continue
			}
		}
		f.SetWord(int(h.Word))
		m.Handlers.Get()[i].Entries++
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
