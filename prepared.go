package bromo

import (
	"context"
	"reflect"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/embed/value"
)

// Func0 is [Func2] for a method without arguments.
func Func0[R any](ctx context.Context, vm *VM, class, method string) (func(context.Context) (R, error), error) {
	p, err := invoke.Prepare[R](ctx, &vm.guest.Calls, class, method)
	if err != nil {
		return nil, err
	}
	if p.Direct {
		return func(ctx context.Context) (R, error) { return p.CallDirect(ctx) }, nil
	}
	return func(ctx context.Context) (R, error) { return p.Call(ctx) }, nil
}

// Func1 is [Func2] for one argument.
func Func1[A, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A) (R, error), error) {
	p, err := invoke.Prepare[R](ctx, &vm.guest.Calls, class, method, reflect.TypeFor[A]())
	if err != nil {
		return nil, err
	}
	if p.Direct {
		return func(ctx context.Context, a A) (R, error) { return p.CallDirect(ctx, value.Word(p.Slots[0], a)) }, nil
	}
	return func(ctx context.Context, a A) (R, error) { return p.Call(ctx, value.Pass(p.Slots[0], a)) }, nil
}

// Func2 prepares a typed Go function that calls a Java method, choosing the overload once, from the Go types:
//
//	add, err := bromo.Func2[int32, int32, int32](ctx, vm, "java.lang.Math", "addExact")
//	sum, err := add(ctx, 5, 8)
//
// An int that needs a long chooses anew, as it would in any call. Preparing a static method initializes its class.
// An instance method takes its receiver first, and a constructor is named "new". R may be any type that [As] can
// make; for a void method it is any. A call allocates nothing in Go, unless the result is an object, a string or a
// slice, or an argument is other than a number, an *Object, an ASCII string or a slice of primitives.
func Func2[A, B, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B) (R, error), error) {
	p, err := invoke.Prepare[R](ctx, &vm.guest.Calls, class, method, reflect.TypeFor[A](), reflect.TypeFor[B]())
	if err != nil {
		return nil, err
	}
	if p.Direct {
		return func(ctx context.Context, a A, b B) (R, error) {
			return p.CallDirect(ctx, value.Word(p.Slots[0], a), value.Word(p.Slots[1], b))
		}, nil
	}
	return func(ctx context.Context, a A, b B) (R, error) {
		return p.Call(ctx, value.Pass(p.Slots[0], a), value.Pass(p.Slots[1], b))
	}, nil
}

// Func3 is [Func2] for three arguments.
func Func3[A, B, C, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B, C) (R, error), error) {
	p, err := invoke.Prepare[R](ctx, &vm.guest.Calls, class, method, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
	if err != nil {
		return nil, err
	}
	if p.Direct {
		return func(ctx context.Context, a A, b B, c C) (R, error) {
			return p.CallDirect(ctx, value.Word(p.Slots[0], a), value.Word(p.Slots[1], b), value.Word(p.Slots[2], c))
		}, nil
	}
	return func(ctx context.Context, a A, b B, c C) (R, error) {
		return p.Call(ctx, value.Pass(p.Slots[0], a), value.Pass(p.Slots[1], b), value.Pass(p.Slots[2], c))
	}, nil
}

// Func4 is [Func2] for four arguments.
func Func4[A, B, C, D, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B, C, D) (R, error), error) {
	p, err := invoke.Prepare[R](ctx, &vm.guest.Calls, class, method, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
	if err != nil {
		return nil, err
	}
	if p.Direct {
		return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
			return p.CallDirect(ctx, value.Word(p.Slots[0], a), value.Word(p.Slots[1], b), value.Word(p.Slots[2], c), value.Word(p.Slots[3], d))
		}, nil
	}
	return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
		return p.Call(ctx, value.Pass(p.Slots[0], a), value.Pass(p.Slots[1], b), value.Pass(p.Slots[2], c), value.Pass(p.Slots[3], d))
	}, nil
}
