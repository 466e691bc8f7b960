package value

import (
	"fmt"
	"io"
	"math/big"
	"reflect"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Type is all that an argument contributes to the choice of a method.
type Type struct {
	form   form
	kind   classfile.Kind
	serial uint32 // of an object's class
	goType reflect.Type
}

// IsComplete reports whether any two arguments of the Type choose alike.
func (of Type) IsComplete() bool { return of.form != methodsForm }

// TypeOf returns an argument's Type.
func (s *Space) TypeOf(t *Thread, a *Argument) (Type, error) {
	of := Type{form: a.form, kind: a.kind}
	if a.form != objectForm {
		of.goType = reflect.TypeOf(a.ref)
		return of, nil
	}
	o, err := s.Peek(t, a.ref.(*Object))
	if err == nil {
		of.serial = o.Class().Serial
	}
	return of, err
}

type fits = func(*object.Class) overload.Fit

func anyReference(c *object.Class) overload.Fit { return overload.Exact.If(!c.IsPrimitive()) }

// oneOf fits classes of the JDK.
func oneOf(fit overload.Fit, names ...string) fits {
	return func(c *object.Class) overload.Fit { return fit.If(slices.Contains(names, jdkName(c))) }
}

// best fits as well as any of its parts does.
func best(parts ...fits) fits {
	return func(c *object.Class) overload.Fit {
		fit := overload.Never
		for _, part := range parts {
			if part != nil {
				fit = min(fit, part(c))
			}
		}
		return fit
	}
}

// Describe tells package overload where an argument may go.
func (s *Space) Describe(t *Thread, a *Argument) (of overload.Argument, err error) {
	switch a.form {
	case unfitForm:
		return of, nil
	case nullForm, absentForm:
		of.Fits = anyReference
	case primitiveForm, intForm, uint8Form:
		of.Class, of.Box = t.Globals.Primitive(a.kind), s.boxes.of(a.boxKind()).class
		if a.form == uint8Form {
			of.Fits = oneOf(overload.Near, "java/lang/Byte")
		}
		if a.form == intForm {
			of.Fits = best(oneOf(overload.Near, "java/lang/Long"), oneOf(overload.Loose, bigInteger))
		}
	case textForm:
		of.Class = t.Globals.Classes.String.Get()
		of.Fits = best(oneOf(overload.Near, pathClass), oneOf(overload.Loose, fileClass), func(c *object.Class) overload.Fit {
			return overload.Far.If(isEnum(c) || spelledClasses[jdkName(c)] != nil)
		})
	case namedForm:
		of.Class, err = s.FindClass(t, a.ref.(Named).JavaClass())
		if err == nil && jdkName(of.Class) == pathClass {
			of.Fits = oneOf(overload.Near, fileClass)
		}
	case objectForm:
		var o object.Object
		if o, err = s.Peek(t, a.ref.(*Object)); err == nil {
			of.Class = o.Class()
		}
	case primitivesForm:
		of.Class, of.Fits = t.Globals.PrimitiveArray(a.kind), fitsElements(overload.Loose)
	case sliceForm:
		var others overload.Fit
		of.Class, others, err = arrayClassOf(t, reflect.TypeOf(a.ref), a.kind)
		of.Fits = best(fitsElements(overload.Loose), func(c *object.Class) overload.Fit { return others.If(c.IsArray()) })
	case sequenceForm:
		of.Fits = fitsElements(overload.Exact)
	case mapForm:
		of, err = describeMap(t, reflect.TypeOf(a.ref))
	case libraryForm:
		of, err = libraryTypeOf(reflect.TypeOf(a.ref)).describe(t)
	case methodsForm, peerForm:
		of.Fits, err = s.Peers.Fits(a.ref)
	}
	of.Fits = best(of.Fits, func(c *object.Class) overload.Fit { return overload.Far.If(optionalKind(c) != 0) })
	return of, err
}

// DescribeType is Describe for all values of a Go type.
func (s *Space) DescribeType(t *Thread, goType reflect.Type) (overload.Argument, error) {
	sample := reflect.Zero(goType)
	switch k := goType.Kind(); {
	case goType.Implements(reflect.TypeFor[io.Reader]()), goType.Implements(reflect.TypeFor[io.Writer]()):
		fits, err := s.Peers.Fits(goType)
		return overload.Argument{Fits: fits}, err
	case k == reflect.Func:
		sample = reflect.MakeFunc(goType, nil)
	case k == reflect.Interface, s.IsObjectType(goType), goType == reflect.TypeFor[map[string]any]():
		loosely := func(c *object.Class) overload.Fit { return overload.Near.If(!c.IsPrimitive()) }
		return overload.Argument{Class: t.Globals.Classes.Object.Get(), Fits: loosely}, nil
	case k == reflect.Pointer:
		sample = reflect.New(goType.Elem())
	}
	a := ArgumentOf(sample.Interface())
	return s.Describe(t, &a)
}

// Spell names an argument's type, for an error.
func (s *Space) Spell(t *Thread, a *Argument) string {
	if n, isBig := a.ref.(*big.Int); isBig && n.BitLen() <= 64 {
		return "the number " + n.String()
	}
	if of, _ := s.Describe(t, a); of.Class != nil {
		return mutf8.ToUTF8(of.Class.SourceName())
	}
	if a.ref == nil {
		return "null"
	}
	return fmt.Sprintf("Go's %T", a.ref)
}
