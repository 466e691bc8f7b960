// Package loader finds and defines classes (JVMS 5.3), and keeps the modules and the loading constraints.
package loader

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/layout"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Java is the door into Java, which loading needs to ask a user's class loader.
type Java interface {
	// CallVirtual calls a method of class on args[0].
	CallVirtual(t *thread.Thread, class *object.Class, name, descriptor string, args ...object.Value) (object.Value, error)
}

// Config says where the boot loader's classes are, and how classes are checked.
type Config struct {
	// JDK is that of the image. A VM from a snapshot knows it already.
	JDK     known.JDK
	Image   *jimage.Image
	Patches map[string][]Place // searched before the image, by module
	Append  []Place            // searched for packages of no module

	// Restored counts the classes that a snapshot brought.
	Restored int64

	EnablePreview        bool
	VerifyBoot, NoVerify bool
	// Hides, if set, names the classes of the JDK that the boot loader must not find.
	Hides func(name string) bool
	// KeepClasses makes the loaders of the application live for ever.
	KeepClasses bool
	// AddAndDeleteMethods lets a redefinition do that to private ones.
	AddAndDeleteMethods bool
	// PadAnyClass honours @Contended outside the JDK too.
	PadAnyClass bool
	Observers   layout.Observers // may be nil
}

// Registry is all the class loaders of a VM.
type Registry struct {
	Java Java
	// IsCurrent, if set, reports whether a dormant class's loader would still find the same file. It may call Java.
	IsCurrent func(*thread.Thread, *object.Class) (bool, error)
	// Retract, if set, undoes all that takes a dormant class for granted. The world is stopped.
	Retract     func(*thread.Thread)
	isRetracted atomic.Bool

	config  Config
	heap    *heap.Heap
	arena   *arena.Arena
	globals *object.Globals
	// mu guards the tables of every loader and module. It is never held across a safepoint.
	mu      sync.Mutex
	defined atomic.Int64
	pending []pendingDefinition
	live    map[arena.Ptr[object.Class]]bool // nil until Live needs it
	asleep  map[*object.Class]bool           // the dormant classes that will never wake

	preloading atomic.Pointer[preloading]
}

// New makes the registry. Unless the range comes from a snapshot, Bootstrap must run before anything else.
func New(h *heap.Heap, config Config) *Registry {
	globals := object.GlobalsOf(h.Arena().Base())
	globals.JDK = cmp.Or(globals.JDK, config.JDK, known.JDK25)
	return &Registry{config: config, heap: h, arena: h.Arena(), globals: globals}
}

// Boot is the boot loader.
func (r *Registry) Boot() *object.Loader { return r.globals.BootLoader.Get() }

// Defined counts the classes that were ever defined.
func (r *Registry) Defined() int64 { return r.config.Restored + r.defined.Load() }

// Of returns the Loader of a java.lang.ClassLoader; that of null is the boot loader.
func (r *Registry) Of(classLoader object.Object) *object.Loader {
	if classLoader.IsNull() {
		return r.Boot()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	l := object.Metadata[object.Loader](classLoader, r.globals.Offsets.LoaderData)
	if l == nil {
		l = r.heap.NewLoader()
		l.ObjectCell = r.heap.NewCell(l, classLoader)
		r.addUnnamedModule(l, classLoader.Field(known.ClassLoaderUnnamedModule))
		if !IsBuiltIn(l) && !r.config.KeepClasses {
			l.Pins = 0 // only the built-in loaders live for ever
		}
		object.SetMetadata(classLoader, r.globals.Offsets.LoaderData, l)
	}
	return l
}

// IsBuiltIn reports whether a loader is the boot, the platform or the application loader.
func IsBuiltIn(l *object.Loader) bool {
	if l.IsBoot() {
		return true
	}
	c := l.Object().Class()
	return c.DefiningLoader().IsBoot() && strings.HasPrefix(c.Name(), "jdk/internal/loader/ClassLoaders$")
}

// Loaded returns the class that a loader has defined or initiated under a name, or nil.
func (r *Registry) Loaded(l *object.Loader, name string) *object.Class {
	r.mu.Lock()
	defer r.mu.Unlock()
	return l.Classes.Get(name).In(r.arena.Base())
}

// Live returns the class at an offset that was noted some time ago, or nil if there is none now.
func (r *Registry) Live(c arena.Ptr[object.Class]) *object.Class {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live == nil {
		r.live = map[arena.Ptr[object.Class]]bool{}
		for class := range r.Classes {
			for ; class != nil; class = class.ArrayClass.Get() {
				r.noteLive(class)
			}
		}
	}
	if !r.live[c] {
		return nil
	}
	return c.In(r.arena.Base())
}

func (r *Registry) noteLive(c *object.Class) {
	if r.live != nil {
		r.live[arena.PtrTo(c)] = true
	}
}

// Classes yields the primitive types and every class that was defined. The world must be stopped, or r.mu held.
func (r *Registry) Classes(yield func(*object.Class) bool) {
	for _, primitive := range r.globals.Classes.Primitives {
		if primitive != 0 && !yield(primitive.In(r.arena.Base())) {
			return
		}
	}
	for l := r.Boot(); l != nil; l = l.Next.Get() {
		for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
			if !yield(c) {
				return
			}
		}
	}
}

// BootClasses lists those that the boot loader has defined, which are never unloaded. Any goroutine may call it.
func (r *Registry) BootClasses() (all []*object.Class) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := r.Boot().FirstClass.Get(); c != nil; c = c.Next.Get() {
		all = append(all, c)
	}
	return all
}

// Unload forgets the classes of a loader that is being freed. The world must be stopped.
func (r *Registry) Unload(l *object.Loader) {
	for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
		for array := c; array != nil; array = array.ArrayClass.Get() {
			delete(r.live, arena.PtrTo(array))
		}
	}
}

// Load returns the class of an internal name, or of an array descriptor, as a loader sees it.
// A missing class is a NoClassDefFoundError.
func (r *Registry) Load(t *thread.Thread, l *object.Loader, name string) (*object.Class, error) {
	c, err := r.Find(t, l, name)
	if c == nil && (err == nil || throw.Is(err, throw.ClassNotFound)) {
		return nil, throw.New(throw.NoClassDefFound, "%s", mutf8.ToUTF8(name)).CausedBy(err)
	}
	return c, err
}

// LoadBoot is Load with the boot loader.
func (r *Registry) LoadBoot(t *thread.Thread, name string) (*object.Class, error) {
	return r.Load(t, r.Boot(), name)
}

// LoadType is Load for a field descriptor, or V.
func (r *Registry) LoadType(t *thread.Thread, l *object.Loader, descriptor string) (*object.Class, error) {
	switch descriptor[0] {
	case 'L':
		return r.Load(t, l, descriptor[1:len(descriptor)-1])
	case '[':
		return r.Load(t, l, descriptor)
	default:
		return r.globals.Primitive(classfile.KindOf(descriptor)), nil
	}
}

// Find is Load, except that a missing class is nil, with whatever error the loader threw.
func (r *Registry) Find(t *thread.Thread, l *object.Loader, name string) (*object.Class, error) {
	if component, isArray := strings.CutPrefix(name, "["); isArray {
		var c *object.Class
		var err error
		switch component[0] {
		case 'L':
			c, err = r.Find(t, l, component[1:len(component)-1])
		case '[':
			c, err = r.Find(t, l, component)
		default:
			c = r.globals.Primitive(classfile.KindOf(component))
		}
		if c == nil {
			return nil, err
		}
		return r.ArrayOf(t, c)
	}
	if c := r.Loaded(l, name); c != nil {
		return c, nil
	}
	if l.IsBoot() {
		return r.findBoot(t, name)
	}
	return r.askLoader(t, l, name)
}

func (r *Registry) askLoader(t *thread.Thread, l *object.Loader, name string) (*object.Class, error) {
	if err := t.HoldCancel(); err != nil {
		return nil, err
	}
	defer t.ResumeCancel()
	if p := r.preloading.Load(); p != nil && p.loader == l && !p.admits(name) {
		return nil, nil
	}
	if c, err := r.Wake(t, l, name); c != nil || err != nil {
		return c, err
	}
	classLoader := l.Object()
	if classLoader.Get().Field(known.ClassLoaderParallelLockMap).IsNull() {
		// A loader that is not parallel capable expects to be called with its monitor held.
		height := t.LockTop
		if err := t.Lock(classLoader); err != nil {
			return nil, err
		}
		defer t.UnlockTo(height)
		if c := r.Loaded(l, name); c != nil {
			return c, nil
		}
	}
	binaryName, err := t.Keep(t.NewStringOfChars(mutf8.Decode(strings.ReplaceAll(name, "/", "."))))
	if err != nil {
		return nil, err
	}
	result, err := r.Java.CallVirtual(t, r.globals.Classes.ClassLoader.Get(), "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;",
		classLoader.Value(), binaryName.Value())
	c := result.Handle.Mirrored()
	if err != nil || c == nil || c.Name() != name || c.IsPrimitive() || c.Is(object.Hidden) {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch known := l.Classes.Get(name).In(r.arena.Base()); known {
	case c:
		return c, nil
	case nil:
		if c.Loader.Get().Pins == 0 {
			r.heap.NewCell(l, c.Mirror().Get()) // l may now use c for as long as l lives
		}
		return c, r.record(l, c)
	default:
		return nil, duplicate(l, known)
	}
}

// record enters a class in a loader's table, if the constraints allow it.
func (r *Registry) record(l *object.Loader, c *object.Class) error {
	if !r.satisfy(l, c) {
		return r.violation(l, c)
	}
	l.Classes.Put(r.arena, &l.Space, c.Name(), arena.PtrTo(c))
	return nil
}

func duplicate(l *object.Loader, c *object.Class) error {
	return throw.New(throw.Linkage, "loader %s attempted duplicate %s definition for %s. (%s)", Describe(l), KindName(c), c, lineage(c))
}

// MaxDimensions is the most dimensions that an array class can have.
const MaxDimensions = 255

// ArrayOf returns the class of arrays of component.
func (r *Registry) ArrayOf(t *thread.Thread, component *object.Class) (*object.Class, error) {
	if c := component.ArrayClass.Load(); c != nil {
		return c, nil
	}
	if classfile.Dimensions(component.Name()) >= MaxDimensions {
		return nil, throw.Bare(throw.IllegalArgument)
	}
	c := layout.Builder{Arena: r.arena, Loader: component.Loader.Get()}.Array(component)
	if err := r.makeMirror(t, c, object.Handle{}, object.Handle{}); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if component.ArrayClass == 0 {
		component.ArrayClass.Set(c)
		r.noteLive(c)
	}
	return component.ArrayClass.Get(), nil
}
