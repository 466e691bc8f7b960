package loader

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/layout"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// MaxClassSize is the size of the largest class file that is accepted.
const MaxClassSize = 64 << 20

func checkSize(name string, size int64) error {
	if size > MaxClassSize {
		return throw.New(throw.ClassFormat, "Class file %s has %d bytes, over the limit of %d MiB", name, size, MaxClassSize>>20)
	}
	return nil
}

// Request is a class to define.
type Request struct {
	Loader *object.Loader
	Name   string // empty to take it from the bytes
	Bytes  []byte // copied before anything can move them
	Source string

	ProtectionDomain, ClassData object.Handle

	// A Hidden class has no name that a loader knows. Unless it is Strong, it can be unloaded before its loader.
	Hidden, Strong bool
	NestHost       *object.Class
	// Privileged makes the JDK's internal annotations count, whatever the loader.
	Privileged bool

	fromImage bool
}

// Define derives a class from a class file (JVMS 5.3.5). A hidden class stays alive through a new handle.
func (r *Registry) Define(t *thread.Thread, q Request) (*object.Class, error) {
	if err := checkSize(q.Name, int64(len(q.Bytes))); err != nil {
		return nil, err
	}
	if !q.fromImage {
		q.Bytes = bytes.Clone(q.Bytes) // the collector may move the original, and another thread may change it
	}
	original, err := transform(t, &q)
	if err != nil {
		return nil, err
	}
	file, err := r.Parse(q)
	if err != nil {
		return nil, err
	}
	d := layout.Definition{File: file, Name: file.Name(), Traits: r.traits(q), Original: original}
	if q.Hidden {
		d.Name = fmt.Sprintf("%s+0x%016x", cmp.Or(q.Name, d.Name), r.globals.NextSerial())
	}
	// Metadata is freed only with its loader, so the failures that programs repeat come before any is allocated.
	if err := r.loadSupertypes(t, q, &d); err != nil {
		return nil, err
	}
	if d.File, err = r.CompleteEvent(q.Loader, d.Super, file); err != nil {
		return nil, err
	} else if d.File != file && original == nil {
		d.Original = q.Bytes
	}
	if known := r.Loaded(q.Loader, d.Name); known != nil && !q.Loader.IsBoot() {
		return nil, duplicate(q.Loader, known)
	}
	if q.Loader.Dormant.Get(d.Name) != 0 {
		r.Distrust(t)
	}
	if err := r.makeRoom(t, q); err != nil {
		return nil, err
	}
	owner := q.Loader
	if q.Hidden && !q.Strong {
		owner = r.heap.NewLoader()
		defer atomic.AddInt32(&owner.Pins, -1)
		owner.Host = arena.PtrTo(q.Loader)
		owner.ObjectCell = r.heap.NewCell(owner, q.Loader.Object().Get())
	}
	d.File.Pool = d.File.Pool.In(arena.Copy(r.arena, &owner.Space, d.File.Pool.Data()))
	c, err := r.Builder(owner).Class(d)
	if err != nil {
		return nil, err
	}
	c.Module = arena.PtrTo(r.ModuleOfPackage(q.Loader, c.Package()))
	if q.NestHost != nil {
		c.NestHost = arena.PtrTo(q.NestHost)
		r.heap.NewCell(owner, q.NestHost.Mirror().Get())
	}
	if err := r.checkSupertypes(c); err != nil {
		return nil, err
	}
	if r.globals.Classes.Class != 0 {
		if err := r.makeMirror(t, c, q.ProtectionDomain, q.ClassData); err != nil {
			return nil, err
		}
		t.Handle(c.Mirror().Get())
	}
	if r.isPreloading(q.Loader) {
		return r.publish(c)
	}
	return r.introduce(t, c, q.Source)
}

// introduce publishes a class, and tells the rest of the VM.
func (r *Registry) introduce(t *thread.Thread, c *object.Class, source string) (*object.Class, error) {
	for _, hear := range t.World.Events.Defining.All() {
		hear(t, c)
	}
	published, err := r.publish(c)
	if published == c {
		for _, hear := range t.World.Events.Loaded.All() {
			hear(c, source)
		}
	}
	return published, err
}

// makeRoom unloads classes when metadata has grown, and fails if it is at its limit. The boot loader is exempt, so
// that the error can be made and handled.
func (r *Registry) makeRoom(t *thread.Thread, q Request) error {
	size := uint64(len(q.Bytes))
	fits := func() bool { return q.Loader.IsBoot() || r.heap.HasRoomForMetadata(size) }
	if r.heap.MetadataCrowded() || !fits() {
		t.StopTheWorld(func() { r.heap.CollectMetadata(size) })
	}
	if !fits() {
		return t.OutOfMemory("Metaspace")
	}
	return nil
}

func (r *Registry) traits(q Request) (traits object.Traits) {
	if q.Hidden {
		traits |= object.Hidden
	}
	if q.Privileged || q.Loader.IsBoot() || isPlatform(q.Loader) {
		traits |= object.Trusted
	}
	if r.config.NoVerify || q.Loader.IsBoot() && !r.config.VerifyBoot || IsOfReflection(q.Loader) {
		traits |= object.SkipVerifier
	}
	return traits
}

// IsOfReflection reports whether a loader is one of those in which JDK 21 defines the classes that it generates for
// serialization and reflection. They are not verified, and may use any class and member.
func IsOfReflection(l *object.Loader) bool {
	if l.IsBoot() {
		return false
	}
	c := l.Object().Class()
	return c.Name() == "jdk/internal/reflect/DelegatingClassLoader" && c.DefiningLoader().IsBoot()
}

func isPlatform(l *object.Loader) bool {
	c := l.Object().Class()
	return c.Name() == "jdk/internal/loader/ClassLoaders$PlatformClassLoader" && c.DefiningLoader().IsBoot()
}

// FormatError turns an error of the class-file parser or of the verifier into the exception that it names.
func FormatError(err error) error {
	if bad, ok := errors.AsType[*classfile.Error](err); ok {
		return &throw.Error{Class: bad.Class, Message: bad.Message}
	}
	return err
}

// transform lets agents replace a request's bytes. It returns those that a retransformation would start from, if they differ.
func transform(t *thread.Thread, q *Request) (original []byte, _ error) {
	if q.Hidden || t.World.Events.Reading.All() == nil {
		return nil, nil
	}
	f := thread.ClassFile{Loader: q.Loader, Name: q.Name, ProtectionDomain: q.ProtectionDomain, Bytes: q.Bytes}
	if err := t.Transform(&f); err != nil {
		return nil, err
	}
	q.Bytes, q.fromImage = f.Bytes, q.fromImage && bytes.Equal(f.Bytes, q.Bytes)
	return f.Original, checkSize(q.Name, int64(len(q.Bytes)))
}

// Parse reads a request's class file, and checks its format.
func (r *Registry) Parse(q Request) (*classfile.Class, error) {
	file, err := classfile.ParseFor(q.Bytes, r.globals.JDK.Major())
	if err == nil && !q.fromImage {
		err = file.Check()
	}
	if err != nil {
		return nil, FormatError(err)
	}
	name := file.Name()
	switch preview := file.Minor == classfile.PreviewMinor && file.Major >= classfile.Java12; {
	case preview && !r.config.EnablePreview:
		return nil, throw.New(throw.UnsupportedClassVersion, "Preview features are not enabled for %s (class file version %d.%d). "+
			"Try running with '--enable-preview'", name, file.Major, file.Minor)
	case q.Name != "" && q.Name != name && !q.Hidden:
		return nil, throw.New(throw.NoClassDefFound, "%s (wrong name: %s)", q.Name, name)
	case strings.HasPrefix(name, "java/") && !q.Loader.IsBoot() && !isPlatform(q.Loader):
		return nil, throw.New("java/lang/SecurityException", "Class loader (instance of): %s tried to load prohibited package name: %s",
			q.Loader.Object().Class().Name(), strings.ReplaceAll(object.PackageOf(name), "/", "."))
	}
	return file, nil
}

func (r *Registry) loadSupertypes(t *thread.Thread, q Request, d *layout.Definition) (err error) {
	pool, name := d.File.Pool, strings.ReplaceAll(d.Name, "/", ".")
	for _, index := range d.File.Interfaces {
		face, err := r.loadSupertype(t, q.Loader, d.Name, pool.ClassName(index))
		if err != nil {
			return err
		}
		if !face.IsInterface() {
			return throw.New(throw.IncompatibleClassChange, "class %s can not implement %s, because it is not an interface (%s)", name, face, Where(face))
		}
		d.Interfaces = append(d.Interfaces, face)
	}
	if d.File.Super == 0 {
		return nil
	}
	d.Super, err = r.loadSupertype(t, q.Loader, d.Name, pool.ClassName(d.File.Super))
	switch {
	case err != nil:
		return err
	case d.Super.IsInterface():
		return throw.New(throw.IncompatibleClassChange, "class %s has interface %s as super class", name, d.Super)
	case d.Super.Flags.Has(classfile.Final):
		return throw.New(throw.IncompatibleClassChange, "class %s cannot inherit from final class %s", name, d.Super)
	}
	return nil
}

func (r *Registry) checkSupertypes(c *object.Class) error {
	for _, ptr := range append([]arena.Ptr[object.Class]{c.Super}, c.Interfaces.Get()...) {
		super := ptr.In(r.arena.Base())
		if super == nil {
			continue
		}
		if err := checkPermitted(super, c); err != nil {
			return err
		}
		if denial := r.Denial(c, super); denial != "" && !IsOfReflection(c.DefiningLoader()) {
			return supertypeDenied(c, super, denial)
		}
	}
	return nil
}

func supertypeDenied(c, super *object.Class, denial string) error {
	role, check := "superclass", "superclass access"
	if super.IsInterface() {
		role, check = "superinterface", "superinterface"
	} else if super.Flags.Has(classfile.Abstract) {
		role = "abstract superclass"
	}
	if super.Flags.Has(classfile.Public) {
		return throw.New(throw.IllegalAccess, "%s check failed: %s", check, denial)
	}
	return throw.New(throw.IllegalAccess, "class %s cannot access its %s %s (%s)", c, role, super, WhereBoth(c, super))
}

// checkPermitted fails if super is sealed against c.
func checkPermitted(super, c *object.Class) error {
	permitted, sealed := super.Pool().PermittedSubclasses(super.Attributes)
	module := func(c *object.Class) string {
		return fmt.Sprintf("module '%s' with loader %s", cmp.Or(c.Module.Get().Name.String(), "unnamed module"), Describe(c.DefiningLoader()))
	}
	pkg := func(c *object.Class) string {
		return fmt.Sprintf("package '%s' with classloader %s", c.Package(), Describe(c.DefiningLoader()))
	}
	switch {
	case !sealed:
	case c.Module != super.Module:
		return throw.New(throw.IncompatibleClassChange, "Failed same module check: subclass %s is in %s, and sealed class %s is in %s",
			c, module(c), super, module(super))
	case !c.Flags.Has(classfile.Public) && !c.SamePackage(super):
		return throw.New(throw.IncompatibleClassChange, "Failed same package check: non-public subclass %s is in %s, and sealed class %s is in %s",
			c, pkg(c), super, pkg(super))
	case !slices.ContainsFunc(permitted, func(i classfile.Index) bool { return super.Pool().ClassName(i) == c.Name() }):
		return throw.New(throw.IncompatibleClassChange, "Failed listed permitted subclass check: class %s is not a permitted subclass of %s", c, super)
	}
	return nil
}

func (r *Registry) publish(c *object.Class) (*object.Class, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := c.Loader.Get()
	if r.asleep[c] {
		return nil, nil
	}
	if !c.Is(object.Hidden) {
		known := l.Classes.Get(c.Name()).In(r.arena.Base())
		if known != nil && l.IsBoot() {
			return known, nil // threads may race to load a boot class, and the first wins
		} else if known != nil {
			return nil, duplicate(l, known)
		}
		if err := r.record(l, c); err != nil {
			return nil, err
		}
	}
	c.Next, l.FirstClass = l.FirstClass, arena.PtrTo(c)
	c.SetDormant(false)
	r.defined.Add(1)
	r.noteLive(c)
	return c, nil
}
