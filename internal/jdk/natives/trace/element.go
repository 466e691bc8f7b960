package trace

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const elementClass = "java/lang/StackTraceElement"

func elementField(name string) binding.Field { return binding.Field{Class: elementClass, Name: name} }

// describe fills in a StackTraceElement.
func describe(e *binding.Env, element object.Handle, a frame.Activation) error {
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
	binding.Set(o, elementField("lineNumber"), int32(a.Method.Line(a.BCI)))
	if classLoader := c.DefiningLoader().Object().Get(); !classLoader.IsNull() {
		elementField("classLoaderName").SetObject(o, binding.Field{Class: "java/lang/ClassLoader", Name: "name"}.Object(classLoader))
	}
	return nil
}

// NewElements makes the StackTraceElement[] of a stack.
func NewElements(e *binding.Env, stack []frame.Activation) (object.Object, error) {
	class, err := e.Class(elementClass)
	if err != nil {
		return object.Object{}, err
	}
	return binding.NewArrayOf(e, elementClass, stack, func(a frame.Activation) (object.Object, error) {
		element, err := e.Keep(e.NewInstance(class))
		if err == nil {
			err = describe(e, element, a)
		}
		return element.Get(), err
	})
}
