package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// supertype is one of a class's, in terms of that class's own variables.
type supertype struct {
	*javaType
	class *class // nil if the library lacks it
}

// bindings gives the supertype's variables their types.
func (s supertype) bindings() bindings {
	b := bindings{}
	for i, name := range s.class.variables {
		if i < len(s.args) {
			b[name] = s.args[i]
		}
	}
	return b
}

// self is a class as its own members see it.
func (c *class) self() *javaType {
	t := classType(c.Name())
	for _, name := range c.variables {
		t.args = append(t.args, &javaType{kind: 'T', name: name})
	}
	return t
}

// supertypes lists c, its superclasses and then its interfaces, as far as the library tells of them.
func (l library) supertypes(c *class) []supertype {
	all := []supertype{{c.self(), c}}
	add := func(of supertype, declared []*javaType) {
		for _, t := range declared {
			if !slices.ContainsFunc(all, func(s supertype) bool { return s.name == t.name }) {
				all = append(all, supertype{of.bindings().apply(t), l[t.name]})
			}
		}
	}
	for i := 0; i < len(all) && all[i].class != nil; i++ {
		add(all[i], all[i].class.types[:1])
	}
	for i := 0; i < len(all); i++ {
		if all[i].class != nil {
			add(all[i], all[i].class.types[1:])
		}
	}
	return all
}

// member is a field or a method, as a class that has it sees it.
type member struct {
	classfile.Member
	holder           *class
	name, descriptor string
	// types are those of the parameters, and then of the result or of the field.
	types []*javaType
	// overridden are the declarations further up, which may have the documentation.
	overridden []member
}

func (m member) isStatic() bool { return m.Flags.Has(classfile.Static) }

func (m member) isMethod() bool { return strings.HasPrefix(m.descriptor, "(") }

func (m member) isConstructor() bool { return m.name == "<init>" }

func (m member) result() *javaType { return m.types[len(m.types)-1] }

func (m member) isDeprecated() bool {
	_, deprecated := m.holder.Pool.Attribute(m.Attributes, "Deprecated")
	return deprecated
}

func (m member) parameters() []string {
	if !m.isMethod() {
		return nil
	}
	return slices.Collect(classfile.Parameters(m.descriptor))
}

func newMember(declared classfile.Member, from supertype) member {
	pool := from.class.Pool
	m := member{Member: declared, holder: from.class, name: pool.UTF8(declared.Name), descriptor: pool.UTF8(declared.Descriptor)}
	erased := []string{m.descriptor}
	if m.isMethod() {
		erased = append(m.parameters(), classfile.Result(m.descriptor))
	}
	text, _ := pool.Signature(declared.Attributes)
	generic, known := parseSignature(text), from.bindings()
	for _, name := range generic.variables { // a Go method has none of its own
		delete(known, name)
	}
	for i, descriptor := range erased {
		t := parseDescriptor(descriptor)
		if len(generic.types) == len(erased) {
			if applied := known.apply(generic.types[i]); applied.kind != '*' {
				t = applied
			}
		}
		m.types = append(m.types, t)
	}
	return m
}

// key is alike for a member and those that it overrides or hides, whose parameters may be variables that it has bound.
func (m member) key() string {
	if !m.isMethod() {
		return m.name
	}
	key := m.name + "("
	for _, t := range m.types[:len(m.types)-1] {
		for ; t.kind == '['; t = t.args[0] {
			key += "["
		}
		key += ";" + string(t.kind) + t.name
	}
	return key
}

// members lists the public fields and methods that c declares or inherits, sorted.
func (l library) members(c *class) (all []member) {
	places := map[string]int{}
	for _, from := range l.supertypes(c) {
		if from.class == nil {
			continue
		}
		for _, declared := range slices.Concat(from.class.Fields, from.class.Methods) {
			if !declared.Flags.Has(classfile.Public) || declared.Flags.Has(classfile.Synthetic) {
				continue
			}
			m := newMember(declared, from)
			inherited := !m.isConstructor() && (!m.isStatic() || !l.isPublic(from.class))
			if i, seen := places[m.key()]; seen {
				all[i].overridden = append(all[i].overridden, m)
			} else if m.name != "<clinit>" && (from.class == c || inherited) {
				places[m.key()], all = len(all), append(all, m)
			}
		}
	}
	all = slices.DeleteFunc(all, func(m member) bool {
		return !isOffered(m.holder.Pool, m.Attributes) || m.isConstructor() && c.Flags.Has(classfile.Abstract)
	})
	slices.SortFunc(all, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.descriptor, b.descriptor))
	})
	return all
}

// parameterNames are those that the compiler recorded, or else empty.
func (m member) parameterNames() []string {
	pool, parameters := m.holder.Pool, m.parameters()
	names := make([]string, len(parameters))
	recorded, _ := pool.MethodParameters(m.Attributes)
	code, hasCode := pool.Code(m.Attributes)
	slot := 1
	if m.isStatic() {
		slot = 0
	}
	for i, p := range parameters {
		if len(recorded) == len(names) {
			names[i] = pool.UTF8(recorded[i].Name)
		}
		if names[i] == "" && hasCode {
			names[i], _ = pool.LocalName(code, slot, 0)
		}
		slot += classfile.KindOf(p).Slots()
	}
	return names
}
