package vm

// The VM's part in an application's snapshot, which is a boot snapshot with more classes: the JDK's are loaded, and those
// of the jars are dormant (see package loader). None of them is initialized.

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm/sources"
)

// WantedClass is one that a run has loaded.
type WantedClass struct {
	Name             string
	IsBoot, IsLinked bool
}

// dormantPackages names the map of the dormant classes' packages, among a snapshot's Objects.
const dormantPackages = "dormant packages"

const (
	anObject   = "Ljava/lang/Object;"
	mapPutType = "(" + anObject + anObject + ")" + anObject
)

func applicationLoader(e *binding.Env) object.Handle {
	loaders := e.Loaders.Loaded(e.Loaders.Boot(), known.ClassLoadersAppLoader.Declaration().Class)
	return e.Handle(loaders.Static(known.ClassLoadersAppLoader))
}

// Preload loads classes in a VM from a boot snapshot that has run nothing, and returns what Save needs. The class path
// must be the jars that the record describes. It passes over a class that cannot be loaded.
func (vm *VM) Preload(e *binding.Env, classes []WantedClass, usage Usage, jars sources.Record) (Saving, error) {
	application, wanted := applicationLoader(e), map[string]bool{}
	l := vm.Loaders.Of(application.Get())
	for _, w := range classes {
		wanted[w.Name] = true
	}
	admits := func(name string) bool { return wanted[name] || vm.Loaders.Loaded(vm.Loaders.Boot(), name) != nil }
	var anticipated Anticipated
	err := vm.Loaders.Preload(l, admits, func() (err error) {
		for _, w := range classes {
			if err := vm.preloadClass(e, l, w); throw.IsUnwind(err) {
				return err
			}
		}
		anticipated, err = vm.anticipate(e, l, usage)
		return err
	})
	if err != nil {
		return Saving{}, err
	}
	if c := vm.Loaders.Loaded(vm.Loaders.Boot(), "java/security/Security"); c != nil && c.State() > object.Linked {
		return Saving{}, errors.New("loading the classes has read the security properties, which a program may still set")
	}
	if _, err := e.Call(e.Handle(application.Get().Field(known.BuiltinClassLoaderUcp)), "closeLoaders", "()Ljava/util/List;"); err != nil {
		return Saving{}, err
	}
	packages := e.Handle(application.Get().Field(known.ClassLoaderPackages))
	dormant, err := e.New("java/util/concurrent/ConcurrentHashMap", "(Ljava/util/Map;)V", packages.Value())
	if err == nil {
		_, err = e.Call(packages, "clear", "()V")
	}
	return Saving{BootOnly: true, Jars: &jars, Anticipated: anticipated, Objects: map[string]object.Handle{dormantPackages: dormant}}, err
}

func (vm *VM) preloadClass(e *binding.Env, application *object.Loader, w WantedClass) error {
	defer e.ReleaseHandles(e.Handles())
	l := application
	if w.IsBoot {
		l = vm.Loaders.Boot()
	}
	switch c, err := vm.Loaders.Find(e.Thread, l, w.Name); {
	case c == nil || !w.IsLinked:
		return err
	case c.DefiningLoader() == application:
		return vm.Resolver.Preverify(e.Thread, c)
	default:
		return vm.Resolver.Link(e.Thread, c)
	}
}

// CheckJars fails unless the jars that a snapshot's dormant classes came from are as they were.
func (s *Snapshot) CheckJars() error {
	if s.state.Jars == nil {
		return errors.New("it is no application's")
	}
	return s.state.Jars.CheckUntouched()
}

// waker decides whether a dormant class is still what the application's loader would find.
type waker struct {
	vm *VM
	// folders are all the places of the search that were no jar when the VM started.
	folders  []string
	packages sync.Map // of a package's name to whether its classes may wake
}

// letClassesWake serves a VM from an application's snapshot.
func (vm *VM) letClassesWake(jars *sources.Record) {
	isJar := func(path string) bool {
		return slices.ContainsFunc(jars.Files, func(f sources.File) bool { return f.Path == path }) || vm.files[filepath.ToSlash(path)] != nil
	}
	w := &waker{vm: vm, folders: slices.Concat(slices.DeleteFunc(slices.Clone(vm.classPath), isJar), jars.Folders)}
	vm.Loaders.IsCurrent = w.isCurrent
	vm.Loaders.Retract = func(t *thread.Thread) {
		vm.retract(t, vm.Loaders.Of(applicationLoader(&binding.Env{Thread: t, Services: &vm.Services}).Get()))
	}
}

func (w *waker) isCurrent(t *thread.Thread, c *object.Class) (bool, error) {
	e := &binding.Env{Thread: t, Services: &w.vm.Services}
	if !c.Module.Get().IsNamed() && w.isInAFolder(e, mutf8.ToUTF8(c.Name())+".class") {
		return false, nil
	}
	if mayWake, isKnown := w.packages.Load(c.Package()); isKnown {
		return mayWake.(bool), nil
	}
	mayWake, err := w.wakePackage(e, c.Package())
	if err == nil {
		w.packages.Store(c.Package(), mayWake)
	}
	return mayWake, err
}

func (w *waker) isInAFolder(e *binding.Env, file string) (found bool) {
	if len(w.folders) > 0 {
		e.Blocking(func() {
			found = slices.ContainsFunc(w.folders, func(folder string) bool {
				_, err := e.Host.Files.Stamp(folder + "/" + file)
				return err == nil
			})
		})
	}
	return found
}

// wakePackage defines a package as its dormant classes did, and reports false if other classes have defined it already.
func (w *waker) wakePackage(e *binding.Env, pkg string) (bool, error) {
	defer e.ReleaseHandles(e.Handles())
	name, err := e.Keep(e.NewStringOfChars(mutf8.Decode(strings.ReplaceAll(pkg, "/", "."))))
	if err != nil {
		return false, err
	}
	dormant, _ := w.vm.SavedObject(dormantPackages) // each such snapshot has it
	own, err := e.Call(dormant, "get", "("+anObject+")"+anObject, name.Value())
	if err != nil || own.Handle.IsNull() {
		return false, err
	}
	other, err := e.Call(e.Handle(applicationLoader(e).Get().Field(known.ClassLoaderPackages)), "putIfAbsent", mapPutType, name.Value(), own)
	return err == nil && (other.Handle.IsNull() || other.Handle.Get() == own.Handle.Get()), err
}
