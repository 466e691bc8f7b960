package reflection

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindClass(r *binding.Registry) {
	c := r.Class(classClass)
	c.Setup("registerNatives")
	c.Bind("forName0", "("+aString+"ZLjava/lang/ClassLoader;"+aClass+")"+aClass, binding.Func4(forName))
	c.Bind("getPrimitiveClass", "("+aString+")"+aClass, binding.Func1(primitiveClass))
	c.Bind("isInstance", "("+anyObject+")Z", binding.Func2(func(_ *binding.Env, this, o object.Handle) (bool, error) {
		return o.Get().IsInstanceOf(this.Mirrored()), nil
	}))
	c.Bind("isAssignableFrom", "("+aClass+")Z", binding.Func2(isAssignableFrom))
	c.Bind("initClassName", "()"+aString, onClass(initClassName))
	c.Bind("getSuperclass", "()"+aClass, onClass(superclass))
	c.Bind("getInterfaces0", "()["+aClass, onClass(interfaces))
	c.Bind("getGenericSignature0", "()"+aString, onClass(func(e *binding.Env, c *object.Class) (object.Object, error) {
		p := partsOf(e, c.Version())
		return p.result(p.signature(c.Attributes))
	}))
	c.Bind("getRawAnnotations", "()[B", classAttribute(annotations))
	c.Bind("getRawTypeAnnotations", "()[B", classAttribute(typeAnnotations))
	c.Bind("desiredAssertionStatus0", "("+aClass+")Z", onClass(func(e *binding.Env, c *object.Class) (bool, error) {
		return hasFile(c) && assertionStatus(e.Settings, mutf8.ToUTF8(c.String()), c.DefiningLoader().IsBoot()), nil
	}))
	c.Bind("isRecord0", "()Z", classFact(func(c *object.Class) bool { return c.Is(object.IsRecord) }))
	c.Bind("isHidden", "()Z", classFact(func(c *object.Class) bool { return hasFile(c) && c.Is(object.Hidden) }))
	c.Bind("getClassFileVersion0", "()I", onClass(classFileVersion))
	c.Bind("getClassAccessFlagsRaw0", "()I", classFact(accessFlags))
	r.Class("jdk/internal/reflect/Reflection").Bind("getClassAccessFlags", "("+aClass+")I", classFact(accessFlags))

	c = r.Class("java/io/ObjectStreamClass")
	c.Setup("initNative")
	c.Bind("hasStaticInitializer", "("+aClass+")Z", onClass(func(e *binding.Env, c *object.Class) (bool, error) {
		// Programs see that computing a serialVersionUID initializes the class.
		return c.DeclaredMethod("<clinit>", "()V") != nil, e.Resolver.Initialize(e.Thread, c)
	}))
}

func forName(e *binding.Env, binaryName object.Handle, initialize bool, classLoader, _ object.Handle) (object.Object, error) {
	if binaryName.IsNull() {
		return object.Object{}, throw.Bare(throw.NullPointer)
	}
	if slices.Contains(binaryName.Get().Chars(), '/') {
		return object.Object{}, throw.New(throw.ClassNotFound, "%s", binaryName.Text())
	}
	var c *object.Class
	var err error
	name := InternalName(binaryName.Get())
	if classfile.ValidClassName(name) {
		c, err = e.Loaders.Find(e.Thread, e.Loaders.Of(classLoader.Get()), name)
	}
	switch {
	case c == nil && err == nil:
		err = throw.New(throw.ClassNotFound, "%s", mutf8.ToUTF8(name))
	case err == nil && initialize:
		err = e.Resolver.Initialize(e.Thread, c)
	}
	return mirrorOf(c, err)
}

func primitiveClass(e *binding.Env, name object.Handle) (object.Object, error) {
	wanted := name.Text()
	for i := range e.Globals.Classes.Primitives {
		if c := e.Globals.Classes.Primitives[i].Get(); c != nil && c.Name() == wanted {
			return c.Mirror().Get(), nil
		}
	}
	return object.Object{}, throw.New(throw.ClassNotFound, "%s", wanted)
}

func isAssignableFrom(_ *binding.Env, this, other object.Handle) (bool, error) {
	if other.IsNull() {
		return false, throw.Bare(throw.NullPointer)
	}
	return other.Mirrored().IsSubtypeOf(this.Mirrored()), nil
}

func initClassName(e *binding.Env, c *object.Class) (object.Object, error) {
	name, err := e.Intern(c.String())
	if err == nil {
		c.Mirror().Get().SetField(known.ClassName, name)
	}
	return name, err
}

func superclass(e *binding.Env, c *object.Class) (object.Object, error) {
	switch {
	case c.IsArray():
		return mirrorOf(e.Globals.Classes.Object.Get(), nil)
	case c.IsInterface():
		return object.Object{}, nil
	default:
		return mirrorOf(c.Super.Get(), nil)
	}
}

func interfaces(e *binding.Env, c *object.Class) (object.Object, error) {
	direct := c.Interfaces.Get()
	if c.IsArray() {
		direct = []arena.Ptr[object.Class]{e.Globals.Classes.Cloneable, e.Globals.Classes.Serializable}
	}
	return binding.NewArrayOf(e, classClass, direct, func(i arena.Ptr[object.Class]) (object.Object, error) {
		return mirrorOf(i.In(e.Range()), nil)
	})
}

func classAttribute(name string) binding.Function {
	return onClass(func(e *binding.Env, c *object.Class) (object.Object, error) {
		return rawAttribute(e, c.Version(), c.Attributes, name)
	})
}

func classFileVersion(e *binding.Env, c *object.Class) (int32, error) {
	if !hasFile(c) {
		return int32(e.Globals.JDK.Major()), nil
	}
	return int32(c.Minor)<<16 | int32(c.Major), nil
}

// accessFlags are those of the class file, where a nested class is public or not, and nothing else.
func accessFlags(c *object.Class) int32 { return int32(c.Flags) }

// assertionStatus applies -ea and -da: a flag for the class wins, then that for the innermost package around it.
func assertionStatus(s *binding.Settings, name string, system bool) bool {
	for isPackage := false; ; isPackage = true {
		for _, a := range slices.Backward(s.Assertions) {
			if a.Package == isPackage && a.Name == name {
				return a.Enabled
			}
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 && isPackage {
			break
		}
		name = name[:max(dot, 0)] // a class with no dot is in the unnamed package, which encloses no other
	}
	if system {
		return s.SystemAssertions
	}
	return s.UserAssertions
}
