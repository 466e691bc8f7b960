// Package lang implements the natives of java.lang's core classes, of java.lang.ref, and of the JDK's view of the VM.
package lang

import (
	"math"

	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
)

// Register binds the package's natives.
func Register(r *native.Registry) {
	registerObject(r)
	registerSystem(r)
	registerThread(r)
	registerReferences(r)
	registerVM(r)
	registerSignals(r)
	registerVector(r)

	r.Class("java/lang/String").Bind("intern", "()Ljava/lang/String;", native.Func1(func(e *native.Env, this object.Handle) (object.Object, error) {
		return e.Heap().Intern(this.Get()), nil
	}))
	c := r.Class("java/lang/Float")
	c.Bind("floatToRawIntBits", "(F)I", pure(func(f float32) int32 { return int32(math.Float32bits(f)) }))
	c.Bind("intBitsToFloat", "(I)F", pure(func(bits int32) float32 { return math.Float32frombits(uint32(bits)) }))
	c = r.Class("java/lang/Double")
	c.Bind("doubleToRawLongBits", "(D)J", pure(func(f float64) int64 { return int64(math.Float64bits(f)) }))
	c.Bind("longBitsToDouble", "(J)D", pure(func(bits int64) float64 { return math.Float64frombits(uint64(bits)) }))
}

func pure[P, R object.Primitive](f func(P) R) native.Function {
	return native.Func1(func(_ *native.Env, p P) (R, error) { return f(p), nil })
}

// query adapts a static native that takes nothing and cannot fail.
func query[R native.Result](f func(*native.Env) R) native.Function {
	return native.Func0(func(e *native.Env) (R, error) { return f(e), nil })
}

// absent answers false about a feature that Bromo does not have.
func absent() native.Function { return query(func(*native.Env) bool { return false }) }
