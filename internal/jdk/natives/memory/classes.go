package memory

import (
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/jdk/natives/reflection"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// bindClasses binds the natives that tell layouts, or make classes and instances.
func bindClasses(c binding.Binder) {
	const class, field = "Ljava/lang/Class;", "Ljava/lang/reflect/Field;"
	c.Bind("objectFieldOffset0", "("+field+")J", fieldOffset(false))
	c.Bind("staticFieldOffset0", "("+field+")J", fieldOffset(true))
	c.Bind("staticFieldBase0", "("+field+")"+anyObject, binding.Func2(staticFieldBase))
	c.Bind("objectFieldOffset1", "("+class+"Ljava/lang/String;)J", binding.Func3(namedFieldOffset))
	c.Of(known.JDK26).Bind("knownObjectFieldOffset0", "("+class+"Ljava/lang/String;)J", binding.Func3(knownFieldOffset))
	c.Bind("arrayBaseOffset0", "("+class+")I", binding.Func2(func(_ *binding.Env, _, mirror object.Handle) (int32, error) {
		return object.ElementsOffset, checkArray(mirror.Mirrored())
	}))
	c.Bind("arrayIndexScale0", "("+class+")I", binding.Func2(func(_ *binding.Env, _, mirror object.Handle) (int32, error) {
		return 1 << mirror.Mirrored().ElementShift, checkArray(mirror.Mirrored())
	}))
	c.Bind("shouldBeInitialized0", "("+class+")Z", binding.Func2(func(_ *binding.Env, _, mirror object.Handle) (bool, error) {
		return mirror.Mirrored().State() != object.Initialized, nil
	}))
	c.Bind("ensureClassInitialized0", "("+class+")V", binding.Proc2(func(e *binding.Env, _, mirror object.Handle) error {
		return e.Resolver.Initialize(e.Thread, mirror.Mirrored())
	}))
	c.Bind("allocateInstance", "("+class+")"+anyObject, binding.Func2(allocateInstance))
	c.Bind("defineClass0", "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)"+class, binding.Func7(defineClass))
}

func fieldOffset(static bool) binding.Function {
	return binding.Func2(func(_ *binding.Env, _, field object.Handle) (int64, error) {
		f := reflection.FieldOf(field.Get())
		if f.IsStatic() != static {
			return 0, throw.Bare(throw.IllegalArgument)
		}
		return int64(f.Offset), nil
	})
}

func staticFieldBase(_ *binding.Env, _, field object.Handle) (object.Object, error) {
	f := reflection.FieldOf(field.Get())
	if !f.IsStatic() {
		return object.Object{}, throw.Bare(throw.IllegalArgument)
	}
	return f.Class().Mirror().Get(), nil
}

func namedFieldOffset(_ *binding.Env, _, mirror, name object.Handle) (int64, error) {
	f := mirror.Mirrored().DeclaredField(mutf8.Encode(name.Get().Chars()), "")
	if f == nil || f.Is(object.Injected) {
		return 0, throw.New(throw.Internal, "%s", name.Text())
	}
	return int64(f.Offset), nil
}

// knownFieldOffset leaves it to the JDK to throw.
func knownFieldOffset(_ *binding.Env, _, mirror, name object.Handle) (int64, error) {
	const notFound, isStatic = -1, -2
	switch f := mirror.Mirrored().DeclaredField(mutf8.Encode(name.Get().Chars()), ""); {
	case f == nil || f.Is(object.Injected):
		return notFound, nil
	case f.IsStatic():
		return isStatic, nil
	default:
		return int64(f.Offset), nil
	}
}

func checkArray(c *object.Class) error {
	if !c.IsArray() {
		return throw.New(throw.IllegalArgument, "%s is not an array class", c)
	}
	return nil
}

func allocateInstance(e *binding.Env, _, mirror object.Handle) (object.Object, error) {
	c := mirror.Mirrored()
	switch {
	case c == nil:
		return object.Object{}, throw.Bare(throw.NullPointer)
	case c.Shape == object.MirrorShape:
		return object.Object{}, throw.New("java/lang/IllegalAccessException", "%s", c)
	case c.IsPrimitive() || c.IsArray() || c.Flags.Has(classfile.Abstract):
		return object.Object{}, throw.New("java/lang/InstantiationException", "%s", c)
	}
	if err := e.Resolver.Initialize(e.Thread, c); err != nil {
		return object.Object{}, err
	}
	return e.NewInstance(c)
}

func defineClass(e *binding.Env, _, name, data object.Handle, offset, length int32, classLoader, domain object.Handle) (object.Object, error) {
	if data.IsNull() {
		return object.Object{}, throw.Bare(throw.NullPointer)
	}
	if size := data.Get().Length(); offset < 0 || length < 0 || offset > size-length {
		return object.Object{}, throw.New(throw.ArrayIndexOutOfBounds, "Array region %d..%d out of bounds for length %d", offset, int64(offset)+int64(length), size)
	}
	c, err := e.Loaders.Define(e.Thread, loader.Request{
		Loader:           e.Loaders.Of(classLoader.Get()),
		Name:             reflection.InternalName(name.Get()),
		Bytes:            object.Elements[byte](data.Get())[offset:][:length],
		Source:           "__JVM_DefineClass__",
		ProtectionDomain: domain,
	})
	if err != nil {
		return object.Object{}, err
	}
	return c.Mirror().Get(), nil
}
