package peer

import (
	"maps"
	"reflect"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Fits implements value.Peers. A stream may be given by its reflect.Type.
func (p *Table) Fits(v any) (func(*object.Class) overload.Fit, error) {
	goType, isType := v.(reflect.Type)
	if !isType {
		goType = reflect.TypeOf(v)
	}
	if reads(goType) || writes(goType) {
		return func(c *object.Class) overload.Fit { return overload.Exact.If(adapts(goType, c)) }, nil
	}
	if functions, isMap := v.(map[string]any); isMap {
		return func(c *object.Class) overload.Fit { return fitOfMap(functions, c) }, nil
	}
	f, err := callbackOf(v)
	return func(c *object.Class) overload.Fit {
		if m := overload.Functional(c); m != nil {
			return f.fitFor(m)
		}
		return overload.Never
	}, err
}

func fitOfMap(functions map[string]any, c *object.Class) overload.Fit {
	for name := range functions {
		if overload.Subclass.Methods(c, overload.ParseSelector(name).Name) == nil {
			return overload.Never
		}
	}
	if c.IsInterface() {
		return overload.Exact
	}
	return overload.Near.If(plainConstructor(c) != nil && !c.Flags.Has(classfile.Final))
}

// plainConstructor returns the one without parameters, if a subclass can call it.
func plainConstructor(c *object.Class) *object.Method {
	if m := c.DeclaredMethod("<init>", "()V"); m != nil && overload.Subclass.Sees(&m.Member) {
		return m
	}
	return nil
}

// Make implements value.Peers.
func (p *Table) Make(t *Thread, class *object.Class, v any) (object.Handle, error) {
	if goType := reflect.TypeOf(v); reads(goType) || writes(goType) {
		return p.adapt(t, class, v)
	}
	functions, isMap := v.(map[string]any)
	switch {
	case isMap && class.IsInterface():
		return p.Extend(t, class, functions)
	case isMap:
		constructor := plainConstructor(class)
		if constructor == nil {
			return object.Handle{}, value.Mismatchf("%s has no constructor without parameters: use Extend", class.SourceName())
		}
		instance, err := p.Extend(t, class, functions)
		if err == nil {
			_, err = t.Calls.Call(t.Thread, constructor, instance.Value())
		}
		return instance, err
	case !class.IsInterface():
		return object.Handle{}, value.Mismatchf("cannot use Go's %T as %s, which is not an interface", v, class.SourceName())
	}
	m := overload.Functional(class)
	if m == nil {
		return object.Handle{}, value.Mismatchf("%s is not a functional interface: pass a map[string]any of functions", class)
	}
	return p.implement(t, class, map[string]any{m.Name(): v}, true)
}

// Extend makes an instance of a subtype whose methods are Go functions, by name. It runs no constructor.
func (p *Table) Extend(t *Thread, super *object.Class, functions map[string]any) (object.Handle, error) {
	if super.Flags.Has(classfile.Final) || super.IsArray() || super.IsPrimitive() {
		return object.Handle{}, value.Mismatchf("%s is final, and cannot be extended", super.SourceName())
	}
	if err := t.Resolver.Link(t.Thread, super); err != nil {
		return object.Handle{}, err
	}
	return p.implement(t, super, functions, false)
}

// implementation is the Go side of an object whose shell has a method for each callback.
type implementation struct {
	callbacks []callback
	isLambda  bool // and so has no this, and leaves the default methods
}

func (p *Table) implement(t *Thread, super *object.Class, functions map[string]any, isLambda bool) (object.Handle, error) {
	var methods []peerclass.Method
	made := &implementation{isLambda: isLambda}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		f, err := callbackOf(functions[name])
		if err != nil {
			return object.Handle{}, err
		}
		overridden, err := f.overridden(super, name, isLambda)
		if err != nil {
			return object.Handle{}, err
		}
		for _, m := range overridden {
			method := peerclass.Method{Name: m.Name(), Descriptor: m.Descriptor()}
			if slices.Contains(methods, method) {
				return object.Handle{}, value.Mismatchf("two functions implement %s", overload.Spell(m))
			}
			methods, made.callbacks = append(methods, method), append(made.callbacks, f)
		}
	}
	class, err := p.shellOf(t, super, methods, p.dispatch)
	if err != nil {
		return object.Handle{}, err
	}
	return p.newPeer(t, class, made)
}

// overridden lists the methods of a name that f stands in for. Of those that it fits, it takes the ones that it suits best.
func (f callback) overridden(super *object.Class, name string, isLambda bool) ([]*object.Method, error) {
	wanted := overload.ParseSelector(name)
	named := overload.Access(!super.IsInterface()).Methods(super, wanted.Name)
	fitting := slices.DeleteFunc(slices.Clone(named), func(m *object.Method) bool {
		return m.Name() != wanted.Name || m.IsConstructor() || m.IsStatic() || m.IsFinal() || isLambda && !m.IsAbstract() ||
			!wanted.Admits(m) || !f.fits(m, false)
	})
	if len(fitting) == 0 {
		return nil, value.Mismatchf("%s has no method %q that fits %v%s", super, name, f.function.Type(), overload.List("; it has", named))
	}
	best := overload.Never
	for _, m := range fitting {
		best = min(best, f.fitFor(m))
	}
	return slices.DeleteFunc(fitting, func(m *object.Method) bool { return !m.IsAbstract() && f.fitFor(m) > best }), nil
}

// dispatch is the body of a shell's ith method.
func (p *Table) dispatch(i int) body {
	return func(t *Thread, m *object.Method, args []typedValue) (object.Value, error) {
		self := args[0].Handle
		made, ok := p.Of(self.Get()).(*implementation)
		if !ok {
			return object.Value{}, errNoPeer()
		}
		if made.isLambda {
			self = object.Handle{}
		}
		return p.callBack(t, made.callbacks[i], m, self, args[1:])
	}
}

func errNoPeer() error {
	return throw.New(throw.IllegalState, "the object is a copy, and has no Go value")
}
