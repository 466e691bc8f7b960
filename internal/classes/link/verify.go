package link

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/verify"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// verify runs the bytecode verifier, which may load other classes through c's loader.
func (r *Resolver) verify(t *thread.Thread, c *object.Class) error {
	if r.isStillVerified(t, c) {
		return nil
	}
	return verifyOwnFile(surroundings{r.Loaders, t, c, nil})
}

func verifyOwnFile(s surroundings) error {
	file, err := classfile.Parse(s.class.Version().File.Get())
	if err == nil {
		err = verify.Class(file, s)
	}
	return loader.FormatError(err)
}

// Preverify verifies a class that is to be dormant, and notes the classes that the verdict rests on.
func (r *Resolver) Preverify(t *thread.Thread, c *object.Class) error {
	if c.Is(object.SkipVerifier) {
		return nil
	}
	var loaded []arena.Ptr[object.Class]
	if err := verifyOwnFile(surroundings{r.Loaders, t, c, &loaded}); err != nil {
		return err
	}
	c.VerifiedWith = arena.SpanOf(arena.Copy(t.Heap().Arena(), &c.Loader.Get().Space, loaded))
	c.Traits |= object.Preverified
	return nil
}

// isStillVerified loads what the verifier would. If that fails, the verifier meets the error again.
func (r *Resolver) isStillVerified(t *thread.Thread, c *object.Class) bool {
	return c.Is(object.Preverified) && c.Version() == &c.First && !slices.ContainsFunc(c.VerifiedWith.Get(), func(then arena.Ptr[object.Class]) bool {
		now, err := r.Loaders.Load(t, c.DefiningLoader(), then.In(t.Range()).Name())
		return err != nil || arena.PtrTo(now) != then
	})
}

// VerifyAs verifies a class file that declares what c does.
func (r *Resolver) VerifyAs(t *thread.Thread, c *object.Class, file *classfile.Class) error {
	return loader.FormatError(verify.Class(file, surroundings{r.Loaders, t, c, nil}))
}

// surroundings is the verifier's view from one class.
type surroundings struct {
	loaders *loader.Registry
	thread  *thread.Thread
	class   *object.Class
	loaded  *[]arena.Ptr[object.Class] // if not nil, it gets each class that the verifier asks for
}

func (s surroundings) Self() verify.Type { return loadedType{s.class} }
func (s surroundings) Hidden() bool      { return s.class.Is(object.Hidden) }

func (s surroundings) Load(name string) (verify.Type, error) {
	c, err := s.loaders.Load(s.thread, s.class.DefiningLoader(), name)
	if err != nil {
		return nil, err
	}
	if s.loaded != nil && !slices.Contains(*s.loaded, arena.PtrTo(c)) {
		*s.loaded = append(*s.loaded, arena.PtrTo(c))
	}
	return loadedType{c}, nil
}

type loadedType struct{ *object.Class }

func (l loadedType) Super() verify.Type {
	if l.Class.Super == 0 {
		return nil
	}
	return loadedType{l.Class.Super.Get()}
}

func (l loadedType) InSamePackage(other verify.Type) bool {
	return l.SamePackage(other.(loadedType).Class)
}

func (l loadedType) Declared(name, descriptor string) (classfile.Flags, bool) {
	if strings.HasPrefix(descriptor, "(") {
		if m := l.DeclaredMethod(name, descriptor); m != nil {
			return m.Flags, true
		}
	} else if f := l.DeclaredField(name, descriptor); f != nil && !f.Is(object.Injected) {
		return f.Flags, true
	}
	return 0, false
}
