package bromo

import (
	"context"
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// RegisterNative makes a Go function the body of a class's native method, in place of any earlier one. For an
// instance method, the function takes the receiver before the arguments. The class is loaded but not initialized,
// so its static initializer can use the method. The JDK's own natives cannot be replaced.
func (vm *VM) RegisterNative(ctx context.Context, class, method string, function any) error {
	f, err := callbackOf(function)
	if err != nil {
		return err
	}
	return vm.pool.Do(ctx, func(t *thread) error {
		c, err := vm.findClass(t, class)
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
		wanted := parseSelector(method)
		fitting := slices.DeleteFunc(slices.Clone(natives), func(m *object.Method) bool {
			return m.Name() != wanted.name || !wanted.admits(m) || !f.fits(m, !m.IsStatic())
		})
		if len(fitting) == 0 {
			return fmt.Errorf("bromo: %s has no native method %s that fits %T%s", c, method, function, listMethods("; its natives are", natives))
		}
		if len(fitting) > 1 {
			return fmt.Errorf("bromo: more than one native method of %s fits %T%s", c, function, listMethods("; name one of", fitting))
		}
		vm.bindNative(fitting[0], func(t *thread, m *object.Method, args []typedValue) (object.Value, error) {
			return vm.callBack(t, f, m, args)
		})
		return nil
	})
}

type typedValue struct {
	object.Value
	kind classfile.Kind
}

// body implements a native method. A receiver is args[0].
type body func(t *thread, m *object.Method, args []typedValue) (object.Value, error)

// nativeKey outlives its method, since a serial number is never reused.
type nativeKey struct{ serial, index uint32 }

func keyOf(m *object.Method) nativeKey { return nativeKey{m.Class().Serial, uint32(m.Index())} }

func (vm *VM) nativeOf(m *object.Method) *binding.Function {
	found, _ := vm.natives.Load(keyOf(m))
	f, _ := found.(*binding.Function)
	return f
}

// argumentKinds lists the kinds of a method's parameters, after that of the receiver if asked.
func argumentKinds(m *object.Method, receiver bool) []classfile.Kind {
	kinds := make([]classfile.Kind, 0, 1+overload.Arity(m))
	if receiver {
		kinds = append(kinds, classfile.Reference)
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		kinds = append(kinds, classfile.KindOf(p))
	}
	return kinds
}

func (vm *VM) bindNative(m *object.Method, run body) {
	kinds := argumentKinds(m, !m.IsStatic())
	vm.natives.Store(keyOf(m), &binding.Function{Call: func(e *binding.Env, at frame.Address) error {
		args := make([]typedValue, len(kinds))
		for i, kind := range kinds {
			args[i] = typedValue{binding.NextValue(e, &at, kind), kind}
		}
		result, err := run(vm.pool.Of(e), m, args)
		if err == nil {
			e.Result, e.VMResult = result.Bits, result.Handle.Get().Ref()
		}
		return err
	}})
}
