package warmup

// The rehearsal runs the steps of every launch, and has them compiled. The interpreter counts each call and branch, and in
// a VM from a snapshot each page of those counters is a fault and a copy. Compiled code only reads.

import (
	"errors"
	"iter"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// rehearsals is enough for the profiles to know both ways of loading.
const rehearsals = 4

func rehearse(e *binding.Env) error {
	defer e.ReleaseHandles(e.Handles())
	if err := delegate(e); err != nil {
		return err
	}
	before := map[*object.Method]uint32{}
	for m := range methods(e) {
		if m.Calls > 0 {
			before[m] = m.Calls
		}
	}
	for round := range rehearsals {
		if err := launch(e, round); err != nil {
			return err
		}
	}
	for m := range methods(e) {
		if m.Calls >= before[m]+rehearsals/2 {
			m.CallLimit = 0
		}
	}
	_, err := e.Class("java/lang/Shutdown")
	return errors.Join(err, launch(e, 0), launch(e, 1))
}

func methods(e *binding.Env) iter.Seq[*object.Method] {
	return func(yield func(*object.Method) bool) {
		for c := range e.Loaders.Classes {
			all := c.Methods.Get()
			for i := range all {
				if c.Is(object.Trusted) && !yield(&all[i]) {
					return
				}
			}
		}
	}
}

func launch(e *binding.Env, round int) error {
	defer e.ReleaseHandles(e.Handles())
	return errors.Join(renewInputs(e), withProgram(e, round, func(class, _ object.Value) error {
		return vm.CallMain(e, class.Handle.Mirrored(), nil)
	}), checkMain(e), endThread(e))
}

// renewInputs ends with those that the VM has.
func renewInputs(e *binding.Env) error {
	for _, path := range []string{"", jar, folder, NoClassPath} {
		if err := renew.Inputs(e, renew.Changes{NewClassPath: true, Properties: []binding.Property{{Key: renew.ClassPath, Value: path}}}); err != nil {
			return err
		}
	}
	return nil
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

// checkMain has the JDK's launcher check a small class of its own, which it does not initialize.
func checkMain(e *binding.Env) error {
	const standIn, byClassName = "java/util/regex/PrintPattern", 1
	if c, err := e.Loaders.Find(e.Thread, e.Loaders.Boot(), standIn); c == nil {
		return err
	}
	name, err := e.Keep(e.NewString(standIn))
	if err != nil {
		return err
	}
	_, err = e.CallStatic("sun/launcher/LauncherHelper", "checkAndLoadMain", "(ZI"+aString+")Ljava/lang/Class;",
		object.Bool(true), object.Int(byClassName), name.Value())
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
