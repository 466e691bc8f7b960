package bind

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// writer writes one class.
type writer struct {
	*generator
	bytes.Buffer
	c         *class
	goName    string
	quoted    string            // its Java name
	variables map[string]string // Go's names for its type variables
	// declared and applied are those variables as a declaration has them, and as a use does.
	declared, applied string
	methods           scope
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (g *generator) class(c *class) []byte {
	w := &writer{generator: g, c: c, goName: g.types[c.Name()], quoted: quoted(dotted(c.Name())), variables: map[string]string{}, methods: scopeOf(takenMethods)}
	var names []string
	for taken := maps.Clone(g.globals); len(names) < len(c.variables); {
		name := c.variables[len(names)]
		w.variables[name] = taken.claim(exported(name), exported(name)+"Type")
		names = append(names, w.variables[name])
	}
	w.applied = bracketed(names)
	if w.applied != "" {
		w.declared = strings.TrimSuffix(w.applied, "]") + " any]"
	}
	members := g.library.members(c)
	if c.isEnum() {
		members = w.enum(members)
	} else {
		w.declaration()
		w.fromGo()
		w.supertypes(members)
	}
	for rest := members; len(rest) > 0; {
		named := slices.IndexFunc(rest, func(m member) bool { return m.name != rest[0].name })
		if named < 0 {
			named = len(rest)
		}
		w.overloads(slices.DeleteFunc(slices.Clone(rest[:named]), func(m member) bool { return !m.isMethod() }))
		rest = rest[named:]
	}
	for _, m := range members {
		if !m.isMethod() {
			w.field(m)
		}
	}
	return w.Bytes()
}

// comment writes a doc comment: a sentence, what the source says, and whether the thing is deprecated.
func (w *writer) comment(sentence string, doc javadoc, deprecated bool) {
	w.printf("\n// %s\n%s", sentence, doc.comment(deprecated))
}

func (w *writer) classComment(sentence string) {
	_, deprecated := w.c.Pool.Attribute(w.c.Attributes, "Deprecated")
	w.comment(sentence, w.sources.ofClass(w.c), deprecated)
}

func (w *writer) receiver() string { return "*" + w.goName + w.applied }

func (w *writer) declaration() {
	kind := "class"
	if w.c.Flags.Has(classfile.Interface) {
		kind = "interface"
	}
	w.classComment(fmt.Sprintf("%s is the %s %s. Nil is null.", w.goName, kind, commented(dotted(w.c.Name()))))
	w.printf("type %s%s bromo.Object\n", w.goName, w.declared)
	if name := w.supertypeNames[w.c.Name()]; name != "" {
		w.printf("\n// %s is %s or any of its subtypes.\ntype %[1]s%[3]s interface{ %[4]s() %[5]s }\n", name, w.goName, w.declared, w.upcast(w.c.Name()), w.receiver())
	}
	w.printf("\n// Object returns o without its type. A conversion is the reverse.\nfunc (o %s) Object() *bromo.Object { return (*bromo.Object)(o) }\n", w.receiver())
	w.printf("\n// String returns what toString does.\nfunc (o %s) String() string { return o.Object().String() }\n", w.receiver())
}

// upcast names the method that returns an object as a supertype, alike in all its subtypes.
func (w *writer) upcast(super string) string {
	return "As" + strings.TrimPrefix(w.supertypeNames[super], "Any")
}

// fromGo writes the function by which Go implements or extends the class, if it can.
func (w *writer) fromGo() {
	hasConstructor := slices.ContainsFunc(w.c.Methods, func(m classfile.Member) bool {
		return w.c.Pool.UTF8(m.Name) == "<init>" && m.Flags.Has(classfile.Public|classfile.Protected)
	})
	switch {
	case w.c.Flags.Has(classfile.Annotation | classfile.Final):
	case w.c.Flags.Has(classfile.Interface):
		w.printf("\n// %s makes an instance from a Go function, or from a map[string]any of them by Java's method names.\n"+
			"func %[1]s%s(ctx context.Context, vm *bromo.VM, functions any) (%s, error) {\no, err := vm.ValueOf(ctx, %s, functions)\nreturn (%[3]s)(o), err\n}\n",
			w.globals.claim("Implement"+w.goName), w.declared, w.receiver(), w.quoted)
	case hasConstructor:
		w.printf("\n// %s makes an instance of a subclass whose methods are Go functions, by Java's method names. The arguments\n// are a constructor's: see [bromo.VM.Extend].\n"+
			"func %[1]s%s(ctx context.Context, vm *bromo.VM, methods map[string]any, args ...any) (%s, error) {\n"+
			"o, err := vm.Extend(ctx, %s, methods, args...)\nreturn (%[3]s)(o), err\n}\n",
			w.globals.claim("Extend"+w.goName), w.declared, w.receiver(), w.quoted)
	}
}

// supertypes writes the conversions to those that are bound, and what two of the JDK's give every class.
func (w *writer) supertypes(members []member) {
	declaresClose := slices.ContainsFunc(members, func(m member) bool { return m.name == "close" && m.descriptor == "()V" })
	for _, super := range w.library.supertypes(w.c) {
		switch name := w.upcast(super.name); {
		case w.supertypeNames[super.name] != "":
			w.methods[name] = true
			goType := w.boundType(super.javaType, result)
			w.printf("\n// %s returns o as %s.\nfunc (o %s) %[1]s() %[4]s { return (%[4]s)(o) }\n", name, w.types[super.name], w.receiver(), goType)
		case (super.name == "java/lang/Iterable" || slices.Contains(lists, super.name)) && !w.methods["All"]:
			w.printf("\n// %s ranges over the elements.\nfunc (o %s) %[1]s(ctx context.Context) iter.Seq2[%[3]s, error] { return bromo.All[%[3]s](ctx, o.Object()) }\n",
				w.methods.claim("All"), w.receiver(), w.goType(super.arg(0), element))
		case (super.name == "java/io/Closeable" || super.name == "java/lang/AutoCloseable") && !declaresClose:
			declaresClose = true
			w.printf("\n// %s calls close.\nfunc (o %s) %[1]s(ctx context.Context) error {\n_, err := o.Object().Call(ctx, \"close()\")\nreturn err\n}\n",
				w.methods.claim("Close"), w.receiver())
		}
	}
}

// enum writes the type and its constants, and returns the members that are left to write.
func (w *writer) enum(members []member) []member {
	w.classComment(fmt.Sprintf("%s is the enum %s, by the names of its constants. The empty one is null.", w.goName, commented(dotted(w.c.Name()))))
	w.printf("type %s string\n\n// The constants of %[1]s.\nconst (", w.goName)
	for _, declared := range w.c.Fields {
		if declared.Flags.Has(classfile.Enum) {
			m := newMember(declared, supertype{w.c.self(), w.c})
			w.printf("\n%s%s %s = %s", bytes.TrimPrefix(w.sources.ofMember(m).doc.comment(m.isDeprecated()), []byte("//\n")),
				w.globals.claim(w.goName+constantName(m.name)), w.goName, quoted(m.name))
		}
	}
	w.printf("\n)\n\nvar _ bromo.Named = %s(\"\")\n\n// JavaClass implements [bromo.Named].\nfunc (%[1]s) JavaClass() string { return %s }\n", w.goName, w.quoted)
	return slices.DeleteFunc(members, func(m member) bool {
		isImplicit := m.isStatic() && (m.name == "values" && len(m.types) == 1 || m.name == "valueOf" && strings.HasPrefix(m.descriptor, "(Ljava/lang/String;)"))
		return isImplicit || !m.isMethod() && (m.Flags.Has(classfile.Enum) || !m.isStatic())
	})
}

// target is how generated code reaches a member.
type target struct {
	names  scope
	prefix string // of its name
	// head takes the name, and is open for more parameters. call is open for the member's name and the arguments.
	head, call, fieldAccess string
}

func (w *writer) targetOf(m member) target {
	const withVM = "(ctx context.Context, vm *bromo.VM"
	switch {
	case m.isConstructor():
		return target{names: w.globals, prefix: "New" + w.goName, head: "func %s" + w.declared + withVM}
	case m.isStatic():
		return target{w.globals, w.goName, "func %s" + withVM, "vm.CallStatic(ctx, " + w.quoted + ", ", "vm.%sStaticField(ctx, " + strings.ReplaceAll(w.quoted, "%", "%%") + ", "}
	case w.c.isEnum():
		return target{names: w.methods, head: "func (o " + w.goName + ") %s" + withVM, call: "javaCall(ctx, vm, o, "}
	default:
		return target{w.methods, "", "func (o " + w.receiver() + ") %s(ctx context.Context", "o.Object().Call(ctx, ", "o.Object().%sField(ctx, "}
	}
}

// overloads writes the methods of one name. The static ones have names apart from the others.
func (w *writer) overloads(methods []member) {
	slices.SortStableFunc(methods, plainness)
	for i, m := range methods {
		t, source := w.targetOf(m), w.sources.ofMember(m)
		base := t.prefix
		if !m.isConstructor() {
			base += exported(m.name)
		}
		choices := []string{base, base + "Method", base}
		if first := slices.IndexFunc(methods, func(other member) bool { return other.isStatic() == m.isStatic() }); first != i {
			choices = overloadNames(base, m, methods[first], source.parameters)
		}
		w.method(m, t, t.names.claim(choices...), source)
	}
}

func (w *writer) method(m member, t target, name string, source described) {
	var declarations, arguments string
	var javaTypes []string
	taken := scopeOf(takenLocals)
	for i, p := range m.parameters() {
		goType, goName := w.goType(m.types[i], parameter), taken.parameter(source.parameters[i], i)
		if elements, isSlice := strings.CutPrefix(goType, "[]"); isSlice && m.Flags.Has(classfile.Varargs) && i == len(m.types)-2 {
			goType = "..." + elements
		}
		declarations, arguments = declarations+", "+goName+" "+goType, arguments+", "+goName
		javaTypes = append(javaTypes, classfile.SourceName(p))
	}
	list := "(" + strings.Join(javaTypes, ", ") + ")"

	var what, goResults, body string
	if m.isConstructor() {
		what, goResults = "the constructor "+dotted(w.c.Name())+list, results(w.receiver())
		body = "o, err := vm.NewObject(ctx, " + quoted(dotted(w.c.Name())+list) + arguments + ")\nreturn (" + w.receiver() + ")(o), err"
	} else {
		what = classfile.SourceName(classfile.Result(m.descriptor)) + " " + dotted(m.holder.Name()) + "." + m.name + list
		goResults, body = w.returning(m.result(), t.call+quoted(m.name+list)+arguments+")")
	}
	separator := ", which may throw "
	for _, exception := range m.holder.Pool.Exceptions(m.Attributes) {
		what, separator = what+separator+dotted(m.holder.Pool.ClassName(exception)), " or "
	}
	w.comment(name+" calls "+commented(what)+".", source.doc, m.isDeprecated())
	w.printf("%s%s) %s {\n%s\n}\n", fmt.Sprintf(t.head, name), declarations, goResults, body)
}

func (w *writer) field(f member) {
	t, what := w.targetOf(f), commented(classfile.SourceName(f.descriptor)+" "+dotted(f.holder.Name())+"."+f.name)
	setter, base := "Set", t.prefix+exported(f.name)
	if f.Flags.Has(classfile.Final) {
		setter, base = "", t.prefix+constantName(f.name)
	}
	name := t.names.claimWith(setter, base, base+"Field", base)
	goResults, body := w.returning(f.result(), fmt.Sprintf(t.fieldAccess, "")+quoted(f.name)+")")
	w.comment(name+" returns the field "+what+".", w.sources.ofMember(f).doc, f.isDeprecated())
	w.printf("%s) %s {\n%s\n}\n", fmt.Sprintf(t.head, name), goResults, body)
	if setter != "" {
		w.printf("\n// %s assigns to the field %s.\n%s, value %s) error {\nreturn %s%s, value)\n}\n",
			setter+name, what, fmt.Sprintf(t.head, setter+name), w.goType(f.result(), parameter), fmt.Sprintf(t.fieldAccess, setter), quoted(f.name))
	}
}
