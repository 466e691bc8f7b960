package ffi

// JNI's functions for fields and methods.

import (
	"math"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jdk/natives/reflection"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func (x *env) initializedClass(reference uint64) (*object.Class, error) {
	c, err := x.class(reference)
	if err != nil || c.IsPrimitive() {
		return c, err
	}
	return c, x.Resolver.Initialize(x.Thread, c)
}

// methodOf follows a jmethodID, which outlasts a redefinition of its class.
func methodOf(id uint64) *object.Method { return at[object.Method](id).Current() }

func getMethodID(static bool) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		c, err := x.initializedClass(f.Integers[1])
		if err != nil {
			return 0, err
		}
		name, descriptor := viewCString(uintptr(f.Integers[2])), viewCString(uintptr(f.Integers[3]))
		if f.Integers[2] == 0 {
			name = "<init>"
		}
		if m := link.LookUpMethod(c, name, descriptor); m != nil && m.IsStatic() == static {
			return uint64(addressOf(m)), nil
		}
		modifier := ""
		if static {
			modifier = "static "
		}
		return 0, throw.New(throw.NoSuchMethod, "%s%s.%s%s", modifier, c.Descriptor(), name, descriptor)
	}
}

func getFieldID(static bool) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		c, err := x.initializedClass(f.Integers[1])
		if err != nil {
			return 0, err
		}
		name, descriptor := viewCString(uintptr(f.Integers[2])), viewCString(uintptr(f.Integers[3]))
		for owner := c; owner != nil && descriptor != ""; owner = owner.Super.Get() { // a field of the other kind hides none
			if field := link.LookUpField(owner, name, descriptor); field != nil && field.IsStatic() == static {
				return uint64(addressOf(field)), x.Resolver.Initialize(x.Thread, field.Class())
			}
		}
		if static {
			return 0, throw.New(throw.NoSuchField, "%s", name)
		}
		return 0, throw.New(throw.NoSuchField, "%s.%s %s", c, name, descriptor)
	}
}

func fromReflectedMethod(x *env, f *cabi.Frame) (uint64, error) {
	executable, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	m := reflection.MethodOf(executable)
	return uint64(addressOf(m)), x.Resolver.Initialize(x.Thread, m.Class())
}

func fromReflectedField(x *env, f *cabi.Frame) (uint64, error) {
	reflected, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	field := reflection.FieldOf(reflected)
	return uint64(addressOf(field)), x.Resolver.Initialize(x.Thread, field.Class())
}

func toReflectedMethod(x *env, f *cabi.Frame) (uint64, error) {
	return x.give(reflection.NewExecutable(x.Env, methodOf(f.Integers[2])))
}

func toReflectedField(x *env, f *cabi.Frame) (uint64, error) {
	return x.give(reflection.NewField(x.Env, at[object.Field](f.Integers[2])))
}

// locate finds the object that holds the field which a call names.
func (x *env) locate(f *cabi.Frame) (holder object.Object, offset object.Offset, err error) {
	field := at[object.Field](f.Integers[2])
	if field.IsStatic() {
		return field.Class().Mirror().Get(), field.Offset, nil
	}
	holder, err = x.nonNull(f.Integers[1])
	return holder, field.Offset, err
}

func getField(kind classfile.Kind) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		switch holder, offset, err := x.locate(f); {
		case err != nil:
			return 0, err
		case kind == classfile.Reference:
			return x.local(holder.Object(offset)), nil
		default:
			return holder.Load(uint64(offset), kind).Bits, nil
		}
	}
}

func setField(kind classfile.Kind) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		holder, offset, err := x.locate(f)
		if err != nil {
			return 0, err
		}
		switch value := f.Integers[3]; {
		case kind == classfile.Reference:
			holder.SetObject(offset, x.object(value))
		case kind == classfile.Boolean:
			object.Set(holder, offset, value&1 != 0)
		case isFloat(kind):
			holder.Store(uint64(offset), kind, object.Value{Bits: f.Vectors[cabi.FirstFloat(3)]})
		default:
			holder.Store(uint64(offset), kind, object.Value{Bits: value})
		}
		return 0, nil
	}
}

func isFloat(kind classfile.Kind) bool { return kind == classfile.Float || kind == classfile.Double }

// fromC makes a primitive of Java's from a register, of which C has set only the bits of its type.
func fromC(kind classfile.Kind, bits uint64) object.Value {
	switch kind {
	case classfile.Boolean:
		return object.Bool(uint8(bits) != 0)
	case classfile.Byte:
		return object.Int(int32(int8(bits)))
	case classfile.Char:
		return object.Int(int32(uint16(bits)))
	case classfile.Short:
		return object.Int(int32(int16(bits)))
	case classfile.Int, classfile.Float:
		return object.Int(int32(bits))
	case classfile.Void:
		return object.Value{}
	default:
		return object.Long(int64(bits))
	}
}

// dispatch is how a call finds the method to run.
type dispatch uint8

const (
	virtually dispatch = iota
	exactly
	statically
	constructing
)

// argumentForm is how C passes the method's arguments.
type argumentForm uint8

const (
	inRegisters argumentForm = iota
	inList
	inArray
)

func call(how dispatch, form argumentForm, result classfile.Kind) body {
	methodAt := 2
	if how == exactly {
		methodAt = 3
	}
	return func(x *env, f *cabi.Frame) (_ uint64, err error) {
		if x.pending == thread.Unwinding {
			return 0, nil
		}
		m := methodOf(f.Integers[methodAt])
		outer := len(x.arguments)
		if how != statically {
			receiver, err := x.receiver(how, f.Integers[1])
			if err != nil {
				return 0, err
			}
			x.arguments = append(x.arguments, receiver.Value())
		}
		x.arguments = x.readArguments(x.arguments, m, form, f, methodAt+1)
		arguments := x.arguments[outer:]
		var v object.Value
		if how == exactly || how == constructing || how == statically && m.Class().State() == object.Initialized {
			v, err = x.Calls.Call(x.Thread, m, arguments...)
		} else {
			v, err = x.Calls.Invoke(x.Thread, m, arguments...)
		}
		switch x.arguments = x.arguments[:outer]; {
		case how == constructing:
			return x.give(arguments[0].Handle.Get(), err)
		case result == classfile.Reference:
			return x.give(v.Handle.Get(), err)
		default:
			return v.Bits, err
		}
	}
}

func (x *env) receiver(how dispatch, reference uint64) (object.Handle, error) {
	o, err := x.nonNull(reference)
	if err == nil && how == constructing {
		o, err = x.allocate(o.Mirrored())
	}
	return x.Keep(o, err)
}

// readArguments appends those that start at some position of the frame.
func (x *env) readArguments(arguments []object.Value, m *object.Method, form argumentForm, f *cabi.Frame, position int) []object.Value {
	descriptor, array := m.Descriptor(), f.Integers[position]
	if descriptor[1] == ')' {
		return arguments
	}
	var list cabi.Variadic
	switch form {
	case inRegisters:
		list.StartAfter(f, position)
	case inList:
		list.StartAt(uintptr(f.Integers[position]))
	}
	for rest := descriptor[1:]; rest[0] != ')'; rest = rest[1:] { // classfile.Parameters would take a tenth of the call
		var bits uint64
		kind := classfile.KindOf(rest)
		if kind == classfile.Reference {
			if rest = rest[classfile.Dimensions(rest):]; rest[0] == 'L' {
				rest = rest[strings.IndexByte(rest, ';'):]
			}
		}
		if form == inArray {
			bits, array = *at[uint64](array), array+8
		} else if bits = list.Next(isFloat(kind)); kind == classfile.Float {
			bits = object.Float(float32(math.Float64frombits(bits))).Bits
		}
		if kind != classfile.Reference {
			arguments = append(arguments, fromC(kind, bits))
			continue
		}
		if x.bridge.checked {
			x.checkReference('r', bits)
		}
		arguments = append(arguments, x.handle(bits).Value())
	}
	return arguments
}
