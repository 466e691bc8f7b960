package warmup

import (
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// script calls Java by name, and takes the first method that its arguments fit. It does nothing once it has an error.
type script struct {
	*binding.Env
	err error
}

// value is a reference, or a primitive of the kind that a descriptor's letter names.
type value struct {
	*script
	object.Value
	primitive string
}

func (s *script) ref(o object.Object, err error) value {
	if s.err != nil {
		return value{script: s}
	}
	var h object.Handle
	h, s.err = s.Keep(o, err)
	return value{script: s, Value: h.Value()}
}

func (s *script) text(text string) value { return s.ref(s.NewString(text)) }

func (s *script) int(n int32) value { return value{s, object.Int(n), "I"} }

func (s *script) long(n int64) value { return value{s, object.Long(n), "J"} }

func (s *script) double(n float64) value { return value{s, object.Double(n), "D"} }

func (s *script) bool(b bool) value { return value{s, object.Bool(b), "Z"} }

func (s *script) array(elements ...value) value {
	return s.ref(binding.NewArrayOf(s.Env, "java/lang/Object", elements, func(v value) (object.Object, error) { return v.Handle.Get(), nil }))
}

// class initializes a class of the JDK. Calls on the result are static.
func (s *script) class(name string) staticsOf {
	var c *object.Class
	if s.err == nil {
		c, s.err = s.Class(name)
	}
	return staticsOf{s, c}
}

type staticsOf struct {
	*script
	class *object.Class
}

func (c staticsOf) call(name string, args ...value) value {
	return c.run(c.class, name, args, func(descriptor string, values []object.Value) (object.Value, error) {
		if name == "<init>" {
			made, err := c.Calls.Construct(c.Thread, c.class, descriptor, values...)
			return made.Value(), err
		}
		return c.Calls.CallStatic(c.Thread, c.class, name, descriptor, values...)
	})
}

func (c staticsOf) new(args ...value) value { return c.call("<init>", args...) }

func (v value) call(name string, args ...value) value {
	if v.err != nil {
		return v
	}
	return v.run(v.Handle.Class(), name, args, func(descriptor string, values []object.Value) (object.Value, error) {
		return v.Call(v.Handle, name, descriptor, values...)
	})
}

func (s *script) run(c *object.Class, name string, args []value, call func(string, []object.Value) (object.Value, error)) value {
	result := value{script: s}
	if s.err != nil {
		return result
	}
	m := find(c, name, args)
	if m == nil {
		s.err = fmt.Errorf("warm-up: %s has no method %s for these arguments", c, name)
		return result
	}
	values := make([]object.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value
	}
	result.Value, s.err = call(m.Descriptor(), values)
	return result
}

func find(c *object.Class, name string, args []value) *object.Method {
	for owner := range lineage(c) {
		methods := owner.Methods.Get()
		for i := range methods {
			if m := &methods[i]; m.Name() == name && slices.EqualFunc(args, slices.Collect(classfile.Parameters(m.Descriptor())), value.fits) {
				return m
			}
		}
	}
	return nil
}

func (v value) fits(descriptor string) bool {
	if v.primitive != "" || len(descriptor) == 1 {
		return v.primitive == descriptor
	}
	for c := range lineage(v.Handle.Class()) {
		if c.Descriptor() == descriptor {
			return true
		}
	}
	return false
}

// lineage yields a class, and then its supertypes, some more than once.
func lineage(c *object.Class) func(func(*object.Class) bool) {
	return func(yield func(*object.Class) bool) {
		for queue := []*object.Class{c}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			if super := queue[0].Super.Get(); super != nil {
				queue = append(queue, super)
			}
			for _, iface := range queue[0].Interfaces.Get() {
				queue = append(queue, iface.In(arena.BaseOf(c)))
			}
		}
	}
}
