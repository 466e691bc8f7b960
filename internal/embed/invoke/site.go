package invoke

// A site is a class and a method's name. It remembers which overload each list of argument types chose.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type callMode uint8

const (
	staticCall   callMode = iota
	virtualCall           // of any method, as on an expression in Java
	instanceCall          // virtual, of a method that is not static
	specialCall
	constructorCall
	superConstructorCall // on an instance of a subclass
)

// siteKey names a class by its serial number, which outlives it, or as the application's loader knows it.
type siteKey struct {
	mode          callMode
	access        overload.Access
	serial        uint32
	class, method string
}

type site struct {
	mode    callMode
	class   *object.Class
	name    string
	exact   bool
	methods []*object.Method
	choices atomic.Pointer[remembered]
}

// remembered is a list of choices, the newest first.
type remembered struct {
	types  []value.Type
	choice overload.Choice
	next   *remembered
	length int
}

// accessTo lets Go see the protected members of an object whose class it has made.
func accessTo(class *object.Class) overload.Access {
	return overload.Access(class.Is(object.Hidden) && class.DeclaredField(peerclass.PeerField, "J") != nil)
}

// site finds or makes a site. If class is nil, the key names it.
func (c *Caller) site(t *Thread, key siteKey, class *object.Class) (_ *site, err error) {
	if known, ok := c.sites.Load(key); ok {
		return known.(*site), nil
	}
	if class == nil {
		if class, err = c.Space.FindClass(t, key.class); err != nil {
			return nil, err
		}
	}
	if err := t.Resolver.Link(t.Thread, class); err != nil {
		return nil, err
	}
	wanted, what := overload.ParseSelector(key.method), "method "+key.method
	constructs := key.mode == constructorCall || key.mode == superConstructorCall
	if constructs {
		wanted.Name, what = "<init>", "constructor"+key.method
	} else if key.mode == staticCall {
		what = "static " + what
	}
	var named []*object.Method
	if wanted.Name != "" && (wanted.Name == "<init>") == constructs {
		named = key.access.Methods(class, wanted.Name)
	}
	methods := slices.DeleteFunc(slices.Clone(named), func(m *object.Method) bool {
		wrongKind := key.mode != virtualCall && m.IsStatic() != (key.mode == staticCall)
		return wrongKind || !wanted.Admits(m) || !wanted.Exact && overload.IsErasure(class, m)
	})
	if len(methods) == 0 {
		return nil, fmt.Errorf("bromo: %s has no public %s%s", class.SourceName(), what, overload.List("; it has", named))
	}
	s := &site{mode: key.mode, class: class, name: what, exact: wanted.Exact, methods: methods}
	c.sites.Store(key, s)
	return s, nil
}

// choose returns the method for the arguments.
func (c *Caller) choose(t *Thread, s *site, args []value.Argument) (*overload.Choice, error) {
	types, lasting := make([]value.Type, 0, fewArguments), true
	for i := range args {
		of, err := c.Space.TypeOf(t, &args[i])
		if err != nil {
			return nil, err
		}
		types, lasting = append(types, of), lasting && of.IsComplete()
	}
	known := s.choices.Load()
	for r := known; r != nil; r = r.next {
		if slices.Equal(r.types, types) {
			return &r.choice, nil
		}
	}

	described := make([]overload.Argument, len(args))
	for i := range args {
		var err error
		if described[i], err = c.Space.Describe(t, &args[i]); err != nil {
			return nil, err
		}
	}
	choice, err := resolve(t, s, described, func(i int) string { return c.Space.Spell(t, &args[i]) })
	if err != nil {
		return nil, err
	}
	const mostRemembered = 64 // past that the list starts anew, so that a search stays short
	r := &remembered{types: append([]value.Type(nil), types...), choice: choice}
	if known != nil && known.length < mostRemembered {
		r.next, r.length = known, known.length+1
	}
	if lasting {
		s.choices.Store(r)
	}
	return &r.choice, nil
}

// resolve chooses as javac would. Where the caller has chosen, conversions are left to say what does not fit.
func resolve(t *Thread, s *site, args []overload.Argument, describe func(int) string) (overload.Choice, error) {
	var candidates []overload.Candidate
	var unloadable error
	for _, m := range s.methods {
		if overload.Arity(m) != len(args) && !m.Flags.Has(classfile.Varargs) {
			continue
		}
		parameters, err := parameterClasses(t, m)
		switch {
		case err == nil:
			candidates = append(candidates, overload.Candidate{Method: m, Parameters: parameters})
		case throw.Is(err, throw.Linkage): // a method that needs an absent library must not hide its overloads
			unloadable = err
		default:
			return overload.Choice{}, err
		}
	}
	choice, ties, err := overload.Choose(candidates, args)
	switch {
	case err == nil:
		return choice, nil
	case s.exact && len(candidates) == 1 && len(candidates[0].Parameters) == len(args):
		return overload.Choice{Candidate: candidates[0]}, nil
	case unloadable != nil && candidates == nil:
		return choice, unloadable
	}
	var given []string
	for i := range args {
		given = append(given, describe(i))
	}
	call := fmt.Sprintf("%s of %s fits (%s)", s.name, s.class.SourceName(), strings.Join(given, ", "))
	if errors.Is(err, overload.ErrNone) {
		return choice, fmt.Errorf("bromo: no %s%s", call, overload.List("; the candidates are", s.methods))
	}
	var tied []*object.Method
	for _, c := range ties {
		tied = append(tied, c.Method)
	}
	return choice, fmt.Errorf("bromo: ambiguous call: more than one %s%s", call, overload.List("; name one of", tied))
}

func parameterClasses(t *Thread, m *object.Method) (classes []*object.Class, err error) {
	for descriptor := range classfile.Parameters(m.Descriptor()) {
		class, err := t.Loaders.LoadType(t.Thread, m.Class().DefiningLoader(), descriptor)
		if err != nil {
			return nil, err
		}
		classes = append(classes, class)
	}
	return classes, nil
}
