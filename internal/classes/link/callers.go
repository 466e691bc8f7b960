package link

import (
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// PassesCallOn reports whether m is machinery of reflection or of method handles, which never counts as a caller.
func PassesCallOn(m *object.Method) bool {
	c := m.Class()
	if m.Is(object.Polymorphic) {
		return true
	}
	if l := c.DefiningLoader(); !l.IsBoot() && !loader.IsOfReflection(l) {
		return false
	}
	if c.Name() == "java/lang/reflect/Method" && m.Name() == "invoke" || extends(c, "jdk/internal/reflect/MethodAccessorImpl") {
		return true
	}
	if m.Is(object.HiddenFrame) {
		for annotation := range m.Pool().AnnotationTypes(m.Attributes) {
			if annotation == "Ljava/lang/invoke/LambdaForm$Compiled;" {
				return true
			}
		}
	}
	return false
}

// extends reports whether c is the boot loader's class of that name, or a subclass.
func extends(c *object.Class, name string) bool {
	for c != nil && c.Name() != name {
		c = c.Super.Get()
	}
	return c != nil && c.DefiningLoader().IsBoot()
}
