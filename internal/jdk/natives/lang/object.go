package lang

import (
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerObject(r *binding.Registry) {
	c := r.Class("java/lang/Object")
	c.Bind("getClass", "()Ljava/lang/Class;", binding.Func1(func(_ *binding.Env, this object.Handle) (object.Object, error) {
		return this.Class().Mirror().Get(), nil
	}))
	c.Bind("hashCode", "()I", binding.Func1(identityHash))
	c.Bind("clone", "()Ljava/lang/Object;", binding.Func1(clone))
	c.Bind("notify", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error { return e.Notify(this.Get(), false) }))
	c.Bind("notifyAll", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error { return e.Notify(this.Get(), true) }))
	c.Bind("wait0", "(J)V", binding.Proc2(wait))
}

func identityHash(e *binding.Env, h object.Handle) (int32, error) {
	if h.IsNull() {
		return 0, nil
	}
	return e.IdentityHash(h.Get()), nil
}

func clone(e *binding.Env, this object.Handle) (object.Object, error) {
	class, size := this.Class(), this.Get().Size()
	if !class.IsSubtypeOf(e.Globals.Classes.Cloneable.Get()) || class.Shape >= object.SoftReference {
		return object.Object{}, throw.New(throw.CloneNotSupported, "%s", class)
	}
	twin, err := e.Allocate(class, size)
	if err != nil {
		return twin, err
	}
	body := func(o object.Object) []byte { return unsafe.Slice((*byte)(o.At(0)), size)[object.HeaderSize:] }
	vmem.Copy(body(twin), body(this.Get()))
	if class.Shape != object.PrimitiveArray {
		twin.MarkCards(0, size)
	}
	if !class.Is(object.Finalizable) {
		return twin, nil
	}
	kept := e.Handle(twin)
	err = e.RegisterFinalizer(kept)
	return kept.Get(), err
}

func wait(e *binding.Env, this object.Handle, millis int64) error {
	if millis < 0 {
		return throw.New(throw.IllegalArgument, "timeout value is negative")
	}
	if continuation.Wait(e, this, millis) {
		return nil
	}
	timeout := thread.Forever
	if millis > 0 {
		timeout = time.Duration(min(millis, int64(thread.Forever/time.Millisecond))) * time.Millisecond
	}
	return e.Wait(this, timeout)
}
