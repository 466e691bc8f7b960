package lang

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerThread(r *binding.Registry) {
	c := r.Class("java/lang/Thread")
	c.Setup("registerNatives", "clearInterruptEvent")
	c.Bind("currentThread", "()Ljava/lang/Thread;", query(func(e *binding.Env) object.Object { return e.Current.In(e.Range()) }))
	c.Bind("currentCarrierThread", "()Ljava/lang/Thread;", query(func(e *binding.Env) object.Object { return e.Self().Get() }))
	c.Bind("scopedValueCache", "()[Ljava/lang/Object;", query(func(e *binding.Env) object.Object { return e.ScopedValueCache.In(e.Range()) }))
	c.Bind("setScopedValueCache", "([Ljava/lang/Object;)V", binding.Proc1(func(e *binding.Env, cache object.Handle) error {
		e.ScopedValueCache = cache.Get().Ref()
		return nil
	}))
	// Being an argument of a real call is all that the object needs.
	c.Bind("ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", binding.Proc1(func(*binding.Env, object.Handle) error { return nil }))
	c.Bind("yield0", "()V", binding.Proc0(func(e *binding.Env) error {
		e.Blocking(runtime.Gosched)
		return nil
	}))
	c.Bind("sleepNanos0", "(J)V", binding.Proc1(func(e *binding.Env, nanos int64) error { return e.Sleep(time.Duration(nanos)) }))
	c.Bind("start0", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error { return e.Machine.StartThread(e, this) }))
	c.Bind("holdsLock", "(Ljava/lang/Object;)Z", binding.Func1(func(e *binding.Env, h object.Handle) (bool, error) {
		if h.IsNull() {
			return false, throw.Bare(throw.NullPointer)
		}
		return e.HoldsLock(h.Get()), nil
	}))
	c.Bind("getThreads", "()[Ljava/lang/Thread;", binding.Func0(platformThreads))
	c.Bind("interrupt0", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error {
		if t := e.World.Find(this.Get()); t != nil {
			t.Wake()
		}
		return nil
	}))
	// A goroutine has neither a priority nor a name, so the Java object is the only record of them.
	c.Bind("setPriority0", "(I)V", binding.Proc2(func(e *binding.Env, this object.Handle, priority int32) error {
		holder := this.Get().Object(e.Globals.Offsets.ThreadHolder)
		object.SetField(holder, known.FieldHolderPriority, priority)
		return nil
	}))
	c.Bind("setNativeName", "(Ljava/lang/String;)V", binding.Proc2(func(*binding.Env, object.Handle, object.Handle) error { return nil }))
	c.Bind("getNextThreadIdOffset", "()J", query(func(e *binding.Env) int64 {
		return e.Globals.AddressBias + arena.GlobalsStart + int64(unsafe.Offsetof(object.Globals{}.NextThreadID))
	}))
}

// IsVirtual reports whether a thread backs a virtual thread.
func IsVirtual(t *thread.Thread) bool {
	return t.Self().Class().Name() == "java/lang/ThreadBuilders$BoundVirtualThread"
}

func platformThreads(e *binding.Env) (object.Object, error) {
	var threads []object.Handle
	e.StopTheWorld(func() {
		for _, t := range e.World.Threads() {
			if !t.Self().IsNull() && e.World.Find(t.Self().Get()) == t && !IsVirtual(t) {
				threads = append(threads, e.Handle(t.Self().Get()))
			}
		}
	})
	return e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Thread.Get(), threads)
}
