package link

import (
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/verify"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// verify runs the bytecode verifier, which may load other classes through c's loader.
func (r *Resolver) verify(t *thread.Thread, c *object.Class) error {
	file, err := classfile.Parse(c.Version().File.Get())
	if err != nil {
		return loader.FormatError(err)
	}
	return r.VerifyAs(t, c, file)
}

// VerifyAs verifies a class file that declares what c does.
func (r *Resolver) VerifyAs(t *thread.Thread, c *object.Class, file *classfile.Class) error {
	return loader.FormatError(verify.Class(file, surroundings{r.Loaders, t, c}))
}

// surroundings is the verifier's view from one class.
type surroundings struct {
	loaders *loader.Registry
	thread  *thread.Thread
	class   *object.Class
}

func (s surroundings) Self() verify.Type { return loadedType{s.class} }
func (s surroundings) Hidden() bool      { return s.class.Is(object.Hidden) }

func (s surroundings) Load(name string) (verify.Type, error) {
	c, err := s.loaders.Load(s.thread, s.class.DefiningLoader(), name)
	if err != nil {
		return nil, err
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
