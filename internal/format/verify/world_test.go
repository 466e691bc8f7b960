package verify_test

import (
	"errors"
	"path"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/format/verify"
)

var errMissing = errors.New("missing class")

// world is a class loader for tests. It asks its parent only for what it lacks.
type world struct {
	find    func(name string) []byte
	parent  *world
	classes map[string]*class
}

func newWorld(parent *world, find func(name string) []byte) *world {
	return &world{find, parent, map[string]*class{}}
}

func (w *world) load(name string) (*class, error) {
	if c, ok := w.classes[name]; ok {
		if c == nil {
			return nil, errMissing // it is its own superclass
		}
		return c, nil
	}
	data := w.find(name)
	if data == nil && w.parent != nil {
		return w.parent.load(name)
	}
	file, err := classfile.Parse(data)
	if err != nil {
		return nil, errMissing
	}
	return w.define(file)
}

func (w *world) define(file *classfile.Class) (c *class, err error) {
	w.classes[file.Name()] = nil
	c = &class{file: file, world: w}
	if file.Super != 0 {
		if c.super, err = w.load(file.Pool.ClassName(file.Super)); err != nil {
			return nil, err
		}
	}
	w.classes[file.Name()] = c
	return c, nil
}

type class struct {
	file  *classfile.Class
	world *world
	super *class
}

func (c *class) Name() string      { return c.file.Name() }
func (c *class) IsInterface() bool { return c.file.Flags.Has(classfile.Interface) }

func (c *class) Super() verify.Type {
	if c.super == nil {
		return nil
	}
	return c.super
}

func (c *class) InSamePackage(other verify.Type) bool {
	return c.world == other.(*class).world && path.Dir(c.Name()) == path.Dir(other.Name())
}

func (c *class) Declared(name, descriptor string) (classfile.Flags, bool) {
	members := c.file.Fields
	if descriptor[0] == '(' {
		members = c.file.Methods
	}
	for _, m := range members {
		if c.file.Pool.UTF8(m.Name) == name && c.file.Pool.UTF8(m.Descriptor) == descriptor {
			return m.Flags, true
		}
	}
	return 0, false
}

// environment records what the verifier loads.
type environment struct {
	self   *class
	hidden bool
	loaded []string
}

func (e *environment) Self() verify.Type { return e.self }
func (e *environment) Hidden() bool      { return e.hidden }

func (e *environment) Load(name string) (verify.Type, error) {
	e.loaded = append(e.loaded, name)
	return e.self.world.load(name)
}

// link takes a class file through every check, in a loader of its own.
func link(parent *world, data []byte) (*environment, error) {
	file, err := classfile.Parse(data)
	if err != nil {
		return nil, err
	}
	if err := file.Check(); err != nil {
		return nil, err
	}
	self, err := newWorld(parent, func(string) []byte { return nil }).define(file)
	if err != nil {
		return nil, err
	}
	env := &environment{self: self}
	return env, verifyAndAnalyze(env)
}

// verifyAndAnalyze also holds the verifier to its promise that the collector can analyze what it accepts.
func verifyAndAnalyze(env *environment) error {
	file := env.self.file
	if err := verify.Class(file, env); err != nil {
		return err
	}
	for _, m := range file.Methods {
		if code, ok := file.Pool.Code(m.Attributes); ok {
			if _, err := flow.Analyze(flow.Method{Pool: file.Pool, Code: code}); err != nil {
				return err
			}
		}
	}
	return nil
}

// outcome names the result of link as HotSpot's would be named.
func outcome(err error) string {
	switch fault, ok := errors.AsType[*classfile.Error](err); {
	case ok:
		return path.Base(fault.Class)
	case err == nil:
		return "linked"
	case errors.Is(err, errMissing):
		return "NoClassDefFoundError"
	}
	return "unexpected " + err.Error()
}
