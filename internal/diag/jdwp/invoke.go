package jdwp

// Calling methods for the debugger. A thread that an event has suspended makes the call, and sends the reply. The agent
// answers other commands meanwhile, since the call may run into a breakpoint.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The options of a call.
const (
	singleThreaded = 1
	nonVirtual     = 2
)

type caller func(t *thread.Thread, args []object.Value, options int) (object.Value, error)

func (x *exchange) invokeStatic() {
	c, javaThread, m := x.class(), x.thread(), x.method()
	need(m.IsStatic() && m.Name() != "<clinit>" && (m.Class() == c || !m.Class().IsInterface()), invalidMethod)
	x.invoke(javaThread, m, nil, m.Kind, func(t *thread.Thread, args []object.Value, _ int) (object.Value, error) {
		return x.Calls.Invoke(t, m, args...)
	})
}

func (x *exchange) newInstance() {
	c, javaThread, m := x.class(), x.thread(), x.method()
	need(m.IsConstructor() && m.Class() == c && c.Shape != object.MirrorShape, invalidMethod)
	x.invoke(javaThread, m, nil, classfile.Reference, func(t *thread.Thread, args []object.Value, _ int) (object.Value, error) {
		made, err := x.Calls.ConstructWith(t, m, args...)
		return made.Value(), err
	})
}

func (x *exchange) invokeOnObject() {
	receiver, javaThread := x.object(), x.thread()
	m := x.classAndMethod()
	need(receiver.Get().IsInstanceOf(m.Class()) && m.Name()[0] != '<' && (!m.IsStatic() || !m.Class().IsInterface()), invalidMethod)
	var first []value
	if !m.IsStatic() {
		first = append(first, value{receiver.Value(), classfile.Reference})
	}
	x.invoke(javaThread, m, first, m.Kind, func(t *thread.Thread, args []object.Value, options int) (object.Value, error) {
		if options&nonVirtual != 0 && !m.IsStatic() {
			return x.Calls.Call(t, m, args...)
		}
		return x.Calls.Invoke(t, m, args...)
	})
}

func (x *exchange) invoke(javaThread object.Handle, m *object.Method, given []value, result classfile.Kind, call caller) {
	parameters := slices.Collect(classfile.Parameters(m.Descriptor()))
	need(x.in.count() == len(parameters), illegalArgument)
	for _, descriptor := range parameters {
		given = append(given, fit(x.value(), descriptor))
	}
	options, d := x.in.int(), x.debuggee(javaThread)
	var resumed *debuggee // nil for all
	if options&singleThreaded != 0 {
		resumed = d
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	h := d.held
	need(!d.isInvoking, alreadyInvoking)
	need(h != nil && h.atEvent && d.suspensions > 0, invalidThread)
	var pinned []*pinnedValue
	for _, v := range append(given, value{m.Class().Mirror().Value(), classfile.Reference}) { // the last keeps the method loaded
		pinned = append(pinned, x.pinValue(v))
	}
	d.isInvoking, x.isDeferred = true, true
	h.invocation = func(t *thread.Thread) error {
		defer t.ReleaseHandles(t.Handles())
		var args []object.Value
		for _, p := range pinned {
			args = append(args, x.unpinValue(t, p).Value)
		}
		v, err := x.unseenBySteps(t, d, func() (object.Value, error) { return call(t, args[:len(args)-1], options) })
		var exception object.Handle
		if err != nil {
			v, exception = object.Value{}, x.Calls.Exception(t, err)
		}
		x.finishInvocation(t, d, h, resumed, value{v, result}, exception)
		return t.Aborted()
	}
	x.change(resumed, -1)
}

func (a *Agent) unseenBySteps(t *thread.Thread, d *debuggee, call func() (object.Value, error)) (object.Value, error) {
	unseen, last, repeat := d.unseen, d.last, d.repeat
	d.unseen = -1
	a.setMode(t, d)
	defer func() {
		d.unseen, d.last, d.repeat = unseen, last, repeat
		a.setMode(t, d)
	}()
	return call()
}

// finishInvocation suspends again those whom the call had resumed, unless the debugger has left.
func (x *exchange) finishInvocation(t *thread.Thread, d *debuggee, h *hold, resumed *debuggee, result value, exception object.Handle) {
	isAwaited := false
	x.locked(func() {
		d.isInvoking, d.held = false, h
		if isAwaited = x.link.Load() == x.from; isAwaited {
			x.change(resumed, 1)
		}
	})
	if !isAwaited {
		return
	}
	if resumed == nil {
		x.settle(t)
	}
	x.out.value(result)
	x.out.tagged(exception.Get())
	x.from.reply(x.packetID, 0, x.out.data)
}
