package trace

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const elementClass = "java/lang/StackTraceElement"

// describe fills in a StackTraceElement.
func describe(e *binding.Env, element object.Handle, a frame.Activation) error {
	c := a.Method.Class()
	module := c.Module.Get()
	for _, text := range [...]struct {
		field known.Field
		value string
	}{
		{known.StackTraceElementDeclaringClass, c.String()},
		{known.StackTraceElementMethodName, a.Method.Name()},
		{known.StackTraceElementFileName, c.Pool().SourceFile(c.Attributes)},
		{known.StackTraceElementModuleName, module.Name.String()},
		{known.StackTraceElementModuleVersion, module.Version.String()},
	} {
		if text.value == "" {
			continue
		}
		s, err := e.Intern(text.value)
		if err != nil {
			return err
		}
		element.Get().SetField(text.field, s)
	}
	o := element.Get()
	o.SetField(known.StackTraceElementDeclaringClassObject, c.Mirror().Get())
	object.SetField(o, known.StackTraceElementLineNumber, int32(a.Method.Line(a.BCI)))
	if classLoader := c.DefiningLoader().Object().Get(); !classLoader.IsNull() {
		o.SetField(known.StackTraceElementClassLoaderName, classLoader.Field(known.ClassLoaderName))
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
