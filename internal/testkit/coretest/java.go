package coretest

import (
	"errors"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Loader is a user's class loader. It defines its own files, and asks its parent for the rest.
type Loader struct {
	*object.Loader
	core   *Core
	parent *object.Loader
	files  map[string][]byte
}

// NewLoader makes a class loader, which a new handle keeps alive.
func (c *Core) NewLoader(parent *object.Loader, files ...*classgen.Builder) *Loader {
	l := &Loader{c.Loaders.Of(c.Instance("java/net/URLClassLoader").Get()), c, parent, map[string][]byte{}}
	l.Add(files...)
	c.sources.Store(l.Unnamed.Get().Serial, l)
	return l
}

// Add gives the loader more files.
func (l *Loader) Add(files ...*classgen.Builder) {
	for _, file := range files {
		l.files[file.Name] = file.Bytes()
	}
}

// Try loads a class.
func (l *Loader) Try(name string) (*object.Class, error) {
	return l.core.Loaders.Load(l.core.Thread, l.Loader, name)
}

// Class loads a class, or fails the test.
func (l *Loader) Class(name string) *object.Class {
	l.core.test.Helper()
	c, err := l.Try(name)
	l.core.Check(err)
	return c
}

// java is the door into Java.
type java struct{ *Core }

// CallVirtual serves ClassLoader.loadClass.
func (j java) CallVirtual(t *thread.Thread, _ *object.Class, _, _ string, args ...object.Value) (object.Value, error) {
	source, _ := j.sources.Load(j.Loaders.Of(args[0].Handle.Get()).Unnamed.Get().Serial)
	l, name := source.(*Loader), strings.ReplaceAll(args[1].Handle.Text(), ".", "/")
	var c *object.Class
	var err error
	if file := l.files[name]; file != nil {
		c, err = j.Loaders.Define(t, loader.Request{Loader: l.Loader, Name: name, Bytes: file})
	} else if c, err = j.Loaders.Find(t, l.parent, name); c == nil && err == nil {
		err = throw.New(throw.ClassNotFound, "%s", name)
	}
	if err != nil {
		return object.Value{}, err
	}
	return c.Mirror().Value(), nil
}

// Call serves class initializers.
func (j java) Call(t *thread.Thread, m *object.Method, _ ...object.Value) (object.Value, error) {
	if j.Initializer == nil || m.Name() != "<clinit>" {
		return object.Value{}, nil
	}
	return object.Value{}, j.Initializer(t, m.Class())
}

func (java) CallStatic(*thread.Thread, *object.Class, string, string, ...object.Value) (object.Value, error) {
	return object.Value{}, errors.ErrUnsupported
}

// Construct allocates an instance, and runs no constructor.
func (java) Construct(t *thread.Thread, class *object.Class, _ string, _ ...object.Value) (object.Handle, error) {
	return t.Keep(t.NewInstance(class))
}

// Exception makes an exception of the right class, with no message.
func (j java) Exception(t *thread.Thread, err error) object.Handle {
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok {
		return thrown.Exception
	}
	described, ok := errors.AsType[*throw.Error](err)
	if !ok {
		return object.Handle{}
	}
	class, err := j.Loaders.LoadBoot(t, described.Class)
	j.Check(err)
	exception, err := j.Construct(t, class, "()V")
	j.Check(err)
	return exception
}
