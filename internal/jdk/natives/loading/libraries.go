package loading

// Bromo loads no shared library (rule R1). The JDK's own libraries whose natives are written in Go count as built in,
// and any other fails with the UnsatisfiedLinkError on which libraries fall back to pure Java.

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func isBuiltIn(library string) bool {
	switch library {
	case "java", "zip", "nio", "net", "extnet", "jimage", "management", "management_ext", "prefs", "awt",
		"management_agent", "fontmanager", "lcms", "rmi", "jaas":
		return true
	}
	return false
}

func registerLibraries(r *binding.Registry) {
	c := r.Class("jdk/internal/loader/NativeLibraries")
	c.Bind("findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(func(e *binding.Env, file object.Handle) (object.Object, error) {
		if name := strings.TrimSuffix(strings.TrimPrefix(file.Text(), "lib"), ".so"); isBuiltIn(name) {
			return e.NewString(name)
		}
		return object.Object{}, nil
	}))
	c.Bind("load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z",
		binding.Func4(func(_ *binding.Env, _, name object.Handle, builtIn, throwIfFails bool) (bool, error) {
			if !builtIn && throwIfFails {
				return false, throw.New(throw.UnsatisfiedLink, "%s: Bromo does not load native libraries", name.Text())
			}
			return builtIn, nil
		}))
	// Only a built-in library is ever loaded, and it has nothing to release.
	c.Bind("unload", "(Ljava/lang/String;ZJ)V", binding.Proc3(func(*binding.Env, object.Handle, bool, int64) error { return nil }))
}
