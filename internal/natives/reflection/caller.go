package reflection

import (
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/throw"
)

func bindCaller(r *native.Registry) {
	r.Class("jdk/internal/reflect/Reflection").Bind("getCallerClass", "()"+aClass, native.Func0(callerClass))
}

// callerClass is the HostClass, or else null, if Go called the method that asks.
func callerClass(e *native.Env) (object.Object, error) {
	const asker = 1 // below it is getCallerClass itself
	depth := 0
	for a := range e.Activations() {
		switch m := a.Method; {
		case depth == asker && !m.Is(object.CallerSensitive):
			return object.Object{}, throw.New(throw.Internal, "CallerSensitive annotation expected at frame %d", depth)
		case depth > asker && !PassesCallOn(m):
			return m.Class().Mirror().Get(), nil
		}
		depth++
	}
	if e.HostClass != nil {
		return e.HostClass.Mirror().Get(), nil
	}
	return object.Object{}, nil
}

// PassesCallOn reports whether m is machinery of reflection or of method handles, which never counts as a caller.
func PassesCallOn(m *object.Method) bool {
	c := m.Class()
	if m.Is(object.Polymorphic) {
		return true
	}
	if !c.DefiningLoader().IsBoot() {
		return false
	}
	if c.Name() == methodClass && m.Name() == "invoke" || Extends(c, "jdk/internal/reflect/MethodAccessorImpl") {
		return true
	}
	if m.Is(object.HiddenFrame) {
		for annotation := range c.Pool().AnnotationTypes(m.Attributes) {
			if annotation == "Ljava/lang/invoke/LambdaForm$Compiled;" {
				return true
			}
		}
	}
	return false
}

// Extends reports whether c is the boot loader's class of that name, or a subclass.
func Extends(c *object.Class, name string) bool {
	for c != nil && c.Name() != name {
		c = c.Super.Get()
	}
	return c != nil && c.DefiningLoader().IsBoot()
}
