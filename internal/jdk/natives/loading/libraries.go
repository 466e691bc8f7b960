package loading

// Bromo loads none of the JDK's own libraries (rule R1). Those whose natives are written in Go count as built in, and the
// rest fail with an UnsatisfiedLinkError. Any other library is for package ffi.

import (
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/ffi"
	"github.com/bromovm/bromo/internal/os/clib"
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

// systemLookup is the JDK's library for the default look-up of symbols, for which systemLibrary stands in.
const systemLookup = "syslookup"

// builtInHandle is any number but zero, which means that a library is not open.
const builtInHandle = 1

type libraries struct{ bridge *ffi.Bridge }

func (l libraries) register(r *binding.Registry) {
	c := r.Class("jdk/internal/loader/NativeLibraries")
	c.Bind("findBuiltinLib", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(func(e *binding.Env, file object.Handle) (object.Object, error) {
		if name := strings.TrimSuffix(strings.TrimPrefix(file.Text(), clib.Prefix()), clib.Suffix()); name == systemLookup {
			return e.NewString(name)
		} else if isBuiltIn(name) {
			if !isAskedByBootLoader(e) { // the JDK refuses a second loader a library, and a snapshot has loaded several
				name += " for the application"
			}
			return e.NewString(name)
		}
		return object.Object{}, nil
	}))
	c.Bind("load", "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z", binding.Func4(l.load))
	c.Bind("unload", "(Ljava/lang/String;ZJ)V", binding.Proc3(func(e *binding.Env, _ object.Handle, builtIn bool, handle int64) error {
		if builtIn {
			return nil
		}
		return l.bridge.Unload(e, ffi.Library(handle))
	}))
	r.Class("jdk/internal/loader/NativeLibrary").Bind("findEntry0", "(JLjava/lang/String;)J", binding.Func2(l.findEntry))

	c = r.Class("jdk/internal/loader/RawNativeLibraries")
	c.Bind("load0", "(Ljdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl;Ljava/lang/String;)Z", binding.Func2(l.loadRaw))
	c.Bind("unload0", "(Ljava/lang/String;J)V", binding.Proc2(func(e *binding.Env, _ object.Handle, handle int64) error {
		l.bridge.Release(e, ffi.Library(handle))
		return nil
	}))
}

func (l libraries) load(e *binding.Env, library, name object.Handle, builtIn, throwIfFails bool) (_ bool, err error) {
	var handle ffi.Library
	switch path := name.Text(); {
	case builtIn && path == systemLookup:
		handle, err = l.bridge.Open(e, systemLibrary)
	case builtIn:
		handle = builtInHandle
	case !throwIfFails: // there is no such file
		return false, nil
	case isOfJDK(e, path):
		err = throw.New(throw.UnsatisfiedLink, "%s: Bromo does not load the JDK's native libraries", path)
	default:
		handle, err = l.bridge.Load(e, path)
	}
	object.SetField(library.Get(), known.NativeLibraryImplHandle, int64(handle))
	return err == nil, err
}

// loadRaw serves java.lang.foreign, which has no use for the reason of a failure, unless that is the VM's own.
func (l libraries) loadRaw(e *binding.Env, library, name object.Handle) (bool, error) {
	path := name.Text()
	if e.Settings.C == nil {
		return false, throw.New(throw.IllegalArgument, "Cannot open library: %s: %s", path, e.Settings.WhyNoC)
	}
	if isOfJDK(e, path) {
		if filepath.Base(path) != clib.Prefix()+systemLookup+clib.Suffix() { // as JDK 21 names it
			return false, nil
		}
		path = systemLibrary
	}
	handle, err := l.bridge.Open(e, path)
	object.SetField(library.Get(), known.RawNativeLibraryImplHandle, int64(handle))
	if throw.Is(err, throw.UnsatisfiedLink) {
		return false, nil
	}
	return err == nil, err
}

func (l libraries) findEntry(e *binding.Env, handle int64, name object.Handle) (int64, error) {
	if handle == builtInHandle { // Go has no symbol to give
		return 0, nil
	}
	return l.symbol(e, ffi.Library(handle), name.Text())
}

// isOfJDK looks at no file unless the VM may call C.
func isOfJDK(e *binding.Env, path string) (found bool) {
	found = strings.HasPrefix(path, filepath.Join(e.Settings.JavaHome, clib.JDKFolder())+string(filepath.Separator))
	if e.Settings.C != nil {
		e.Blocking(func() { found = clib.IsOfJDK(path) })
	}
	return found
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
