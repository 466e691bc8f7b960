package reflection

import (
	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindCaller(r *binding.Registry) {
	r.Class("jdk/internal/reflect/Reflection").Bind("getCallerClass", "()"+aClass, binding.Func0(callerClass))
}

// callerClass is the HostClass, or else null, if Go called the method that asks.
func callerClass(e *binding.Env) (object.Object, error) {
	const asker = 1 // below it is getCallerClass itself
	depth, caller := 0, e.HostClass
	for a := range e.Activations() {
		if depth == asker && !a.Method.Is(object.CallerSensitive) {
			return object.Object{}, errNotSensitive()
		}
		if depth > asker && !link.PassesCallOn(a.Method) {
			caller = a.Method.Class()
			break
		}
		depth++
	}
	return mirrorOf(caller, nil)
}

func errNotSensitive() error {
	return throw.New(throw.Internal, "CallerSensitive annotation expected at frame 1")
}
