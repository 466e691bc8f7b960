package reflection

// The JDK calls methods reflectively through method handles. It comes here before those work, and for native methods
// with variable arguments.

import (
	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindInvocation(r *binding.Registry) {
	r.Class("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor").
		Bind("invoke0", "(L"+methodClass+";"+anyObject+"["+anyObject+")"+anyObject, binding.Func3(invoke))
	r.Class("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor").
		Bind("newInstance0", "(L"+constructorClass+";["+anyObject+")"+anyObject, binding.Func2(newInstance))
}

func invoke(e *binding.Env, method, receiver, boxed object.Handle) (object.Object, error) {
	m := MethodOf(method.Get())
	if err := e.Resolver.Initialize(e.Thread, m.Class()); err != nil {
		return object.Object{}, err
	}
	var args []object.Value
	switch {
	case m.IsStatic():
	case receiver.IsNull():
		return object.Object{}, throw.Bare(throw.NullPointer)
	case !receiver.Get().IsInstanceOf(m.Class()):
		return object.Object{}, illegalArgument("object is not an instance of declaring class")
	default:
		args = append(args, receiver.Value())
	}
	args, err := appendArguments(e, args, method.Get(), boxed.Get())
	if err != nil {
		return object.Object{}, err
	}
	result, err := e.Calls.Invoke(e.Thread, m, args...)
	if err != nil {
		return object.Object{}, targetFailed(e, err)
	}
	return e.Resolver.Box(e.Thread, m.Kind, result)
}

func newInstance(e *binding.Env, constructor, boxed object.Handle) (object.Object, error) {
	m := MethodOf(constructor.Get())
	if err := e.Resolver.Initialize(e.Thread, m.Class()); err != nil {
		return object.Object{}, err
	}
	if m.Class().Flags.Has(classfile.Abstract) {
		return object.Object{}, throw.New("java/lang/InstantiationException", "%s", m.Class())
	}
	args, err := appendArguments(e, nil, constructor.Get(), boxed.Get())
	if err != nil {
		return object.Object{}, err
	}
	instance, err := e.Calls.ConstructWith(e.Thread, m, args...)
	if err != nil {
		return object.Object{}, targetFailed(e, err)
	}
	return instance.Get(), nil
}

// appendArguments checks and unboxes an Object[] of arguments, which may be null. It allocates nothing.
func appendArguments(e *binding.Env, args []object.Value, executable, boxed object.Object) ([]object.Value, error) {
	parameters := known.MethodParameterTypes
	if executable.Class().Name() == "java/lang/reflect/Constructor" {
		parameters = known.ConstructorParameterTypes
	}
	types := executable.Field(parameters)
	var given int32
	if !boxed.IsNull() {
		given = boxed.Length()
	}
	if given != types.Length() {
		return nil, illegalArgument("wrong number of arguments")
	}
	for i := range int(given) {
		switch wanted, arg := types.Element(i).Mirrored(), boxed.Element(i); {
		case wanted.IsPrimitive() && arg.IsNull():
			return nil, throw.Bare(throw.IllegalArgument)
		case wanted.IsPrimitive():
			v, kind := link.Unbox(arg)
			v, err := widen(v, kind, wanted.Kind)
			if err != nil {
				return nil, err
			}
			args = append(args, v)
		case arg.IsNull() || arg.IsInstanceOf(wanted):
			args = append(args, e.Handle(arg).Value())
		default:
			return nil, illegalArgument("argument type mismatch")
		}
	}
	return args, nil
}

// targetFailed wraps the exception of the called method.
func targetFailed(e *binding.Env, err error) error {
	exception := e.Calls.Exception(e.Thread, err)
	if exception.IsNull() {
		return err
	}
	return e.Throw("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", exception.Value())
}
