package peer

import (
	"errors"
	"fmt"

	"github.com/bromovm/bromo/internal/embed/failure"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// GoError returns the error that an exception stands for, if it is a bromo.GoException, and else nil.
func (p *Table) GoError(exception object.Object) (err error) {
	if exception.Class() == p.exception {
		err, _ = p.Of(exception).(error)
	}
	return err
}

// throwable returns the Java object of an exception, or null if it has none in this VM.
func (p *Table) throwable(t *Thread, e failure.Exception) object.Handle {
	if e.Object != nil {
		if h, err := p.Space.Handle(t, e.Object); err == nil && h.Get().IsInstanceOf(t.Globals.Classes.Throwable.Get()) {
			return h
		}
	}
	return object.Handle{}
}

// throw turns the error of Go code that Java called into the exception for Java to see.
func (p *Table) throw(t *Thread, goError error) error {
	if e, isJavas := p.Errors.Open(goError); isJavas {
		if h := p.throwable(t, e); !h.IsNull() {
			p.Errors.Rethrow(goError, e.Object)
			return &throw.Thrown{Exception: h}
		}
		if thrown := p.newException(t, e); thrown != nil {
			return thrown
		}
	}
	var cause object.Handle
	for wrapped := goError; wrapped != nil && cause.IsNull(); wrapped = errors.Unwrap(wrapped) {
		e, _ := p.Errors.Open(wrapped)
		cause = p.throwable(t, e)
	}
	message, err := t.Keep(t.NewString(fmt.Sprint(goError)))
	if err != nil {
		return err
	}
	exception, err := p.newPeer(t, p.exception, goError)
	if err == nil {
		_, err = t.Calls.CallSpecial(t.Thread, p.exception.Super.Get(), "<init>", "(Ljava/lang/String;Ljava/lang/Throwable;)V",
			exception.Value(), message.Value(), cause.Value())
	}
	if err != nil {
		return err
	}
	return &throw.Thrown{Exception: exception}
}

// newException constructs the exception that e names, or returns nil if there is no such thing.
func (p *Table) newException(t *Thread, e failure.Exception) error {
	class, err := p.Space.FindClass(t, e.Class)
	if err != nil || !class.IsSubtypeOf(t.Globals.Classes.Throwable.Get()) {
		return nil
	}
	message, err := t.Keep(t.NewString(e.Message))
	if err != nil {
		return err
	}
	exception, err := t.Calls.Construct(t.Thread, class, "(Ljava/lang/String;)V", message.Value())
	if err != nil {
		return nil
	}
	return &throw.Thrown{Exception: exception}
}
