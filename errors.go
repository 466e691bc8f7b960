package bromo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	jvm "github.com/bromovm/bromo/internal/vm"
)

// ErrClosed is the error of a call on a VM that is closed.
var ErrClosed = errors.New("bromo: the VM is closed")

// ExitError says that Java code called System.exit or Runtime.halt. That VM has stopped, and all its calls return
// this error. It still needs [VM.Close].
type ExitError struct {
	Status int // the exit status
}

// Error gives the status.
func (e *ExitError) Error() string {
	return fmt.Sprintf("bromo: the VM exited with status %d", e.Status)
}

// Exception is a Java exception. All of it but Object outlives the VM.
//
// A Go function that Java calls can throw one of any class by returning an *Exception with just Class and Message.
type Exception struct {
	Class   string   // such as "java.io.IOException"
	Message string   // from getMessage
	Stack   []string // the frames, innermost first, such as "a.B.run(B.java:7)"
	Cause   error    // the *Exception from getCause, or the Go error that a bromo.GoException stands for, or nil
	Object  *Object  // the Throwable; nil if there was no room to make it
}

// Error gives the class and the message, as Java does.
func (e *Exception) Error() string {
	if e.Message == "" {
		return e.Class
	}
	return e.Class + ": " + e.Message
}

// Unwrap returns the cause.
func (e *Exception) Unwrap() error { return e.Cause }

// export turns an error into one that holds nothing of the VM's. Without a thread, it cannot make an exception's object.
func (vm *VM) export(t *thread, err error) error {
	switch err := err.(type) { //nolint:errorlint // what is wrapped has been exported
	case *throw.Unwind:
		if exit, ok := errors.AsType[*jvm.Exit](err); ok {
			return &ExitError{exit.Status}
		}
		if errors.Is(err, jvm.ErrClosed) {
			return ErrClosed
		}
		vm.pool.Taint()
		if cancelled, ok := errors.AsType[callpool.Cancelled](err); ok {
			return cancelled
		}
		return fmt.Errorf("bromo: %s", err.Error())
	case *throw.Error:
		if t != nil {
			if exception := t.Calls.Exception(t.Thread, err); !exception.IsNull() {
				return vm.export(t, &throw.Thrown{Exception: exception})
			}
			if unwind := t.Aborted(); unwind != nil {
				return vm.export(t, unwind)
			}
		}
		return &Exception{Class: strings.Clone(strings.ReplaceAll(err.Class, "/", ".")), Message: strings.Clone(err.Message)}
	case *throw.Thrown:
		if known := vm.rethrown.Swap(nil); known != nil && known.Object.root.Get(t.Range()).Ref() == err.Exception.Get().Ref() {
			return known
		}
		if throw.Is(err, throw.OutOfMemory) {
			vm.outOfMemory.Store(true)
		}
		exception := vm.describe(t, err.Exception, nil)
		if unwind := t.Aborted(); unwind != nil {
			return vm.export(t, unwind)
		}
		return exception
	}
	return err
}

// describe copies an exception and its causes. What cannot be had, as when the heap is full, is left out.
func (vm *VM) describe(t *thread, h object.Handle, effects []object.Handle) *Exception {
	const maxCauses = 100
	e := &Exception{Class: h.Class().String(), Message: (&throw.Thrown{Exception: h}).Message(), Object: vm.newObject(h.Get())}
	if message, err := t.Call(h, "getMessage", "()Ljava/lang/String;"); err == nil {
		e.Message = message.Handle.Text()
	}
	if trace, err := t.Call(h, "getStackTrace", "()[Ljava/lang/StackTraceElement;"); err == nil && !trace.Handle.IsNull() {
		for i := range int(trace.Handle.Get().Length()) {
			if element := trace.Handle.Get().Element(i); !element.IsNull() {
				e.Stack = append(e.Stack, describeFrame(element))
			}
		}
	}
	if h.Class() == vm.peers.exception {
		e.Cause, _ = vm.peers.of(h.Get()).(error)
		return e
	}
	effects = append(effects, h)
	cause, err := t.Call(h, "getCause", "()Ljava/lang/Throwable;")
	if err == nil && !cause.Handle.IsNull() && len(effects) < maxCauses &&
		!slices.ContainsFunc(effects, func(seen object.Handle) bool { return seen.Get() == cause.Handle.Get() }) {
		e.Cause = vm.describe(t, cause.Handle, effects)
	}
	return e
}

func describeFrame(element object.Object) string {
	const nativeLine = -2
	field := func(name string) binding.Field {
		return binding.Field{Class: "java/lang/StackTraceElement", Name: name}
	}
	place := field("fileName").Object(element).Text()
	switch line := binding.Get[int32](element, field("lineNumber")); {
	case line == nativeLine:
		place = "Native Method"
	case place == "":
		place = "Unknown Source"
	case line >= 0:
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return field("declaringClass").Object(element).Text() + "." + field("methodName").Object(element).Text() + "(" + place + ")"
}

// throw turns the error of Go code that Java called into the exception for Java to see.
func (vm *VM) throw(t *thread, failure error) error {
	e, _ := failure.(*Exception) //nolint:errorlint // a wrapped one is the cause of a GoException
	if e != nil && e.Object != nil {
		if h, err := vm.handle(t, e.Object); err == nil && h.Get().IsInstanceOf(t.Globals.Classes.Throwable.Get()) {
			vm.rethrown.Store(e)
			return &throw.Thrown{Exception: h}
		}
	}
	if e != nil {
		if thrown := vm.newException(t, e); thrown != nil {
			return thrown
		}
	}
	var cause object.Handle
	if wrapped, ok := errors.AsType[*Exception](failure); ok && wrapped != nil && wrapped.Object != nil {
		if h, err := vm.handle(t, wrapped.Object); err == nil && h.Get().IsInstanceOf(t.Globals.Classes.Throwable.Get()) {
			cause = h
		}
	}
	message, err := t.Keep(t.NewString(fmt.Sprint(failure)))
	if err != nil {
		return err
	}
	exception, err := vm.newPeer(t, vm.peers.exception, failure)
	if err == nil {
		_, err = t.Calls.CallSpecial(t.Thread, vm.peers.exception.Super.Get(), "<init>", "(Ljava/lang/String;Ljava/lang/Throwable;)V",
			exception.Value(), message.Value(), cause.Value())
	}
	if err != nil {
		return err
	}
	return &throw.Thrown{Exception: exception}
}

// newException constructs the exception that e names, or returns nil if there is no such thing.
func (vm *VM) newException(t *thread, e *Exception) error {
	class, err := vm.findClass(t, e.Class)
	if err != nil || !class.IsSubtypeOf(t.Globals.Classes.Throwable.Get()) {
		return nil
	}
	message, err := t.Keep(t.NewString(e.Message))
	if err != nil {
		return err
	}
	exception, err := t.Calls.Construct(t.Thread, class, "(Ljava/lang/String;)V", message.Value())
	if err != nil {
		return nil
	}
	return &throw.Thrown{Exception: exception}
}
