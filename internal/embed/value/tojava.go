package value

import (
	"math/big"
	"reflect"
	"time"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const errTooDeep = Mismatch("slices and maps are nested more deeply than an array can be")

// ToJava converts as an assignment does (JLS 5.2).
func (s *Space) ToJava(t *Thread, a *Argument, to *object.Class) (object.Value, error) {
	if to.IsPrimitive() {
		return s.toPrimitive(t, a, to)
	}
	return s.toJava(t, a, to, 0)
}

// toJava is ToJava for a value that lies within some slices or maps.
func (s *Space) toJava(t *Thread, a *Argument, to *object.Class, depth int) (object.Value, error) {
	if depth > classfile.MaxDimensions {
		return object.Value{}, errTooDeep
	}
	if to.IsPrimitive() {
		return s.toPrimitive(t, a, to)
	}
	if a.form == nullForm {
		return object.Value{}, nil
	}
	if a.form != objectForm && optionalKind(to) != 0 {
		return s.toOptional(t, a, to, depth)
	}
	h, err := s.toObject(t, a, to, depth)
	switch {
	case err != nil || a.form == absentForm || h.Get().IsInstanceOf(to):
		return h.Value(), err
	case optionalKind(to) != 0:
		return s.toOptional(t, a, to, depth)
	default:
		return object.Value{}, s.cannotUse(t, a, to)
	}
}

func (s *Space) cannotUse(t *Thread, a *Argument, to *object.Class) error {
	return Mismatchf("cannot use %s as %s", s.Spell(t, a), to.SourceName())
}

func (s *Space) toPrimitive(t *Thread, a *Argument, to *object.Class) (v object.Value, err error) {
	ok := false
	switch a.form {
	case primitiveForm, intForm, uint8Form:
		v, ok = a.as(to.Kind)
	case objectForm:
		o, err := s.Peek(t, a.ref.(*Object))
		if err != nil {
			return v, err
		}
		inside, kind := s.boxes.open(o)
		v, ok = inside.Widen(kind, to.Kind)
	case libraryForm:
		nanoseconds, isDuration := a.ref.(time.Duration)
		v, ok = object.Long(int64(nanoseconds)), isDuration && to.Kind == classfile.Long
	}
	if !ok {
		return v, s.cannotUse(t, a, to)
	}
	return v, nil
}

// toObject makes what comes nearest to an instance of a class, which may be null.
func (s *Space) toObject(t *Thread, a *Argument, to *object.Class, depth int) (object.Handle, error) {
	switch a.form {
	case primitiveForm, intForm, uint8Form:
		return s.box(t, a, to)
	case textForm:
		if t.Globals.Classes.String.Get().IsSubtypeOf(to) {
			return NewText(t, a.data)
		}
		return spelled(t, to, a.data)
	case namedForm:
		return s.namedToJava(t, a, to)
	case objectForm:
		return s.Handle(t, a.ref.(*Object))
	case primitivesForm, sliceForm:
		return s.sliceToJava(t, a, to, depth)
	case sequenceForm:
		return s.sequenceToJava(t, reflect.ValueOf(a.ref), to, depth)
	case mapForm:
		return s.mapToJava(t, reflect.ValueOf(a.ref), to, depth)
	case libraryForm:
		return libraryTypeOf(reflect.TypeOf(a.ref)).toJava(t, a.ref, to)
	case methodsForm, peerForm:
		return s.Peers.Make(t, to, a.ref)
	default:
		return object.Handle{}, nil
	}
}

func (s *Space) box(t *Thread, a *Argument, to *object.Class) (object.Handle, error) {
	kind := s.boxes.kindOf(to)
	if kind == classfile.Reference {
		kind = a.boxKind()
		if n, ok := a.as(classfile.Long); ok && to.Name() == bigInteger {
			return libraryTypeOf(bigIntType).toJava(t, big.NewInt(n.Long()), to)
		}
	}
	v, ok := a.as(kind)
	if !ok {
		return object.Handle{}, nil
	}
	boxed, err := t.Calls.Invoke(t.Thread, s.boxes.of(kind).valueOf, v)
	return boxed.Handle, err
}

// namedToJava takes the empty string for null, as Decode gives it.
func (s *Space) namedToJava(t *Thread, a *Argument, to *object.Class) (object.Handle, error) {
	if a.data == "" {
		a.form = absentForm
		return object.Handle{}, nil
	}
	class, err := s.FindClass(t, a.ref.(Named).JavaClass())
	if err != nil {
		return object.Handle{}, err
	}
	if jdkName(class) == pathClass && jdkName(to) == fileClass {
		class = to
	}
	return spelled(t, class, a.data)
}

// optionalKind is the kind of what an Optional, OptionalInt, OptionalLong or OptionalDouble holds, and else zero.
func optionalKind(c *object.Class) classfile.Kind {
	switch c.Name() {
	case "java/util/Optional":
		return classfile.Reference
	case "java/util/OptionalInt":
		return classfile.Int
	case "java/util/OptionalLong":
		return classfile.Long
	case "java/util/OptionalDouble":
		return classfile.Double
	default:
		return 0
	}
}

func (s *Space) toOptional(t *Thread, a *Argument, to *object.Class, depth int) (object.Value, error) {
	j := &script{t: t}
	if a.form == absentForm {
		empty := j.staticOf(to, "empty", "()"+to.Descriptor())
		return empty, j.err
	}
	content, factory := t.Globals.Classes.Object.Get(), "ofNullable"
	if kind := optionalKind(to); kind != classfile.Reference {
		content, factory = t.Globals.Primitive(kind), "of"
	}
	var v object.Value
	v, j.err = s.toJava(t, a, content, depth+1)
	v = j.staticOf(to, factory, "("+content.Descriptor()+")"+to.Descriptor(), v)
	return v, j.err
}
