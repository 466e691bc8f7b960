// Package value converts between Go's values and Java's.
//
// A Go value is first sorted by how it reaches Java (argument.go). Package overload chooses a method by its type
// (typeof.go), and it is then converted to the parameter's class (tojava.go). A Java value comes back as the Go type that
// stands for it, or as one that the program asks for (togo.go). Arrays, collections, text and the types that both
// languages have in their libraries each have a file, with both directions.
package value

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Thread is a Java thread that is running, so that it may touch the Java heap.
type Thread = callpool.Thread

// Space is the values of one VM.
type Space struct {
	Roots  *roots.Table
	Loader *object.Loader // the application's, whose classes are never unloaded
	Peers  Peers
	// Publish gives an Object the type that programs know it by.
	Publish func(*Object) any
	// Owner is the VM as programs know it.
	Owner any

	boxes      boxes
	objectType reflect.Type // of what Publish returns
}

// Peers makes Java objects that call back into Go: of functions, maps of them, and streams.
type Peers interface {
	// Fits tells which classes a value can stand for.
	Fits(value any) (func(*object.Class) overload.Fit, error)
	// Make returns null, or a Mismatch, if the value cannot stand for an instance of the class.
	Make(t *Thread, class *object.Class, value any) (object.Handle, error)
}

// Start readies a Space whose exported fields are set.
func (s *Space) Start(e *binding.Env) error {
	s.objectType = reflect.TypeOf(s.Publish(nil))
	return s.boxes.load(e)
}

// Mismatch says that a value does not fit a type.
type Mismatch string

func (m Mismatch) Error() string { return "bromo: " + string(m) }

// Mismatchf formats a Mismatch.
func Mismatchf(format string, args ...any) error { return Mismatch(fmt.Sprintf(format, args...)) }

// Object keeps a Java object alive. The public type embeds it, so it has no exported methods.
type Object struct {
	space *Space
	root  roots.Root
}

// holder is the public type, and any that is defined from it.
type holder interface{ held() *Object }

func (o *Object) held() *Object { return o }

// SpaceOf returns the Space of an Object, which is nil for null.
func SpaceOf(o *Object) *Space {
	if o == nil {
		return nil
	}
	return o.space
}

// NewObject returns nil for null.
func (s *Space) NewObject(o object.Object) *Object {
	if o.IsNull() {
		return nil
	}
	made := &Object{space: s}
	s.Roots.Set(&made.root, o)
	return made
}

// Release lets go of an object of this Space.
func (s *Space) Release(o *Object) { s.Roots.Release(&o.root) }

// Peek returns the raw reference of an Object that is not nil.
func (s *Space) Peek(t *Thread, o *Object) (object.Object, error) {
	if o.space != s {
		return object.Object{}, errors.New("bromo: the object belongs to another VM")
	}
	raw := o.root.Get(t.Range())
	if raw.IsNull() {
		return raw, errors.New("bromo: the object was released")
	}
	return raw, nil
}

// Handle is Peek for the rest of the call.
func (s *Space) Handle(t *Thread, o *Object) (object.Handle, error) { return t.Keep(s.Peek(t, o)) }

// IsObjectType reports whether a Go type is the public one of objects, or is defined from it.
func (s *Space) IsObjectType(goType reflect.Type) bool {
	return goType == s.objectType || goType.Kind() == reflect.Pointer && goType.ConvertibleTo(s.objectType)
}

// FindClass loads a type, spelled as in Java source, with the application's loader.
func (s *Space) FindClass(t *Thread, name string) (*object.Class, error) {
	if strings.Count(name, "[]") > classfile.MaxDimensions {
		return nil, fmt.Errorf("bromo: an array has at most %d dimensions", classfile.MaxDimensions)
	}
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		component, err := s.FindClass(t, element)
		if err != nil {
			return nil, err
		}
		return t.Loaders.ArrayOf(t.Thread, component)
	}
	for _, kind := range primitiveKinds {
		if classfile.Kind(kind).String() == name {
			return t.Globals.Primitive(classfile.Kind(kind)), nil
		}
	}
	const longestName, deepestNesting = 1<<16 - 1, 8
	internal := mutf8.FromUTF8(strings.ReplaceAll(name, ".", "/"))
	if len(internal) > longestName || strings.ContainsAny(name, "/[") || !classfile.ValidClassName(internal) {
		return nil, fmt.Errorf("bromo: %.100q is not a class name such as java.util.ArrayList", name)
	}
	for range deepestNesting {
		class, err := t.Loaders.Find(t.Thread, s.Loader, internal)
		if class != nil || err != nil && !throw.Is(err, throw.ClassNotFound) {
			return class, err
		}
		last := strings.LastIndexByte(internal, '/')
		if last < 0 {
			break
		}
		internal = internal[:last] + "$" + internal[last+1:]
	}
	return nil, throw.New(throw.ClassNotFound, "%s", name)
}

// DescribeObject names an object's class, for an error.
func DescribeObject(o object.Object) string {
	if o.IsNull() {
		return "null"
	}
	return o.Class().SourceName()
}
