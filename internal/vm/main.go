package vm

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// ErrNoMain says that a class cannot be run.
var ErrNoMain = errors.New("no main method")

// CallMain calls the form of main that the JDK chooses (JLS 12.1.4).
func CallMain(e *binding.Env, class *object.Class, arguments []string) error {
	main, err := e.CallStatic(e.Globals.JDK.MainFinder(), "findMainMethod", "(Ljava/lang/Class;)Ljava/lang/reflect/Method;", class.Mirror().Value())
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok && thrown.Exception.Class().Name() == "java/lang/NoSuchMethodException" {
		return ErrNoMain // as JDK 21 says it
	}
	if err != nil {
		return err
	}
	if main.Handle.IsNull() {
		return ErrNoMain
	}
	descriptor, args := "()V", []object.Value(nil)
	if main.Handle.Get().Field(known.MethodParameterTypes).Length() > 0 {
		array, err := e.Keep(e.NewStrings(arguments))
		if err != nil {
			return err
		}
		descriptor, args = "([Ljava/lang/String;)V", append(args, array.Value())
	}
	if classfile.Flags(object.GetField[int32](main.Handle.Get(), known.MethodModifiers)).Has(classfile.Static) {
		if err = e.Resolver.Initialize(e.Thread, class); err == nil {
			_, err = e.Calls.CallStatic(e.Thread, class, "main", descriptor, args...)
		}
		return err
	}
	instance, err := e.Calls.Construct(e.Thread, class, "()V")
	if err == nil {
		_, err = e.Call(instance, "main", descriptor, args...)
	}
	return err
}
