package lang

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerReferences(r *binding.Registry) {
	for _, class := range []string{"java/lang/ref/Reference", "java/lang/ref/PhantomReference"} {
		c := r.Class(class)
		c.Bind("refersTo0", "(Ljava/lang/Object;)Z", binding.Func2(func(e *binding.Env, this, other object.Handle) (bool, error) {
			return *this.Get().Slot(e.Globals.Offsets.Referent) == other.Get().Ref(), nil
		}))
		c.Bind("clear0", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error {
			*this.Get().Slot(e.Globals.Offsets.Referent) = 0
			return nil
		}))
	}
	c := r.Class("java/lang/ref/Reference")
	c.Bind("get0", "()Ljava/lang/Object;", binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		return this.Get().Object(e.Globals.Offsets.Referent), nil
	}))
	c.Bind("getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;", query(func(e *binding.Env) object.Object {
		return e.Heap().TakePendingReferences()
	}))
	c.Bind("hasReferencePendingList", "()Z", query(func(e *binding.Env) bool { return e.Heap().HasPendingReferences() }))
	c.Bind("waitForReferencePendingList", "()V", binding.Proc0(func(e *binding.Env) error { return e.Machine.AwaitPendingReferences(e) }))

	c = r.Class("java/lang/ref/Finalizer")
	c.Bind("isFinalizationEnabled", "()Z", query(func(e *binding.Env) bool { return !e.Settings.DisableFinalization }))
	// The report feeds only JFR, and Bromo has no such event.
	c.Bind("reportComplete", "(Ljava/lang/Object;)V", binding.Proc1(func(*binding.Env, object.Handle) error { return nil }))
}
