package javacalls

import (
	"errors"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// maxFailures is how many exceptions may fail to be made in turn, before one made in advance stands in.
const maxFailures = 3

// Exception returns the exception that an error stands for, making it if need be. If that fails, it returns the
// exception that says why. It is null only for a forced unwind, or if the JDK is too broken to make exceptions.
func (c *Calls) Exception(t *thread.Thread, err error) object.Handle {
	defer func(failures int) { t.Failures = failures }(t.Failures)
	for ; !throw.IsUnwind(err); t.Failures++ {
		if thrown, ok := errors.AsType[*throw.Thrown](err); ok {
			return thrown.Exception
		}
		described, ok := errors.AsType[*throw.Error](err)
		if !ok {
			described = throw.New(throw.Internal, "%v", err)
		}
		if described.Class == throw.StackOverflow || described.Class == throw.OutOfMemory {
			forgetScopedValues(t)
		}
		switch {
		case described.Class == throw.StackOverflow && !t.OpenYellowZone():
			return t.Globals.StackOverflow.In(t.Range())
		case described.Class == throw.OutOfMemory && t.Failures > 0, t.Failures >= maxFailures:
			return t.Globals.OutOfMemory.In(t.Range())
		}
		t.Failures++ // while the constructor runs
		var exception object.Handle
		exception, err = c.NewException(t, described)
		t.Failures--
		if err == nil {
			return exception
		}
	}
	return object.Handle{}
}

// forgetScopedValues has the JDK look for the bindings on the stack, since the error may strike while it restores them.
func forgetScopedValues(t *thread.Thread) {
	t.ScopedValueCache = 0
	if self := t.Current.In(t.Range()); !self.IsNull() {
		self.SetField(known.ThreadScopedValueBindings, object.Object{})
	}
}

// NewException constructs the exception that e describes.
func (c *Calls) NewException(t *thread.Thread, e *throw.Error) (object.Handle, error) {
	class, err := c.Resolver.Loaders.LoadBoot(t, e.Class)
	if err != nil {
		return object.Handle{}, err
	}
	var exception object.Handle
	if e.Message == "" && !e.Blank {
		exception, err = c.Construct(t, class, "()V")
	} else if exception, err = t.Keep(t.NewString(e.Message)); err == nil {
		exception, err = c.Construct(t, class, "(Ljava/lang/String;)V", exception.Value())
	}
	if err == nil && e.Cause != nil {
		cause := c.Exception(t, e.Cause)
		exception.Get().SetField(known.ThrowableCause, cause.Get())
	}
	return exception, err
}
