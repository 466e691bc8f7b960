package lang

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// registerVector tells the Vector API that the VM uses no vector instructions, so that it runs its own Java loops.
func registerVector(r *binding.Registry) {
	const noLanes = -1
	c := r.Class("jdk/internal/vm/vector/VectorSupport")
	c.Bind("registerNatives", "()I", query(func(*binding.Env) int32 { return 0 })) // like any other, but for a result that nobody reads
	c.Bind("getMaxLaneCount", "(Ljava/lang/Class;)I", binding.Func1(func(*binding.Env, object.Handle) (int32, error) { return noLanes, nil }))
	c.Bind("getCPUFeatures", "()Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) { return e.Intern("") }))
}
