package peer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// callback is a Go function that Java can call.
type callback struct {
	function            reflect.Value
	parameters          []reflect.Type // after the context
	result              reflect.Type   // nil for none
	takesContext, fails bool
}

func callbackOf(function any) (callback, error) {
	f := callback{function: reflect.ValueOf(function)}
	if f.function.Kind() != reflect.Func || f.function.IsNil() {
		return f, value.Mismatchf("Go's %T is not a function, or is nil", function)
	}
	f.parameters = slices.Collect(f.function.Type().Ins())
	f.takesContext = len(f.parameters) > 0 && f.parameters[0] == reflect.TypeFor[context.Context]()
	if f.takesContext {
		f.parameters = f.parameters[1:]
	}
	results := slices.Collect(f.function.Type().Outs())
	f.fails = len(results) > 0 && results[len(results)-1] == reflect.TypeFor[error]()
	if f.fails {
		results = results[:len(results)-1]
	}
	if len(results) > 1 {
		return f, value.Mismatchf("Java cannot call %T, which returns more than a value and an error", function)
	}
	if len(results) == 1 {
		f.result = results[0]
	}
	return f, nil
}

// hasShapeOf reports whether f has as many parameters and results as m.
func (f callback) hasShapeOf(m *object.Method) bool {
	return overload.Arity(m) == len(f.parameters) && (f.result == nil) == (m.Kind == classfile.Void)
}

// fits reports whether f can be the body of m, as far as can be told without values.
func (f callback) fits(m *object.Method, receiver bool) bool {
	return (f.result == nil) == (m.Kind == classfile.Void) && slices.EqualFunc(overload.ArgumentKinds(m, receiver), f.parameters, value.Decodes)
}

// fitFor tells how well f's types suit those of m, which is as well as the worst of them does.
func (f callback) fitFor(m *object.Method) overload.Fit {
	if !f.hasShapeOf(m) {
		return overload.Never
	}
	fit := overload.Exact
	for i, descriptor := range slices.Collect(classfile.Parameters(m.Descriptor())) {
		fit = max(fit, overload.Exact.If(value.Decodes(classfile.KindOf(descriptor), f.parameters[i])), likeness(f.parameters[i], descriptor))
	}
	if f.result != nil {
		fit = max(fit, likeness(f.result, classfile.Result(m.Descriptor())))
	}
	return fit
}

// likeness compares a Go type with a Java one. Erasure leaves little of a class, so two references are mostly alike.
func likeness(goType reflect.Type, descriptor string) overload.Fit {
	kind, goKind := classfile.KindOf(descriptor), value.KindOf(goType)
	switch {
	case value.IsNumber(goType) && kind == classfile.Reference:
		return overload.Loose
	case value.IsNumber(goType):
		if goKind == kind || goKind == 0 && kind == classfile.Int {
			return overload.Exact
		}
		return overload.Near.If((goKind == classfile.Boolean) == (kind == classfile.Boolean))
	case kind != classfile.Reference:
		return overload.Far.If(goType.Kind() == reflect.Interface || goType.Kind() == reflect.Pointer)
	case goType.Kind() == reflect.String && !slices.Contains([]string{"Ljava/lang/String;", "Ljava/lang/Object;", "Ljava/lang/CharSequence;"}, descriptor):
		return overload.Near
	default:
		return overload.Exact
	}
}

// Override is the call of a Go function that stands in for a method of an object.
type Override struct {
	Receiver *value.Object
	Method   string // as a selector
}

type overrideKey struct{}

// OverrideOf returns the innermost Override whose function was given ctx.
func OverrideOf(ctx context.Context) (Override, bool) {
	o, ok := ctx.Value(overrideKey{}).(Override)
	return o, ok
}

// callBack runs f as the body of m. Unless self is null, f may ask for it.
func (p *Table) callBack(t *Thread, f callback, m *object.Method, self object.Handle, args []typedValue) (object.Value, error) {
	in := make([]reflect.Value, 1+len(args))
	for i, arg := range args {
		in[1+i] = reflect.New(f.parameters[i]).Elem()
		if err := p.Space.Decode(t, arg.Value, arg.kind, in[1+i]); err != nil {
			return object.Value{}, classCast(err, "argument of", m)
		}
	}
	var out reflect.Value
	var failure error
	if f.takesContext {
		var override Override
		if !self.IsNull() {
			override = Override{p.Space.NewObject(self.Get()), overload.Spell(m)}
		}
		t.Lend(func(ctx context.Context) {
			if override.Receiver != nil {
				ctx = context.WithValue(ctx, overrideKey{}, override)
			}
			in[0] = reflect.ValueOf(&ctx).Elem()
			out, failure = p.run(f, in)
		})
	} else {
		t.RunGo(func() { out, failure = p.run(f, in[1:]) })
	}

	cancelled := t.FailsCallback()
	switch {
	case t.Aborted() != nil:
		return object.Value{}, t.Aborted()
	case failure != nil:
		return object.Value{}, p.throw(t, failure)
	case cancelled:
		return object.Value{}, throw.New("java/util/concurrent/CancellationException", "%v", t.CancelCause())
	case f.result == nil:
		return object.Value{}, nil
	}
	class, err := t.Loaders.LoadType(t.Thread, m.Class().DefiningLoader(), classfile.Result(m.Descriptor()))
	if err != nil {
		return object.Value{}, err
	}
	a := value.ArgumentOf(out.Interface())
	result, err := p.Space.ToJava(t, &a, class)
	return result, classCast(err, "result of", m)
}

// classCast shows Java a value of the wrong type as its own code would meet one.
func classCast(err error, role string, m *object.Method) error {
	if bad, ok := errors.AsType[value.Mismatch](err); ok {
		return throw.New(throw.ClassCast, "%s Go's %s: %s", role, overload.Spell(m), string(bad))
	}
	return err
}

// run calls the program's own code, on a Java thread's goroutine.
func (p *Table) run(f callback, in []reflect.Value) (result reflect.Value, err error) {
	returned := false
	defer func() {
		if !returned { // runtime.Goexit goes on through the Java frames
			p.Errors.Machine.Taint()
		}
	}()
	err = contain(func() error {
		var out []reflect.Value
		if f.function.Type().IsVariadic() {
			out = f.function.CallSlice(in)
		} else {
			out = f.function.Call(in)
		}
		if f.result != nil {
			result = out[0]
		}
		if f.fails && !out[len(out)-1].IsNil() {
			return out[len(out)-1].Interface().(error)
		}
		return nil
	})
	returned = true
	return result, err
}

// contain makes an error of a panic.
func contain(f func() error) (err error) {
	defer func() {
		switch panicked := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("panic: %w\n\n%s", panicked, debug.Stack())
		default:
			err = fmt.Errorf("panic: %v\n\n%s", panicked, debug.Stack())
		}
	}()
	return f()
}
