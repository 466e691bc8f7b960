package bromo

// A site is a class and a method's name. It remembers which overload each list of argument types chose.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type callMode uint32

const (
	staticCall   callMode = iota
	virtualCall           // of any method, as on an expression in Java
	instanceCall          // virtual, of a method that is not static
	specialCall
	constructorCall
)

// siteKey names a class by its serial number, which outlives it, or as the application's loader knows it.
type siteKey struct {
	mode          callMode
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
	types  []argumentType
	choice overload.Choice
	next   *remembered
	length int
}

// argumentType is all that an argument contributes to the choice.
type argumentType struct {
	form   form
	kind   classfile.Kind
	serial uint32       // of an object's class
	goType reflect.Type // of a slice, a function or a stream
}

func (vm *VM) namedSite(t *thread, mode callMode, class, method string) (*site, error) {
	return vm.site(t, siteKey{mode, 0, class, method}, nil)
}

// site finds or makes a site. If class is nil, the key names it.
func (vm *VM) site(t *thread, key siteKey, class *object.Class) (_ *site, err error) {
	if known, ok := vm.sites.Load(key); ok {
		return known.(*site), nil
	}
	if class == nil {
		if class, err = vm.findClass(t, key.class); err != nil {
			return nil, err
		}
	}
	if err := t.Resolver.Link(t.Thread, class); err != nil {
		return nil, err
	}
	wanted, what := parseSelector(key.method), "method "+key.method
	switch key.mode {
	case constructorCall:
		wanted.name, what = "<init>", "constructor"+key.method
	case staticCall:
		what = "static " + what
	}
	var named []*object.Method
	if wanted.name != "" && (wanted.name == "<init>") == (key.mode == constructorCall) {
		named = overload.Methods(class, wanted.name)
	}
	methods := slices.DeleteFunc(slices.Clone(named), func(m *object.Method) bool {
		return !wanted.admits(m) || key.mode == staticCall && !m.IsStatic() || (key.mode == instanceCall || key.mode == specialCall) && m.IsStatic()
	})
	if len(methods) == 0 {
		return nil, fmt.Errorf("bromo: %s has no public %s%s", class.SourceName(), what, listMethods("; it has", named))
	}
	s := &site{mode: key.mode, class: class, name: what, exact: wanted.exact, methods: methods}
	vm.sites.Store(key, s)
	return s, nil
}

func listMethods(heading string, methods []*object.Method) string {
	if len(methods) == 0 {
		return ""
	}
	var lines []string
	for _, m := range methods {
		if line := "\n\t" + spell(m); m.IsStatic() {
			lines = append(lines, line+", static")
		} else {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return heading + ":" + strings.Join(lines, "")
}

// choose returns the method for the arguments.
func (vm *VM) choose(t *thread, s *site, args []argument) (*overload.Choice, error) {
	types, lasting := make([]argumentType, 0, fewArguments), true
	for i := range args {
		a := &args[i]
		of := argumentType{form: a.form, kind: a.kind}
		switch a.form {
		case objectForm:
			o, err := vm.peek(t, a.ref.(*Object))
			if err != nil {
				return nil, err
			}
			of.serial = o.Class().Serial
		case sliceForm, functionForm, streamForm:
			of.goType = reflect.TypeOf(a.ref)
		case methodsForm:
			lasting = false
		}
		types = append(types, of)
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
		if described[i], err = vm.typeOf(t, &args[i]); err != nil {
			return nil, err
		}
	}
	choice, err := vm.resolve(t, s, described, func(i int) string { return vm.describeArgument(t, &args[i]) })
	if err != nil {
		return nil, err
	}
	const mostRemembered = 64 // past that the list starts anew, so that a search stays short
	r := &remembered{types: append([]argumentType(nil), types...), choice: choice}
	if known != nil && known.length < mostRemembered {
		r.next, r.length = known, known.length+1
	}
	if lasting {
		s.choices.Store(r)
	}
	return &r.choice, nil
}

// resolve chooses as javac would. Where the caller has chosen, conversions are left to say what does not fit.
func (vm *VM) resolve(t *thread, s *site, args []overload.Argument, describe func(int) string) (overload.Choice, error) {
	var candidates []overload.Candidate
	var unloadable error
	for _, m := range s.methods {
		if overload.Arity(m) != len(args) && !m.Flags.Has(classfile.Varargs) {
			continue
		}
		// A method that needs an absent library must not hide its overloads.
		switch parameters, err := parameterClasses(t, m); {
		case err == nil:
			candidates = append(candidates, overload.Candidate{Method: m, Parameters: parameters})
		case throw.Is(err, throw.Linkage):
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
		return choice, fmt.Errorf("bromo: no %s%s", call, listMethods("; the candidates are", s.methods))
	}
	var tied []*object.Method
	for _, c := range ties {
		tied = append(tied, c.Method)
	}
	return choice, fmt.Errorf("bromo: ambiguous call: more than one %s%s", call, listMethods("; name one of", tied))
}

func parameterClasses(t *thread, m *object.Method) (classes []*object.Class, err error) {
	for descriptor := range classfile.Parameters(m.Descriptor()) {
		class, err := t.Loaders.LoadType(t.Thread, m.Class().DefiningLoader(), descriptor)
		if err != nil {
			return nil, err
		}
		classes = append(classes, class)
	}
	return classes, nil
}

// typeOf describes an argument to package overload.
func (vm *VM) typeOf(t *thread, a *argument) (of overload.Argument, err error) {
	switch a.form {
	case nullForm:
		of.Fits = func(c *object.Class) bool { return !c.IsPrimitive() }
	case primitiveForm, intForm:
		of.Class, of.Box = t.Globals.Primitive(a.kind), vm.boxes.of(a.kind).class
	case textForm:
		of.Class = t.Globals.Classes.String.Get()
	case objectForm:
		var o object.Object
		if o, err = vm.peek(t, a.ref.(*Object)); err == nil {
			of.Class = o.Class()
		}
	case primitivesForm:
		of.Class = t.Globals.PrimitiveArray(a.kind)
	case sliceForm:
		var vague bool
		if of.Class, vague, err = arrayClassOf(t, reflect.TypeOf(a.ref), a.kind); vague {
			of.FitsLoosely = (*object.Class).IsArray
		}
	case functionForm:
		var f callback
		if f, err = callbackOf(a.ref); err == nil {
			of.Fits = func(c *object.Class) bool {
				m := overload.Functional(c)
				return m != nil && overload.Arity(m) == len(f.parameters) && f.returns == (m.Kind != classfile.Void)
			}
		}
	case methodsForm:
		methods := a.ref.(map[string]any)
		of.Fits = func(c *object.Class) bool {
			for name := range methods {
				if overload.Methods(c, parseSelector(name).name) == nil {
					return false
				}
			}
			return c.IsInterface()
		}
	case streamForm:
		stream := reflect.TypeOf(a.ref)
		of.Fits = func(c *object.Class) bool { return adapts(stream, c) }
	}
	return of, err
}

func (vm *VM) describeArgument(t *thread, a *argument) string {
	if of, _ := vm.typeOf(t, a); of.Class != nil {
		return mutf8.ToUTF8(of.Class.SourceName())
	}
	if a.form == nullForm {
		return "null"
	}
	return fmt.Sprintf("Go's %T", a.ref)
}

func describeObject(o object.Object) string {
	if o.IsNull() {
		return "null"
	}
	return o.Class().SourceName()
}
