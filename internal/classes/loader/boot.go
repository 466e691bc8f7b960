package loader

import (
	"io/fs"

	"github.com/bromovm/bromo/internal/classes/layout"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const javaBase = "java.base"

// Place is a folder or a jar that the boot loader searches.
type Place struct {
	fs.FS
	Path string
}

func fileName(class string) string { return mutf8.ToUTF8(class) + ".class" }

// search returns the first place that has a file, or nil.
func search(places []Place, path string) (_ *Place, size int64) {
	for i, place := range places {
		if info, err := fs.Stat(place, path); err == nil && !info.IsDir() {
			return &places[i], info.Size()
		}
	}
	return nil, 0
}

// Location tells where the boot loader found a class: in a module's URL, or in an entry of the boot class path.
// It is empty if a program defined the class, as it does a proxy.
func (r *Registry) Location(c *object.Class) string {
	module := c.Module.Get().Name.String()
	if _, inImage := r.config.Image.ModuleOf(c.Package()); module != "" && (inImage || r.config.Patches[module] != nil) {
		return "jrt:/" + module
	}
	if place, _ := search(r.appended(), fileName(c.Name())); place != nil {
		return place.Path
	}
	return ""
}

func (r *Registry) findBoot(t *thread.Thread, name string) (*object.Class, error) {
	path, places := fileName(name), r.appended()
	module := r.ModuleOfPackage(r.Boot(), object.PackageOf(name))
	if module.IsNamed() {
		places = r.config.Patches[module.Name.String()]
	}
	if place, size := search(places, path); place != nil {
		if err := checkSize(name, size); err != nil {
			return nil, err
		}
		data, err := fs.ReadFile(place, path)
		if err != nil {
			return nil, throw.New(throw.ClassFormat, "%s in %s: %v", name, place.Path, err)
		}
		return r.Define(t, Request{Loader: r.Boot(), Name: name, Bytes: data, Source: place.Path})
	}
	if !module.IsNamed() {
		return nil, nil
	}
	data, found, err := r.config.Image.Read(module.Name.String(), path)
	if err != nil {
		return nil, throw.New(throw.ClassFormat, "%s: %v", name, err)
	}
	if !found || r.config.Hides != nil && r.config.Hides(name) {
		return nil, nil
	}
	return r.Define(t, Request{Loader: r.Boot(), Name: name, Bytes: data, Source: "jrt:/" + module.Name.String(), fromImage: true})
}

// Bootstrap loads the classes that the VM depends on, and finds their fields. It runs no Java code.
func (r *Registry) Bootstrap(t *thread.Thread) error {
	boot, classes := r.heap.NewLoader(), &r.globals.Classes
	r.addUnnamedModule(boot, object.Object{})
	r.globals.JavaBase.Set(r.newModule(boot, javaBase, object.Object{}))

	var err error
	load := func(name string) *object.Class {
		var c *object.Class
		if err == nil {
			c, err = r.LoadBoot(t, name)
		}
		return c
	}
	find := func(at *object.Offset, field known.Field) {
		if c := load(field.Declaration().Class); c != nil {
			*at = c.OffsetOf(field)
		}
	}
	offsets := &r.globals.Offsets
	classes.Object.Set(load("java/lang/Object"))
	classes.Cloneable.Set(load("java/lang/Cloneable"))
	classes.Serializable.Set(load("java/io/Serializable"))
	find(&offsets.MirrorClass, known.ClassVmdata)
	classes.Class.Set(load("java/lang/Class"))
	if err == nil {
		err = r.makeFirstMirrors(t)
	}
	classes.String.Set(load("java/lang/String"))
	find(&offsets.StringValue, known.StringValue)
	find(&offsets.StringCoder, known.StringCoder)
	find(&offsets.Referent, known.ReferenceReferent)
	find(&offsets.ReferenceNext, known.ReferenceNext)
	find(&offsets.ReferenceDiscovered, known.ReferenceDiscovered)
	find(&offsets.LoaderData, known.ClassLoaderVmdata)
	find(&offsets.ModuleData, known.ModuleVmdata)
	find(&offsets.ThreadHolder, known.ThreadHolder)
	find(&offsets.ThreadInterrupted, known.ThreadInterrupted)
	find(&offsets.ThreadEetop, known.ThreadEetop)
	find(&offsets.HolderStatus, known.FieldHolderThreadStatus)
	find(&offsets.HandleForm, known.MethodHandleForm)
	find(&offsets.FormEntry, known.LambdaFormVmentry)
	find(&offsets.MemberMethod, known.MemberNameMethod)
	find(&offsets.MethodTarget, known.ResolvedMethodNameVmtarget)
	classes.Throwable.Set(load("java/lang/Throwable"))
	find(&offsets.Backtrace, known.ThrowableBacktrace)
	find(&offsets.BacktraceDepth, known.ThrowableDepth)
	classes.ClassLoader.Set(load("java/lang/ClassLoader"))
	classes.Thread.Set(load("java/lang/Thread"))
	classes.MethodHandle.Set(load("java/lang/invoke/MethodHandle"))
	return err
}

// makeFirstMirrors serves the classes that loaded before java.lang.Class, and makes the primitive types.
func (r *Registry) makeFirstMirrors(t *thread.Thread) error {
	for c := r.Boot().FirstClass.Get(); c != nil; c = c.Next.Get() {
		if err := r.makeMirror(t, c, object.Handle{}, object.Handle{}); err != nil {
			return err
		}
	}
	for _, kind := range []classfile.Kind("ZBCSIJFDV") {
		c := layout.Builder{Arena: r.arena, Loader: r.Boot()}.Primitive(kind)
		r.globals.Classes.Primitives[kind-'A'] = arena.PtrTo(c)
		err := r.makeMirror(t, c, object.Handle{}, object.Handle{})
		if err == nil && kind != classfile.Void {
			_, err = r.ArrayOf(t, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
