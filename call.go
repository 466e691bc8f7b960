package bromo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// CallStatic calls a static method.
func (vm *VM) CallStatic(ctx context.Context, class, method string, args ...any) (result any, err error) {
	err = vm.pool.Do(ctx, func(t *thread) error {
		s, err := vm.namedSite(t, staticCall, class, method)
		if err != nil {
			return err
		}
		v, kind, err := vm.call(t, s, object.Handle{}, args)
		result = vm.toGo(v, kind)
		return err
	})
	return result, err
}

// NewObject calls a constructor. To choose one, add its parameter types to the class: "java.io.File(java.lang.String)".
// For an array class, such as "int[][]", the arguments are the lengths.
func (vm *VM) NewObject(ctx context.Context, class string, args ...any) (made *Object, err error) {
	err = vm.pool.Do(ctx, func(t *thread) error {
		if strings.HasSuffix(class, "[]") {
			array, err := vm.newArray(t, class, args)
			made = vm.newObject(array)
			return err
		}
		end := strings.IndexByte(class, '(')
		if end < 0 {
			end = len(class)
		}
		s, err := vm.namedSite(t, constructorCall, class[:end], class[end:])
		if err != nil {
			return err
		}
		v, _, err := vm.call(t, s, object.Handle{}, args)
		made = vm.newObject(v.Handle.Get())
		return err
	})
	return made, err
}

// Call calls a method of the object's class.
func (o *Object) Call(ctx context.Context, method string, args ...any) (result any, err error) {
	err = o.with(ctx, func(t *thread, self object.Handle) error {
		s, err := o.vm.site(t, siteKey{virtualCall, self.Class().Serial, "", method}, self.Class())
		if err != nil {
			return err
		}
		v, kind, err := o.vm.call(t, s, self, args)
		result = o.vm.toGo(v, kind)
		return err
	})
	return result, err
}

// CallSpecial calls the method as a superclass or an interface has it, whatever overrides it, like super.method().
func (o *Object) CallSpecial(ctx context.Context, class, method string, args ...any) (result any, err error) {
	err = o.with(ctx, func(t *thread, self object.Handle) error {
		s, err := o.vm.namedSite(t, specialCall, class, method)
		if err != nil {
			return err
		}
		v, kind, err := o.vm.call(t, s, self, args)
		result = o.vm.toGo(v, kind)
		return err
	})
	return result, err
}

// fewArguments is how many a call can have before it needs Go's heap.
const fewArguments = 6

// call chooses a method for the arguments and calls it. On failure the kind is Void.
func (vm *VM) call(t *thread, s *site, receiver object.Handle, values []any) (object.Value, classfile.Kind, error) {
	args := make([]argument, 0, fewArguments)
	for _, v := range values {
		args = append(args, argumentOf(v))
	}
	choice, err := vm.choose(t, s, args)
	if err != nil {
		return object.Value{}, classfile.Void, err
	}
	return vm.invoke(t, s, choice, receiver, args)
}

func (vm *VM) invoke(t *thread, s *site, choice *overload.Choice, receiver object.Handle, args []argument) (_ object.Value, _ classfile.Kind, err error) {
	m, values := choice.Method, make([]object.Value, 0, 1+fewArguments)
	if !m.IsStatic() && s.mode != constructorCall {
		if !receiver.Get().IsInstanceOf(s.class) {
			return object.Value{}, classfile.Void, fmt.Errorf("bromo: %s is not a %s", describeObject(receiver.Get()), s.class)
		}
		values = append(values, receiver.Value())
	}
	for i, parameter := range choice.Parameters {
		var v object.Value
		if choice.Spread && i == len(choice.Parameters)-1 {
			v, err = vm.spread(t, args[i:], parameter)
		} else {
			v, err = vm.toJava(t, &args[i], parameter, 0)
		}
		if bad, ok := errors.AsType[mismatch](err); ok {
			err = fmt.Errorf("bromo: argument %d of %s: %s", i+1, spell(m), string(bad))
		}
		if err != nil {
			return object.Value{}, classfile.Void, err
		}
		values = append(values, v)
	}

	var result object.Value
	kind := m.Kind
	switch s.mode {
	case constructorCall:
		kind = classfile.Reference
		result.Handle, err = t.Calls.ConstructWith(t.Thread, m, values...)
	case specialCall:
		if m, err = link.SelectSpecial(nil, s.class, m); err == nil {
			result, err = t.Calls.Call(t.Thread, m, values...)
		}
	default:
		result, err = t.Calls.Invoke(t.Thread, m, values...)
	}
	if err != nil {
		return object.Value{}, classfile.Void, err
	}
	return result, kind, nil
}

// spread gathers trailing arguments into an array.
func (vm *VM) spread(t *thread, args []argument, class *object.Class) (object.Value, error) {
	array, err := t.Keep(t.NewArray(class, int32(len(args))))
	for i := 0; err == nil && i < len(args); i++ {
		err = vm.setElement(t, array, i, &args[i], 0)
	}
	return array.Value(), err
}
