// Package invoke reaches Java's methods, fields and arrays by name, with Go values.
package invoke

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Thread is a Java thread that is running.
type Thread = value.Thread

// Caller makes the calls into one VM.
type Caller struct {
	Space *value.Space
	Pool  *callpool.Pool

	sites sync.Map // of siteKey to *site
}

// Forget drops what it knows of classes, because some are being unloaded.
func (c *Caller) Forget() { c.sites.Clear() }

// Result is what a call returned. Its kind is Void if that is nothing, or the call failed.
type Result struct {
	Value object.Value
	Kind  classfile.Kind
}

func failed(err error) (Result, error) { return Result{Kind: classfile.Void}, err }

// Static calls a static method.
func (c *Caller) Static(t *Thread, class, method string, args []any) (Result, error) {
	return c.call(t, siteKey{mode: staticCall, class: class, method: method}, nil, object.Handle{}, args)
}

// Virtual calls a method of an object's class.
func (c *Caller) Virtual(t *Thread, self object.Handle, method string, args []any) (Result, error) {
	class := self.Class()
	return c.call(t, siteKey{mode: virtualCall, access: accessTo(class), serial: class.Serial, method: method}, class, self, args)
}

// Special calls a method as a supertype has it.
func (c *Caller) Special(t *Thread, self object.Handle, class, method string, args []any) (Result, error) {
	return c.call(t, siteKey{mode: specialCall, access: accessTo(self.Class()), class: class, method: method}, nil, self, args)
}

// Super is Special for the one type that Go has extended.
func (c *Caller) Super(t *Thread, self object.Handle, method string, args []any) (Result, error) {
	super := self.Class().Super.Get()
	if faces := self.Class().Interfaces.Get(); len(faces) > 0 {
		super = faces[0].In(t.Range())
	}
	return c.call(t, siteKey{mode: specialCall, access: overload.Subclass, serial: super.Serial, method: method}, super, self, args)
}

// SplitConstructor parts a class's name from the parameter types that may follow it.
func SplitConstructor(constructor string) (class, parameters string) {
	if end := strings.IndexByte(constructor, '('); end >= 0 {
		return constructor[:end], constructor[end:]
	}
	return constructor, ""
}

// New calls a constructor, or makes an array.
func (c *Caller) New(t *Thread, constructor string, args []any) (object.Object, error) {
	if strings.HasSuffix(constructor, "[]") {
		return c.newArray(t, constructor, args)
	}
	class, parameters := SplitConstructor(constructor)
	made, err := c.call(t, siteKey{mode: constructorCall, class: class, method: parameters}, nil, object.Handle{}, args)
	return made.Value.Handle.Get(), err
}

// Initialize runs a constructor of the superclass on a new instance of a class that has none.
func (c *Caller) Initialize(t *Thread, self object.Handle, parameters string, args []any) error {
	super := self.Class().Super.Get()
	_, err := c.call(t, siteKey{mode: superConstructorCall, access: overload.Subclass, serial: super.Serial, method: parameters}, super, self, args)
	return err
}

// fewArguments is how many a call can have before it needs Go's heap.
const fewArguments = 6

// call chooses a method for the arguments and calls it. If class is nil, the key names it.
func (c *Caller) call(t *Thread, key siteKey, class *object.Class, receiver object.Handle, values []any) (Result, error) {
	s, err := c.site(t, key, class)
	if err != nil {
		return failed(err)
	}
	args := make([]value.Argument, 0, fewArguments)
	for _, v := range values {
		args = append(args, value.ArgumentOf(v))
	}
	choice, err := c.choose(t, s, args)
	if err != nil {
		return failed(err)
	}
	if !choice.Method.IsStatic() && s.mode != constructorCall && !receiver.Get().IsInstanceOf(s.class) {
		return failed(s.refuse(receiver))
	}
	return c.invoke(t, s, choice, receiver, args)
}

func (s *site) refuse(receiver object.Handle) error {
	return fmt.Errorf("bromo: %s is not a %s", value.DescribeObject(receiver.Get()), s.class)
}

func (c *Caller) invoke(t *Thread, s *site, choice *overload.Choice, receiver object.Handle, args []value.Argument) (result Result, err error) {
	m, values := choice.Method, make([]object.Value, 0, 1+fewArguments)
	if !m.IsStatic() && s.mode != constructorCall {
		values = append(values, receiver.Value())
	}
	for i, parameter := range choice.Parameters {
		var v object.Value
		if choice.Spread && i == len(choice.Parameters)-1 {
			v, err = c.spread(t, args[i:], parameter)
		} else {
			v, err = c.Space.ToJava(t, &args[i], parameter)
		}
		if err != nil {
			return failed(aboutArgument(err, i, m))
		}
		values = append(values, v)
	}

	result.Kind = m.Kind
	switch s.mode {
	case constructorCall:
		result.Kind = classfile.Reference
		result.Value.Handle, err = t.Calls.ConstructWith(t.Thread, m, values...)
	case superConstructorCall:
		_, err = t.Calls.Call(t.Thread, m, values...)
	case specialCall:
		if m, err = link.SelectSpecial(nil, s.class, m); err == nil {
			result.Value, err = t.Calls.Call(t.Thread, m, values...)
		}
	default:
		result.Value, err = t.Calls.Invoke(t.Thread, m, values...)
	}
	if err != nil {
		return failed(err)
	}
	if t.CancelCause() != nil && changesOwner(m, receiver) {
		t.ForgetCancel()
	}
	return result, nil
}

func aboutArgument(err error, i int, m *object.Method) error {
	if bad, ok := errors.AsType[value.Mismatch](err); ok {
		return fmt.Errorf("bromo: argument %d of %s: %s", i+1, overload.Spell(m), string(bad))
	}
	return err
}

// spread gathers trailing arguments into an array.
func (c *Caller) spread(t *Thread, args []value.Argument, class *object.Class) (object.Value, error) {
	array, err := t.Keep(t.NewArray(class, int32(len(args))))
	for i := 0; err == nil && i < len(args); i++ {
		err = c.Space.SetElement(t, array, i, &args[i])
	}
	return array.Value(), err
}
