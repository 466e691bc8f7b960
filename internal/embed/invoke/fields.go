package invoke

import (
	"fmt"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// findField returns a field of an instance, or else a static one of the named class, and the object that stores it.
func (c *Caller) findField(t *Thread, className string, instance object.Handle, name string) (_ *object.Field, _ object.Handle, err error) {
	var class *object.Class
	if !instance.IsNull() {
		class = instance.Class()
	} else if class, err = c.Space.FindClass(t, className); err != nil {
		return nil, instance, err
	}
	switch f := link.LookUpField(class, mutf8.FromUTF8(name), ""); {
	case f == nil || !accessTo(class).Sees(&f.Member):
		return nil, instance, fmt.Errorf("bromo: %s has no public field %s", class.SourceName(), name)
	case f.IsStatic():
		return f, f.Class().Mirror(), t.Resolver.Initialize(t.Thread, f.Class())
	case instance.IsNull():
		return nil, instance, fmt.Errorf("bromo: %s.%s is not static", class, name)
	default:
		return f, instance, nil
	}
}

// Field reads a field of an instance, or else of a class. Like SetField, it needs no fence for a volatile one: every call
// starts with one.
func (c *Caller) Field(t *Thread, class string, instance object.Handle, name string) (Result, error) {
	f, holder, err := c.findField(t, class, instance, name)
	switch {
	case err != nil:
		return failed(err)
	case f.Kind == classfile.Reference:
		return Result{t.Handle(holder.Get().Object(f.Offset)).Value(), f.Kind}, nil
	default:
		return Result{holder.Get().Load(uint64(f.Offset), f.Kind), f.Kind}, nil
	}
}

// SetField assigns to a field that is not final.
func (c *Caller) SetField(t *Thread, class string, instance object.Handle, name string, content any) error {
	f, holder, err := c.findField(t, class, instance, name)
	if err != nil {
		return err
	}
	if f.Flags.Has(classfile.Final) {
		return fmt.Errorf("bromo: %s.%s is final", f.Class(), name)
	}
	to, err := t.Loaders.LoadType(t.Thread, f.Class().DefiningLoader(), f.Descriptor())
	if err != nil {
		return err
	}
	a := value.ArgumentOf(content)
	v, err := c.Space.ToJava(t, &a, to)
	switch {
	case err != nil:
	case f.Kind == classfile.Reference:
		holder.Get().SetObject(f.Offset, v.Handle.Get())
	default:
		holder.Get().Store(uint64(f.Offset), f.Kind, v)
	}
	return err
}
