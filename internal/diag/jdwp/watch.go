package jdwp

// Where threads look out for events in code.
//
// A method that a request concerns is marked as watched. The interpreter then reports each of its bytecodes, and its
// compiled code traps where StopsAt says. A thread that steps into calls, or traces them, reports every bytecode
// instead, and enters no compiled code.

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func (r *request) concernsCode() bool {
	return r.kind == singleStep || r.kind == breakpoint || r.kind == exceptionThrown || r.kind.isWatchpoint() || r.kind.isTrace()
}

// isStop reports whether the request concerns the same places for all threads.
func (r *request) isStop() bool {
	return r.concernsCode() && r.kind != singleStep && (!r.kind.isTrace() || r.thread == nil)
}

func isReturn(op bytecode.Op) bool { return bytecode.Ireturn <= op && op <= bytecode.Return }

func isWrite(op bytecode.Op) bool { return op == bytecode.Putfield || op == bytecode.Putstatic }

func isFieldAccess(op bytecode.Op) bool { return bytecode.Getstatic <= op && op <= bytecode.Putfield }

func instructions(m *object.Method) func(func(bytecode.Instruction) bool) {
	return func(yield func(bytecode.Instruction) bool) {
		for code, bci := m.Code().Bytes, 0; bci < len(code); {
			in, err := bytecode.Decode(code, bci)
			if err != nil || !yield(in) {
				return
			}
			bci = in.Next
		}
	}
}

func (r *request) namesField(pool classfile.Pool, i classfile.Index) bool {
	_, name, descriptor := pool.Member(i)
	return name == r.field.Name() && descriptor == r.field.Descriptor()
}

// stopsAt may be true of more places than have the event. Compiled code stops at each athrow, which it might else catch itself.
func (r *request) stopsAt(m *object.Method, in bytecode.Instruction) bool {
	switch {
	case r.kind == breakpoint:
		return r.isAt(frame.Activation{Method: m, BCI: in.BCI})
	case r.kind == exceptionThrown:
		return in.Op == bytecode.Athrow
	case r.kind.isWatchpoint():
		return isFieldAccess(in.Op) && isWrite(in.Op) == (r.kind == fieldModification) && r.namesField(m.Pool(), classfile.Index(in.Index))
	case r.kind == methodEntry:
		return in.BCI == 0 && r.admitsClass(m.Class())
	default:
		return isReturn(in.Op) && r.admitsClass(m.Class())
	}
}

// mayStopIn is a quick test for a whole class file.
func (r *request) mayStopIn(v *object.Version) bool {
	switch {
	case r.kind == breakpoint:
		return v.Class() == r.at.Method.Class()
	case r.kind.isWatchpoint():
		for pool, i := v.Pool(), 1; i < pool.Len(); i++ {
			if pool.Tag(classfile.Index(i)) == classfile.TagFieldref && r.namesField(pool, classfile.Index(i)) {
				return true
			}
		}
		return false
	default:
		return r.kind == exceptionThrown || r.admitsClass(v.Class())
	}
}

func (r *request) stopsIn(m *object.Method) bool {
	switch {
	case r.kind == breakpoint:
		return m.Current() == r.at.Method.Current()
	case r.kind.isTrace():
		return r.admitsClass(m.Class())
	}
	for in := range instructions(m) {
		if r.stopsAt(m, in) {
			return true
		}
	}
	return false
}

// StopsAt implements routines.Debugger.
func (a *Agent) StopsAt(at frame.Activation) bool {
	if a.stops == nil {
		return false
	}
	in, _ := bytecode.Decode(at.Method.Code().Bytes, at.BCI) // it has been translated
	return a.stopsAt(at.Method, in)
}

func (a *Agent) stopsAt(m *object.Method, in bytecode.Instruction) bool {
	return slices.ContainsFunc(a.stops, func(r *request) bool { return r.stopsAt(m, in) })
}

// isTransition reports whether a method is one of the natives by which the JDK tells of its virtual threads. The
// compiler leaves out their calls, unless they are watched.
func isTransition(m *object.Method) bool {
	return m.IsNative() && m.Class().Name() == virtualClass && (strings.HasPrefix(m.Name(), "notifyJvmti") || strings.HasSuffix(m.Name(), "Transition"))
}

// mark sets the marks of a class's methods, which no other thread may be using.
func (a *Agent) mark(c *object.Class) {
	for v := c.Version(); v != nil; v = v.Previous.Get() {
		var near []*request
		for _, r := range a.stops {
			if r.kind != exceptionThrown && r.mayStopIn(v) {
				near = append(near, r)
			}
		}
		for i, methods := 0, v.Methods.Get(); i < len(methods); i++ {
			m := &methods[i]
			if isTransition(m) || slices.ContainsFunc(near, func(r *request) bool { return r.stopsIn(m) }) {
				m.Marks |= object.Watched
			} else if m.Is(object.Watched) {
				m.Marks &^= object.Watched
			}
		}
	}
}

// rewatch brings the marks, the compiled code and the threads into line with the requests, of which some have just come
// or gone. The world must be stopped.
func (a *Agent) rewatch(changed ...*request) {
	a.stops = nil
	for _, d := range a.debuggees {
		d.step, d.isTraced = nil, false
	}
	for _, r := range a.requests {
		if r.isStop() {
			a.stops = append(a.stops, r)
		} else if r.kind.isTrace() {
			r.thread.isTraced = true
		}
	}
	for c := range a.Loaders.Classes {
		a.mark(c)
	}
	for _, r := range a.requests {
		if r.step != nil {
			r.thread.step = r.step
			r.step.markCallers()
		}
	}
	if changed = slices.DeleteFunc(slices.Clone(changed), func(r *request) bool { return !r.isStop() }); len(changed) > 0 {
		isChanged := map[*object.Method]bool{}
		a.Drop("a debugger's request", func(m *object.Method) bool {
			if _, isKnown := isChanged[m]; !isKnown {
				isChanged[m] = slices.ContainsFunc(changed, func(r *request) bool { return r.stopsIn(m) })
			}
			return isChanged[m]
		})
	}
	for _, t := range a.World.Threads() {
		if t.Current != 0 {
			a.setMode(t, a.debuggees[idOf(t.Current.In(t.Range()))])
		}
	}
}

// setMode has a thread report what the debuggee that it runs needs; that may be nil. It is for the thread itself, or a stopped world.
func (a *Agent) setMode(t *thread.Thread, d *debuggee) {
	mode := interp.Plain
	isStepped := d != nil && d.step != nil && d.unseen == 0
	switch {
	case d != nil && d.isTraced || isStepped && d.step.depth == stepInto:
		mode = interp.Stepping
	case isStepped || slices.ContainsFunc(a.stops, func(r *request) bool { return r.kind != exceptionThrown }):
		mode = interp.Watching
	}
	a.Interpreter.SetMode(t, mode)
	if isStepped || mode == interp.Stepping {
		for f := range frame.Walk(t.Range(), t.Anchor) {
			if f.Kind() == frame.Compiled {
				f.Redirect()
			}
		}
	}
}

// hasOtherCode reports whether a method has been replaced by one that does something else.
func hasOtherCode(m *object.Method) bool {
	if !m.IsObsolete() {
		return false
	}
	now := m.Current()
	was, is := m.Code(), now.Code()
	if len(was.Bytes) != len(is.Bytes) {
		return true
	}
	for old := range instructions(m) {
		in, err := bytecode.Decode(is.Bytes, old.BCI)
		switch {
		case err != nil || in.Op != old.Op || in.Next != old.Next:
			return true
		case !usesPool(in.Op):
			if string(was.Bytes[in.BCI:in.Next]) != string(is.Bytes[in.BCI:in.Next]) {
				return true
			}
		case meaningOf(m, old) != meaningOf(now, in):
			return true
		}
	}
	return false
}

func usesPool(op bytecode.Op) bool {
	return op == bytecode.Ldc || op == bytecode.Ldc2W || bytecode.Getstatic <= op && op <= bytecode.New || op == bytecode.Anewarray ||
		op == bytecode.Checkcast || op == bytecode.Instanceof || op == bytecode.Multianewarray
}

func meaningOf(m *object.Method, in bytecode.Instruction) string {
	return m.Pool().Meaning(m.Version().Attributes, classfile.Index(in.Index))
}
