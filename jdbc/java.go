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

// optional runs calls that a driver need not support, and forgets their exception.
func (j *java) optional(calls func()) {
	if j.err != nil {
		return
	}
	calls()
	if _, threw := errors.AsType[*bromo.Exception](j.err); threw {
		j.err = nil
	}
}
