package classfile

import "iter"

// Attributes is the position in the class file of a table of attributes, at its
// count. Zero stands for an empty table.
type Attributes uint32

// attributeTable walks over a table of attributes.
type attributeTable struct {
	reader
	count uint16
}

func (p Pool) table(at Attributes) attributeTable {
	if at == 0 {
		return attributeTable{}
	}
	t := attributeTable{reader: reader{data: p.Data(), pos: int(at)}}
	t.count = t.u2()
	return t
}

// next returns the next attribute, or false at the end or if it is cut short.
func (t *attributeTable) next() (name Index, body reader, ok bool) {
	if t.count == 0 {
		return 0, reader{}, false
	}
	t.count--
	name = t.index()
	body = t.sub(int(t.u4()))
	return name, body, !t.short
}

// seek advances to the next attribute of that name and returns its body.
func (p Pool) seek(t *attributeTable, name string) (reader, bool) {
	for {
		found, body, ok := t.next()
		if !ok {
			return reader{}, false
		}
		if p.UTF8(found) == name {
			return body, true
		}
	}
}

// find returns the body of an attribute. In a file older than the version that
// introduced it, the name means nothing.
func (p Pool) find(at Attributes, name string, since uint16) (reader, bool) {
	if at == 0 || p.Major() < since {
		return reader{}, false
	}
	t := p.table(at)
	return p.seek(&t, name)
}

// Attribute returns the body of the first attribute of that name.
func (p Pool) Attribute(at Attributes, name string) ([]byte, bool) {
	r, ok := p.find(at, name, Java1)
	return r.bytes(r.left()), ok
}

// ConstantValue returns a static field's initial value, or 0.
func (p Pool) ConstantValue(at Attributes) Index {
	r, _ := p.find(at, "ConstantValue", Java1)
	return r.index()
}

// SourceFile returns the name of a class's source file, or "".
func (p Pool) SourceFile(at Attributes) string {
	r, _ := p.find(at, "SourceFile", Java1)
	return p.UTF8(r.index())
}

// Signature returns the generic signature of a class or a member.
func (p Pool) Signature(at Attributes) (string, bool) {
	r, ok := p.find(at, "Signature", Java5)
	return p.UTF8(r.index()), ok
}

// Exceptions returns the classes that a method declares it throws.
func (p Pool) Exceptions(at Attributes) []Index {
	r, _ := p.find(at, "Exceptions", Java1)
	return r.indexes()
}

// NestHost returns the host that a class claims, or 0.
func (p Pool) NestHost(at Attributes) Index {
	r, _ := p.find(at, "NestHost", Java11)
	return r.index()
}

// NestMembers returns the classes that a nest host admits.
func (p Pool) NestMembers(at Attributes) []Index {
	r, _ := p.find(at, "NestMembers", Java11)
	return r.indexes()
}

// PermittedSubclasses returns the subclasses of a class, and whether it is sealed.
func (p Pool) PermittedSubclasses(at Attributes) ([]Index, bool) {
	r, ok := p.find(at, "PermittedSubclasses", Java17)
	return r.indexes(), ok
}

// InnerClass is an entry of the InnerClasses attribute. Outer and Name may be 0.
type InnerClass struct {
	Inner, Outer, Name Index
	Flags              Flags
}

// InnerClasses returns the nested classes that a class knows of.
func (p Pool) InnerClasses(at Attributes) []InnerClass {
	r, _ := p.find(at, "InnerClasses", Java1)
	return p.innerClasses(&r)
}

func (p Pool) innerClasses(r *reader) []InnerClass {
	var list []InnerClass
	for n := r.u2(); n > 0 && !r.short; n-- {
		c := InnerClass{Inner: r.index(), Outer: r.index(), Name: r.index()}
		c.Flags = effectiveClassFlags(Flags(r.u2()), classFlags|visibility|Static, p.Major())
		list = append(list, c)
	}
	return list
}

// EnclosingMethod returns where a local class was declared; nameAndType is 0 outside a method.
func (p Pool) EnclosingMethod(at Attributes) (class, nameAndType Index, ok bool) {
	r, ok := p.find(at, "EnclosingMethod", Java5)
	return r.index(), r.index(), ok
}

// Bootstrap returns a class's nth bootstrap method handle and its static arguments.
func (p Pool) Bootstrap(at Attributes, n int) (method Index, args []Index) {
	r, _ := p.find(at, "BootstrapMethods", Java7)
	if n >= int(r.u2()) {
		return 0, nil
	}
	for range n {
		r.index()
		r.bytes(2 * int(r.u2()))
	}
	return r.index(), r.indexes()
}

// RecordComponents returns the components of a class, and whether it has the Record attribute.
func (p Pool) RecordComponents(at Attributes) ([]Member, bool) {
	r, ok := p.find(at, "Record", Java16)
	return recordComponents(&r), ok
}

func recordComponents(r *reader) []Member {
	var list []Member
	for n := r.u2(); n > 0 && !r.short; n-- {
		list = append(list, Member{Name: r.index(), Descriptor: r.index(), Attributes: skipAttributes(r)})
	}
	return list
}

func skipAttributes(r *reader) Attributes {
	at := Attributes(r.pos)
	for n := r.u2(); n > 0 && !r.short; n-- {
		r.index()
		r.bytes(int(r.u4()))
	}
	return at
}

// Parameter is an entry of the MethodParameters attribute. Its Name is not
// checked: reflection reports a bad one.
type Parameter struct {
	Name  Index
	Flags Flags
}

// MethodParameters returns the names and flags of a method's parameters.
func (p Pool) MethodParameters(at Attributes) ([]Parameter, bool) {
	r, ok := p.find(at, "MethodParameters", Java1)
	list := make([]Parameter, r.u1())
	for i := range list {
		list[i] = Parameter{r.index(), Flags(r.u2())}
	}
	return list, ok
}

// AnnotationTypes yields the descriptors of the run-time visible annotations.
// Their format is never checked, so it stops quietly at a fault.
func (p Pool) AnnotationTypes(at Attributes) iter.Seq[string] {
	return func(yield func(string) bool) {
		r, _ := p.find(at, "RuntimeVisibleAnnotations", Java5)
		for n := r.u2(); n > 0; n-- {
			descriptor := p.UTF8(r.index())
			if descriptor == "" || !yield(descriptor) || !skipElements(&r, true, 0) {
				return
			}
		}
	}
}

// AnnotationText finds a visible annotation by its descriptor, and gives its first element if that is a string.
func (p Pool) AnnotationText(at Attributes, descriptor string) (text string, found bool) {
	r, _ := p.find(at, "RuntimeVisibleAnnotations", Java5)
	for n := r.u2(); n > 0; n-- {
		if p.UTF8(r.index()) == descriptor {
			elements, _, tag := r.u2(), r.index(), r.u1()
			if elements > 0 && tag == 's' {
				text = p.UTF8(r.index())
			}
			return text, true
		}
		if !skipElements(&r, true, 0) {
			break
		}
	}
	return "", false
}

// maxAnnotationDepth bounds recursion on hostile annotations.
const maxAnnotationDepth = 64

// skipElements skips a counted list of element values, each after a name if named.
func skipElements(r *reader, named bool, depth int) bool {
	ok := depth < maxAnnotationDepth
	for n := r.u2(); n > 0 && ok; n-- {
		if named {
			r.index()
		}
		switch r.u1() {
		case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 's', 'c':
			r.index()
		case 'e':
			r.bytes(4)
		case '@':
			r.index()
			ok = skipElements(r, true, depth+1)
		case '[':
			ok = skipElements(r, false, depth+1)
		default:
			ok = false
		}
	}
	return ok && !r.short
}
