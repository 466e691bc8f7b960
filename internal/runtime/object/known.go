package object

// Access to the fields of the JDK's profile, which was checked when the VM first booted.

import (
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// OffsetOf locates a field that c declares or inherits. The offset of a static field is one in its class's mirror.
func (c *Class) OffsetOf(f known.Field) Offset {
	remembered := &GlobalsOf(arena.BaseOf(c)).profile[f]
	offset := remembered.Load()
	if offset == 0 {
		d := f.Declaration()
		offset = uint32(c.FieldOffset(d.Class, d.Name))
		remembered.Store(offset)
	}
	return Offset(offset)
}

// Field reads a reference from an instance that is not null.
func (o Object) Field(f known.Field) Object { return o.Object(o.Class().OffsetOf(f)) }

// SetField writes one.
func (o Object) SetField(f known.Field, v Object) { o.SetObject(o.Class().OffsetOf(f), v) }

// GetField reads a primitive from an instance that is not null.
func GetField[T Primitive](o Object, f known.Field) T { return Get[T](o, o.Class().OffsetOf(f)) }

// SetField writes one.
func SetField[T Primitive](o Object, f known.Field, v T) { Set(o, o.Class().OffsetOf(f), v) }

// Static reads a static reference that c declares.
func (c *Class) Static(f known.Field) Object { return c.Mirror().Get().Object(c.OffsetOf(f)) }

// SetStatic writes one.
func (c *Class) SetStatic(f known.Field, v Object) { c.Mirror().Get().SetObject(c.OffsetOf(f), v) }

// SetStatic writes a static primitive that c declares.
func SetStatic[T Primitive](c *Class, f known.Field, v T) { Set(c.Mirror().Get(), c.OffsetOf(f), v) }
