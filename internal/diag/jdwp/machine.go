package jdwp

// The commands about the whole VM, its class loaders and its modules.

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/bromovm/bromo/internal/classes/redefine"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (x *exchange) version() {
	feature, s := int(x.env.Globals.JDK), x.Settings
	key, err := x.env.NewStringValues("java.version")
	check(err)
	version, err := x.env.CallStatic("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", key...)
	check(err)
	x.out.string(fmt.Sprintf("Java Debug Wire Protocol version %d.0\nJVM version %s (%s, %s)", feature, version.Handle.Text(), s.Property("java.vm.name"), s.Property("java.vm.info")))
	x.out.int(feature)
	x.out.int(0)
	x.out.string(version.Handle.Text())
	x.out.string(s.Property("java.vm.name"))
}

func (x *exchange) idSizes() {
	for range 5 {
		x.out.int(8)
	}
}

// capabilities are all but adding methods and redefining with no rules.
func (x *exchange) capabilities(count int) {
	const addMethod, redefineFreely, firstReserved = 8, 9, 21
	for i := range count {
		x.out.bool(i != addMethod && i != redefineFreely && i < firstReserved)
	}
}

func (x *exchange) classPaths() {
	x.out.string(x.Host.Files.Dir())
	list(&x.out, filepath.SplitList(x.Settings.Property("java.class.path")), x.out.string)
	x.out.int(0)
}

func (x *exchange) suspendVM() {
	x.locked(func() { x.change(nil, 1) })
	x.settle(x.env.Thread)
}

// resumeVM replies first, since the program may then end at once.
func (x *exchange) resumeVM() { x.then = func() { x.locked(func() { x.change(nil, -1) }) } }

func (x *exchange) exit() {
	status := x.in.int()
	x.isLast, x.then = true, func() {
		x.hasDied.Store(true)
		x.env.Blocking(func() { x.Machine.Exit(status) })
	}
}

func (x *exchange) createString() {
	s, err := x.env.NewString(x.in.string())
	check(err)
	x.out.object(s)
}

func (x *exchange) disposeObjects() {
	for range x.in.count() {
		id, count := x.in.id(), x.in.int()
		x.ids.with(id, func(e *entry) { e.sent -= count })
	}
}

// writeClasses lists those that are prepared, and wanted.
func (x *exchange) writeClasses(classes iter.Seq[*object.Class], isWanted func(*object.Class) bool, more func(*object.Class)) {
	x.stopped(func() {
		chosen := slices.DeleteFunc(slices.Collect(classes), func(c *object.Class) bool { return c.State() == object.Loaded || isWanted != nil && !isWanted(c) })
		list(&x.out, chosen, func(c *object.Class) {
			if x.out.taggedClass(c); more != nil {
				more(c)
			}
		})
	})
}

func (x *exchange) allClasses(withGeneric bool) {
	x.writeClasses(x.Loaders.AllLoaded, nil, func(c *object.Class) {
		x.signature(c, withGeneric)
		x.out.int(statusOf(c))
	})
}

func (x *exchange) classesBySignature() {
	wanted := mutf8.FromUTF8(x.in.string())
	x.writeClasses(x.Loaders.AllLoaded, func(c *object.Class) bool { return signatureOf(c) == wanted }, func(c *object.Class) { x.out.int(statusOf(c)) })
}

func (x *exchange) visibleClasses() {
	l := x.Loaders.Of(x.instanceOf(loaderClass, invalidClassLoader).Get())
	x.stopped(func() {
		list(&x.out, slices.Collect(x.Loaders.InitiatedBy(l)), x.out.taggedClass)
	})
}

// redefineClasses also clears the breakpoints in them.
func (x *exchange) redefineClasses() {
	definitions := make([]redefine.Definition, x.in.count())
	for i := range definitions {
		definitions[i] = redefine.Definition{Class: x.class(), Bytes: append([]byte{}, x.in.take(x.in.count())...)}
	}
	check(redefine.Classes(x.env.Thread, x.Resolver, definitions))
	x.removeRequests(x.env.Thread, func(r *request) bool {
		return r.kind == breakpoint && slices.ContainsFunc(definitions, func(d redefine.Definition) bool { return d.Class == r.at.Method.Class() })
	})
}

const moduleClass = "java/lang/Module"

// allModules finds them among the objects that their loaders hold.
func (x *exchange) allModules() {
	x.stopped(func() {
		var modules []object.Object
		for l := x.Loaders.Boot(); l != nil; l = l.Next.Get() {
			for cell := range l.AllCells() {
				if o := cell.In(x.env.Range()); !o.IsNull() && o.Class().Name() == moduleClass && !slices.Contains(modules, o) {
					modules = append(modules, o)
				}
			}
		}
		list(&x.out, modules, x.out.object)
	})
}

func (x *exchange) moduleName() {
	x.out.string(x.instanceOf(moduleClass, invalidModule).Get().Field(known.ModuleName).Text())
}

func (x *exchange) moduleLoader() {
	x.out.object(x.instanceOf(moduleClass, invalidModule).Get().Field(known.ModuleLoader))
}
