package bromo

import (
	"context"
	"errors"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
)

// Object is a Java object, which lives at least as long as Go can reach this. Any goroutine may use it.
// Two Objects may stand for the same Java object. A nil *Object is null, and its methods return an error.
type Object struct {
	vm   *VM
	root roots.Root
}

func (vm *VM) newObject(o object.Object) *Object {
	if o.IsNull() {
		return nil
	}
	made := &Object{vm: vm}
	vm.machine.Roots.Set(&made.root, o)
	return made
}

// peek returns the raw reference of an Object that is not nil.
func (vm *VM) peek(t *thread, o *Object) (object.Object, error) {
	if o.vm != vm {
		return object.Object{}, errors.New("bromo: the object belongs to another VM")
	}
	raw := o.root.Get(t.Range())
	if raw.IsNull() {
		return raw, errors.New("bromo: the object was released")
	}
	return raw, nil
}

// handle is peek for the rest of the call.
func (vm *VM) handle(t *thread, o *Object) (object.Handle, error) { return t.Keep(vm.peek(t, o)) }

// with runs body on a thread of o's VM.
func (o *Object) with(ctx context.Context, body func(t *thread, self object.Handle) error) error {
	if o == nil || o.vm == nil {
		return errors.New("bromo: the object is null")
	}
	return o.vm.pool.Do(ctx, func(t *thread) error {
		self, err := o.vm.handle(t, o)
		if err != nil {
			return err
		}
		return body(t, self)
	})
}

// Release lets Java collect the object before Go has collected o. It is never required. Using o afterwards is an error.
func (o *Object) Release() {
	if o != nil && o.vm != nil {
		o.vm.machine.Roots.Release(&o.root)
	}
}

// InstanceOf reports whether the object is an instance of a class or an interface. Null is an instance of none.
func (o *Object) InstanceOf(ctx context.Context, class string) (is bool, err error) {
	if o == nil {
		return false, nil
	}
	err = o.with(ctx, func(t *thread, self object.Handle) error {
		c, err := o.vm.findClass(t, class)
		is = err == nil && self.Get().IsInstanceOf(c)
		return err
	})
	return is, err
}
