package value

import (
	"github.com/bromovm/bromo/internal/runtime/object"
)

const aString, anObject = "Ljava/lang/String;", "Ljava/lang/Object;"

// script makes a run of calls to the JDK, and skips those after the first that fails.
type script struct {
	t   *Thread
	err error
}

func (j *script) static(class, name, descriptor string, args ...object.Value) (result object.Value) {
	if j.err == nil {
		result, j.err = j.t.CallStatic(class, name, descriptor, args...)
	}
	return result
}

// staticOf is static for a class that the boot loader may not know.
func (j *script) staticOf(class *object.Class, name, descriptor string, args ...object.Value) (result object.Value) {
	if j.err == nil {
		result, j.err = j.t.Calls.CallStatic(j.t.Thread, class, name, descriptor, args...)
	}
	return result
}

func (j *script) call(receiver object.Value, name, descriptor string, args ...object.Value) (result object.Value) {
	if j.err == nil {
		result, j.err = j.t.Call(receiver.Handle, name, descriptor, args...)
	}
	return result
}

// get calls a method without parameters whose result is of a class.
func (j *script) get(receiver object.Value, name, class string) object.Value {
	return j.call(receiver, name, "()L"+class+";")
}

func (j *script) new(class, descriptor string, args ...object.Value) (made object.Value) {
	if j.err == nil {
		made.Handle, j.err = j.t.New(class, descriptor, args...)
	}
	return made
}

func (j *script) text(s string) (made object.Value) {
	if j.err == nil {
		made.Handle, j.err = NewText(j.t, s)
	}
	return made
}

// release ends the handles above a height, unless an exception needs its own.
func (j *script) release(height int) {
	if j.err == nil {
		j.t.ReleaseHandles(height)
	}
}

// jdkName is the name of a class of the JDK, and empty for any other.
func jdkName(c *object.Class) string {
	if c.Is(object.Trusted) || c.DefiningLoader().IsBoot() {
		return c.Name()
	}
	return ""
}

// isA reports whether a class is, extends or implements one of the boot loader's. One that is not loaded has no subtypes.
func isA(t *Thread, c *object.Class, name string) bool {
	super := t.Loaders.Loaded(t.Loaders.Boot(), name)
	return super != nil && c.IsSubtypeOf(super)
}
