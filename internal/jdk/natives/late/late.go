// Package late lets a program set a system property that the warm-up of its boot snapshot has read already.
//
// After a cold boot, the class that reads it would not have been initialized yet. So the first time that the program
// sets such a property, that class's initializer runs again, and the caches that depend on it are dropped.
//
// Reaches: nothing.
package late

import (
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// readers are the classes whose initializers depend on a property, in order. One that has none is only in a cache.
var readers = map[string][]string{
	"java.locale.providers":                          {"sun/util/locale/provider/LocaleProviderAdapter", "sun/util/locale/provider/LocaleServiceProviderPool"},
	"java.security.auth.debug":                       {"sun/security/util/Debug"},
	"java.security.debug":                            {"sun/security/util/Debug"},
	"java.util.Arrays.useLegacyMergeSort":            {"java/util/Arrays$LegacyMergeSort"},
	"jdk.internal.lambda.disableEagerInitialization": {"java/lang/invoke/InnerClassLambdaMetafactory"},
	"jdk.jar.maxSignatureFileSize":                   {"sun/security/util/SignatureFileVerifier"},
	"jdk.disableSerialConstructorChecks":             {},
	"jdk.reflect.useNativeAccessorOnly":              {},
	"jdk.traceVirtualThreadLocals":                   {"java/lang/ThreadLocal"},
	"jdk.util.jar.enableMultiRelease":                {"java/util/jar/JarFile"},
	"jdk.util.jar.version":                           {"java/util/jar/JarFile"},
	"jdk.util.zip.disableZip64ExtraFieldValidation":  {"java/util/zip/ZipFile"},
	"locale.resources.debug":                         {"sun/util/locale/provider/LocaleResources"},
	"resource.bundle.debug":                          {"java/util/ResourceBundle"},
}

// Covers reports whether a property can be set late.
func Covers(name string) bool { return readers[name] != nil }

const (
	properties = "java/util/Properties"
	anObject   = "Ljava/lang/Object;"
	put        = "(" + anObject + anObject + ")" + anObject
)

// watcher knows the properties that one VM's program has set.
type watcher struct{ set sync.Map }

// Register observes the ways in which a program sets properties.
func Register(r *binding.Registry) {
	w := new(watcher)
	r.Class(properties).Observe("put", put, func(e *binding.Env, call frame.Frame) error {
		key := call.Handle(call.Local(1))
		if !isWatched(e, call.Handle(call.Local(0))) || key.IsNull() || key.Class().Name() != "java/lang/String" {
			return nil
		}
		return w.notice(e, key, call.Handle(call.Local(2)))
	})
	r.Class(properties).Observe("putAll", "(Ljava/util/Map;)V", func(e *binding.Env, call frame.Frame) error {
		if !isWatched(e, call.Handle(call.Local(0))) {
			return nil
		}
		return w.noticeAll(e, call.Handle(call.Local(1)))
	})
	r.Class("java/lang/System").Observe("setProperties", "(L"+properties+";)V", func(e *binding.Env, call frame.Frame) error {
		return w.noticeAll(e, call.Handle(call.Local(0)))
	})
}

// initialized returns a class of the boot loader, or nil if it has not been initialized.
func initialized(e *binding.Env, class string) *object.Class {
	if c := e.Loaders.Loaded(e.Loaders.Boot(), class); c != nil && c.State() == object.Initialized {
		return c
	}
	return nil
}

func systemProperties(e *binding.Env) object.Handle {
	return e.Handle(initialized(e, "java/lang/System").Static(known.SystemProps))
}

func isWatched(e *binding.Env, table object.Handle) bool {
	return e.Settings.Prewarmed && table.Get() == systemProperties(e).Get()
}

// noticeAll asks only the JDK's own maps, since a program could tell that its own were read.
func (w *watcher) noticeAll(e *binding.Env, table object.Handle) error {
	if !e.Settings.Prewarmed || table.IsNull() || !table.Class().DefiningLoader().IsBoot() {
		return nil
	}
	for name := range readers {
		key, err := e.Keep(e.NewString(name))
		if err != nil {
			return err
		}
		value, _ := e.Call(table, "get", "("+anObject+")"+anObject, key.Value()) // a map may refuse a string as a key
		if err := w.notice(e, key, value.Handle); err != nil {
			return err
		}
	}
	return nil
}

// notice runs before the property is stored, so it stores the value itself for as long as the initializers run.
func (w *watcher) notice(e *binding.Env, key, value object.Handle) error {
	name := key.Text()
	if !Covers(name) || value.IsNull() {
		return nil
	}
	if _, again := w.set.LoadOrStore(name, true); again {
		return nil
	}
	table := systemProperties(e)
	old, err := e.Call(table, "put", put, key.Value(), value.Value())
	if err != nil {
		return err
	}
	if err := initializeAgain(e, readers[name]); err != nil {
		return err
	}
	for _, cache := range []known.Field{known.FormatterDFS, known.ReflectionFactoryConfig} {
		if c := initialized(e, cache.Declaration().Class); c != nil {
			c.SetStatic(cache, object.Object{})
			if cache == known.ReflectionFactoryConfig { // which is @Stable
				e.Machine.ConstantsChanged(e, c)
			}
		}
	}
	if old.Handle.IsNull() {
		_, err = e.Call(table, "remove", "("+anObject+")"+anObject, key.Value())
	} else {
		_, err = e.Call(table, "put", put, key.Value(), old)
	}
	return err
}

func initializeAgain(e *binding.Env, classes []string) error {
	for _, name := range classes {
		c := initialized(e, name)
		if c == nil {
			continue
		}
		_, err := e.Calls.Invoke(e.Thread, c.DeclaredMethod("<clinit>", "()V"))
		if e.Machine.ConstantsChanged(e, c); err != nil {
			return err
		}
	}
	return nil
}
