package bromo

import (
	"context"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// get runs body on a thread, and gives its result the Go type that stands for it.
func (vm *VM) get(ctx context.Context, body func(*thread) (invoke.Result, error)) (result any, err error) {
	err = vm.guest.Pool.Do(ctx, func(t *thread) error {
		r, err := body(t)
		result = vm.guest.Space.ToGo(r.Value, r.Kind)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// make is get for a result that stays an object, whatever its class.
func (vm *VM) make(ctx context.Context, body func(*thread) (object.Object, error)) (made *Object, err error) {
	err = vm.guest.Pool.Do(ctx, func(t *thread) error {
		o, err := body(t)
		if err == nil {
			made = wrap(vm.guest.Space.NewObject(o))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return made, nil
}

// CallStatic calls a static method.
func (vm *VM) CallStatic(ctx context.Context, class, method string, args ...any) (any, error) {
	return vm.get(ctx, func(t *thread) (invoke.Result, error) { return vm.guest.Calls.Static(t, class, method, args) })
}

// NewObject calls a constructor. To choose one, add its parameter types to the class: "java.io.File(java.lang.String)".
// For an array class, such as "int[][]", the arguments are the lengths.
func (vm *VM) NewObject(ctx context.Context, class string, args ...any) (*Object, error) {
	return vm.make(ctx, func(t *thread) (object.Object, error) { return vm.guest.Calls.New(t, class, args) })
}

// StaticField returns the value of a static field, such as an enum's constant.
func (vm *VM) StaticField(ctx context.Context, class, field string) (any, error) {
	return vm.get(ctx, func(t *thread) (invoke.Result, error) { return vm.guest.Calls.Field(t, class, object.Handle{}, field) })
}

// SetStaticField assigns to a static field that is not final.
func (vm *VM) SetStaticField(ctx context.Context, class, field string, value any) error {
	return vm.guest.Pool.Do(ctx, func(t *thread) error { return vm.guest.Calls.SetField(t, class, object.Handle{}, field, value) })
}

// Call calls a method of the object's class.
//
// A method that gives something back is called even if ctx has ended, so that it can be deferred. Those are close,
// rollback, countDown, dispose, shutdown, shutdownNow, and any whose name starts with unlock or release.
func (o *Object) Call(ctx context.Context, method string, args ...any) (result any, err error) {
	call := func(ctx context.Context) (err error) {
		result, err = o.get(ctx, func(c *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error) {
			return c.Virtual(t, self, method, args)
		})
		return err
	}
	if err = call(ctx); err != nil {
		err = invoke.Anyway(ctx, method, err, call)
	}
	return result, err
}

// CallSpecial calls the method as a superclass or an interface has it, whatever overrides it, like super.method().
func (o *Object) CallSpecial(ctx context.Context, class, method string, args ...any) (any, error) {
	return o.get(ctx, func(c *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error) {
		return c.Special(t, self, class, method, args)
	})
}
