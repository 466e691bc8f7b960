package bind

import (
	"strings"
)

// javaType is a type as a generic signature has it (JVMS 4.7.9.1). A descriptor is one without arguments.
type javaType struct {
	// kind is a primitive's letter, or L for a class, [ for an array, T for a variable, or * for a wildcard with no upper bound.
	kind byte
	name string      // of a class or a variable
	args []*javaType // of a class; or an array's component
	// vague says that it is the bound of a wildcard.
	vague bool
}

const objectClass = "java/lang/Object"

func classType(name string) *javaType { return &javaType{kind: 'L', name: name} }

// arg is the ith argument, or Object for a raw type.
func (t *javaType) arg(i int) *javaType {
	if i < len(t.args) && t.args[i].kind != '*' {
		return t.args[i]
	}
	return classType(objectClass)
}

// walk visits t and the types within it.
func (t *javaType) walk(visit func(*javaType)) {
	visit(t)
	for _, a := range t.args {
		a.walk(visit)
	}
}

// bindings give variables their types.
type bindings map[string]*javaType

// apply replaces the variables in t. One that is not bound becomes a wildcard.
func (b bindings) apply(t *javaType) *javaType {
	if t.kind == 'T' {
		bound := javaType{kind: '*'}
		if b[t.name] != nil {
			bound = *b[t.name]
		}
		bound.vague = bound.vague || t.vague
		return &bound
	}
	applied := *t
	applied.args = nil
	for _, a := range t.args {
		applied.args = append(applied.args, b.apply(a))
	}
	return &applied
}

// signature is that of a class, whose types are its supertypes; of a method, whose last is its result; or of a field.
type signature struct {
	variables []string
	types     []*javaType
}

// signatureReader never fails: the VM does not check signatures, so an obfuscator may have left anything in one.
type signatureReader struct {
	rest  string
	depth int
	bad   bool
}

// parseSignature returns one without types if the text is not well formed.
func parseSignature(text string) (s signature) {
	text, _, _ = strings.Cut(text, "^") // what a method throws
	r := &signatureReader{rest: text}
	if r.take("<") {
		for !r.take(">") && !r.bad {
			s.variables = append(s.variables, r.name(":"))
			for r.take(":") {
				if !strings.HasPrefix(r.rest, ":") {
					r.readType()
				}
			}
		}
	}
	for r.rest != "" && !r.bad {
		if !r.take("(") && !r.take(")") {
			s.types = append(s.types, r.readType())
		}
	}
	if r.bad {
		return signature{}
	}
	return s
}

func (r *signatureReader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *signatureReader) name(ends string) string {
	end := strings.IndexAny(r.rest, ends)
	if end <= 0 {
		r.bad = true
		return ""
	}
	name := r.rest[:end]
	r.rest = r.rest[end:]
	return name
}

func (r *signatureReader) readType() *javaType {
	const deepest = 300 // past the dimensions of any array
	r.depth++
	defer func() { r.depth-- }()
	if r.rest == "" || r.depth > deepest {
		r.bad = true
		return classType(objectClass)
	}
	t := &javaType{kind: r.rest[0]}
	r.rest = r.rest[1:]
	switch t.kind {
	case '[':
		t.args = []*javaType{r.readType()}
	case 'T':
		t.name = r.name(";")
		r.take(";")
	case 'L':
		r.readClass(t)
	case '+', '-':
		t = r.readType()
		t.vague = true
	default:
		r.bad = r.bad || !strings.Contains("ZBCSIJFDV*", string(t.kind))
	}
	return t
}

// readClass keeps the arguments of the innermost class alone.
func (r *signatureReader) readClass(t *javaType) {
	for separator := ""; separator == "" || r.take("."); separator = "$" {
		t.name, t.args = t.name+separator+r.name("<.;"), nil
		if r.take("<") {
			for !r.take(">") && !r.bad {
				t.args = append(t.args, r.readType())
			}
		}
	}
	r.bad = r.bad || !r.take(";")
}

// parseDescriptor reads the types of one that has been checked. Unlike a signature's, its names may hold any character.
func parseDescriptor(descriptor string) *javaType {
	switch descriptor[0] {
	case '[':
		return &javaType{kind: '[', args: []*javaType{parseDescriptor(descriptor[1:])}}
	case 'L':
		return classType(descriptor[1 : len(descriptor)-1])
	default:
		return &javaType{kind: descriptor[0]}
	}
}
