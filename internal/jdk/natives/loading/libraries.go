package loading

// Bromo loads no shared library (rule R1). The JDK's own libraries whose natives are written in Go count as built in,
// and any other fails with the UnsatisfiedLinkError on which libraries fall back to pure Java.

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func isBuiltIn(library string) bool {
	switch library {
	case "java", "zip", "nio", "net", "extnet", "jimage", "management", "management_ext", "prefs", "awt",
		"management_agent", "fontmanager", "freetype", "javajpeg", "mlib_image", "lcms", "rmi", "jaas", "sctp",
		"instrument", "attach":
		return true
	}
	return false
}

func registerLibraries(r *binding.Registry) {
	c := r.Class("jdk/internal/loader/NativeLibraries")
	c.Bind("findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(func(e *binding.Env, file object.Handle) (object.Object, error) {
		if name := strings.TrimSuffix(strings.TrimPrefix(file.Text(), "lib"), ".so"); isBuiltIn(name) {
			if !isAskedByBootLoader(e) { // the JDK refuses a second loader a library, and a snapshot has loaded several
				name += " for the application"
			}
			return e.NewString(name)
		}
		return object.Object{}, nil
	}))
	c.Bind("load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z",
		binding.Func4(func(_ *binding.Env, library, name object.Handle, builtIn, throwIfFails bool) (bool, error) {
			if !builtIn && throwIfFails {
				return false, throw.New(throw.UnsatisfiedLink, "%s: Bromo does not load native libraries", name.Text())
			}
			if builtIn { // any number but zero, which means that it is not open
				object.SetField[int64](library.Get(), known.NativeLibraryImplHandle, 1)
			}
			return builtIn, nil
		}))
	r.Class("jdk/internal/loader/NativeLibrary").Bind("findEntry0", "(JLjava/lang/String;)J",
		binding.Func2(func(*binding.Env, int64, object.Handle) (int64, error) { return 0, nil })) // Go has no symbol to give
	// Only a built-in library is ever loaded, and it has nothing to release.
	c.Bind("unload", "(Ljava/lang/String;ZJ)V", binding.Proc3(func(*binding.Env, object.Handle, bool, int64) error { return nil }))
}

// isAskedByBootLoader looks past the JDK's own ways of loading a library, at the class that wants one.
func isAskedByBootLoader(e *binding.Env) bool {
	for a := range e.Activations() {
		c := a.Method.Class()
		switch name := c.Name(); {
		case name == "jdk/internal/loader/BootLoader":
			return true
		case strings.HasPrefix(name, "jdk/internal/loader/"), name == "java/lang/ClassLoader", name == "java/lang/Runtime", name == "java/lang/System":
		default:
			return c.DefiningLoader().IsBoot() && !a.Method.Is(object.HiddenFrame)
		}
	}
	return true
}
