package classfile

import "slices"

// place is a set of the structures that have attributes.
type place uint8

const (
	onClass place = 1 << iota
	onField
	onStaticField
	onMethod
	onCode
	onComponent

	onDeclaration = onClass | onField | onStaticField | onMethod
)

// attributeRule is what holds for an attribute whatever it contains.
type attributeRule struct {
	name     string
	places   place
	since    uint16
	repeated bool
	length   int
}

const anyLength = -1

// attributeRules is constant. An attribute elsewhere, or in an older file, is ignored.
var attributeRules = [...]attributeRule{
	{"Code", onMethod, Java1, false, anyLength},
	{"LineNumberTable", onCode, Java1, true, anyLength},
	{"LocalVariableTable", onCode, Java1, true, anyLength},
	{"LocalVariableTypeTable", onCode, Java5, true, anyLength},
	{"StackMapTable", onCode, Java6, false, anyLength},
	{"ConstantValue", onStaticField, Java1, false, 2},
	{"Exceptions", onMethod, Java1, true, anyLength},
	{"MethodParameters", onMethod, Java1, false, anyLength},
	{"Signature", onDeclaration | onComponent, Java5, false, 2},
	{"Synthetic", onDeclaration, Java1, true, 0},
	{"Deprecated", onDeclaration, Java1, true, 0},
	{"SourceFile", onClass, Java1, false, 2},
	{"SourceDebugExtension", onClass, Java1, false, anyLength},
	{"InnerClasses", onClass, Java1, false, anyLength},
	{"EnclosingMethod", onClass, Java5, false, 4},
	{"BootstrapMethods", onClass, Java7, false, anyLength},
	{"NestHost", onClass, Java11, false, 2},
	{"NestMembers", onClass, Java11, false, anyLength},
	{"Record", onClass, Java16, false, anyLength},
	{"PermittedSubclasses", onClass, Java17, false, anyLength},
	{"RuntimeVisibleAnnotations", onDeclaration | onComponent, Java5, false, anyLength},
	{"RuntimeInvisibleAnnotations", onDeclaration | onComponent, Java5, false, anyLength},
	{"RuntimeVisibleTypeAnnotations", onDeclaration | onComponent, Java5, false, anyLength},
	{"RuntimeInvisibleTypeAnnotations", onDeclaration | onComponent, Java5, false, anyLength},
	{"RuntimeVisibleParameterAnnotations", onMethod, Java5, false, anyLength},
	{"RuntimeInvisibleParameterAnnotations", onMethod, Java5, false, anyLength},
	{"AnnotationDefault", onMethod, Java5, false, anyLength},
}

// attributes applies the rules to a table, and passes each attribute that means
// something there to contents. The format is for a name that is not a text.
func (k *checker) attributes(at Attributes, where place, format string, contents func(name string, body reader)) {
	var seen [len(attributeRules)]bool
	for t := k.Pool.table(at); k.err == nil; {
		index, body, ok := t.next()
		if !ok {
			return
		}
		k.expect(index, TagUTF8, format)
		name := k.Pool.UTF8(index)
		i := slices.IndexFunc(attributeRules[:], func(r attributeRule) bool { return r.name == name })
		if i < 0 || attributeRules[i].places&where == 0 || k.Major < attributeRules[i].since {
			continue
		}
		switch rule := &attributeRules[i]; {
		case seen[i] && !rule.repeated:
			k.fail("Multiple %s attributes", name)
		case rule.length != anyLength && rule.length != body.left():
			k.fail("Wrong %s attribute length %d", name, body.left())
		case name == "Signature":
			k.expect(body.index(), TagUTF8, "Invalid Signature attribute at constant pool index %d")
		case contents != nil:
			contents(name, body)
		}
		seen[i] = true
	}
}

// consumed fails unless an attribute's body has been read exactly.
func (k *checker) consumed(name string, r *reader) {
	if !r.done() {
		k.fail("%s attribute has wrong length", name)
	}
}

// classList checks an attribute that is a counted list of classes.
func (k *checker) classList(name string, r reader, format string) {
	for _, class := range r.indexes() {
		k.expect(class, TagClass, format)
	}
	k.consumed(name, &r)
}

func (k *checker) fieldAttributes(f Member) {
	where := onField
	if f.Flags.Has(Static) {
		where = onStaticField
	}
	k.attributes(f.Attributes, where, "Invalid field attribute index %d", func(name string, r reader) {
		if name == "ConstantValue" {
			k.constantValue(r.index(), k.Pool.UTF8(f.Descriptor))
		}
	})
}

func (k *checker) constantValue(value Index, descriptor string) {
	want := TagInteger
	switch KindOf(descriptor) {
	case Long:
		want = TagLong
	case Float:
		want = TagFloat
	case Double:
		want = TagDouble
	case Reference:
		want = TagString
	default:
	}
	switch {
	case value == 0 || int(value) >= k.Pool.Len():
		k.fail("Bad initial value index %d in ConstantValue attribute", value)
	case want == TagString && (k.Pool.Tag(value) != want || descriptor != "Ljava/lang/String;"):
		k.fail("Bad string initial value")
	case k.Pool.Tag(value) != want:
		k.fail("Inconsistent constant value type")
	}
}

func (k *checker) methodAttributes(m Member, arguments int) {
	needsCode := !m.Flags.Has(Native | Abstract)
	k.attributes(m.Attributes, onMethod, "Invalid method attribute name index %d", func(name string, r reader) {
		switch name {
		case "Code":
			if !needsCode {
				k.fail("Code attribute in native or abstract methods")
			}
			needsCode = false
			k.code(r, arguments)
		case "Exceptions":
			k.classList(name, r, "Exception name has bad type at constant pool %d")
		case "MethodParameters":
			r.bytes(4 * int(r.u1()))
			k.consumed(name, &r)
		}
	})
	if needsCode {
		k.fail("Absent Code attribute in method that is not native or abstract")
	}
}

func (k *checker) classAttributes() {
	bootstraps, nested := -1, false
	k.attributes(k.Attributes, onClass, "Attribute name has bad constant pool index %d", func(name string, r reader) {
		switch name {
		case "SourceFile":
			k.expect(r.index(), TagUTF8, "Invalid SourceFile attribute at constant pool index %d")
		case "InnerClasses":
			k.innerClasses(r)
		case "EnclosingMethod":
			k.expect(r.index(), TagClass, "Invalid class index %d in EnclosingMethod attribute")
			k.expectOptional(r.index(), TagNameAndType, "Invalid method index %d in EnclosingMethod attribute")
		case "BootstrapMethods":
			bootstraps = k.bootstrapMethods(r)
		case "NestHost", "NestMembers":
			if nested {
				k.fail("Conflicting NestHost and NestMembers attributes")
			}
			nested = true
			if name == "NestHost" {
				k.expect(r.index(), TagClass, "Nest-host class_info_index %d has bad constant type")
			} else {
				k.classList(name, r, "Nest member class_info_index %d has bad constant type")
			}
		case "Record":
			k.record(r)
		case "PermittedSubclasses":
			if k.Flags.Has(Final) {
				k.fail("PermittedSubclasses attribute in final class")
			}
			k.classList(name, r, "Permitted subclass class_info_index %d has bad constant type")
		}
	})
	switch {
	case k.bootstrapsUsed == 0:
	case bootstraps < 0:
		k.fail("Missing BootstrapMethods attribute")
	case bootstraps < k.bootstrapsUsed:
		k.fail("Short length on BootstrapMethods")
	}
}

func (k *checker) innerClasses(r reader) {
	seen := map[InnerClass]bool{}
	for _, c := range k.Pool.innerClasses(&r) {
		k.expect(c.Inner, TagClass, "inner_class_info_index %d has bad constant type")
		k.expectOptional(c.Outer, TagClass, "outer_class_info_index %d has bad constant type")
		k.expectOptional(c.Name, TagUTF8, "inner_name_index %d has bad constant type")
		switch {
		case k.isArray(c.Outer):
			k.fail("Outer class is an array class in InnerClasses attribute")
		case c.Inner == c.Outer:
			k.fail("Class is both outer and inner class")
		case seen[c] && k.Major >= Java5:
			k.fail("Duplicate entry in InnerClasses attribute")
		}
		seen[c] = true
		k.classModifiers(c.Flags)
	}
	if r.short || k.Major >= Java5 {
		k.consumed("InnerClasses", &r)
	}
}

// bootstrapMethods returns how many there are.
func (k *checker) bootstrapMethods(r reader) int {
	count := int(r.u2())
	for i := 0; i < count && k.err == nil; i++ {
		k.expect(r.index(), TagMethodHandle, "bootstrap_method_index %d has bad constant type")
		for _, argument := range r.indexes() {
			if !k.Pool.Tag(argument).IsLoadable() {
				k.fail("argument_index %d has bad constant type", argument)
			}
		}
	}
	k.consumed("BootstrapMethods", &r)
	return count
}

func (k *checker) record(r reader) {
	components := recordComponents(&r)
	k.consumed("Record", &r)
	for _, c := range components {
		k.expect(c.Name, TagUTF8, "Invalid constant pool index %d for name in Record attribute")
		k.fieldName(c.Name)
		k.expect(c.Descriptor, TagUTF8, "Invalid constant pool index %d for descriptor in Record attribute")
		k.fieldDescriptor(c.Name, c.Descriptor)
		k.attributes(c.Attributes, onComponent, "Invalid Record attribute name index %d", nil)
	}
}
