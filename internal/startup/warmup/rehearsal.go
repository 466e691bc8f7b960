package warmup

// The steps of every launch that Java source cannot name. Once they have run, they are translated and resolved.

import (
	"errors"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func rehearse(e *binding.Env) error {
	defer e.ReleaseHandles(e.Handles())
	_, err := e.Class("java/lang/Shutdown")
	return errors.Join(err, delegate(e), findMain(e), printOutput(e), endThread(e))
}

// delegate asks the application's loader for the classes that only the boot loader can have.
func delegate(e *binding.Env) error {
	loader, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()"+aLoader)
	if err != nil {
		return err
	}
	var names []string
	for c := range e.Loaders.Classes {
		if strings.HasPrefix(c.Name(), "java/") && c.Flags.Has(classfile.Public) && !c.Is(object.Hidden) {
			names = append(names, c.Name())
		}
	}
	for _, name := range names {
		if _, err := e.Loaders.Find(e.Thread, e.Loaders.Of(loader.Handle.Get()), name); err != nil {
			return err
		}
	}
	return nil
}

// findMain has the JDK's launcher check a small class of its own, which it does not initialize.
func findMain(e *binding.Env) error {
	const standIn, byClassName = "java/util/regex/PrintPattern", 1
	if c, err := e.Loaders.Find(e.Thread, e.Loaders.Boot(), standIn); c == nil {
		return err
	}
	name, err := e.Keep(e.NewString(standIn))
	if err != nil {
		return err
	}
	class, err := e.CallStatic("sun/launcher/LauncherHelper", "checkAndLoadMain", "(ZI"+aString+")Ljava/lang/Class;",
		object.Bool(true), object.Int(byClassName), name.Value())
	if err == nil {
		_, err = e.CallStatic(e.Globals.JDK.MainFinder(), "findMainMethod", "(Ljava/lang/Class;)Ljava/lang/reflect/Method;", class)
	}
	return err
}

func printOutput(e *binding.Env) error {
	system, err := e.Class("java/lang/System")
	if err != nil {
		return err
	}
	text, err := e.Keep(e.NewString(Output))
	if err == nil {
		_, err = e.Call(e.Handle(system.Static(known.SystemOut)), "print", "("+aString+")V", text.Value())
	}
	return err
}

// endThread cleans up after a twin of this thread, which also frees the buffers that this one has cached.
func endThread(e *binding.Env) error {
	threads := e.Globals.Classes.Thread.Get()
	twin, err := e.Keep(e.NewInstance(threads))
	if err == nil {
		twin.Get().SetObject(e.Globals.Offsets.ThreadHolder, e.Self().Get().Object(e.Globals.Offsets.ThreadHolder))
		_, err = e.Calls.CallSpecial(e.Thread, threads, "exit", "()V", twin.Value())
	}
	return err
}
