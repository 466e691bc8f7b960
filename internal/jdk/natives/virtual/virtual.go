// Package virtual binds the natives of continuations and of the virtual threads that run on them.
//
// Reaches: nothing.
//
// Reaches: nothing.
package virtual

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	continuationClass = "jdk/internal/vm/Continuation"
	threadClass       = "java/lang/VirtualThread"
)

// Register binds the natives.
func Register(r *binding.Registry) {
	r.Class("jdk/internal/vm/ContinuationSupport").Bind("isSupported0", "()Z", binding.Func0(func(e *binding.Env) (bool, error) {
		return e.Settings.Flags.IsOn("VMContinuations"), nil
	}))
	bindContinuation(r.Class(continuationClass))
	bindThread(r.Class(threadClass))
	r.Class("java/lang/Thread").Bind("setCurrentThread", "(Ljava/lang/Thread;)V", binding.Proc2(func(e *binding.Env, _, current object.Handle) error {
		e.Current = current.Get().Ref()
		return nil
	}))
}

func bindContinuation(c binding.Binder) {
	c.Bind("registerNatives", "()V", binding.Proc0(findClasses))
	c.Bind("enterSpecial", "(L"+continuationClass+";ZZ)V", binding.Proc3(continuation.Enter))
	c.Bind("doYield", "()I", binding.Func0(func(e *binding.Env) (int32, error) {
		pin, err := continuation.Yield(e)
		return int32(pin), err
	}))
	c.Bind("isPinned0", "(L"+continuationClass+"Scope;)I", binding.Func1(func(e *binding.Env, _ object.Handle) (int32, error) {
		if e.Mounted() == nil {
			return int32(thread.NotPinned), nil
		}
		return int32(e.Pinned()), nil
	}))
	c.Bind("pin", "()V", binding.Proc0(func(e *binding.Env) error {
		e.Pins++
		return nil
	}))
	c.Bind("unpin", "()V", binding.Proc0(func(e *binding.Env) error {
		if e.Pins > 0 {
			e.Pins--
		} else if e.Mounted() != nil {
			return throw.New("java/lang/IllegalStateException", "Not pinned")
		}
		return nil
	}))
}

func findClasses(e *binding.Env) error {
	chunk, err := e.Class("jdk/internal/vm/StackChunk")
	if err != nil {
		return err
	}
	roots, err := e.Loaders.ArrayOf(e.Thread, e.Globals.Classes.Object.Get())
	if err != nil {
		return err
	}
	found := &e.Globals.Continuations
	found.Enter = arena.PtrTo(e.LastFrame().Method().Class().DeclaredMethod("enter", "(L"+continuationClass+";Z)V"))
	found.Chunk, found.Roots = arena.PtrTo(chunk), arena.PtrTo(roots)
	return nil
}

func bindThread(c binding.Binder) {
	c.Bind("takeVirtualThreadListToUnblock", "()L"+threadClass+";", binding.Func0(func(e *binding.Env) (object.Object, error) {
		return e.TakeWoken()
	}))
	// A debugger hears of these calls as it does of any native's, and the flight recorder hears of pinned waits.
	c.Setup("registerNatives")
	ignoreObject := binding.Proc1(func(*binding.Env, object.Handle) error { return nil })
	c.Bind("notifyJvmtiStart", "()V", ignoreObject)
	c.Bind("notifyJvmtiEnd", "()V", ignoreObject)
	c.Bind("postPinnedEvent", "(Ljava/lang/String;)V", ignoreObject)
	ignoreBoth := binding.Proc2(func(*binding.Env, object.Handle, bool) error { return nil })
	c.Bind("notifyJvmtiMount", "(Z)V", ignoreBoth)
	c.Bind("notifyJvmtiUnmount", "(Z)V", ignoreBoth)
	c.Of(known.JDK21).Bind("notifyJvmtiHideFrames", "(Z)V", ignoreBoth)
	c.Of(known.JDK26).Bind("endFirstTransition", "()V", ignoreObject)
	c.Of(known.JDK26).Bind("startFinalTransition", "()V", ignoreObject)
	c.Of(known.JDK26).Bind("startTransition", "(Z)V", ignoreBoth)
	c.Of(known.JDK26).Bind("endTransition", "(Z)V", ignoreBoth)
	c.Bind("notifyJvmtiDisableSuspend", "(Z)V", binding.Proc1(func(*binding.Env, bool) error { return nil }))
}
