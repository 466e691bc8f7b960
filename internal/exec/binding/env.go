// Package binding is what the Go implementation of a native method is written against.
//
// A native is a plain Go function whose first parameter is the calling thread's [Env]:
//
//	func Register(r *binding.Registry) {
//		c := r.Class("java/io/FileInputStream")
//		c.Bind("read0", "()I", binding.Func1(read0))
//	}
//
//	func read0(e *binding.Env, this object.Handle) (int32, error)
//
// An instance method takes its receiver next; a static one takes no class. Func adapts a function with a result and
// Proc one without, and the digit counts the parameters after the Env.
//
// A native runs with its thread in the running state. It may use raw references (object.Object, and the slices of
// object.Elements) until it next allocates, blocks or calls Java, and handles until it returns. Whatever can block,
// a system call included, goes inside [thread.Thread.Blocking], where the Java heap must not be touched. An exception
// is an error: see package throw.
package binding

import (
	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/javacalls"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Services are the parts of a VM.
type Services struct {
	Host     *host.Host
	Loaders  *loader.Registry
	Resolver *link.Resolver
	Calls    *javacalls.Calls
	Natives  *Registry
	Machine  Machine
	Settings *Settings

	// HostClass is who a caller-sensitive method sees calling it when the Go program does. It may be nil.
	HostClass *object.Class
}

// Env is one thread's view of its VM.
type Env struct {
	*thread.Thread
	*Services
}

// Caller identifies the thread to a call of the host that can wait.
func (e *Env) Caller() host.Caller {
	return host.Caller{Thread: fdtable.ThreadID(e.ID), Cancel: e.Cancelled()}
}

// AwaitExhaustion returns nil, unless a quota has been passed. Then it waits for the forced unwind, and returns that, so
// that Java cannot catch the failure and go on meanwhile.
func (e *Env) AwaitExhaustion() error {
	if !e.Host.Guard.IsExhausted() {
		return nil
	}
	e.Blocking(func() { <-e.Host.Descriptors.Stopped() })
	return e.Aborted()
}

// Processors is how many the VM may use now.
func (e *Env) Processors() (n int) {
	if e.Settings.FixedProcessors {
		return e.Settings.Processors
	}
	e.Blocking(func() { n = e.Host.Machine.Processors(e.Settings.Contained) })
	return n
}

// Class returns a class of the boot loader, initialized. It takes an internal name or an array descriptor.
func (e *Env) Class(name string) (*object.Class, error) {
	c, err := e.Loaders.LoadBoot(e.Thread, name)
	if err != nil {
		return nil, err
	}
	return c, e.Resolver.Initialize(e.Thread, c)
}

// New constructs an instance of a class of the boot loader.
func (e *Env) New(class, descriptor string, args ...object.Value) (object.Handle, error) {
	c, err := e.Class(class)
	if err != nil {
		return object.Handle{}, err
	}
	return e.Calls.Construct(e.Thread, c, descriptor, args...)
}

// Throw constructs an exception that needs more than a message, and returns it as an error.
func (e *Env) Throw(class, descriptor string, args ...object.Value) error {
	exception, err := e.New(class, descriptor, args...)
	if err != nil {
		return err
	}
	return &throw.Thrown{Exception: exception}
}

// CallStatic calls a static method of a class of the boot loader.
func (e *Env) CallStatic(class, name, descriptor string, args ...object.Value) (object.Value, error) {
	c, err := e.Class(class)
	if err != nil {
		return object.Value{}, err
	}
	return e.Calls.CallStatic(e.Thread, c, name, descriptor, args...)
}

// Call calls a method of an object.
func (e *Env) Call(receiver object.Handle, name, descriptor string, args ...object.Value) (object.Value, error) {
	if receiver.IsNull() {
		return object.Value{}, throw.Bare(throw.NullPointer)
	}
	return e.Calls.CallVirtual(e.Thread, receiver.Class(), name, descriptor, append([]object.Value{receiver.Value()}, args...)...)
}

// LoadModule adds a module of the JDK to a program that was started without it.
func (e *Env) LoadModule(name string) error {
	text, err := e.Keep(e.NewString(name))
	if err == nil {
		_, err = e.CallStatic("jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", text.Value())
	}
	return err
}

// RegisterFinalizer has an object finalized once it is unreachable.
func (e *Env) RegisterFinalizer(h object.Handle) error {
	if e.Settings.DisableFinalization {
		return nil
	}
	_, err := e.CallStatic("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", h.Value())
	return err
}

// NewArrayOf makes an array whose component is a class of the boot loader, with an element for each item.
func NewArrayOf[T any](e *Env, component string, items []T, element func(T) (object.Object, error)) (object.Object, error) {
	c, err := e.Loaders.LoadBoot(e.Thread, component)
	if err == nil {
		c, err = e.Loaders.ArrayOf(e.Thread, c)
	}
	if err != nil {
		return object.Object{}, err
	}
	array, err := e.Keep(e.NewArray(c, int32(len(items))))
	for i := 0; err == nil && i < len(items); i++ {
		height := e.Handles()
		var o object.Object
		if o, err = element(items[i]); err == nil {
			array.Get().SetElement(i, o)
			e.ReleaseHandles(height)
		}
	}
	return array.Get(), err
}

// NewStrings makes a String[].
func (e *Env) NewStrings(texts []string) (object.Object, error) {
	return NewArrayOf(e, "java/lang/String", texts, e.NewString)
}

// NewStringValues makes a String of each text, as arguments for a call.
func (e *Env) NewStringValues(texts ...string) ([]object.Value, error) {
	values := make([]object.Value, len(texts))
	for i, text := range texts {
		s, err := e.Keep(e.NewString(text))
		if err != nil {
			return nil, err
		}
		values[i] = s.Value()
	}
	return values, nil
}
