package desktop

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// caller makes a series of calls into Java. After one fails, the rest do nothing and return zero.
type caller struct {
	*env
	err error
}

func (c *caller) call(receiver handle, name, descriptor string, args ...object.Value) (result object.Value) {
	if c.err == nil {
		result, c.err = c.Call(receiver, name, descriptor, args...)
	}
	return result
}

func (c *caller) number(receiver handle, getter string) int {
	return int(c.call(receiver, getter, "()I").Int())
}

func (c *caller) object(receiver handle, getter, descriptor string) handle {
	return c.call(receiver, getter, "()"+descriptor).Handle
}

func (c *caller) newArray(kind classfile.Kind, length int) (array handle) {
	if c.err == nil {
		array, c.err = c.Keep(c.NewPrimitiveArray(kind, length))
	}
	return array
}

func (c *caller) construct(class, descriptor string, args ...object.Value) (instance handle) {
	if c.err == nil {
		instance, c.err = c.New(class, descriptor, args...)
	}
	return instance
}

func (c *caller) text(s string) (text handle) {
	if c.err == nil {
		text, c.err = c.Keep(c.NewString(s))
	}
	return text
}

func isA(h handle, class string) bool {
	if h.IsNull() {
		return false
	}
	c := h.Class()
	for c != nil && c.Name() != class {
		c = c.Super.Get()
	}
	return c != nil
}
