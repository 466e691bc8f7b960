package jdbc

import (
	"context"
	"errors"

	"github.com/bromovm/bromo"
)

// java makes a run of calls, and skips those after the first that fails.
type java struct {
	vm  *bromo.VM
	ctx context.Context
	err error
}

// call returns the zero T for null.
func call[T any](j *java, o *bromo.Object, method string, args ...any) T {
	var result any
	if j.err == nil {
		result, j.err = o.Call(j.ctx, method, args...)
	}
	typed, _ := result.(T)
	return typed
}

func (j *java) object(o *bromo.Object, method string, args ...any) *bromo.Object {
	return call[*bromo.Object](j, o, method, args...)
}

func (j *java) static(class, method string, args ...any) *bromo.Object {
	var result any
	if j.err == nil {
		result, j.err = j.vm.CallStatic(j.ctx, class, method, args...)
	}
	o, _ := result.(*bromo.Object)
	return o
}

func (j *java) construct(class string, args ...any) (o *bromo.Object) {
	if j.err == nil {
		o, j.err = j.vm.NewObject(j.ctx, class, args...)
	}
	return o
}

// optional runs calls that a driver need not support, forgets their exception, and reports whether there was none.
func (j *java) optional(calls func()) bool {
	if j.err != nil {
		return false
	}
	calls()
	if _, threw := errors.AsType[*bromo.Exception](j.err); threw {
		j.err = nil
		return false
	}
	return j.err == nil
}

// fail records an error, unless there is one.
func (j *java) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// close closes an object, even after a failure.
func (j *java) close(o *bromo.Object) {
	if o != nil {
		_, err := o.Call(j.ctx, "close")
		j.fail(err)
	}
}

// state is the SQLSTATE of the failure so far, or "".
func (j *java) state() string {
	if failure, ok := errors.AsType[*Error](translate(j.ctx, j.err)); ok {
		return failure.State
	}
	return ""
}

// convert copies an object into a Go type, if all is well so far.
func convert[T any](j *java, o *bromo.Object) (converted T) {
	if j.err == nil {
		converted, j.err = bromo.As[T](j.ctx, o)
	}
	return converted
}

func (j *java) valueOf(class string, value any) (o *bromo.Object) {
	if j.err == nil {
		o, j.err = j.vm.ValueOf(j.ctx, class, value)
	}
	return o
}
