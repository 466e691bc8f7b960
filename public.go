package bromo

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/embed/failure"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// public gives the packages below the types of this one, which they cannot import.
type public struct{}

// wrap and unwrap rely on an Object being nothing but the struct that it embeds.
func wrap(o *value.Object) *Object   { return (*Object)(unsafe.Pointer(o)) }
func unwrap(o *Object) *value.Object { return (*value.Object)(unsafe.Pointer(o)) }

func (public) Object(o *value.Object) any { return wrap(o) }

func (public) Exit(status int) error { return &ExitError{status} }

func (public) Quota(e *sandbox.Exceeded) error {
	return &QuotaError{Quota: string(e.Resource), Limit: e.Limit}
}

func (public) Closed() error { return ErrClosed }

func (public) Exception(e failure.Exception) error {
	return &Exception{Class: e.Class, Message: e.Message, Stack: e.Stack, Cause: e.Cause, Object: wrap(e.Object)}
}

func (public) Open(err error) (failure.Exception, bool) {
	e, _ := err.(*Exception) //nolint:errorlint // a wrapped one is the cause of a GoException
	if e == nil {
		return failure.Exception{}, false
	}
	return failure.Exception{Class: e.Class, Message: e.Message, Object: unwrap(e.Object)}, true
}
