package bromo

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// findClass loads a type, spelled as in Java source, with the application's loader.
func (vm *VM) findClass(t *thread, name string) (*object.Class, error) {
	if strings.Count(name, "[]") > classfile.MaxDimensions {
		return nil, fmt.Errorf("bromo: an array has at most %d dimensions", classfile.MaxDimensions)
	}
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		component, err := vm.findClass(t, element)
		if err != nil {
			return nil, err
		}
		return t.Loaders.ArrayOf(t.Thread, component)
	}
	for _, kind := range primitiveKinds {
		if classfile.Kind(kind).String() == name {
			return t.Globals.Primitive(classfile.Kind(kind)), nil
		}
	}
	const longestName, deepestNesting = 1<<16 - 1, 8
	internal := mutf8.FromUTF8(strings.ReplaceAll(name, ".", "/"))
	if len(internal) > longestName || strings.ContainsAny(name, "/[") || !classfile.ValidClassName(internal) {
		return nil, fmt.Errorf("bromo: %.100q is not a class name such as java.util.ArrayList", name)
	}
	for range deepestNesting {
		class, err := t.Loaders.Find(t.Thread, vm.loader, internal)
		if class != nil || err != nil && !throw.Is(err, throw.ClassNotFound) {
			return class, err
		}
		last := strings.LastIndexByte(internal, '/')
		if last < 0 {
			break
		}
		internal = internal[:last] + "$" + internal[last+1:]
	}
	err := vm.export(t, throw.New(throw.ClassNotFound, "%s", name))
	if vm.missing != nil {
		err = fmt.Errorf("%w (the class path names %s, which does not exist)", err, strings.Join(vm.missing, " and "))
	}
	return nil, err
}

// selector is a method's name, and perhaps the types of its parameters.
type selector struct {
	name       string // in modified UTF-8
	parameters string // in canonical form
	exact      bool
}

func parseSelector(text string) selector {
	name, parameters, exact := strings.Cut(mutf8.FromUTF8(text), "(")
	if exact {
		parameters = canonical(parameters)
	}
	return selector{name, parameters, exact}
}

func canonical(parameters string) string {
	return strings.NewReplacer(" ", "", "...", "[]", "$", ".").Replace(parameters)
}

// admits reports whether m, which has the name, has the parameters.
func (s selector) admits(m *object.Method) bool {
	return !s.exact || s.parameters == canonical(parameterList(m)+")")
}

func parameterList(m *object.Method) string {
	var names []string
	for p := range classfile.Parameters(m.Descriptor()) {
		names = append(names, classfile.SourceName(p))
	}
	list := strings.Join(names, ", ")
	if m.Flags.Has(classfile.Varargs) && strings.HasSuffix(list, "[]") {
		list = strings.TrimSuffix(list, "[]") + "..."
	}
	return list
}

// spell gives a method as a selector can name it.
func spell(m *object.Method) string {
	name := m.Name()
	if m.IsConstructor() {
		name = m.Class().String()
	}
	return mutf8.ToUTF8(name + "(" + parameterList(m) + ")")
}
