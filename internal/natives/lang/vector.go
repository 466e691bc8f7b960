package lang

import (
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
)

// registerVector tells the Vector API that the VM uses no vector instructions, so that it runs its own Java loops.
func registerVector(r *native.Registry) {
	const noLanes = -1
	c := r.Class("jdk/internal/vm/vector/VectorSupport")
	c.Bind("registerNatives", "()I", query(func(*native.Env) int32 { return 0 })) // like any other, but for a result that nobody reads
	c.Bind("getMaxLaneCount", "(Ljava/lang/Class;)I", native.Func1(func(*native.Env, object.Handle) (int32, error) { return noLanes, nil }))
	c.Bind("getCPUFeatures", "()Ljava/lang/String;", native.Func0(func(e *native.Env) (object.Object, error) { return e.Intern("") }))
}
