package bromo

import (
	"context"
	"fmt"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// StaticField returns the value of a static field, such as an enum's constant.
func (vm *VM) StaticField(ctx context.Context, class, field string) (value any, err error) {
	err = vm.pool.Do(ctx, func(t *thread) error {
		c, err := vm.findClass(t, class)
		if err == nil {
			value, err = vm.getField(t, c, object.Handle{}, field)
		}
		return err
	})
	return value, err
}

// SetStaticField assigns to a static field that is not final.
func (vm *VM) SetStaticField(ctx context.Context, class, field string, value any) error {
	return vm.pool.Do(ctx, func(t *thread) error {
		c, err := vm.findClass(t, class)
		if err != nil {
			return err
		}
		return vm.setField(t, c, object.Handle{}, field, value)
	})
}

// Field returns the value of a field.
func (o *Object) Field(ctx context.Context, field string) (value any, err error) {
	err = o.with(ctx, func(t *thread, self object.Handle) (err error) {
		value, err = o.vm.getField(t, self.Class(), self, field)
		return err
	})
	return value, err
}

// SetField assigns to a field that is not final.
func (o *Object) SetField(ctx context.Context, field string, value any) error {
	return o.with(ctx, func(t *thread, self object.Handle) error { return o.vm.setField(t, self.Class(), self, field, value) })
}

// findField returns a field and the object that stores it. Without an instance, the field must be static.
func findField(t *thread, class *object.Class, instance object.Handle, name string) (*object.Field, object.Handle, error) {
	switch f := link.LookUpField(class, mutf8.FromUTF8(name), ""); {
	case f == nil || !overload.Visible(&f.Member):
		return nil, instance, fmt.Errorf("bromo: %s has no public field %s", class.SourceName(), name)
	case f.IsStatic():
		return f, f.Class().Mirror(), t.Resolver.Initialize(t.Thread, f.Class())
	case instance.IsNull():
		return nil, instance, fmt.Errorf("bromo: %s.%s is not static", class, name)
	default:
		return f, instance, nil
	}
}

// getField and setField need no fence for a volatile field: every call starts with one.
func (vm *VM) getField(t *thread, class *object.Class, instance object.Handle, name string) (any, error) {
	switch f, holder, err := findField(t, class, instance, name); {
	case err != nil:
		return nil, err
	case f.Kind == classfile.Reference:
		return vm.toGo(t.Handle(holder.Get().Object(f.Offset)).Value(), f.Kind), nil
	default:
		return vm.toGo(holder.Get().Load(uint64(f.Offset), f.Kind), f.Kind), nil
	}
}

func (vm *VM) setField(t *thread, class *object.Class, instance object.Handle, name string, value any) error {
	f, holder, err := findField(t, class, instance, name)
	if err != nil {
		return err
	}
	if f.Flags.Has(classfile.Final) {
		return fmt.Errorf("bromo: %s.%s is final", class, name)
	}
	to, err := t.Loaders.LoadType(t.Thread, f.Class().DefiningLoader(), f.Descriptor())
	if err != nil {
		return err
	}
	a := argumentOf(value)
	switch v, err := vm.toJava(t, &a, to, 0); {
	case err != nil:
		return err
	case f.Kind == classfile.Reference:
		holder.Get().SetObject(f.Offset, v.Handle.Get())
	default:
		holder.Get().Store(uint64(f.Offset), f.Kind, v)
	}
	return nil
}
