package classfile

import "fmt"

const (
	objectClass = "java/lang/Object"

	// maxArgumentSlots is the limit on a method's arguments, with the receiver.
	maxArgumentSlots = 255
)

// Check applies the format checks of JVMS 4.8 as HotSpot does, and returns the
// first fault as an [*Error]. What needs other classes is left to the loader,
// and the contents of the code to the verifier.
func (c *Class) Check() error {
	k := checker{Class: c, name: c.nameInErrors(), grammar: grammar(c.Major), passed: make([]syntax, c.Pool.Len())}
	for _, step := range [...]func(){k.pool, k.header, k.fields, k.methods, k.classAttributes} {
		step()
		if k.err != nil {
			break
		}
	}
	return k.err
}

// checker keeps the first fault that it finds. Accessors tolerate bad indexes,
// so a check may go on after one.
type checker struct {
	*Class
	name    string
	grammar grammar
	passed  []syntax // by text entry: each is scanned once however often it is used
	err     error

	bootstrapsUsed int
}

// fail records a fault. Nearly all of HotSpot's messages end in the same words.
func (k *checker) fail(format string, args ...any) {
	k.failExactly(format+" in class file %s", append(args, k.name)...)
}

func (k *checker) failExactly(format string, args ...any) {
	if k.err == nil {
		k.err = formatError(format, args...)
	}
}

// expect fails unless entry i has the tag. The format is given i.
func (k *checker) expect(i Index, tag Tag, format string) {
	if k.Pool.Tag(i) != tag {
		k.fail(format, i)
	}
}

// expectOptional is like expect, but allows index 0.
func (k *checker) expectOptional(i Index, tag Tag, format string) {
	if i != 0 {
		k.expect(i, tag, format)
	}
}

func (k *checker) isArray(class Index) bool { return Dimensions(k.Pool.ClassName(class)) > 0 }

func (k *checker) header() {
	k.classModifiers(k.Flags)
	k.expect(k.This, TagClass, "Invalid this class index %d in constant pool")
	if k.isArray(k.This) {
		k.fail("Bad class name")
	}
	if k.Super != 0 || k.name != objectClass {
		k.expect(k.Super, TagClass, "Invalid superclass index %d")
	}
	switch {
	case k.isArray(k.Super):
		k.fail("Bad superclass name")
	case k.Flags.Has(Interface) && k.Pool.ClassName(k.Super) != objectClass:
		k.fail("Interfaces must have java.lang.Object as superclass")
	case k.name == objectClass && len(k.Interfaces) > 0:
		k.fail("java.lang.Object cannot implement an interface")
	}
	seen := map[string]bool{}
	for _, i := range k.Interfaces {
		k.expect(i, TagClass, "Interface name has bad constant pool index %d")
		name := k.Pool.ClassName(i)
		switch {
		case k.isArray(i):
			k.fail("Bad interface name")
		case seen[name]:
			k.fail(`Duplicate interface name "%s"`, name)
		}
		seen[name] = true
	}
}

func (k *checker) classModifiers(f Flags) {
	if f.Has(Module) && k.err == nil {
		k.err = &Error{NoClassDefFoundError, fmt.Sprintf("%s is not a class because access_flag ACC_MODULE is set", k.name)}
	}
	forbidden := Annotation
	if f.Has(Interface) {
		forbidden = Super | Enum
	}
	if f.Has(Abstract) && f.Has(Final) || f.Has(Interface) && !f.Has(Abstract) || k.Major >= Java5 && f.Has(forbidden) {
		k.failExactly("Illegal class modifiers in class %s: 0x%X", k.name, uint16(f))
	}
}

func (k *checker) fields() {
	for _, f := range k.Fields {
		if !legalFieldFlags(f.Flags, k.Flags, k.Major) {
			k.failExactly("Illegal field modifiers in class %s: 0x%X", k.name, uint16(f.Flags))
		}
		k.expect(f.Name, TagUTF8, "Invalid constant pool index %d for field name")
		k.fieldName(f.Name)
		k.expect(f.Descriptor, TagUTF8, "Invalid constant pool index %d for field signature")
		k.fieldDescriptor(f.Name, f.Descriptor)
		k.fieldAttributes(f)
	}
	k.distinct(k.Fields, "field")
}

func (k *checker) methods() {
	for _, m := range k.Methods {
		k.method(m)
		if k.err != nil {
			return
		}
	}
	k.distinct(k.Methods, "method")
}

func (k *checker) method(m Member) {
	k.expect(m.Name, TagUTF8, "Illegal constant pool index %d for method name")
	k.methodName(m.Name)
	k.expect(m.Descriptor, TagUTF8, "Illegal constant pool index %d for method signature")
	name, descriptor := k.Pool.UTF8(m.Name), k.Pool.UTF8(m.Descriptor)
	switch {
	case name == "<clinit>":
		if !m.Flags.Has(Static) {
			k.fail("Method <clinit> is not static")
		}
	case !legalMethodFlags(m.Flags, name == "<init>", k.Flags, k.Major):
		k.failExactly("Method %s in class %s has illegal modifiers: 0x%X", name, k.name, uint16(m.Flags))
	case name == "<init>" && k.Flags.Has(Interface):
		k.fail("Interface cannot have a method named <init>")
	}
	if name == "<clinit>" && k.Major >= Java7 && descriptor != "()V" ||
		(name == "<clinit>" || name == "<init>") && Result(descriptor) != "V" {
		k.illegalDescriptor("Method", m.Name, m.Descriptor)
	}
	k.methodDescriptor(m.Name, m.Descriptor)
	arguments := ParameterSlots(descriptor)
	if !m.Flags.Has(Static) {
		arguments++
	}
	if arguments > maxArgumentSlots {
		k.fail("Too many arguments in method signature")
	}
	k.methodAttributes(m, arguments)
}

func (k *checker) distinct(members []Member, kind string) {
	seen := make(map[[2]string]bool, len(members))
	for _, m := range members {
		key := [2]string{k.Pool.UTF8(m.Name), k.Pool.UTF8(m.Descriptor)}
		if seen[key] {
			k.fail(`Duplicate %s name "%s" with signature "%s"`, kind, key[0], key[1])
			return
		}
		seen[key] = true
	}
}

func severalVisibilities(f Flags) bool {
	f &= visibility
	return f&(f-1) != 0
}

func legalFieldFlags(f, class Flags, major uint16) bool {
	if !class.Has(Interface) {
		return !severalVisibilities(f) && f&(Final|Volatile) != Final|Volatile
	}
	optional := Synthetic
	if major < Java5 {
		optional |= Enum
	}
	return f&^optional == Public|Static|Final
}

func legalMethodFlags(f Flags, constructor bool, class Flags, major uint16) bool {
	// Strict stopped meaning anything in Java 17, and Bridge began to in Java 5.
	if major >= Java17 {
		f &^= Strict
	}
	if major < Java5 {
		f &^= Bridge | Strict
	}
	if class.Has(Interface) {
		switch {
		case major >= Java8:
			return f.Has(Public) != f.Has(Private) && !f.Has(Protected|Final|Native|Synchronized) &&
				(!f.Has(Abstract) || !f.Has(Private|Static|Strict))
		case major >= Java5:
			return f&^(Bridge|Varargs|Synthetic) == Public|Abstract
		}
		return f&(Public|Abstract|Static|Final|Native) == Public|Abstract
	}
	switch {
	case severalVisibilities(f):
		return false
	case constructor:
		return !f.Has(Static | Final | Synchronized | Native | Abstract | Bridge)
	case f.Has(Abstract):
		return !f.Has(Final|Native|Private|Static|Strict) && (major < Java5 || !f.Has(Synchronized))
	}
	return true
}
