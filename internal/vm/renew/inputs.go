// Package renew brings a VM from a snapshot up to date with its new surroundings.
//
// The JDK reads its inputs as it boots, and keeps them. This package is the one list of those that are written anew;
// a boot snapshot is tied to the rest by its key. The compiler folds none of these fields.
package renew

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The properties that Inputs passes on to the fields that the JDK keeps them in.
const (
	ClassPath = "java.class.path"
	TempDir   = "java.io.tmpdir"
	Command   = "sun.java.command"
)

// Changes say what differs from the snapshot, beyond what the Env tells.
type Changes struct {
	Properties []binding.Property
	// NewClassPath gives the application loader the class path among the properties. It must have loaded no class.
	NewClassPath bool
	// NewSignals says that the snapshot's VM had no signals.
	NewSignals bool
}

const (
	aString = "Ljava/lang/String;"
	put     = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
	vmClass = "jdk/internal/misc/VM"
)

// renewer does nothing once it has an error.
type renewer struct {
	*binding.Env
	err error
}

// Inputs runs on a restored VM's first thread, before the program does.
func Inputs(e *binding.Env, c Changes) error {
	defer e.ReleaseHandles(e.Handles())
	r := &renewer{Env: e}
	r.workingDirectory()
	for _, p := range c.Properties {
		r.property(p.Key, p.Value)
	}
	if c.NewClassPath {
		r.classPath()
	}
	r.environment()
	r.directMemory()
	r.streams()
	if c.NewSignals {
		r.static("java/lang/Terminator", "handler").set(object.Handle{})
		r.callStatic("java/lang/Terminator", "setup", "()V")
	}
	return r.err
}

// slot is a static field. That of a class which is not initialized is absent, and needs no renewing.
type slot struct {
	*renewer
	mirror object.Handle
	offset object.Offset
}

func (r *renewer) static(class, name string) slot {
	if c := r.Loaders.Loaded(r.Loaders.Boot(), class); c != nil && c.State() == object.Initialized {
		return slot{r, c.Mirror(), c.FieldOffset(class, name)}
	}
	return slot{renewer: r}
}

func (s slot) get() object.Handle {
	if s.mirror.IsNull() {
		return object.Handle{}
	}
	return s.Handle(s.mirror.Get().Object(s.offset))
}

func (s slot) set(value object.Handle) {
	if !s.mirror.IsNull() {
		s.mirror.Get().SetObject(s.offset, value.Get())
	}
}

func (r *renewer) keep(make func() (object.Object, error)) (h object.Handle) {
	if r.err == nil {
		h, r.err = r.Keep(make())
	}
	return h
}

func (r *renewer) text(s string) object.Handle {
	return r.keep(func() (object.Object, error) { return r.NewString(s) })
}

func (r *renewer) bytes(s string) object.Handle {
	return r.keep(func() (object.Object, error) { return r.NewBytes([]byte(s)) })
}

func (r *renewer) new(class, descriptor string, args ...object.Value) (made object.Handle) {
	if r.err == nil {
		made, r.err = r.New(class, descriptor, args...)
	}
	return made
}

func (r *renewer) call(receiver object.Handle, name, descriptor string, args ...object.Value) (result object.Value) {
	if r.err == nil {
		result, r.err = r.Call(receiver, name, descriptor, args...)
	}
	return result
}

func (r *renewer) callStatic(class, name, descriptor string, args ...object.Value) (result object.Value) {
	if r.err == nil {
		result, r.err = r.CallStatic(class, name, descriptor, args...)
	}
	return result
}

func (r *renewer) property(key, value string) {
	k, v := r.text(key), r.text(value)
	r.call(r.static("java/lang/System", "props").get(), "put", put, k.Value(), v.Value())
	r.call(r.static(vmClass, "savedProps").get(), "put", put, k.Value(), v.Value())
	if kept := map[string]string{"user.dir": "USER_DIR", TempDir: "JAVA_IO_TMPDIR"}[key]; kept != "" {
		r.static("jdk/internal/util/StaticProperty", kept).set(v)
	}
}

func (r *renewer) workingDirectory() {
	dir := r.Host.Dir()
	r.property("user.dir", dir)
	text, bytes := r.text(dir), r.bytes(dir)
	if files := r.static("java/io/File", "FS").get(); !files.IsNull() {
		binding.Field{Class: "java/io/UnixFileSystem", Name: "userDir"}.SetObject(files.Get(), text.Get())
	}
	if provider := r.static("sun/nio/fs/DefaultFileSystemProvider", "INSTANCE").get(); !provider.IsNull() {
		files := binding.Field{Class: "sun/nio/fs/UnixFileSystemProvider", Name: "theFileSystem"}.Object(provider.Get())
		binding.Field{Class: "sun/nio/fs/UnixFileSystem", Name: "defaultDirectory"}.SetObject(files, bytes.Get())
	}
}

func (r *renewer) classPath() {
	property := func(key string) object.Handle {
		return r.callStatic("java/lang/System", "getProperty", "("+aString+")"+aString, r.text(key).Value()).Handle
	}
	path := property(ClassPath)
	if path.Text() == "" && !property("jdk.module.main").IsNull() {
		path = object.Handle{} // and not the working directory
	}
	const searchPath = "jdk/internal/loader/URLClassPath"
	search := r.new(searchPath, "("+aString+"Z)V", path.Value(), object.Bool(false))
	r.call(r.static("jdk/internal/loader/ClassLoaders", "APP_LOADER").get(), "setClassPath", "(L"+searchPath+";)V", search.Value())
}

// environment changes the JDK's map in place, because System.getenv has handed out views of it.
func (r *renewer) environment() {
	const class = "java/lang/ProcessEnvironment"
	variables := r.static(class, "theEnvironment").get()
	if variables.IsNull() {
		return
	}
	r.call(variables, "clear", "()V")
	part := func(kind, text string) object.Value {
		return r.callStatic(class+kind, "valueOf", "([B)L"+class+kind+";", r.bytes(text).Value())
	}
	for _, entry := range r.Host.Environ() {
		if name, value, ok := strings.Cut(entry, "="); ok {
			r.call(variables, "put", put, part("$Variable", name), part("$Value", value))
		}
	}
}

// directMemory follows the heap's limit, unless an option has set it.
func (r *renewer) directMemory() {
	if !r.callStatic(vmClass, "getSavedProperty", "("+aString+")"+aString, r.text(maxDirectMemory).Value()).Handle.IsNull() {
		return
	}
	limit := r.static(vmClass, "directMemory")
	object.Set(limit.mirror.Get(), limit.offset, int64(r.Heap().Total().Max))
	if known := r.static("java/nio/Bits", "MEMORY_LIMIT_SET"); !known.mirror.IsNull() {
		object.Set(known.mirror.Get(), known.offset, false)
	}
}

const maxDirectMemory = "sun.nio.MaxDirectMemorySize"
