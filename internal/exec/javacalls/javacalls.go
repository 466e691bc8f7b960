// Package javacalls is the only way from Go into Java.
//
// Each kind of call resolves its target through the link resolver, and all of them meet in [Calls.Call].
// An exception comes back as a *throw.Thrown, and a reference result as a new handle.
package javacalls

import (
	"fmt"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Calls makes a VM's calls into Java.
type Calls struct{ Resolver *link.Resolver }

func (c *Calls) resolve(t *thread.Thread, class *object.Class, name, descriptor string, static bool) (*object.Method, error) {
	m, err := c.Resolver.FindMethod(t, nil, class, name, descriptor)
	if err != nil {
		return nil, err
	}
	return m, link.CheckStatic(m, static)
}

// CallStatic initializes the class that declares a static method, and calls the method.
func (c *Calls) CallStatic(t *thread.Thread, class *object.Class, name, descriptor string, args ...object.Value) (object.Value, error) {
	m, err := c.resolve(t, class, name, descriptor, true)
	if err != nil {
		return object.Value{}, err
	}
	return c.Invoke(t, m, args...)
}

// CallVirtual calls the method that args[0] selects for a method of a class or an interface.
func (c *Calls) CallVirtual(t *thread.Thread, class *object.Class, name, descriptor string, args ...object.Value) (object.Value, error) {
	m, err := c.resolve(t, class, name, descriptor, false)
	if err != nil {
		return object.Value{}, err
	}
	return c.Invoke(t, m, args...)
}

// CallSpecial calls on args[0] the method that class declares or inherits, whatever overrides it.
func (c *Calls) CallSpecial(t *thread.Thread, class *object.Class, name, descriptor string, args ...object.Value) (object.Value, error) {
	m, err := c.resolve(t, class, name, descriptor, false)
	if err == nil {
		m, err = link.SelectSpecial(nil, class, m)
	}
	if err == nil && args[0].Handle.IsNull() {
		err = throw.Bare(throw.NullPointer)
	}
	if err != nil {
		return object.Value{}, err
	}
	return c.Call(t, m, args...)
}

// Construct makes an instance with the constructor of that descriptor.
func (c *Calls) Construct(t *thread.Thread, class *object.Class, descriptor string, args ...object.Value) (object.Handle, error) {
	m, err := c.resolve(t, class, "<init>", descriptor, false)
	if err != nil {
		return object.Handle{}, err
	}
	return c.ConstructWith(t, m, args...)
}

// ConstructWith is Construct for a constructor that is resolved already.
func (c *Calls) ConstructWith(t *thread.Thread, constructor *object.Method, args ...object.Value) (object.Handle, error) {
	class := constructor.Class()
	if class.Flags.Has(classfile.Abstract) {
		return object.Handle{}, throw.New("java/lang/InstantiationException", "%s", class)
	}
	if err := c.Resolver.Initialize(t, class); err != nil {
		return object.Handle{}, err
	}
	instance, err := t.Keep(t.NewInstance(class))
	if err == nil {
		_, err = c.Call(t, constructor, append([]object.Value{instance.Value()}, args...)...)
	}
	return instance, err
}

// Invoke calls a resolved method as invokestatic, invokevirtual or invokeinterface would.
func (c *Calls) Invoke(t *thread.Thread, m *object.Method, args ...object.Value) (_ object.Value, err error) {
	switch {
	case m.IsStatic():
		err = c.Resolver.Initialize(t, m.Class())
	case args[0].Handle.IsNull():
		err = throw.Bare(throw.NullPointer)
	default:
		m, err = c.Resolver.Select(args[0].Handle.Class(), m)
	}
	if err != nil {
		return object.Value{}, err
	}
	return c.Call(t, m, args...)
}

// yellowZoneMargin keeps the yellow zone open for the calls that handle the overflow, which start at its edge.
const yellowZoneMargin = 64 << 10

// Call runs exactly the method m, whose class must be initialized, or being so by t. A receiver is args[0].
func (c *Calls) Call(t *thread.Thread, m *object.Method, args ...object.Value) (object.Value, error) {
	return c.CallAt(t, m, 0, args...)
}

// CallAt is Call with a stub in place of the method's entry, unless that is zero.
func (c *Calls) CallAt(t *thread.Thread, m *object.Method, entry arena.Code, args ...object.Value) (object.Value, error) {
	wrapperAt := t.StackTop().Plus(-int(unsafe.Sizeof(frame.CallWrapper{})))
	parametersAt := wrapperAt.Plus(-int(m.ArgBytes))
	if t.Failures == 0 {
		t.RearmYellowZone(wrapperAt, yellowZoneMargin)
	}
	if !t.HasShadow(parametersAt.Plus(-int(m.ArgBytes))) || t.Nesting >= t.NestingLimit() {
		return object.Value{}, throw.Bare(throw.StackOverflow)
	}

	parameters := unsafe.Slice(frame.At[uint64](parametersAt), m.ArgSlots())[:0]
	for _, arg := range args {
		slot := arg.Bits | uint64(arg.Handle.Get().Ref())
		parameters = append(parameters, slot)
		if arg.Wide {
			parameters = append(parameters, slot)
		}
	}
	if len(parameters) != m.ArgSlots() {
		panic(fmt.Sprintf("javacalls: %d argument slots for %s", len(parameters), m))
	}

	wrapper := frame.At[frame.CallWrapper](wrapperAt)
	*wrapper = frame.CallWrapper{} // a literal with fields would be built aside and copied, which stalls the CPU
	wrapper.Thread, wrapper.Saved, wrapper.Handles, wrapper.Callee = frame.AddressOf(t.Block), t.Anchor, t.Handles(), arena.PtrTo(m)
	if !m.IsStatic() {
		wrapper.Receiver = object.Ref(parameters[0])
	}
	t.Anchor = frame.Anchor{}
	t.Nesting++
	switch {
	case entry != 0:
	case t.IsInterpreterOnly():
		entry = m.InterpreterEntry
	default:
		entry = m.LoadEntry()
	}
	stubs.Call(wrapper, &wrapper.Result, m.Kind, m, entry, parametersAt, len(parameters), t)
	return finish(t, m, wrapper)
}

// Continue goes on with a call that ended with thread.ErrSuspended, which is always a thread's first.
func (c *Calls) Continue(t *thread.Thread) (object.Value, error) {
	wrapper := frame.At[frame.CallWrapper](frame.AddressOf(t.Block).Plus(-int(unsafe.Sizeof(frame.CallWrapper{}))))
	stubs.Continue(t)
	return finish(t, wrapper.Callee.In(t.Range()), wrapper)
}

// finish closes the call wrapper of a call that has come back.
func finish(t *thread.Thread, m *object.Method, wrapper *frame.CallWrapper) (object.Value, error) {
	if t.Suspending {
		return object.Value{}, thread.ErrSuspended
	}
	t.Nesting--
	t.Anchor, t.Result = wrapper.Saved, 0

	exception := t.Pending
	t.Pending = 0
	switch {
	case exception == thread.Unwinding:
		return object.Value{}, t.Aborted()
	case exception != 0:
		return object.Value{}, &throw.Thrown{Exception: t.Handle(exception.In(t.Range()))}
	case m.Kind == classfile.Reference:
		return t.Handle(object.Ref(wrapper.Result).In(t.Range())).Value(), nil
	case m.Kind == classfile.Void:
		return object.Value{}, nil
	default:
		return object.Value{Bits: wrapper.Result, Wide: m.Kind.Slots() == 2}, nil
	}
}
