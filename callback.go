package bromo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// callback is a Go function that Java can call.
type callback struct {
	function                     reflect.Value
	parameters                   []reflect.Type // after the context
	takesContext, returns, fails bool
}

func callbackOf(function any) (callback, error) {
	f := callback{function: reflect.ValueOf(function)}
	if f.function.Kind() != reflect.Func || f.function.IsNil() {
		return f, mismatch(fmt.Sprintf("Go's %T is not a function, or is nil", function))
	}
	f.parameters = slices.Collect(f.function.Type().Ins())
	if f.takesContext = len(f.parameters) > 0 && f.parameters[0] == reflect.TypeFor[context.Context](); f.takesContext {
		f.parameters = f.parameters[1:]
	}
	results := slices.Collect(f.function.Type().Outs())
	if f.fails = len(results) > 0 && results[len(results)-1] == reflect.TypeFor[error](); f.fails {
		results = results[:len(results)-1]
	}
	if f.returns = len(results) > 0; len(results) > 1 {
		return f, mismatch(fmt.Sprintf("Java cannot call %T, which returns more than a value and an error", function))
	}
	return f, nil
}

// fits reports whether f can be the body of m, as far as can be told without values.
func (f callback) fits(m *object.Method, receiver bool) bool {
	return f.returns == (m.Kind != classfile.Void) && slices.EqualFunc(argumentKinds(m, receiver), f.parameters, decodes)
}

// callBack runs f as the body of m.
func (vm *VM) callBack(t *thread, f callback, m *object.Method, args []typedValue) (object.Value, error) {
	in := make([]reflect.Value, 1+len(args))
	for i, arg := range args {
		in[1+i] = reflect.New(f.parameters[i]).Elem()
		if err := vm.decode(t, arg.Value, arg.kind, in[1+i], 0); err != nil {
			return object.Value{}, classCast(err, "argument of", m)
		}
	}
	var out []reflect.Value
	var failure error
	run := func(in []reflect.Value) {
		failure = vm.runGo(func() error {
			if f.function.Type().IsVariadic() {
				out = f.function.CallSlice(in)
			} else {
				out = f.function.Call(in)
			}
			if f.fails && !out[len(out)-1].IsNil() {
				return out[len(out)-1].Interface().(error)
			}
			return nil
		})
	}
	if f.takesContext {
		t.Lend(vm.lifetime, func(ctx context.Context) {
			in[0] = reflect.ValueOf(&ctx).Elem()
			run(in)
		})
	} else {
		t.Blocking(func() { run(in[1:]) })
	}

	switch unwind := t.Interrupted(); {
	case unwind != nil:
		return object.Value{}, unwind
	case failure != nil:
		return object.Value{}, vm.throw(t, failure)
	case !f.returns:
		return object.Value{}, nil
	}
	class, err := t.Loaders.LoadType(t.Thread, m.Class().DefiningLoader(), classfile.Result(m.Descriptor()))
	if err != nil {
		return object.Value{}, err
	}
	a := argumentOf(out[0].Interface())
	result, err := vm.toJava(t, &a, class, 0)
	return result, classCast(err, "result of", m)
}

// classCast shows Java a value of the wrong type as its own code would meet one.
func classCast(err error, role string, m *object.Method) error {
	if bad, ok := errors.AsType[mismatch](err); ok {
		return throw.New(throw.ClassCast, "%s Go's %s: %s", role, spell(m), string(bad))
	}
	return err
}

// runGo runs the program's own code on a Java thread's goroutine.
func (vm *VM) runGo(f func() error) (err error) {
	returned := false
	vm.inGo.Add(1)
	defer func() {
		vm.inGo.Add(-1)
		if !returned { // runtime.Goexit goes on through the Java frames
			vm.pool.Taint()
		}
	}()
	err = contain(f)
	returned = true
	return err
}

// contain makes an error of a panic.
func contain(f func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("panic: %w\n\n%s", value, debug.Stack())
		default:
			err = fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
		}
	}()
	return f()
}

// implement makes an object of an interface from a function, or from a map of them.
func (vm *VM) implement(t *thread, face *object.Class, value any) (object.Handle, error) {
	if !face.IsInterface() {
		return object.Handle{}, mismatch(fmt.Sprintf("cannot use Go's %T as %s, which is not an interface", value, face.SourceName()))
	}
	functions, isMap := value.(map[string]any)
	if !isMap {
		m := overload.Functional(face)
		if m == nil {
			return object.Handle{}, mismatch(fmt.Sprintf("%s is not a functional interface: pass a map[string]any of functions", face))
		}
		functions = map[string]any{m.Name(): value}
	}
	var methods []peerclass.Method
	var callbacks []callback
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		f, err := callbackOf(functions[name])
		if err != nil {
			return object.Handle{}, err
		}
		wanted, before := parseSelector(name), len(methods)
		named := overload.Methods(face, wanted.name)
		for _, m := range named {
			method := peerclass.Method{Name: m.Name(), Descriptor: m.Descriptor()}
			if m.Name() == wanted.name && wanted.admits(m) && !m.IsFinal() && (isMap || m.IsAbstract()) && f.fits(m, false) {
				if slices.Contains(methods, method) {
					return object.Handle{}, mismatch(fmt.Sprintf("two functions implement %s", spell(m)))
				}
				methods, callbacks = append(methods, method), append(callbacks, f)
			}
		}
		if len(methods) == before {
			return object.Handle{}, mismatch(fmt.Sprintf("%s has no method %q that fits %T%s", face, name, functions[name], listMethods("; it has", named)))
		}
	}
	class, err := vm.shellOf(t, face, methods, func(i int) body {
		return func(t *thread, m *object.Method, args []typedValue) (object.Value, error) {
			callbacks, ok := vm.peers.of(args[0].Handle.Get()).([]callback)
			if !ok {
				return object.Value{}, errNoPeer()
			}
			return vm.callBack(t, callbacks[i], m, args[1:])
		}
	})
	if err != nil {
		return object.Handle{}, err
	}
	return vm.newPeer(t, class, callbacks)
}

func errNoPeer() error {
	return throw.New(throw.IllegalState, "the object is a copy, and has no Go value")
}
