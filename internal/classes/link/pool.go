package link

// Each constant has one word in Version.Resolved: zero, the offset of what it resolved to, or the offset of a Failure
// with the low bit set. The first thread to finish decides the outcome for all, and a LinkageError stays (JVMS 5.4.3).

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const failed = 1

// Once returns the offset in a word of c's metadata, which resolve provides the first time.
func Once[T ~uint32](r *Resolver, t *thread.Thread, c *object.Class, word *uint32, resolve func() (T, error)) (T, error) {
	known := atomic.LoadUint32(word)
	if known == 0 {
		result, err := resolve()
		switch {
		case err == nil:
			known = uint32(result)
		case throw.Is(err, throw.Linkage):
			known = uint32(arena.PtrTo(r.rememberFailure(t, c, err))) | failed
		default:
			return 0, err
		}
		if atomic.CompareAndSwapUint32(word, 0, known) {
			return result, err
		}
		known = atomic.LoadUint32(word)
	}
	if known&failed != 0 {
		return 0, recall(t, arena.Ptr[object.Failure](known&^failed).In(t.Range()))
	}
	return T(known), nil
}

func record(t *thread.Thread, c *object.Class, class, message string, cause object.Object) *object.Failure {
	a, l := t.Heap().Arena(), c.Loader.Get()
	f := arena.Make[object.Failure](a, &l.Space)
	f.Class, f.Message = a.CopyText(&l.Space, class), a.CopyText(&l.Space, message)
	if !cause.IsNull() {
		f.Cause = t.Heap().NewCell(l, cause)
	}
	return f
}

func (r *Resolver) rememberFailure(t *thread.Thread, c *object.Class, err error) *object.Failure {
	if described, ok := errors.AsType[*throw.Error](err); ok {
		var cause object.Handle
		if described.Cause != nil {
			cause = r.Java.Exception(t, described.Cause)
		}
		return record(t, c, described.Class, described.Message, cause.Get())
	}
	// A program's own subclass of LinkageError cannot be made again, so its nearest JDK class stands in.
	thrown := &throw.Thrown{Exception: r.Java.Exception(t, err)}
	class := thrown.Exception.Class()
	cause := thrown.Exception.Get().Field(known.ThrowableCause)
	if cause == thrown.Exception.Get() { // how Throwable says "none"
		cause = object.Object{}
	}
	for !class.DefiningLoader().IsBoot() {
		class = class.Super.Get()
	}
	return record(t, c, class.Name(), thrown.Message(), cause)
}

// recall makes a recorded error anew. f is nil if the failure left no record.
func recall(t *thread.Thread, f *object.Failure) error {
	if f == nil {
		return nil
	}
	err := &throw.Error{Class: strings.Clone(f.Class.String()), Message: strings.Clone(f.Message.String())}
	if f.Cause != 0 {
		err.Cause = &throw.Thrown{Exception: f.Cause.In(t.Range())}
	}
	return err
}

// ResolveClass resolves a Class constant of v.
func (r *Resolver) ResolveClass(t *thread.Thread, v *object.Version, index classfile.Index) (*object.Class, error) {
	if err := r.wake(t, v, index); err != nil {
		return nil, err
	}
	resolved, err := Once(r, t, v.Class(), &v.Resolved.Get()[index], func() (arena.Ptr[object.Class], error) {
		target, err := r.Loaders.Load(t, v.Class().DefiningLoader(), v.Pool().ClassName(index))
		if err != nil {
			return 0, err
		}
		return arena.PtrTo(target), r.CheckClassAccess(v.Class(), target)
	})
	if err != nil {
		return nil, err
	}
	return resolved.In(t.Range()), nil
}

// wake comes before the use of a Class constant that a snapshot may have resolved to a dormant class. Either that wakes, or
// the constant is retracted.
func (r *Resolver) wake(t *thread.Thread, v *object.Version, index classfile.Index) (err error) {
	if c := Resolved[object.Class](v, index); c != nil && c.IsDormant() {
		_, err = r.Loaders.Find(t, c.DefiningLoader(), c.Element().Name())
	}
	if throw.Is(err, throw.ClassNotFound) || throw.Is(err, throw.Linkage) { // the constant's resolution meets that again, and keeps it
		return nil
	}
	return err
}

// ClassNamedBy gives the Class constant of a member's constant, or else of itself.
func ClassNamedBy(v *object.Version, index classfile.Index) (class classfile.Index, ok bool) {
	switch v.Pool().Tag(index) {
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		class, _, _ = v.Pool().Member(index)
		return class, true
	default:
		return index, v.Pool().Tag(index) == classfile.TagClass
	}
}

// Resolved returns what a constant for a class, a field or a method has resolved to, or nil.
func Resolved[T object.Class | object.Field | object.Method](v *object.Version, index classfile.Index) *T {
	if known := atomic.LoadUint32(&v.Resolved.Get()[index]); known&failed == 0 {
		return arena.Ptr[T](known).In(arena.BaseOf(v))
	}
	return nil
}

// ForgetFailures undoes the attempts at v's constants that failed. It is for those that no program has made.
func ForgetFailures(v *object.Version) {
	words := v.Resolved.Get()
	for i, word := range words {
		if word&failed != 0 {
			words[i] = 0
		}
	}
}

// ResolveField resolves a Fieldref constant of v.
func (r *Resolver) ResolveField(t *thread.Thread, v *object.Version, index classfile.Index) (*object.Field, error) {
	return resolveMember(r, t, v, index, func(owner *object.Class, name, descriptor string) (*object.Field, error) {
		return r.FindField(t, v.Class(), owner, name, descriptor)
	})
}

// ResolveMethod resolves a Methodref or InterfaceMethodref constant of v.
func (r *Resolver) ResolveMethod(t *thread.Thread, v *object.Version, index classfile.Index) (*object.Method, error) {
	return resolveMember(r, t, v, index, func(owner *object.Class, name, descriptor string) (*object.Method, error) {
		if err := CheckReferenceKind(owner, v.Pool().Tag(index) == classfile.TagInterfaceMethodref); err != nil {
			return nil, err
		}
		return r.FindMethod(t, v.Class(), owner, name, descriptor)
	})
}

func resolveMember[T any](r *Resolver, t *thread.Thread, v *object.Version, index classfile.Index,
	find func(owner *object.Class, name, descriptor string) (*T, error)) (*T, error) {
	class, name, descriptor := v.Pool().Member(index)
	if err := r.wake(t, v, class); err != nil {
		return nil, err
	}
	resolved, err := Once(r, t, v.Class(), &v.Resolved.Get()[index], func() (arena.Ptr[T], error) {
		owner, err := r.ResolveClass(t, v, class)
		if err != nil {
			return 0, err
		}
		member, err := find(owner, name, descriptor)
		return arena.PtrTo(member), err
	})
	if err != nil {
		return nil, err
	}
	return resolved.In(t.Range()), nil
}

// CheckReferenceKind fails unless owner is an interface, or is not, as a reference to its method says.
func CheckReferenceKind(owner *object.Class, wantInterface bool) error {
	switch {
	case owner.IsInterface() == wantInterface:
		return nil
	case wantInterface:
		return throw.New(throw.IncompatibleClassChange, "Found class %s, but interface was expected", owner)
	default:
		return throw.New(throw.IncompatibleClassChange, "Found interface %s, but class was expected", owner)
	}
}
