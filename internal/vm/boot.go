package vm

import (
	"errors"
	"fmt"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Boot starts the JDK, or resumes that of a snapshot, on a new thread named main, in the calling goroutine, and then
// runs body on that thread. The error is body's, or says why the JDK did not start. It holds no handle.
func (vm *VM) Boot(body func(*binding.Env) error) error {
	start := vm.boot
	if vm.restored != nil {
		start, vm.resting = vm.resume, vm.world.Restore(vm.restored.Threads)
	}
	e, err := vm.attach(vm.Settings.StackSize, false)
	if err != nil {
		return err
	}
	return vm.live(e, false, func() error {
		if err := start(e); err != nil {
			if errors.Is(err, ErrBootLayer) || throw.IsUnwind(err) {
				return errors.Join(ErrBoot, err)
			}
			return fmt.Errorf("%w\n%s", ErrBoot, describe(e, err))
		}
		if vm.booted != nil {
			if err := vm.booted(vm, e); err != nil {
				return err
			}
		}
		if err := vm.startTools(e); err != nil {
			return err
		}
		return body(e)
	})
}

// ErrBoot starts the error of a JDK that did not start.
var ErrBoot = errors.New("Error occurred during initialization of VM") // java's own words

// ErrBootLayer says that the modules could not be resolved. The JDK has printed why.
var ErrBootLayer = errors.New("the boot layer could not be created")

func initialize(e *binding.Env, classes ...string) error {
	for _, name := range classes {
		if _, err := e.Class(name); err != nil {
			return err
		}
	}
	return nil
}

func (vm *VM) boot(e *binding.Env) error {
	phase := func(name, descriptor string, args ...object.Value) func() error {
		return func() error {
			status, err := e.CallStatic("java/lang/System", name, descriptor, args...)
			if status.Int() != 0 {
				return ErrBootLayer
			}
			return err
		}
	}
	for _, step := range []func() error{
		func() error { return initialize(e, "java/lang/String", "java/lang/System", "java/lang/Class") },
		func() error { return setUnsafeConstants(e) },
		func() error { return vm.makeMainThread(e) },
		func() error {
			return initialize(e, "java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer")
		},
		func() error { return prepareErrors(e) },
		phase("initPhase1", "()V"),
		func() error {
			return initialize(e, "java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives")
		},
		phase("initPhase2", "(ZZ)I", object.Bool(false), object.Bool(false)),
		phase("initPhase3", "()V"),
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// setUnsafeConstants overwrites the placeholders that the class's own initializer stores.
func setUnsafeConstants(e *binding.Env) error {
	c, err := e.Class("jdk/internal/misc/UnsafeConstants")
	if err == nil {
		object.SetStatic[int32](c, known.UnsafeConstantsAddressSize0, 8)
		object.SetStatic(c, known.UnsafeConstantsPageSize, int32(vmem.SystemPageSize()))
		object.SetStatic(c, known.UnsafeConstantsUnalignedAccess, true)
	}
	return err
}

func (vm *VM) makeMainThread(e *binding.Env) error {
	const group, firstFreeID = "java/lang/ThreadGroup", 4 // the JDK gives the main thread 3
	e.Globals.NextThreadID = firstFreeID
	system, err := e.New(group, "()V")
	if err != nil {
		return err
	}
	name, err := e.Keep(e.NewString("main"))
	if err != nil {
		return err
	}
	main, err := e.New(group, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", system.Value(), name.Value())
	if err != nil {
		return err
	}
	e.Globals.MainGroup = e.Heap().NewCell(vm.Loaders.Boot(), main.Get())
	return makeThreadObject(e, "main", false)
}

// prepareErrors makes the errors that must exist before there is no room to make them.
func prepareErrors(e *binding.Env) error {
	for _, spare := range []struct {
		cell *object.Cell
		err  *throw.Error
	}{
		{&e.Globals.OutOfMemory, throw.New(throw.OutOfMemory, "Java heap space")},
		{&e.Globals.StackOverflow, throw.Bare(throw.StackOverflow)},
	} {
		exception, err := e.Calls.NewException(e.Thread, spare.err)
		if err != nil {
			return err
		}
		*spare.cell = e.Heap().NewCell(e.Loaders.Boot(), exception.Get())
	}
	return nil
}

// Explain turns an exception into an error that holds no handle.
func Explain(e *binding.Env, err error) error {
	if _, thrown := errors.AsType[*throw.Thrown](err); !thrown {
		return err
	}
	return errors.New(describe(e, err))
}

// describe spells out an exception, its frames and its causes, without needing the JDK's streams.
func describe(e *binding.Env, err error) string {
	text := err.Error()
	thrown, ok := errors.AsType[*throw.Thrown](err)
	if !ok {
		return text
	}
	if trace, err := e.Call(thrown.Exception, "getStackTrace", "()[Ljava/lang/StackTraceElement;"); err == nil {
		for i := range int(trace.Handle.Get().Length()) {
			at := trace.Handle.Get().Element(i)
			text += fmt.Sprintf("\n\tat %s.%s(%s:%d)", at.Field(known.StackTraceElementDeclaringClass).Text(), at.Field(known.StackTraceElementMethodName).Text(),
				at.Field(known.StackTraceElementFileName).Text(), object.GetField[int32](at, known.StackTraceElementLineNumber))
		}
	}
	if cause, err := e.Call(thrown.Exception, "getCause", "()Ljava/lang/Throwable;"); err == nil && !cause.Handle.IsNull() {
		text += "\nCaused by: " + describe(e, &throw.Thrown{Exception: cause.Handle})
	}
	return text
}
