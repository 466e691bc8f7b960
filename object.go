package bromo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Object is a Java object, which lives at least as long as Go can reach this. Any goroutine may use it.
// Two Objects may stand for the same Java object. A nil *Object is null, and its methods return an error.
//
// A type that is defined from Object, as those of generated packages are, can be used wherever an Object can.
type Object struct{ reference }

type (
	reference = value.Object
	thread    = value.Thread
)

// VM returns the VM that the object lives in, or nil for null.
func (o *Object) VM() *VM {
	if space := value.SpaceOf(unwrap(o)); space != nil {
		return space.Owner.(*VM)
	}
	return nil
}

// with runs body on a thread of o's VM.
func (o *Object) with(ctx context.Context, body func(vm *VM, t *thread, self object.Handle) error) error {
	vm := o.VM()
	if vm == nil {
		return errors.New("bromo: the object is null")
	}
	return vm.guest.With(ctx, unwrap(o), func(t *thread, self object.Handle) error { return body(vm, t, self) })
}

// get is with for a body that has a result.
func (o *Object) get(ctx context.Context, body func(c *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error)) (result any, err error) {
	err = o.with(ctx, func(vm *VM, t *thread, self object.Handle) error {
		r, err := body(&vm.guest.Calls, t, self)
		result = vm.guest.Space.ToGo(r.Value, r.Kind)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Release lets Java collect the object before Go has collected o. It is never required. Using o afterwards is an error.
func (o *Object) Release() {
	if vm := o.VM(); vm != nil {
		vm.guest.Space.Release(unwrap(o))
	}
}

// String returns what the object's toString does, or says why that failed. It gives up after five seconds.
func (o *Object) String() string {
	if o == nil {
		return "null"
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	text, err := o.Call(ctx, "toString()")
	switch {
	case err != nil:
		return fmt.Sprintf("<%v>", err)
	case text == nil:
		return "null"
	default:
		return text.(string)
	}
}

// InstanceOf reports whether the object is an instance of a class or an interface. Null is an instance of none.
func (o *Object) InstanceOf(ctx context.Context, class string) (is bool, err error) {
	if o == nil {
		return false, nil
	}
	err = o.with(ctx, func(vm *VM, t *thread, self object.Handle) error {
		c, err := vm.guest.Space.FindClass(t, class)
		is = err == nil && self.Get().IsInstanceOf(c)
		return err
	})
	return is, err
}

// Field returns the value of a field.
func (o *Object) Field(ctx context.Context, field string) (any, error) {
	return o.get(ctx, func(c *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error) {
		return c.Field(t, "", self, field)
	})
}

// SetField assigns to a field that is not final.
func (o *Object) SetField(ctx context.Context, field string, value any) error {
	return o.with(ctx, func(vm *VM, t *thread, self object.Handle) error {
		return vm.guest.Calls.SetField(t, "", self, field, value)
	})
}

// Len returns the length of an array.
func (o *Object) Len(ctx context.Context) (length int, err error) {
	err = o.with(ctx, func(_ *VM, _ *thread, self object.Handle) (err error) {
		length, err = invoke.Length(self)
		return err
	})
	return length, err
}

// Index returns an element of an array. [As] copies all of them.
func (o *Object) Index(ctx context.Context, i int) (any, error) {
	return o.get(ctx, func(_ *invoke.Caller, t *thread, self object.Handle) (invoke.Result, error) {
		return invoke.Index(t, self, i)
	})
}

// SetIndex assigns to an element of an array.
func (o *Object) SetIndex(ctx context.Context, i int, value any) error {
	return o.with(ctx, func(vm *VM, t *thread, self object.Handle) error { return vm.guest.Calls.SetIndex(t, self, i, value) })
}
