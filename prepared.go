package bromo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Func0 is [Func2] for a method without arguments.
func Func0[R any](ctx context.Context, vm *VM, class, method string) (func(context.Context) (R, error), error) {
	p, err := prepare[R](ctx, vm, class, method)
	if err != nil {
		return nil, err
	}
	if p.direct {
		return func(ctx context.Context) (R, error) { return p.callDirect(ctx) }, nil
	}
	return func(ctx context.Context) (R, error) { return p.call(ctx) }, nil
}

// Func1 is [Func2] for one argument.
func Func1[A, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A) (R, error), error) {
	p, err := prepare[R](ctx, vm, class, method, reflect.TypeFor[A]())
	if err != nil {
		return nil, err
	}
	if p.direct {
		return func(ctx context.Context, a A) (R, error) { return p.callDirect(ctx, word(p.slots[0], a)) }, nil
	}
	return func(ctx context.Context, a A) (R, error) { return p.call(ctx, pass(p.slots[0], a)) }, nil
}

// Func2 prepares a typed Go function that calls a Java method, choosing the overload once, from the Go types:
//
//	add, err := bromo.Func2[int32, int32, int32](ctx, vm, "java.lang.Math", "addExact")
//	sum, err := add(ctx, 5, 8)
//
// Preparing a static method initializes its class.
// An instance method takes its receiver first, and a constructor is named "new". R may be any type that [As] can
// make; for a void method it is any. A call allocates nothing in Go, unless the result is an object, a string or a
// slice, or an argument is other than a number, an *Object, an ASCII string or a slice of primitives.
func Func2[A, B, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B) (R, error), error) {
	p, err := prepare[R](ctx, vm, class, method, reflect.TypeFor[A](), reflect.TypeFor[B]())
	if err != nil {
		return nil, err
	}
	if p.direct {
		return func(ctx context.Context, a A, b B) (R, error) {
			return p.callDirect(ctx, word(p.slots[0], a), word(p.slots[1], b))
		}, nil
	}
	return func(ctx context.Context, a A, b B) (R, error) {
		return p.call(ctx, pass(p.slots[0], a), pass(p.slots[1], b))
	}, nil
}

// Func3 is [Func2] for three arguments.
func Func3[A, B, C, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B, C) (R, error), error) {
	p, err := prepare[R](ctx, vm, class, method, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
	if err != nil {
		return nil, err
	}
	if p.direct {
		return func(ctx context.Context, a A, b B, c C) (R, error) {
			return p.callDirect(ctx, word(p.slots[0], a), word(p.slots[1], b), word(p.slots[2], c))
		}, nil
	}
	return func(ctx context.Context, a A, b B, c C) (R, error) {
		return p.call(ctx, pass(p.slots[0], a), pass(p.slots[1], b), pass(p.slots[2], c))
	}, nil
}

// Func4 is [Func2] for four arguments.
func Func4[A, B, C, D, R any](ctx context.Context, vm *VM, class, method string) (func(context.Context, A, B, C, D) (R, error), error) {
	p, err := prepare[R](ctx, vm, class, method, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
	if err != nil {
		return nil, err
	}
	if p.direct {
		return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
			return p.callDirect(ctx, word(p.slots[0], a), word(p.slots[1], b), word(p.slots[2], c), word(p.slots[3], d))
		}, nil
	}
	return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
		return p.call(ctx, pass(p.slots[0], a), pass(p.slots[1], b), pass(p.slots[2], c), pass(p.slots[3], d))
	}, nil
}

// slot says how to read a Go type without putting it in an interface. Its form is unfitForm if that takes one.
type slot struct {
	form form
	kind classfile.Kind
}

func slotOf(goType reflect.Type) slot {
	switch k := goType.Kind(); {
	case kindOf(k) != 0:
		return slot{primitiveForm, kindOf(k)}
	case k == reflect.Int:
		return slot{intForm, classfile.Int}
	case k == reflect.String:
		return slot{form: textForm}
	case goType == reflect.TypeFor[*Object]():
		return slot{form: objectForm}
	case k == reflect.Slice && kindOf(goType.Elem().Kind()) != 0:
		return slot{primitivesForm, kindOf(goType.Elem().Kind())}
	default:
		return slot{}
	}
}

func pass[T any](s slot, v T) argument {
	switch p := unsafe.Pointer(&v); s.form {
	case primitiveForm:
		return argument{form: primitiveForm, kind: s.kind, bits: word(s, v).Bits}
	case intForm:
		return integer(int64(*(*int)(p)))
	case textForm:
		return argument{form: textForm, data: *(*string)(p)}
	case objectForm:
		return reference(*(**Object)(p))
	case primitivesForm:
		elements := *(*[]byte)(p) // only its header is read
		return primitives(s.kind, unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
	default:
		return argumentOf(v)
	}
}

// word is a primitive as a stack slot holds it. The size is a constant in each instantiation.
func word[T any](s slot, v T) object.Value {
	switch p := unsafe.Pointer(&v); {
	case unsafe.Sizeof(v) == 8:
		return object.Value{Bits: *(*uint64)(p), Wide: true}
	case unsafe.Sizeof(v) == 4:
		return object.Value{Bits: uint64(*(*uint32)(p))}
	case unsafe.Sizeof(v) == 1:
		return object.Value{Bits: uint64(uint32(*(*int8)(p)))}
	case s.kind == classfile.Char:
		return object.Value{Bits: uint64(*(*uint16)(p))}
	default:
		return object.Value{Bits: uint64(uint32(*(*int16)(p)))}
	}
}

type prepared[R any] struct {
	vm     *VM
	site   *site
	choice overload.Choice
	slots  []slot
	result slot
	// direct says that the method is static, and takes and returns just the primitives that Go has.
	direct bool
}

func prepare[R any](ctx context.Context, vm *VM, class, method string, goTypes ...reflect.Type) (*prepared[R], error) {
	p := &prepared[R]{vm: vm, result: slotOf(reflect.TypeFor[R]())}
	for _, goType := range goTypes {
		p.slots = append(p.slots, slotOf(goType))
	}
	return p, vm.pool.Do(ctx, func(t *thread) (err error) {
		if p.site, p.choice, err = vm.chooseByType(t, class, method, goTypes); err != nil {
			return err
		}
		kind := p.choice.Method.Kind
		if p.site.mode == constructorCall {
			kind = classfile.Reference
		}
		if !decodes(kind, reflect.TypeFor[R]()) {
			return fmt.Errorf("bromo: Go's %v cannot hold the result of %s", reflect.TypeFor[R](), p.choice.Method)
		}
		exact := func(kind classfile.Kind, s slot) bool { return s == slot{primitiveForm, kind} }
		if m := p.choice.Method; m.IsStatic() {
			err = t.Resolver.Initialize(t.Thread, m.Class())
			p.direct = m.Class().State() == object.Initialized && exact(kind, p.result) && slices.EqualFunc(argumentKinds(m, false), p.slots, exact)
		}
		return err
	})
}

// chooseByType finds a constructor, a static method, or else an instance method whose receiver has the first type.
func (vm *VM) chooseByType(t *thread, class, method string, goTypes []reflect.Type) (*site, overload.Choice, error) {
	args := make([]overload.Argument, len(goTypes))
	for i, goType := range goTypes {
		var err error
		if args[i], err = vm.typeOfGo(t, goType); err != nil {
			return nil, overload.Choice{}, err
		}
	}
	try := func(mode callMode, method string, skip int) (*site, overload.Choice, error) {
		s, err := vm.namedSite(t, mode, class, method)
		if err != nil {
			return nil, overload.Choice{}, err
		}
		choice, err := vm.resolve(t, s, args[skip:], func(i int) string { return "Go's " + goTypes[skip+i].String() })
		return s, choice, err
	}
	if method == "new" || strings.HasPrefix(method, "new(") {
		return try(constructorCall, method[len("new"):], 0)
	}
	s, choice, err := try(staticCall, method, 0)
	if _, isJavas := errors.AsType[*Exception](err); err == nil || isJavas || len(args) == 0 {
		return s, choice, err
	}
	instanceSite, instanceChoice, instanceErr := try(instanceCall, method, 1)
	if instanceErr == nil || s == nil {
		return instanceSite, instanceChoice, instanceErr
	}
	return s, choice, err
}

// typeOfGo describes all values of a Go type to package overload.
func (vm *VM) typeOfGo(t *thread, goType reflect.Type) (overload.Argument, error) {
	sample := reflect.Zero(goType)
	switch goType.Kind() {
	case reflect.Func:
		sample = reflect.MakeFunc(goType, nil)
	case reflect.Map, reflect.Pointer, reflect.Interface:
		of := overload.Argument{Class: t.Globals.Classes.Object.Get(), FitsLoosely: func(c *object.Class) bool { return !c.IsPrimitive() }}
		if reads(goType) || writes(goType) {
			of = overload.Argument{Fits: func(c *object.Class) bool { return adapts(goType, c) }}
		}
		return of, nil
	}
	a := argumentOf(sample.Interface())
	return vm.typeOf(t, &a)
}

func (p *prepared[R]) call(ctx context.Context, args ...argument) (result R, err error) {
	err = p.vm.pool.Do(ctx, func(t *thread) error {
		var receiver object.Value
		if p.site.mode == instanceCall {
			var err error
			if receiver, err = p.vm.toJava(t, &args[0], p.site.class, 0); err != nil {
				return err
			}
			args = args[1:]
		}
		v, kind, err := p.vm.invoke(t, p.site, &p.choice, receiver.Handle, args)
		if err != nil || kind == classfile.Void {
			return err
		}
		if kind == classfile.Reference && !v.Handle.IsNull() {
			if boxed, boxedKind := p.vm.boxes.open(v.Handle.Get()); boxedKind != classfile.Reference && p.result.form != objectForm {
				v, kind = boxed, boxedKind
			}
		}
		if to := p.result.kind; kind != classfile.Reference && (p.result.form == primitiveForm || p.result.form == intForm) {
			if p.result.form == intForm {
				to = classfile.Long
			}
			if wide, ok := v.Widen(kind, to); ok {
				result = *(*R)(unsafe.Pointer(&wide)) // a slot holds a narrow value in its first bytes
				return nil
			}
		}
		var decoded R
		err = p.vm.decode(t, v, kind, reflect.ValueOf(&decoded).Elem(), 0)
		result = decoded
		return err
	})
	return result, err
}

func (p *prepared[R]) callDirect(ctx context.Context, args ...object.Value) (R, error) {
	bits, err := p.vm.pool.CallStatic(ctx, p.choice.Method, args)
	return *(*R)(unsafe.Pointer(&bits)), err
}
