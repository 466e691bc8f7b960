package trace

import (
	"github.com/bromovm/bromo/internal/frame"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
)

const elementClass = "java/lang/StackTraceElement"

func elementField(name string) native.Field { return native.Field{Class: elementClass, Name: name} }

// describe fills in a StackTraceElement.
func describe(e *native.Env, element object.Handle, a frame.Activation) error {
	c := a.Method.Class()
	module := c.Module.Get()
	for _, text := range [...]struct{ field, value string }{
		{"declaringClass", c.String()},
		{"methodName", a.Method.Name()},
		{"fileName", c.Pool().SourceFile(c.Attributes)},
		{"moduleName", module.Name.String()},
		{"moduleVersion", module.Version.String()},
	} {
		if text.value == "" {
			continue
		}
		s, err := e.Intern(text.value)
		if err != nil {
			return err
		}
		elementField(text.field).SetObject(element.Get(), s)
	}
	o := element.Get()
	elementField("declaringClassObject").SetObject(o, c.Mirror().Get())
	native.Set(o, elementField("lineNumber"), int32(a.Method.Line(a.BCI)))
	if classLoader := c.DefiningLoader().Object().Get(); !classLoader.IsNull() {
		elementField("classLoaderName").SetObject(o, native.Field{Class: "java/lang/ClassLoader", Name: "name"}.Object(classLoader))
	}
	return nil
}

// NewElements makes the StackTraceElement[] of a stack.
func NewElements(e *native.Env, stack []frame.Activation) (object.Object, error) {
	class, err := e.Class(elementClass)
	if err != nil {
		return object.Object{}, err
	}
	return native.NewArrayOf(e, elementClass, stack, func(a frame.Activation) (object.Object, error) {
		element, err := e.Keep(e.NewInstance(class))
		if err == nil {
			err = describe(e, element, a)
		}
		return element.Get(), err
	})
}
