package lang

import (
	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// registerVector tells the Vector API how many lanes compiled code has. With none, it prefers the smallest vectors.
func registerVector(r *binding.Registry) {
	c := r.Class("jdk/internal/vm/vector/VectorSupport")
	c.Bind("registerNatives", "()I", query(func(*binding.Env) int32 { return 0 })) // like any other, but for a result that nobody reads
	c.Bind("getMaxLaneCount", "(Ljava/lang/Class;)I", binding.Func1(func(_ *binding.Env, element object.Handle) (int32, error) {
		if element.IsNull() || !element.Mirrored().IsPrimitive() || element.Mirrored().Kind.Size() == 0 || features.VectorBytes() == 0 {
			return -1, nil
		}
		return int32(features.VectorBytes() / element.Mirrored().Kind.Size()), nil
	}))
	c.Bind("getCPUFeatures", "()Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) { return e.Intern("") }))
}
