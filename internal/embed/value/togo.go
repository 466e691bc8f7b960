package value

import (
	"reflect"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// ToGo converts a result to the Go type that stands for it.
func (s *Space) ToGo(v object.Value, kind classfile.Kind) any {
	v, kind = s.Unbox(v, kind)
	switch kind {
	case classfile.Reference:
		o := v.Handle.Get()
		if o.IsNull() {
			return nil
		}
		if isString(o) {
			return textOf(o)
		}
		return s.Publish(s.NewObject(o))
	case classfile.Boolean:
		return v.Bool()
	case classfile.Byte:
		return int8(v.Int())
	case classfile.Char:
		return uint16(v.Int())
	case classfile.Short:
		return int16(v.Int())
	case classfile.Int:
		return v.Int()
	case classfile.Long:
		return v.Long()
	case classfile.Float:
		return v.Float()
	case classfile.Double:
		return v.Double()
	default:
		return nil
	}
}

// IsNumber reports whether a Go type is a number or a bool.
func IsNumber(goType reflect.Type) bool { return KindOf(goType) != 0 || isSized(goType.Kind()) }

// Decodes reports whether a Go type can hold some values of a Java kind.
func Decodes(kind classfile.Kind, into reflect.Type) bool {
	switch k := into.Kind(); {
	case k == reflect.Interface:
		return into.NumMethod() == 0
	case isSized(k):
		return kind == classfile.Reference || object.Widens(kind, classfile.Long)
	case KindOf(into) != 0:
		return kind == classfile.Reference || object.Widens(kind, KindOf(into))
	case libraryTypeOf(into) != nil, k == reflect.Pointer && into.Implements(reflect.TypeFor[holder]()):
		return kind == classfile.Reference
	case k == reflect.Pointer:
		return into.Elem().Kind() != reflect.Pointer && Decodes(kind, into.Elem())
	default:
		return kind == classfile.Reference && (k == reflect.String || k == reflect.Slice || k == reflect.Map)
	}
}

// DecodeNull fails unless the zero of a Go type stands for null.
func DecodeNull(into reflect.Type) error {
	if IsNumber(into) && into != durationType || !Decodes(classfile.Reference, into) {
		return Mismatchf("cannot use null as Go's %v", into)
	}
	return nil
}

// Decode stores a Java value in a Go variable that is zero.
func (s *Space) Decode(t *Thread, v object.Value, kind classfile.Kind, into reflect.Value) error {
	return s.decode(t, v, kind, into, 0)
}

func (s *Space) decode(t *Thread, v object.Value, kind classfile.Kind, into reflect.Value, depth int) error {
	goType := into.Type()
	switch {
	case depth > classfile.MaxDimensions:
		return errTooDeep
	case kind == classfile.Reference && v.Handle.IsNull():
		return DecodeNull(goType)
	case kind == classfile.Reference && s.IsObjectType(goType):
		into.Set(reflect.NewAt(goType.Elem(), unsafe.Pointer(s.NewObject(v.Handle.Get()))))
		return nil
	case !Decodes(kind, goType):
		return cannotDecode(v, kind, goType)
	case goType.Kind() == reflect.Interface:
		if natural := s.ToGo(v, kind); natural != nil {
			into.Set(reflect.ValueOf(natural))
		}
		return nil
	case kind == classfile.Reference && optionalKind(v.Handle.Class()) != 0:
		content, kind := openOptional(t, v.Handle.Get())
		return s.decode(t, content, kind, into, depth+1)
	}
	decoded, err := s.decodeByKind(t, v, kind, into, depth)
	if err == nil && !decoded {
		return cannotDecode(v, kind, goType)
	}
	return err
}

func cannotDecode(v object.Value, kind classfile.Kind, into reflect.Type) error {
	from := kind.String()
	if kind == classfile.Reference {
		from = DescribeObject(v.Handle.Get())
	}
	return Mismatchf("cannot use %s as Go's %v", from, into)
}

// decodeByKind reports false if the value is of no class that the variable can hold.
func (s *Space) decodeByKind(t *Thread, v object.Value, kind classfile.Kind, into reflect.Value, depth int) (bool, error) {
	if library := libraryTypeOf(into.Type()); library != nil && kind == classfile.Reference {
		if decoded, err := library.toGo(t, v, into); decoded || err != nil {
			return true, err
		}
	}
	switch into.Kind() {
	case reflect.String:
		if isString(v.Handle.Get()) {
			into.SetString(textOf(v.Handle.Get()))
			return true, nil
		}
		text, ok, err := spelling(t, v)
		into.SetString(text)
		return ok, err
	case reflect.Slice:
		return s.decodeSlice(t, v.Handle, into, depth)
	case reflect.Map:
		return s.decodeMap(t, v, into, depth)
	case reflect.Pointer:
		if into.Type().Elem().Kind() == reflect.Struct && into.Type().Elem() != timeType {
			return false, nil
		}
		into.Set(reflect.New(into.Type().Elem()))
		return true, s.decode(t, v, kind, into.Elem(), depth+1)
	case reflect.Struct:
		return false, nil
	default:
		v, kind = s.Unbox(v, kind)
		return decodeNumber(v, kind, into)
	}
}

func decodeNumber(v object.Value, kind classfile.Kind, into reflect.Value) (bool, error) {
	if to := KindOf(into.Type()); to != 0 {
		wide, ok := v.Widen(kind, to)
		if size := into.Type().Size(); ok { // a slot holds a narrow value in its first bytes
			copy(unsafe.Slice((*byte)(into.Addr().UnsafePointer()), size), unsafe.Slice((*byte)(unsafe.Pointer(&wide.Bits)), size))
		}
		return ok, nil
	}
	wide, ok := v.Widen(kind, classfile.Long)
	switch n := wide.Long(); {
	case !ok:
	case into.CanInt():
		into.SetInt(n)
	case n < 0 || into.OverflowUint(uint64(n)):
		return true, Mismatchf("%d is out of range for Go's %v", n, into.Type())
	default:
		into.SetUint(uint64(n))
	}
	return ok, nil
}

// Convert is Decode for what ToGo has made of a primitive or a String.
func Convert(natural any, into reflect.Value) error {
	if into.Kind() == reflect.Pointer && into.Type().Elem().Kind() != reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	a := ArgumentOf(natural)
	switch {
	case a.form == textForm && into.Kind() == reflect.String:
		into.SetString(a.data)
		return nil
	case a.form == primitiveForm && IsNumber(into.Type()):
		if ok, err := decodeNumber(object.Value{Bits: a.bits}, a.kind, into); ok {
			return err
		}
	}
	return Mismatchf("cannot use %T as Go's %v", natural, into.Type())
}

// openOptional gives null for an empty one.
func openOptional(t *Thread, o object.Object) (object.Value, classfile.Kind) {
	class, kind := o.Class(), optionalKind(o.Class())
	content := class.DeclaredField("value", "").Offset
	switch {
	case kind == classfile.Reference:
		return t.Handle(o.Object(content)).Value(), kind
	case object.Get[bool](o, class.DeclaredField("isPresent", "").Offset):
		return o.Load(uint64(content), kind), kind
	default:
		return object.Value{}, classfile.Reference
	}
}
