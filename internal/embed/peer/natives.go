package peer

import (
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// RegisterNative makes a Go function the body of a class's native method.
func (p *Table) RegisterNative(t *Thread, class, method string, function any) error {
	f, err := callbackOf(function)
	if err != nil {
		return err
	}
	c, err := p.Space.FindClass(t, class)
	if err != nil {
		return err
	}
	if c.Is(object.Trusted) {
		return fmt.Errorf("bromo: %s belongs to the JDK", c)
	}
	var natives []*object.Method
	for i, declared := 0, c.Methods.Get(); i < len(declared); i++ {
		if declared[i].IsNative() {
			natives = append(natives, &declared[i])
		}
	}
	wanted := overload.ParseSelector(method)
	fitting := slices.DeleteFunc(slices.Clone(natives), func(m *object.Method) bool {
		return m.Name() != wanted.Name || !wanted.Admits(m) || !f.fits(m, !m.IsStatic())
	})
	if len(fitting) == 0 {
		return fmt.Errorf("bromo: %s has no native method %s that fits %T%s", c, method, function, overload.List("; its natives are", natives))
	}
	if len(fitting) > 1 {
		return fmt.Errorf("bromo: more than one native method of %s fits %T%s", c, function, overload.List("; name one of", fitting))
	}
	p.bindNative(fitting[0], func(t *Thread, m *object.Method, args []typedValue) (object.Value, error) {
		return p.callBack(t, f, m, object.Handle{}, args)
	})
	return nil
}

type typedValue struct {
	object.Value
	kind classfile.Kind
}

// body implements a native method. A receiver is args[0].
type body func(t *Thread, m *object.Method, args []typedValue) (object.Value, error)

// nativeKey outlives its method, since a serial number is never reused.
type nativeKey struct{ serial, index uint32 }

func keyOf(m *object.Method) nativeKey { return nativeKey{m.Class().Serial, uint32(m.Index())} }

// NativeOf returns the body that Go gave a method, or nil.
func (p *Table) NativeOf(m *object.Method) *binding.Function {
	found, _ := p.natives.Load(keyOf(m))
	f, _ := found.(*binding.Function)
	return f
}

func (p *Table) bindNative(m *object.Method, run body) {
	kinds := overload.ArgumentKinds(m, !m.IsStatic())
	p.natives.Store(keyOf(m), &binding.Function{Call: func(e *binding.Env, at frame.Address) error {
		args := make([]typedValue, len(kinds))
		for i, kind := range kinds {
			args[i] = typedValue{binding.NextValue(e, &at, kind), kind}
		}
		result, err := run(p.Pool.Of(e), m, args)
		if err == nil {
			e.Result, e.VMResult = result.Bits, result.Handle.Get().Ref()
		}
		return err
	}})
}
