// Package renew brings a VM from a snapshot up to date with its new surroundings.
//
// The JDK reads its inputs as it boots, and keeps them. This package is the one list of those that are written anew;
// a boot snapshot is tied to the rest by its key. The compiler folds none of these fields: where it may
// have folded an object, that object is changed in place.
package renew

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The properties that Inputs passes on to the fields that the JDK keeps them in.
const (
	ClassPath = "java.class.path"
	TempDir   = "java.io.tmpdir"
	Command   = "sun.java.command"
)

// Register adds the observers by which a snapshot knows what to renew.
func Register(r *binding.Registry) {
	observeGenerators(r)
	observeShutdownHooks(r)
}

// Changes say what differs from the snapshot, beyond what the Env tells.
type Changes struct {
	Properties []binding.Property
	// NewClassPath gives the application loader the class path among the properties. It must have loaded no class.
	NewClassPath bool
	// NewSignals says that the snapshot's VM had no signals.
	NewSignals bool
	// Surroundings are nil for a boot snapshot, which no other user or locale shares.
	Surroundings *Surroundings
}

const (
	aString        = "Ljava/lang/String;"
	put            = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
	vmClass        = "jdk/internal/misc/VM"
	staticProperty = "jdk/internal/util/StaticProperty"
)

// Inputs runs on a restored VM's first thread, before the program does.
func Inputs(e *binding.Env, c Changes) error {
	return renewing(e, func(r *renewer) {
		r.workingDirectory()
		if c.Surroundings != nil {
			r.surroundings(c.Surroundings)
		}
		for _, p := range c.Properties {
			r.property(p.Key, p.Value)
		}
		if c.NewClassPath {
			r.classPath()
		}
		r.environment()
		r.directMemory()
		r.streams()
		if c.Surroundings != nil {
			r.readPropertiesAgain()
			r.process()
			r.shutdownWork()
		}
		if c.NewSignals {
			r.static(known.TerminatorHandler).set(object.Handle{})
			r.callStatic("java/lang/Terminator", "setup", "()V")
		}
	})
}

// property sets a system property, and the field that the JDK keeps it in, if it can differ from run to run.
func (r *renewer) property(key, value string) {
	k, v := r.text(key), r.text(value)
	old := r.call(r.static(known.SystemProps).get(), "put", put, k.Value(), v.Value())
	r.call(r.static(known.VMSavedProps).get(), "put", put, k.Value(), v.Value())
	if r.err != nil || !old.Handle.IsNull() && old.Handle.Class() == v.Class() && old.Handle.Text() == value {
		return
	}
	r.changed[key] = true
	switch key {
	case "user.dir":
		r.static(known.StaticPropertyUserDir).set(v)
	case TempDir:
		r.static(known.StaticPropertyJavaIoTmpdir).set(v)
		r.temporaryFolder(v)
	}
}

func (r *renewer) getProperty(key string) object.Handle {
	return r.callStatic("java/lang/System", "getProperty", "("+aString+")"+aString, r.text(key).Value()).Handle
}

// Property gives a running VM a system property, as if it had started with it.
func Property(e *binding.Env, key, value string) error {
	return renewing(e, func(r *renewer) { r.property(key, value) })
}

func (r *renewer) temporaryFolder(path object.Handle) {
	const fileClass = "java/io/File"
	if kept := r.static(known.TempDirectoryTmpdir).get(); !kept.IsNull() {
		r.become(kept, r.new(fileClass, "("+aString+")V", path.Value()))
	}
	if kept := r.static(known.TempFileHelperTmpdir).get(); !kept.IsNull() {
		r.become(kept, r.call(r.new(fileClass, "("+aString+")V", path.Value()), "toPath", "()Ljava/nio/file/Path;").Handle)
	}
}

func (r *renewer) classPath() {
	path := r.getProperty(ClassPath)
	if path.Text() == "" && !r.getProperty("jdk.module.main").IsNull() {
		path = object.Handle{} // and not the working directory
	}
	const searchPath = "jdk/internal/loader/URLClassPath"
	search := r.new(searchPath, "("+aString+"Z)V", path.Value(), object.Bool(false))
	r.call(r.static(known.ClassLoadersAppLoader).get(), "setClassPath", "(L"+searchPath+";)V", search.Value())
}

// directMemory follows the heap's limit, unless an option has set it.
func (r *renewer) directMemory() {
	if !r.callStatic(vmClass, "getSavedProperty", "("+aString+")"+aString, r.text(maxDirectMemory).Value()).Handle.IsNull() {
		return
	}
	limit := r.static(known.VMDirectMemory)
	object.Set(limit.mirror.Get(), limit.offset, int64(r.Heap().Total().Max))
	if isSet := r.static(known.BitsMemoryLimitSet); !isSet.mirror.IsNull() {
		object.Set(isSet.mirror.Get(), isSet.offset, false)
	}
}

const maxDirectMemory = "sun.nio.MaxDirectMemorySize"
