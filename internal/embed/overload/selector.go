package overload

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Selector is a method's name, and perhaps the types of its parameters.
type Selector struct {
	Name       string // in modified UTF-8
	parameters string // in canonical form
	Exact      bool   // it has the types
}

// ParseSelector reads a name such as "remove" or "remove(java.lang.Object)".
func ParseSelector(text string) Selector {
	name, parameters, exact := strings.Cut(mutf8.FromUTF8(text), "(")
	if exact {
		parameters = canonical(parameters)
	}
	return Selector{name, parameters, exact}
}

func canonical(parameters string) string {
	return strings.NewReplacer(" ", "", "...", "[]", "$", ".").Replace(parameters)
}

// Admits reports whether m, which has the name, has the parameters.
func (s Selector) Admits(m *object.Method) bool {
	return !s.Exact || s.parameters == canonical(parameterList(m)+")")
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

// Spell gives a method as a selector can name it.
func Spell(m *object.Method) string {
	name := m.Name()
	if m.IsConstructor() {
		name = m.Class().String()
	}
	return mutf8.ToUTF8(name + "(" + parameterList(m) + ")")
}

// List spells methods for an error, one on each line, or is empty if there are none.
func List(heading string, methods []*object.Method) string {
	if len(methods) == 0 {
		return ""
	}
	var lines []string
	for _, m := range methods {
		line := "\n\t" + Spell(m)
		if m.IsStatic() {
			line += ", static"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return heading + ":" + strings.Join(lines, "")
}

// ArgumentKinds lists the kinds of a method's parameters, after that of the receiver if asked.
func ArgumentKinds(m *object.Method, receiver bool) []classfile.Kind {
	kinds := make([]classfile.Kind, 0, 1+Arity(m))
	if receiver {
		kinds = append(kinds, classfile.Reference)
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		kinds = append(kinds, classfile.KindOf(p))
	}
	return kinds
}
