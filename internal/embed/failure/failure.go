// Package failure turns what ends a call into the errors that programs know: Java's exceptions, its exit, and the closing
// of the VM. They hold nothing of the VM's memory.
package failure

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// Exception is a Java exception.
type Exception struct {
	Class, Message string
	Stack          []string
	Cause          error
	Object         *value.Object
}

// Public makes and opens the error types of the API.
type Public interface {
	Exception(Exception) error
	// Open looks at the error itself, and not at those that it wraps.
	Open(error) (Exception, bool)
	Exit(status int) error
	Closed() error
	Quota(*sandbox.Exceeded) error
}

// Exporter serves one VM.
type Exporter struct {
	Public
	Machine *vm.VM
	Space   *value.Space
	// GoError returns the error that an exception stands for, if it is a bromo.GoException, and else nil.
	GoError func(object.Object) error

	rethrown    atomic.Pointer[rethrown]
	outOfMemory atomic.Bool
}

// rethrown is the last error that a callback passed on, so that it is not described anew at each level.
type rethrown struct {
	err    error
	object *value.Object
}

// Rethrow notes that an error of Export's is going back into Java as its object.
func (x *Exporter) Rethrow(err error, o *value.Object) { x.rethrown.Store(&rethrown{err, o}) }

// RanOutOfMemory reports whether a call has ended with an OutOfMemoryError.
func (x *Exporter) RanOutOfMemory() bool { return x.outOfMemory.Load() }

// Export converts an error. Without a thread, it cannot make an exception's object.
func (x *Exporter) Export(t *value.Thread, err error) error {
	switch err := err.(type) { //nolint:errorlint // what is wrapped has been exported
	case *vm.Exit:
		return x.Exit(err.Status)
	case *sandbox.Exceeded:
		return x.Quota(err)
	case *throw.Unwind:
		return x.unwound(err.Cause)
	case *throw.Error:
		return x.described(t, err)
	case *throw.Thrown:
		return x.thrown(t, err)
	}
	if errors.Is(err, vm.ErrClosed) {
		return x.Closed()
	}
	return err
}

func (x *Exporter) unwound(cause error) error {
	if exceeded, ok := errors.AsType[*sandbox.Exceeded](cause); ok {
		return x.Quota(exceeded)
	}
	if _, exited := errors.AsType[*vm.Exit](cause); exited || errors.Is(cause, vm.ErrClosed) {
		return x.Export(nil, cause)
	}
	x.Machine.Taint()
	if cancelled, ok := errors.AsType[callpool.Cancelled](cause); ok {
		return cancelled
	}
	return fmt.Errorf("bromo: %s", cause.Error())
}

func (x *Exporter) described(t *value.Thread, err *throw.Error) error {
	if t != nil {
		if exception := t.Calls.Exception(t.Thread, err); !exception.IsNull() {
			return x.thrown(t, &throw.Thrown{Exception: exception})
		}
		if unwind := t.Aborted(); unwind != nil {
			return x.Export(t, unwind)
		}
	}
	return x.Exception(Exception{Class: strings.Clone(strings.ReplaceAll(err.Class, "/", ".")), Message: strings.Clone(err.Message)})
}

func (x *Exporter) thrown(t *value.Thread, err *throw.Thrown) error {
	if known := x.rethrown.Swap(nil); known != nil {
		if o, _ := x.Space.Peek(t, known.object); o == err.Exception.Get() {
			return known.err
		}
	}
	if throw.Is(err, throw.OutOfMemory) {
		x.outOfMemory.Store(true)
	}
	exception := x.describe(t, err.Exception, nil)
	if unwind := t.Aborted(); unwind != nil {
		return x.Export(t, unwind)
	}
	return exception
}

// describe copies an exception and its causes. What cannot be had, as when the heap is full, is left out.
func (x *Exporter) describe(t *value.Thread, h object.Handle, effects []object.Handle) error {
	const maxCauses = 100
	e := Exception{Class: h.Class().String(), Message: (&throw.Thrown{Exception: h}).Message(), Object: x.Space.NewObject(h.Get())}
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
	if goError := x.GoError(h.Get()); goError != nil {
		e.Cause = goError
		return x.Exception(e)
	}
	effects = append(effects, h)
	cause, err := t.Call(h, "getCause", "()Ljava/lang/Throwable;")
	isSeen := func(effect object.Handle) bool { return effect.Get() == cause.Handle.Get() }
	if err == nil && !cause.Handle.IsNull() && len(effects) < maxCauses && !slices.ContainsFunc(effects, isSeen) {
		e.Cause = x.describe(t, cause.Handle, effects)
	}
	return x.Exception(e)
}

func describeFrame(element object.Object) string {
	const nativeLine = -2
	place := element.Field(known.StackTraceElementFileName).Text()
	switch line := object.GetField[int32](element, known.StackTraceElementLineNumber); {
	case line == nativeLine:
		place = "Native Method"
	case place == "":
		place = "Unknown Source"
	case line >= 0:
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return element.Field(known.StackTraceElementDeclaringClass).Text() + "." + element.Field(known.StackTraceElementMethodName).Text() + "(" + place + ")"
}
