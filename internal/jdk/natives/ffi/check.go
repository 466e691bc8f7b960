package ffi

// -Xcheck:jni. A misuse that would corrupt the VM is fatal, and any other is a warning, both in HotSpot's words.
//
// The letters of function.parameters:
//
//	-  anything            o  an object    a  an array                 m  an instance method
//	r  a reference or null c  a class      A  an array of references   M  a static method
//	l  a local one or null s  a string     p  an array of primitives   f  an instance field
//	g  a global one        t  a Throwable  n  a class's name           F  a static field
//	w  a weak one          T  its class

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (x *env) warn(message string) { x.tell("WARNING in native method: " + message) }

func (x *env) require(holds bool, misuse string) {
	if !holds {
		fatal(x, misuse)
	}
}

// mayIgnoreException reports whether a function may be called while an exception is pending.
func mayIgnoreException(name string) bool {
	return strings.HasPrefix(name, "Exception") || strings.HasPrefix(name, "Release") || strings.HasPrefix(name, "Delete") ||
		strings.HasSuffix(name, "LocalFrame") || name == "MonitorExit" || name == "FatalError" || name == "IsSameObject"
}

// check precedes each function.
func (x *env) check(function *function, f *cabi.Frame) {
	name := function.name
	if x.Critical > 0 && !strings.HasSuffix(name, "Critical") {
		x.tell("Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or Get/ReleaseStringCritical")
	}
	switch {
	case name == "ExceptionCheck" || name == "ExceptionOccurred" || name == "ExceptionClear":
		x.unchecked = ""
	case mayIgnoreException(name):
	case x.pending != 0:
		x.warn("JNI call made with exception pending")
		x.unchecked = ""
	case x.unchecked != "":
		x.warn("JNI call made without checking exceptions when required to from " + x.unchecked)
		x.unchecked = ""
	}
	for i, letter := range []byte(function.parameters) {
		switch argument := f.Integers[i+1]; letter {
		case '-':
		case 'n':
			x.checkClassName(cString(argument))
		case 'm', 'M':
			x.checkMethod(argument, letter == 'M', x.object(f.Integers[1]), function.parameters[0] == 'c')
		case 'f', 'F':
			x.checkField(argument, letter == 'F', x.object(f.Integers[1]), function.kind)
		default:
			x.checkReference(letter, argument)
			if letter == 'p' && function.kind != 0 {
				x.require(x.object(argument).Class().Component.Get().Kind == function.kind, "Array element type mismatch in JNI")
			}
		}
	}
	if lends(name) && strings.HasPrefix(name, "Release") {
		x.takeBack(function, f)
	}
}

// noteCall follows each function.
func (x *env) noteCall(function *function, f *cabi.Frame, result uint64) {
	switch name := function.name; {
	case strings.HasPrefix(name, "Call"): // no other lacks a result by which to tell of an exception
		x.unchecked = name
	case lends(name) && strings.HasPrefix(name, "Get") && result != 0:
		x.lend(function, f, result)
	case name == "GetStringUTFLength" && result == longestUTF:
		x.tell(fmt.Sprintf("WARNING: large String with modified UTF-8 length over %d is reporting a reduced length of %[1]d - use GetStringUTFLengthAsLong instead", result))
	}
}

func (x *env) checkClassName(name string) {
	x.require(mutf8.Valid(name, true), "JNI class name is not a valid UTF8 string \""+name+"\"")
	if strings.HasPrefix(name, "L") && strings.HasSuffix(name, ";") {
		x.warn("Bad JNI class descriptor \"" + name + "\": a class's name has no L and no semicolon")
	}
}

func (x *env) checkReference(letter byte, reference uint64) {
	if reference != 0 {
		kind := reference & kindMask
		x.require(letter != 'l' || kind == localKind || kind == classKind, "Invalid local JNI handle passed to DeleteLocalRef")
		x.require(letter != 'g' || kind == globalKind, "Invalid global JNI handle passed to DeleteGlobalRef")
		x.require(letter != 'w' || kind == weakKind, "Invalid weak global JNI handle passed to DeleteWeakGlobalRef")
		x.require(x.isReference(reference), "Bad global or local ref passed to JNI")
	}
	o, classes := x.object(reference), &x.Globals.Classes
	switch letter {
	case 'o':
		x.require(!o.IsNull(), "Null object passed to JNI")
	case 'c', 'T':
		x.require(!o.IsNull(), "JNI received a null class")
		x.require(o.Class().Shape == object.MirrorShape, "JNI received a class argument that is not a class")
		x.require(letter == 'c' || !o.Mirrored().IsPrimitive() && o.Mirrored().IsSubtypeOf(classes.Throwable.Get()),
			"JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass")
	case 't':
		x.require(o.IsInstanceOf(classes.Throwable.Get()), "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass")
	case 's':
		x.require(o.IsInstanceOf(classes.String.Get()), "JNI string operation received a non-string")
	case 'a', 'A', 'p':
		x.require(!o.IsNull() && o.Class().IsArray(), "Non-array passed to JNI array operations")
		x.require(letter != 'A' || o.Class().Shape == object.ObjectArray, "Object array expected but not received for JNI array operation")
		x.require(letter != 'p' || o.Class().Shape == object.PrimitiveArray, "Primitive type array expected but not received for JNI array operation")
	}
}

// isMember reports whether an address is that of one of the members of a class that is loaded.
func isMember[T object.Method | object.Field](x *env, id uint64, members func(*object.Class) []T) bool {
	if offset := id - uint64(x.Base); offset < arena.MetadataStart || offset >= arena.CardsStart {
		return false
	}
	var holder arena.Ptr[object.Class]
	switch member := any(at[T](id)).(type) {
	case *object.Method:
		if holder = member.Holder; x.Loaders.Live(holder) != nil {
			id = uint64(addressOf(member.Current()))
		}
	case *object.Field:
		holder = member.Holder
	}
	if c := x.Loaders.Live(holder); c != nil {
		all := members(c)
		for i := range all {
			if uint64(addressOf(&all[i])) == id {
				return true
			}
		}
	}
	return false
}

func (x *env) checkMethod(id uint64, static bool, target object.Object, targetIsClass bool) {
	const misuse = "Wrong object class or methodID passed to JNI call"
	x.require(isMember(x, id, func(c *object.Class) []object.Method { return c.Methods.Get() }), misuse)
	m, c := at[object.Method](id), target.Class()
	if targetIsClass {
		c = target.Mirrored()
	}
	x.require(m.IsStatic() == static && !c.IsPrimitive() && c.IsSubtypeOf(m.Class()), misuse)
}

func (x *env) checkField(id uint64, static bool, target object.Object, kind classfile.Kind) {
	isField, field := isMember(x, id, func(c *object.Class) []object.Field { return c.Fields.Get() }), at[object.Field](id)
	if static {
		x.require(!isField || field.IsStatic(), "Non-static field ID passed to JNI")
		x.require(isField && target.Mirrored().IsSubtypeOf(field.Class()), "Wrong static field ID passed to JNI")
		x.require(field.Kind == kind, "Field type (static) mismatch in JNI get/set field operations")
		return
	}
	x.require(!isField || !field.IsStatic(), "Static field ID passed to JNI")
	x.require(isField && target.IsInstanceOf(field.Class()), "Wrong field ID passed to JNI")
	x.require(field.Kind == kind, "Field type (instance) mismatch in JNI get/set field operations")
}
