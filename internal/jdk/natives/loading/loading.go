// Package loading implements the natives of class loaders, modules and native libraries.
//
// Reaches: Files, Memory.
package loading

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/jdk/natives/ffi"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Register binds the package's natives.
func Register(r *binding.Registry, bridge *ffi.Bridge) {
	const domain, class = "Ljava/security/ProtectionDomain;", "Ljava/lang/Class;"
	c := r.Class("java/lang/ClassLoader")
	c.Setup("registerNatives")
	c.Bind("defineClass0", "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BII"+domain+"ZILjava/lang/Object;)"+class, binding.Func10(defineForLookup))
	c.Bind("defineClass1", "(Ljava/lang/ClassLoader;Ljava/lang/String;[BII"+domain+"Ljava/lang/String;)"+class, binding.Func7(defineFromArray))
	c.Bind("defineClass2", "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;II"+domain+"Ljava/lang/String;)"+class, binding.Func7(defineFromBuffer))
	c.Bind("findBootstrapClass", "(Ljava/lang/String;)"+class, binding.Func1(findBootstrapClass))
	c.Bind("findLoadedClass0", "(Ljava/lang/String;)"+class, binding.Func2(findLoadedClass))
	c.Bind("retrieveDirectives", "()Ljava/lang/AssertionStatusDirectives;", binding.Func0(assertionDirectives))

	c = r.Class("jdk/internal/loader/BootLoader")
	c.Bind("getSystemPackageNames", "()[Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) {
		packages := e.Loaders.BootPackages()
		maps.DeleteFunc(packages, func(_ string, c *object.Class) bool { return e.Loaders.Location(c) == "" })
		return e.NewStrings(slices.Sorted(maps.Keys(packages)))
	}))
	c.Bind("getSystemPackageLocation", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(packageLocation))
	c.Bind("setBootLoaderUnnamedModule0", "(Ljava/lang/Module;)V", binding.Proc1(func(e *binding.Env, module object.Handle) error {
		e.Loaders.SetBootUnnamedModule(module.Get())
		return nil
	}))
	r.Class("jdk/internal/jimage/NativeImageBuffer").Bind("getNativeMap", "(Ljava/lang/String;)Ljava/nio/ByteBuffer;", binding.Func1(imageBuffer))
	registerModules(r)
	libraries{bridge}.register(r)
}

// internalName turns a binary name into the form that class files use. Null is empty.
func internalName(name object.Handle) string {
	if name.IsNull() {
		return ""
	}
	return strings.ReplaceAll(mutf8.Encode(name.Get().Chars()), ".", "/")
}

func mirror(c *object.Class, err error) (object.Object, error) {
	if c == nil || err != nil {
		return object.Object{}, err
	}
	return c.Mirror().Get(), nil
}

// findLoadedClass wakes a dormant class only for the JDK's loaders, which would go on to define it. A program may just be asking.
func findLoadedClass(e *binding.Env, this, binaryName object.Handle) (object.Object, error) {
	l, name := e.Loaders.Of(this.Get()), internalName(binaryName)
	if c := e.Loaders.Loaded(l, name); c != nil || l.Dormant.Get(name) == 0 {
		return mirror(c, nil)
	}
	for a := range e.Activations() {
		switch a.Method.Name() {
		case "findLoadedClass0", "findLoadedClass":
			continue
		case "loadClassOrNull", "loadClass":
			if a.Method.Class().DefiningLoader().IsBoot() {
				return mirror(e.Loaders.Wake(e.Thread, l, name))
			}
		}
		break
	}
	return object.Object{}, nil
}

func findBootstrapClass(e *binding.Env, name object.Handle) (object.Object, error) {
	if internal := internalName(name); classfile.ValidClassName(internal) {
		return mirror(e.Loaders.Find(e.Thread, e.Loaders.Boot(), internal))
	}
	return object.Object{}, nil
}

func request(e *binding.Env, classLoader, name, array object.Handle, offset, length int32, domain object.Handle) (loader.Request, error) {
	q := loader.Request{Loader: e.Loaders.Of(classLoader.Get()), Name: internalName(name), ProtectionDomain: domain}
	switch {
	case array.IsNull():
		return q, throw.Bare(throw.NullPointer)
	case offset|length < 0 || length > array.Get().Length()-offset:
		return q, throw.New(throw.ArrayIndexOutOfBounds, "Array region %d..%d out of bounds for length %d",
			offset, int64(offset)+int64(length), array.Get().Length())
	}
	q.Bytes = array.Get().Bytes()[offset:][:length]
	return q, nil
}

func defineFromArray(e *binding.Env, classLoader, name, array object.Handle, offset, length int32, domain, source object.Handle) (object.Object, error) {
	q, err := request(e, classLoader, name, array, offset, length, domain)
	if err != nil {
		return object.Object{}, err
	}
	q.Source = source.Text()
	return mirror(e.Loaders.Define(e.Thread, q))
}

func defineFromBuffer(e *binding.Env, classLoader, name, buffer object.Handle, offset, length int32, domain, source object.Handle) (object.Object, error) {
	address := host.Address(object.GetField[int64](buffer.Get(), known.BufferAddress))
	return mirror(e.Loaders.Define(e.Thread, loader.Request{Loader: e.Loaders.Of(classLoader.Get()), Name: internalName(name),
		Bytes: e.Host.Memory.Bytes(address+host.Address(offset), int(length)), ProtectionDomain: domain, Source: source.Text()}))
}

func defineForLookup(e *binding.Env, classLoader, lookup, name, array object.Handle, offset, length int32, domain object.Handle,
	initialize bool, flags int32, data object.Handle) (_ object.Object, err error) {
	const nestmate, hidden, strong, privileged = 1, 2, 4, 8
	var nestHost *object.Class
	if flags&nestmate != 0 {
		if nestHost, err = e.Resolver.NestHost(e.Thread, lookup.Mirrored()); err != nil {
			return object.Object{}, err
		}
	}
	q, err := request(e, classLoader, name, array, offset, length, domain)
	if err != nil {
		return object.Object{}, err
	}
	q.Hidden, q.Strong, q.Privileged = flags&hidden != 0, flags&strong != 0, flags&privileged != 0
	q.NestHost, q.ClassData, q.Source = nestHost, data, lookup.Mirrored().String()
	c, err := e.Loaders.Define(e.Thread, q)
	switch {
	case err != nil:
		return object.Object{}, err
	case initialize:
		return mirror(c, e.Resolver.Initialize(e.Thread, c))
	default:
		return mirror(c, e.Resolver.Link(e.Thread, c))
	}
}

func assertionDirectives(e *binding.Env) (object.Object, error) {
	const class = "java/lang/AssertionStatusDirectives"
	directives, err := e.New(class, "()V")
	if err != nil {
		return object.Object{}, err
	}
	object.SetField(directives.Get(), known.AssertionStatusDirectivesDeflt, e.Settings.UserAssertions)
	for ofPackages, fields := range map[bool][2]known.Field{
		false: {known.AssertionStatusDirectivesClasses, known.AssertionStatusDirectivesClassEnabled},
		true:  {known.AssertionStatusDirectivesPackages, known.AssertionStatusDirectivesPackageEnabled},
	} {
		chosen := slices.DeleteFunc(slices.Clone(e.Settings.Assertions), func(a binding.Assertion) bool { return a.Package != ofPackages })
		names, err := binding.NewArrayOf(e, "java/lang/String", chosen, func(a binding.Assertion) (object.Object, error) { return e.NewString(a.Name) })
		if err != nil {
			return object.Object{}, err
		}
		directives.Get().SetField(fields[0], names)
		enabled, err := e.NewPrimitiveArray(classfile.Boolean, len(chosen))
		if err != nil {
			return object.Object{}, err
		}
		for i, a := range chosen {
			object.Elements[bool](enabled)[i] = a.Enabled
		}
		directives.Get().SetField(fields[1], enabled)
	}
	return directives.Get(), nil
}

func packageLocation(e *binding.Env, name object.Handle) (object.Object, error) {
	if c := e.Loaders.BootPackages()[internalName(name)]; c != nil && e.Loaders.Location(c) != "" {
		return e.NewString(e.Loaders.Location(c))
	}
	return object.Object{}, nil
}

// imageBuffer lets the JDK's reader of lib/modules share the VM's mapping.
func imageBuffer(e *binding.Env, path object.Handle) (object.Object, error) {
	name, own := path.Text(), filepath.FromSlash(e.Settings.JavaHome+"/lib/modules")
	if name != own { // java.home may be a folder of links
		e.Blocking(func() { name, _ = e.Host.Files.RealPath(name) })
	}
	if name != own {
		return object.Object{}, nil
	}
	buffer, err := e.New("java/nio/DirectByteBuffer", "(JJ)V", object.Long(int64(e.Settings.Image)), object.Long(e.Settings.ImageSize))
	return buffer.Get(), err
}
