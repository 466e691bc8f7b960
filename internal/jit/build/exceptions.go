package build

// Throwing and catching. A handler is compiled once the interpreter has entered it. An exception reaches it from an
// athrow, or from a call that exceptions have come out of: the unwinder makes such a call return as usual, with the
// exception in the thread's block, and a test follows the call. From there on it is plain control flow, through the
// inlined methods outwards.
//
// At any point a Throw can hand the exception to the unwinder, which deoptimizes the frame if it has work left to do.

import (
	"slices"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// planFor is the plan of a method with the handlers that have run so far.
func (b *Builder) planFor(m *object.Method, code *analysis) plan {
	var entered []int
	for i, h := range m.Handlers.Get() {
		if h.Entries > 0 && b.catches {
			entered = append(entered, i)
		}
	}
	if len(entered) == 0 {
		return code.plan
	}
	if !slices.Equal(entered, code.entered) {
		code.catching, code.entered = code.planFrom(0, entered), entered
		if len(code.catching.bypassed) > len(code.plan.bypassed) { // no handler is worth a copy of the method
			code.catching = code.plan
		}
	}
	return code.catching
}

// thrownShare is the part of a call's runs that are expected to end in an exception which this code has to deal with.
// The callee is nil if it is not known.
func (b *Builder) thrownShare(callee *object.Method) float32 {
	const least, most = 0.002, 0.5
	if !b.catches || callee != nil && !callee.Unwound {
		return 0
	}
	for s := b.scope; s != nil && s.method.Unwound; s = s.caller {
		for _, i := range s.plan.handlers {
			if h := &s.method.Handlers.Get()[i]; h.Covers(s.bci) {
				return min(max(float32(h.Entries)*s.scale/max(b.frequency(), least), least), most)
			}
		}
		if s.locks > 0 {
			return least
		}
	}
	return 0
}

// catchAfterCall follows a call that has the flag Catches, and goes on where it returned normally.
func (b *Builder) catchAfterCall(share float32) {
	thrown := relation{ir.NotEqual, b.add(ir.Value{Op: ir.Caught, Type: ir.Int}), b.integer(0)}
	b.fork(thrown, [2]float32{b.frequency() * share, b.frequency() * (1 - share)}, func() {
		b.dispatch(b.add(typed(ir.Value{Op: ir.Caught, Type: ir.Ref, Flags: ir.NonNull}, b.t.Globals.Classes.Throwable.Get())), 0)
	}, func() {})
}

// dispatch takes an exception at the current bytecode to the first handler that fits it, from some handler on.
func (b *Builder) dispatch(exception ir.ID, from int) {
	handlers := b.method.Handlers.Get()
	skipped := slices.IndexFunc(handlers[from:], func(h object.Handler) bool { return h.Covers(b.bci) })
	if skipped < 0 {
		b.propagate(exception)
		return
	}
	i := from + skipped
	h, isCompiled := &handlers[i], slices.Contains(b.plan.handlers, i)
	enter := func(exception ir.ID) {
		if !isCompiled {
			b.throw(exception)
			return
		}
		b.top = int(b.code.MaxLocals)
		b.push(exception)
		b.goTo(int(h.Target))
	}
	if h.Catch == 0 {
		enter(exception)
		return
	}
	class := link.Resolved[object.Class](b.method.Version(), h.Catch)
	if class == nil {
		b.throw(exception)
		return
	}
	share := float32(0.01)
	if isCompiled {
		share = 0.6
	}
	fits, _, _ := b.simplify(b.isInstance(exception, class))
	b.fork(fits, [2]float32{b.frequency() * share, b.frequency() * (1 - share)}, func() {
		enter(b.refine(exception, b.proofOf(fits), func(v *ir.Value) {
			if known := b.class(exception); known == nil || !known.IsSubtypeOf(class) {
				*v = typed(*v, class)
			}
		}))
	}, func() { b.dispatch(exception, i+1) })
}

// propagate ends the current method with an exception.
func (b *Builder) propagate(exception ir.ID) {
	if b.method.Flags.Has(classfile.Synchronized) && b.locks == 1 {
		b.unlock()
	} else if b.locks != 0 || b.method.Flags.Has(classfile.Synchronized) {
		b.throw(exception)
		return
	}
	if b.caller == nil {
		b.throw(exception)
		return
	}
	b.throws = append(b.throws, b.leaveWith(exception))
}

func (b *Builder) throw(exception ir.ID) {
	b.end(ir.Value{Op: ir.Throw, State: b.stateAt(b.bci, int(b.code.MaxLocals))}, exception)
}

// catchFromInlined dispatches the exceptions that left an inlined method, and leaves the frame as it was.
func (b *Builder) catchFromInlined(throws []edge) {
	if len(throws) > 0 {
		frame := b.frameState
		b.dispatch(b.resume(b.copyFrame(), throws), 0)
		b.frameState = frame
	}
}
