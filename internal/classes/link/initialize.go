package link

// Initialization follows the steps of JVMS 5.5, with one lock for all classes: it is held only to change a state.

import (
	"errors"
	"fmt"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type initialization struct {
	by      *thread.Thread
	waiting []*thread.Thread
}

// Initialize returns once c is initialized, or is being initialized by t itself.
func (r *Resolver) Initialize(t *thread.Thread, c *object.Class) error {
	if c.State() == object.Initialized {
		return nil
	}
	if err := r.Link(t, c); err != nil {
		return err
	}
	if err := t.HoldCancel(); err != nil {
		return err
	}
	defer t.ResumeCancel()
	for {
		r.mu.Lock()
		state, running := c.State(), r.initializing[c]
		if state == object.Linked {
			r.initializing[c] = &initialization{by: t}
			c.Initializer = int64(t.ID)
			c.SetState(object.Initializing)
		} else if running != nil && running.by != t {
			running.waiting = append(running.waiting, t)
		}
		r.mu.Unlock()

		switch {
		case state == object.Linked:
			return r.runInitialization(t, c)
		case state == object.Failed:
			return throw.New(throw.NoClassDefFound, "Could not initialize class %s", c).CausedBy(firstFailure(t, c))
		case state == object.Initialized || running.by == t:
			return nil
		}
		if err := t.Await(thread.Forever, func() bool { return c.State() != object.Initializing }); err != nil {
			return err
		}
	}
}

func (r *Resolver) runInitialization(t *thread.Thread, c *object.Class) error {
	outcome := object.Failed // also if Go panics or the goroutine exits
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		c.Initializer = 0
		c.SetState(outcome)
		for _, waiter := range r.initializing[c].waiting {
			waiter.Wake()
		}
		delete(r.initializing, c)
	}()
	err := setConstants(t, c)
	if err == nil {
		err = r.initializeSupertypes(t, c)
	}
	if err == nil {
		err = r.runInitializer(t, c)
	}
	for _, hear := range t.World.Events.Initialized.All() {
		if err == nil {
			err = hear(t, c)
		}
	}
	if err == nil {
		outcome = object.Initialized
		return nil
	}
	if exception := r.Java.Exception(t, err); !exception.IsNull() {
		err = &throw.Thrown{Exception: exception} // so that it has its stack trace
	}
	r.recordFailure(t, c, err)
	if throw.IsUnwind(err) || throw.Is(err, "java/lang/Error") {
		return err
	}
	cause := r.Java.Exception(t, err)
	wrapper, err := r.Loaders.LoadBoot(t, throw.ExceptionInInitializer)
	if err != nil {
		return err
	}
	exception, err := r.Java.Construct(t, wrapper, "(Ljava/lang/Throwable;)V", cause.Value())
	if err != nil {
		return err
	}
	return &throw.Thrown{Exception: exception}
}

// recordFailure keeps the text and the stack trace of what an initializer threw, which later uses of the class give
// as their cause. It does not keep the exception, which could hold any amount of memory and classes.
func (r *Resolver) recordFailure(t *thread.Thread, c *object.Class, failure error) {
	message := fmt.Sprintf("Exception %v [in thread %q]", failure, t.Name())
	var traced object.Handle
	if thrown, ok := errors.AsType[*throw.Thrown](failure); ok {
		traced = r.withTraceOf(t, thrown.Exception, throw.New(throw.ExceptionInInitializer, "%s", message))
	}
	c.Failure.Set(record(t, c, throw.ExceptionInInitializer, message, traced.Get()))
}

// withTraceOf makes an exception with the stack trace of another. It returns null if there is no room to.
func (r *Resolver) withTraceOf(t *thread.Thread, original object.Handle, described *throw.Error) object.Handle {
	const trace = "[Ljava/lang/StackTraceElement;"
	throwable := t.Globals.Classes.Throwable.Get()
	made := r.Java.Exception(t, described)
	if made.IsNull() || made.Class().Name() != described.Class {
		return object.Handle{}
	}
	elements, err := r.Java.Call(t, throwable.DeclaredMethod("getStackTrace", "()"+trace), original.Value())
	if err == nil {
		_, err = r.Java.Call(t, throwable.DeclaredMethod("setStackTrace", "("+trace+")V"), made.Value(), elements)
	}
	if err != nil {
		return object.Handle{}
	}
	made.Get().SetObject(t.Globals.Offsets.Backtrace, object.Object{})
	return made
}

// firstFailure is what recordFailure kept, if anything.
func firstFailure(t *thread.Thread, c *object.Class) error {
	if f := c.Failure.Get(); f != nil && f.Cause != 0 {
		return &throw.Thrown{Exception: f.Cause.In(t.Range())}
	}
	return recall(t, c.Failure.Get())
}

func (r *Resolver) initializeSupertypes(t *thread.Thread, c *object.Class) error {
	if c.IsInterface() || c.Super == 0 {
		return nil
	}
	if err := r.Initialize(t, c.Super.Get()); err != nil {
		return err
	}
	return r.initializeInterfaces(t, c, map[*object.Class]bool{})
}

// initializeInterfaces initializes the superinterfaces that have default methods, parents first.
func (r *Resolver) initializeInterfaces(t *thread.Thread, c *object.Class, seen map[*object.Class]bool) error {
	for _, ptr := range c.Interfaces.Get() {
		face := ptr.In(arena.BaseOf(c))
		if seen[face] {
			continue
		}
		seen[face] = true
		err := r.initializeInterfaces(t, face, seen)
		if err == nil && face.Is(object.HasDefaults) {
			err = r.Initialize(t, face)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Resolver) runInitializer(t *thread.Thread, c *object.Class) error {
	if m := c.DeclaredMethod("<clinit>", "()V"); m != nil {
		_, err := r.Java.Call(t, m)
		return err
	}
	return nil
}

// setConstants gives static fields their ConstantValue attributes.
func setConstants(t *thread.Thread, c *object.Class) error {
	fields := c.Fields.Get()
	for i := range fields {
		f := &fields[i]
		if !f.IsStatic() {
			continue
		}
		pool := f.Pool()
		switch index := pool.ConstantValue(f.Attributes); {
		case index == 0:
		case f.Kind == classfile.Reference:
			s, err := t.Intern(pool.String(index))
			if err != nil {
				return err
			}
			c.Mirror().Get().SetObject(f.Offset, s)
		default:
			c.Mirror().Get().Store(uint64(f.Offset), f.Kind, Number(pool, index))
		}
	}
	return nil
}
