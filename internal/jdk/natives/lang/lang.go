// Package lang implements the natives of java.lang's core classes, of java.lang.ref, and of the JDK's view of the VM.
//
// Reaches: Machine.
package lang

import (
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerObject(r)
	registerSystem(r)
	registerThread(r)
	registerReferences(r)
	registerVM(r)
	registerSignals(r)
	registerVector(r)
	registerJDK21(r)

	r.Class("java/lang/String").Bind("intern", "()Ljava/lang/String;", binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		return e.Heap().Intern(this.Get()), nil
	}))
	c := r.Class("java/lang/Float")
	c.Bind("floatToRawIntBits", "(F)I", pure(func(f float32) int32 { return int32(math.Float32bits(f)) }))
	c.Bind("intBitsToFloat", "(I)F", pure(func(bits int32) float32 { return math.Float32frombits(uint32(bits)) }))
	c = r.Class("java/lang/Double")
	c.Bind("doubleToRawLongBits", "(D)J", pure(func(f float64) int64 { return int64(math.Float64bits(f)) }))
	c.Bind("longBitsToDouble", "(J)D", pure(func(bits int64) float64 { return math.Float64frombits(uint64(bits)) }))
}

func pure[P, R object.Primitive](f func(P) R) binding.Function {
	return binding.Func1(func(_ *binding.Env, p P) (R, error) { return f(p), nil })
}

// query adapts a static native that takes nothing and cannot fail.
func query[R binding.Result](f func(*binding.Env) R) binding.Function {
	return binding.Func0(func(e *binding.Env) (R, error) { return f(e), nil })
}

// absent answers false about a feature that Bromo does not have.
func absent() binding.Function { return query(func(*binding.Env) bool { return false }) }
