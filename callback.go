package bromo

import (
	"context"
	"errors"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/embed/peer"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// RegisterNative makes a Go function the body of a class's native method, in place of any earlier one. For an
// instance method, the function takes the receiver before the arguments. The class is loaded but not initialized,
// so its static initializer can use the method. The JDK's own natives cannot be replaced.
func (vm *VM) RegisterNative(ctx context.Context, class, method string, function any) error {
	return vm.guest.Pool.Do(ctx, func(t *thread) error { return vm.guest.Peers.RegisterNative(t, class, method, function) })
}

// Extend makes an instance of a new subclass, whose methods are Go functions. They are given by name, with parameter
// types where that is needed to choose, and may override protected methods too. The class and the arguments choose a
// constructor, as in [VM.NewObject]. Go sees the protected members of the result.
//
// A function that takes a context can reach its object with [This], and the method that it overrides with [Super].
func (vm *VM) Extend(ctx context.Context, class string, methods map[string]any, args ...any) (*Object, error) {
	return vm.make(ctx, func(t *thread) (object.Object, error) { return vm.guest.Extend(t, class, methods, args) })
}

// This returns the object whose method is running, given the context of a function in a map of methods. Otherwise it is nil.
func This(ctx context.Context) *Object {
	override, _ := peer.OverrideOf(ctx)
	return wrap(override.Receiver)
}

// Super calls the method that a function in a map of methods overrides, given that function's context.
func Super(ctx context.Context, args ...any) (any, error) {
	override, ok := peer.OverrideOf(ctx)
	if !ok {
		return nil, errors.New("bromo: Super needs the context of a function that overrides a method")
	}
	return wrap(override.Receiver).get(ctx, func(c *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error) {
		return c.Super(t, self, override.Method, args)
	})
}
