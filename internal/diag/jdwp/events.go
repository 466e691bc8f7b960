package jdwp

// What threads report, and how.

import (
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// event is something that has happened, with what filters ask of it.
type event struct {
	kind eventKind
	// write adds what follows the thread.
	write func(*writer)
	// automatic, if set, has the event reported with no request.
	automatic *request

	thread      *debuggee
	isOfVirtual bool
	at          frame.Activation
	class       *object.Class
	instance    object.Handle
	exception   *object.Class
	isCaught    bool
	field       *object.Field
	step        *step
}

// eventAt is an event whose data is its place, and then whatever more writes.
func eventAt(kind eventKind, at frame.Activation, more func(*writer)) *event {
	return &event{kind: kind, at: at, class: at.Method.Class(), write: func(w *writer) {
		if w.location(at); more != nil {
			more(w)
		}
	}}
}

func exitEvents(at frame.Activation, result value) []*event {
	return []*event{eventAt(methodExit, at, nil), eventAt(methodExitValue, at, func(w *writer) { w.value(result) })}
}

// compose matches events with requests. It returns no data if none is wanted. It needs a.mu, or a stopped world.
func (a *Agent) compose(javaThread object.Object, events []*event) (data []byte, strongest policy) {
	body, count := writer{ids: &a.ids}, 0
	add := func(e *event, r *request) {
		count, strongest = count+1, max(strongest, r.policy)
		body.byte(byte(e.kind))
		if body.int(int(r.id)); e.kind != classUnload && e.kind != vmDeath {
			body.object(javaThread)
		}
		if e.write != nil {
			e.write(&body)
		}
	}
	for _, e := range events {
		for _, r := range a.requests {
			if r.admits(e) {
				add(e, r)
			}
		}
		if e.automatic != nil {
			add(e, e.automatic)
		}
	}
	if count == 0 {
		return nil, suspendNone
	}
	if javaThread.IsNull() {
		strongest = suspendNone
	}
	var head writer
	head.byte(byte(strongest))
	head.int(count)
	return append(head.data, body.data...), strongest
}

// post reports events that happen together, and holds the thread if they suspend it. The debuggee is nil if the thread
// cannot be shown. The error is for the thread to throw.
func (a *Agent) post(t *thread.Thread, d *debuggee, free freedom, events ...*event) error {
	events = slices.DeleteFunc(events, func(e *event) bool { return !a.wants(e.kind) && e.automatic == nil })
	if len(events) == 0 || a.hasDied.Load() {
		return nil
	}
	wasMoved := routines.Of(t).HasMoved()
	if err := a.holdIfSuspended(t, free); err != nil || routines.Of(t).HasMoved() != wasMoved {
		return err
	}
	a.describeThread(t, d, events)
	var data []byte
	var strongest policy
	var hasExpired bool
	a.locked(func() {
		data, strongest = a.compose(a.current(t), events)
		hasExpired = slices.ContainsFunc(a.requests, func(r *request) bool { return r.isExpired })
		if data != nil && d != nil && events[0].kind != threadStart && events[0].kind != threadDeath {
			a.listIfVirtual(d, a.current(t))
		}
		if strongest != suspendNone {
			d.held = &hold{on: t, freedom: free, atEvent: true}
			a.change(map[policy]*debuggee{suspendThread: d}[strongest], 1)
		}
	})
	if hasExpired {
		a.removeRequests(t, func(r *request) bool { return r.isExpired })
	}
	if strongest == suspendAll {
		a.settle(t)
	}
	if l := a.link.Load(); l != nil && data != nil && l.report(data) {
		t.Blocking(l.awaitRoom)
	}
	if strongest == suspendNone {
		return nil
	}
	return a.stay(t, d)
}

func (a *Agent) describeThread(t *thread.Thread, d *debuggee, events []*event) {
	var needsInstance bool
	a.locked(func() {
		needsInstance = slices.ContainsFunc(a.requests, func(r *request) bool { return r.needsInstance })
	})
	for _, e := range events {
		e.thread, e.isOfVirtual = d, t.Current != t.Object
		if needsInstance && e.at.Method != nil && e.field == nil && !e.at.Method.IsStatic() {
			this, _ := routines.Of(t).ReadLocal(routines.Scope{Activation: e.at, Frame: t.LastFrame}, 0, classfile.Reference) // else no filter applies
			e.instance = this.Handle
		}
	}
}

func (a *Agent) announceStart(t *thread.Thread) error {
	d, start := a.self(t), &request{}
	if a.Suspend {
		start.policy = suspendAll
	}
	var data []byte
	a.locked(func() {
		if data, _ = a.compose(a.current(t), []*event{{kind: vmStart, automatic: start}}); a.Suspend {
			d.held = &hold{on: t, atEvent: true}
			a.change(nil, 1)
		}
	})
	if a.Suspend {
		a.settle(t)
	}
	if l := a.link.Load(); l != nil {
		l.report(data)
	}
	if close(a.started); a.Suspend {
		if err := a.stay(t, d); err != nil {
			return err
		}
	}
	return a.post(t, d, fixed, &event{kind: threadStart})
}

// listen hears the VM's events. Their listeners return no error: a thread that is aborted finds out again.
func (a *Agent) listen(events *thread.Events) {
	events.Defining.Add(func(_ *thread.Thread, c *object.Class) { a.mark(c) })
	events.Linked.Add(a.linked)
	events.Redefined.Add(a.redefined)
	events.Unloading.Add(a.unloading)
	events.Started.Add(a.threadStarted)
	events.Ending.Add(a.threadEnding)
	events.Pausing.Add(func(t *thread.Thread, p thread.Pause) { a.paused(t, p, false) })
	events.Paused.Add(func(t *thread.Thread, p thread.Pause) { a.paused(t, p, true) })
	events.Dying.Add(func(t *thread.Thread) {
		_ = a.post(t, a.self(t), fixed, &event{kind: vmDeath, automatic: &request{}})
		a.hasDied.Store(true)
	})
}

func (a *Agent) linked(t *thread.Thread, c *object.Class) {
	if a.wants(classPrepare) {
		_ = a.post(t, a.self(t), fixed, &event{kind: classPrepare, class: c, write: func(w *writer) {
			w.taggedClass(c)
			w.name(signatureOf(c))
			w.int(statusOf(c))
		}})
	}
}

// redefined keeps only the breakpoints whose code is the same. The world is stopped.
func (a *Agent) redefined([]*object.Class) {
	a.rewatch(a.takeRequests(func(r *request) bool { return r.at.Method != nil && hasOtherCode(r.at.Method) })...)
}

// unloading drops what refers to a loader's classes. The world is stopped.
func (a *Agent) unloading(l *object.Loader) {
	isGone := func(m *object.Member) bool { return m.Class().Loader.Get() == l }
	refersToIt := func(r *request) bool {
		return r.at.Method != nil && isGone(&r.at.Method.Member) || r.field != nil && isGone(&r.field.Member)
	}
	a.takeRequests(refersToIt)
	if a.stops = slices.DeleteFunc(a.stops, refersToIt); len(a.stops) == 0 {
		a.stops = nil
	}
	for _, r := range a.requests {
		if r.step != nil {
			r.step.callers = slices.DeleteFunc(r.step.callers, func(m *object.Method) bool { return isGone(&m.Member) })
		}
	}
	for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
		for array := c; array != nil; array = array.ArrayClass.Get() {
			delete(a.ids.classes, uint64(array.Serial))
		}
		if link := a.link.Load(); link != nil && c.State() != object.Loaded {
			if data, _ := a.compose(object.Object{}, []*event{{kind: classUnload, class: c, write: func(w *writer) { w.name(signatureOf(c)) }}}); data != nil {
				link.report(data)
			}
		}
	}
}

// listIfVirtual needs a.mu.
func (a *Agent) listIfVirtual(d *debuggee, javaThread object.Object) {
	if d.listed == nil && isVirtual(javaThread) {
		d.listed = a.ids.pin(javaThread)
	}
}

func (a *Agent) threadStarted(t *thread.Thread) {
	t.MaySuspend = false // its frames would move
	a.setMode(t, a.peek(t))
	if a.AllVirtualThreads && t.Current != t.Object {
		if d := a.self(t); d != nil {
			a.locked(func() { a.listIfVirtual(d, a.current(t)) })
		}
	}
	if a.wants(threadStart) {
		a.postIfShown(t, &event{kind: threadStart})
	}
	_ = a.holdIfSuspended(t, fixed)
}

func (a *Agent) postIfShown(t *thread.Thread, e *event) {
	if d := a.self(t); d != nil {
		_ = a.post(t, d, fixed, e)
	}
}

func (a *Agent) threadEnding(t *thread.Thread) {
	if a.wants(threadDeath) {
		a.postIfShown(t, &event{kind: threadDeath})
	}
	d := a.peek(t)
	if d == nil {
		return
	}
	a.removeRequests(t, func(r *request) bool { return r.thread == d && r.concernsCode() })
	a.locked(func() {
		for _, pinned := range []*entry{d.listed, d.thrown, d.throws} {
			if pinned != nil {
				a.ids.unpin(pinned)
			}
		}
		delete(a.debuggees, d.id)
	})
}

func (a *Agent) paused(t *thread.Thread, p thread.Pause, isOver bool) {
	kind := contendedEnter
	if p.Kind == thread.InWait {
		kind = monitorWait
	}
	if isOver {
		kind++
	}
	at := innermost(t)
	if p.Kind == thread.InPark || !a.wants(kind) || at.Method == nil {
		return
	}
	e := &event{kind: kind, at: at, class: at.Method.Class(), write: func(w *writer) {
		w.tagged(p.Object.Get())
		switch w.location(at); kind {
		case monitorWait:
			w.long(int64(p.Timeout % thread.Forever / time.Millisecond))
		case monitorWaited:
			w.bool(p.TimedOut)
		}
	}}
	if p.Kind == thread.InWait {
		e.class = p.Object.Class()
	}
	a.postIfShown(t, e)
}

// AtBytecode implements routines.Debugger. It lets a compiled frame become interpreted first.
func (a *Agent) AtBytecode(t *thread.Thread, _ bool) error {
	f := t.LastFrame()
	if f.Kind() != frame.Interpreted {
		return nil
	}
	d, at := a.self(t), frame.Activation{Method: f.Method(), BCI: f.BCI()}
	if d == nil {
		return nil
	}
	in, _ := bytecode.Decode(at.Method.Code().Bytes, at.BCI) // it has been translated
	isEntry, isRepeat := at.BCI == 0 && !hasJumped(d.last, at.Method), d.repeat == at
	d.last, d.repeat = at, frame.Activation{}
	var events []*event
	if s := d.step; s != nil && d.unseen == 0 && !isRepeat && s.isComplete(t, at) {
		events = append(events, eventAt(singleStep, at, nil))
		events[0].step = s
	}
	if !isRepeat && (events != nil || a.stopsAt(at.Method, in) || d.isTraced && (isEntry || isReturn(in.Op))) {
		if events = append(events, eventAt(breakpoint, at, nil)); isEntry {
			events = slices.Insert(events, 0, eventAt(methodEntry, at, nil))
		}
		if err := a.post(t, d, mayMove, events...); err != nil || routines.Of(t).HasMoved() {
			return err
		}
		if err := a.postEffect(t, d, at, in); err != nil || routines.Of(t).HasMoved() {
			return err
		}
	}
	if d.step != nil && d.unseen == 0 && isReturn(in.Op) {
		d.step.noteReturn(t)
	}
	return nil
}

// hasJumped reports whether the last bytecode was a branch in a method, so that its start is a loop's.
func hasJumped(last frame.Activation, m *object.Method) bool {
	if last.Method != m {
		return false
	}
	in, _ := bytecode.Decode(m.Code().Bytes, last.BCI) // it has run
	return slices.Contains(slices.Collect(in.Targets()), 0)
}

// operand reads a value whose last slot is so far from the top of the operand stack.
func operand(t *thread.Thread, depth int, kind classfile.Kind) value {
	switch f := t.LastFrame(); kind {
	case classfile.Void:
		return value{kind: kind}
	case classfile.Reference:
		return value{t.Handle(f.Handle(f.Peek(depth)).Get()).Value(), kind}
	default:
		return value{object.Value{Bits: *frame.At[uint64](f.Peek(depth))}, kind}
	}
}

// postEffect reports what an instruction is about to do.
func (a *Agent) postEffect(t *thread.Thread, d *debuggee, at frame.Activation, in bytecode.Instruction) error {
	if isReturn(in.Op) {
		return a.post(t, d, mayMove, exitEvents(at, operand(t, 0, at.Method.Kind))...)
	}
	if !isFieldAccess(in.Op) || !a.wants(fieldAccess) && !a.wants(fieldModification) {
		return nil
	}
	field, err := a.Resolver.ResolveField(t, at.Method.Version(), classfile.Index(in.Index))
	if err != nil || field.IsStatic() != (in.Op <= bytecode.Putstatic) {
		return t.Aborted() // the instruction will fail by itself
	}
	kind, depth := fieldAccess, 0
	var written value
	if isWrite(in.Op) {
		kind, written, depth = fieldModification, operand(t, 0, field.Kind), field.Kind.Slots()
	}
	var instance object.Handle
	if !field.IsStatic() {
		if instance = operand(t, depth, classfile.Reference).Handle; instance.IsNull() {
			return nil
		}
	}
	e := eventAt(kind, at, func(w *writer) {
		w.taggedClass(field.Class())
		w.id(fieldID(field))
		if w.tagged(instance.Get()); kind == fieldModification {
			w.value(written)
		}
	})
	e.field, e.instance = field, instance
	return a.post(t, d, mayMove, e)
}

const traceBits = 1<<methodEntry | 1<<methodExit | 1<<methodExitValue

// InRoutine implements routines.Debugger.
func (a *Agent) InRoutine(t *thread.Thread, routine masm.Routine) error {
	switch routine {
	case stubs.HotLoop:
		if a.wants(singleStep) && t.LastFrame().Method().Is(object.Watched) {
			if d := a.peek(t); d != nil && d.step != nil {
				return routines.ErrStayInterpreted
			}
		}
	case stubs.Resolve:
		if a.wants(singleStep) {
			a.hideSteps(t)
		}
	case stubs.CallNative:
		if m := t.LastFrame().Method(); a.wants(methodEntry) && !isTransition(m) {
			if d := a.self(t); d != nil {
				return a.post(t, d, mayThrow, eventAt(methodEntry, frame.Activation{Method: m}, nil))
			}
		}
	}
	return nil
}

// hideSteps keeps a step out of the loading and linking that an instruction causes, until showSteps at the same nesting.
func (a *Agent) hideSteps(t *thread.Thread) {
	if d := a.peek(t); d != nil && d.step != nil && d.unseen == 0 {
		d.unseen = t.Nesting
		a.setMode(t, d)
	}
}

func (a *Agent) showSteps(t *thread.Thread) {
	if d := a.peek(t); d != nil && d.unseen == t.Nesting {
		d.unseen = 0
		a.setMode(t, d)
	}
}

// AfterRoutine implements routines.Controller.
func (a *Agent) AfterRoutine(t *thread.Thread, routine masm.Routine, result object.Value, failed bool) error {
	f, free := t.LastFrame(), mayMove
	switch {
	case routine == stubs.Resolve:
		a.showSteps(t)
	case routine == stubs.Thaw:
		a.setMode(t, a.peek(t))
		free = fixed
	case routine == stubs.CallNative && f.Kind() == frame.Interpreted: // else it has yielded
		if err := a.afterNative(t, f.Method(), result, failed); err != nil {
			return err
		}
		free = mayThrow
	}
	return a.holdIfSuspended(t, free)
}

func (a *Agent) afterNative(t *thread.Thread, m *object.Method, result object.Value, failed bool) error {
	switch {
	case !m.Is(object.Watched) || !isTransition(m):
		if a.wanted.Load()&traceBits == 0 || failed {
			return nil
		}
		if d := a.self(t); d != nil {
			return a.post(t, d, mayThrow, exitEvents(frame.Activation{Method: m}, value{result, m.Kind})...)
		}
	case m.Name() == "notifyJvmtiStart" || m.Name() == "endFirstTransition":
		a.threadStarted(t)
	case m.Name() == "notifyJvmtiEnd" || m.Name() == "startFinalTransition":
		a.threadEnding(t)
	case a.wanted.Load()&(traceBits|singleStep.bit()) != 0:
		a.setMode(t, a.peek(t))
	}
	return nil
}

// Throwing implements routines.Controller. An exception that only passes through Go or compiled code is not thrown anew.
func (a *Agent) Throwing(t *thread.Thread, exception object.Handle) error {
	if !a.wants(exceptionThrown) {
		return nil
	}
	d, at := a.self(t), innermost(t)
	if d == nil {
		return nil
	}
	isAthrow := t.LastFrame().Kind() == frame.Interpreted && bytecode.Op(at.Method.Code().Bytes[at.BCI]) == bytecode.Athrow
	earlier := d.thrown
	if d.thrown = a.ids.pin(exception.Get()); earlier != nil && a.ids.unpin(earlier) == exception.Get().Ref() && !isAthrow {
		return nil
	}
	catcher := catcherOf(t, exception.Class())
	e := eventAt(exceptionThrown, at, func(w *writer) {
		w.tagged(exception.Get())
		w.location(catcher)
	})
	e.exception, e.isCaught = exception.Class(), catcher.Method != nil
	return a.post(t, d, mayMove, e)
}

// catcherOf finds the handler that will take an exception. It goes by names, and so loads no class.
func catcherOf(t *thread.Thread, exception *object.Class) frame.Activation {
	for a := range t.CurrentActivations {
		for _, h := range a.Method.Handlers.Get() {
			if h.Covers(a.BCI) && (h.Catch == 0 || isA(exception, "L"+a.Method.Pool().ClassName(h.Catch)+";")) {
				return frame.Activation{Method: a.Method, BCI: int(h.Target)}
			}
		}
	}
	return frame.Activation{}
}

// isA reports whether a class can be assigned to a type with that descriptor.
func isA(c *object.Class, descriptor string) bool {
	switch {
	case c.IsPrimitive():
		return c.Descriptor() == descriptor
	case descriptor[0] == '[':
		return c.IsArray() && isA(c.Component.Get(), descriptor[1:])
	default:
		return hasSupertype(c, func(super *object.Class) bool { return super.Descriptor() == descriptor })
	}
}
