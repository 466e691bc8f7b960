package bromo

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Named is a string type whose values stand for instances of a Java class: [Decimal], [Path], or the constants of an enum,
// by name. The empty string is null.
type Named interface {
	// JavaClass returns the class's name, whatever the receiver.
	JavaClass() string
}

// Decimal is a BigDecimal in decimal notation, such as "19.90". Unlike a [math/big.Rat], it keeps its scale.
type Decimal string

// JavaClass implements [Named].
func (Decimal) JavaClass() string { return "java.math.BigDecimal" }

// Path is a java.nio.file.Path, or a java.io.File where a method wants that. A plain string will do too, unless the method
// has an overload for a String.
type Path string

// JavaClass implements [Named].
func (Path) JavaClass() string { return "java.nio.file.Path" }

// ValueOf converts a Go value to an object of a class, as if it were assigned to a variable of that type. It keeps
// an array or a collection that Java is to fill, or gives a Go function or stream an identity:
//
//	vm.ValueOf(ctx, "byte[]", data)
//	vm.ValueOf(ctx, "java.util.List", []string{"a", "b"})
//	vm.ValueOf(ctx, "java.lang.Runnable", func() { ... })
//	vm.ValueOf(ctx, "java.util.Iterator", map[string]any{"hasNext": hasNext, "next": next})
//	vm.ValueOf(ctx, "java.io.InputStream", reader)
func (vm *VM) ValueOf(ctx context.Context, class string, v any) (*Object, error) {
	return vm.make(ctx, func(t *thread) (object.Object, error) {
		c, err := vm.guest.Space.FindClass(t, class)
		if err != nil {
			return object.Object{}, err
		}
		if c.IsPrimitive() {
			return object.Object{}, fmt.Errorf("bromo: %s is not a class of objects", class)
		}
		a := value.ArgumentOf(v)
		made, err := vm.guest.Space.ToJava(t, &a, c)
		return made.Handle.Get(), err
	})
}

func decode[T any](vm *VM, t *thread, v object.Value, into *T) error {
	return vm.guest.Space.Decode(t, v, classfile.Reference, reflect.ValueOf(into).Elem())
}

// As copies an object into a Go type, at any depth:
//
//	a slice                       an array, a Collection, an Iterable, an Iterator or a Stream
//	a map; map[K]struct{}         a Map; a Set
//	a number                      a box that widens to it, or whose value it can hold
//	a string                      a String or CharSequence, an enum's name, a Path, File, BigDecimal, URI or UUID
//	time.Time                     an Instant, Date, Calendar, ZonedDateTime or OffsetDateTime; a LocalDateTime or LocalDate, in UTC
//	time.Duration                 a Duration
//	*big.Int, *big.Rat            a BigInteger, a BigDecimal
//	*Object, any                  anything
//
// An Optional stands for its content. Null, or an empty Optional, is the zero value, and an error for a number: a pointer
// to any of these types tells it apart.
func As[T any](ctx context.Context, o *Object) (result T, err error) {
	if o == nil {
		return result, value.DecodeNull(reflect.TypeFor[T]())
	}
	err = o.with(ctx, func(vm *VM, t *thread, self object.Handle) error { return decode(vm, t, self.Value(), &result) })
	return result, err
}

// To is [As] for the result of a call, which need not be an object:
//
//	names, err := bromo.To[[]string](ctx)(list.Call(ctx, "subList", 0, 3))
func To[T any](ctx context.Context) func(result any, err error) (T, error) {
	return func(result any, err error) (converted T, _ error) {
		if err != nil {
			return converted, err
		}
		if same, ok := result.(T); ok {
			return same, nil
		}
		if o, isObject := result.(*Object); isObject || result == nil {
			if typed := reflect.TypeFor[T](); typed.Kind() == reflect.Pointer && reflect.TypeOf(o).ConvertibleTo(typed) {
				return reflect.ValueOf(o).Convert(typed).Interface().(T), nil
			}
			return As[T](ctx, o)
		}
		err = value.Convert(result, reflect.ValueOf(&converted).Elem())
		return converted, err
	}
}

// All ranges over an Iterable, an Iterator, an Enumeration, a Stream or an array, or over the entries of a Map. It fetches
// one element at a time, and converts it as [As] does. An error ends the sequence. A Stream is closed at the end.
func All[T any](ctx context.Context, o *Object) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if o == nil {
			return
		}
		stopped, err := each(ctx, o, func(element T) bool { return yield(element, nil) })
		closeErr := o.with(context.WithoutCancel(ctx), func(_ *VM, t *thread, self object.Handle) error { return value.CloseStream(t, self) })
		if err := cmp.Or(err, closeErr); err != nil && !stopped {
			yield(*new(T), err)
		}
	}
}

func each[T any](ctx context.Context, o *Object, visit func(T) bool) (stopped bool, err error) {
	var iterator *Object
	err = o.with(ctx, func(vm *VM, t *thread, self object.Handle) error {
		h, err := vm.guest.Space.IteratorOrError(t, self)
		iterator = wrap(vm.guest.Space.NewObject(h.Get()))
		return err
	})
	defer iterator.Release()
	for more := err == nil; more; {
		var element T
		err = iterator.with(ctx, func(vm *VM, t *thread, self object.Handle) (err error) {
			var v object.Value
			if v, more, err = value.Next(t, self); more {
				err = decode(vm, t, v, &element)
			}
			return err
		})
		if err != nil {
			return false, err
		}
		if more && !visit(element) {
			return true, nil
		}
	}
	return false, err
}

// Await waits for a Future or a CompletionStage, and converts its result as [As] does. If the future has failed, the
// error is its own [*Exception]. If ctx ends first, the future goes on.
func Await[T any](ctx context.Context, future *Object) (result T, err error) {
	err = future.with(ctx, func(vm *VM, t *thread, self object.Handle) error {
		v, err := invoke.Await(t, self)
		if err != nil {
			return err
		}
		return decode(vm, t, v, &result)
	})
	return result, err
}

// Future is a Future or a CompletionStage of a known type, as generated packages return one.
type Future[T any] Object

// Await is [Await].
func (f *Future[T]) Await(ctx context.Context) (T, error) { return Await[T](ctx, f.Object()) }

// Object returns f without its type, for the future's other methods.
func (f *Future[T]) Object() *Object { return (*Object)(f) }
