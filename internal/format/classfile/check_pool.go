package classfile

import (
	"strings"

	"github.com/bromovm/bromo/internal/format/mutf8"
)

// lastOverlongUTF8 is the last version whose texts need not use the shortest encoding.
const lastOverlongUTF8 = 47

// pool checks the entries themselves, then what they point to, then the names and descriptors there.
func (k *checker) pool() {
	if k.Flags.Has(Module) {
		k.classModifiers(k.Flags) // a module's descriptor is not malformed, just not a class
	}
	for _, pass := range [...]func(Index, Tag){k.entry, k.entryLinks, k.entrySyntax} {
		for i := 1; i < k.Pool.Len() && k.err == nil; i++ {
			pass(Index(i), k.Pool.Tag(Index(i)))
		}
	}
}

func (k *checker) entry(i Index, tag Tag) {
	switch {
	case tag == TagUTF8:
		if !mutf8.Valid(k.Pool.UTF8(i), k.Major <= lastOverlongUTF8) {
			k.fail("Illegal UTF8 string in constant pool")
		}
	case tag == TagModule, tag == TagPackage:
		k.fail("Unknown constant tag %d", tag)
	case tag >= TagMethodHandle && k.Major < Java7, tag == TagDynamic && k.Major < Java11:
		k.fail("Class file version does not support constant tag %d", tag)
	}
}

func (k *checker) entryLinks(i Index, tag Tag) {
	const invalid = "Invalid constant pool index %d"
	p := k.Pool
	switch {
	case tag == TagClass, tag == TagString, tag == TagMethodType:
		k.expect(p.first(i), TagUTF8, invalid)
	case tag == TagNameAndType:
		k.expect(p.first(i), TagUTF8, invalid)
		k.expect(p.second(i), TagUTF8, invalid)
	case tag.isMember():
		k.expect(p.first(i), TagClass, invalid)
		k.expect(p.second(i), TagNameAndType, invalid)
	case tag.isDynamic():
		k.expect(p.second(i), TagNameAndType, invalid)
		k.bootstrapsUsed = max(k.bootstrapsUsed, int(p.first(i))+1)
	case tag == TagMethodHandle:
		k.methodHandleLink(i)
	}
}

func (k *checker) methodHandleLink(i Index) {
	kind, member := k.Pool.MethodHandle(i)
	tag := k.Pool.Tag(member)
	ok, want := false, "a method"
	switch kind {
	case RefGetField, RefGetStatic, RefPutField, RefPutStatic:
		ok, want = tag == TagFieldref, "a field"
	case RefInvokeVirtual, RefNewInvokeSpecial:
		ok = tag == TagMethodref
	case RefInvokeStatic, RefInvokeSpecial:
		ok = tag == TagMethodref || tag == TagInterfaceMethodref && k.Major >= Java8
	case RefInvokeInterface:
		ok, want = tag == TagInterfaceMethodref, "an interface method"
	default:
		k.fail("Bad method handle kind at constant pool index %d", i)
	}
	if !ok {
		k.failExactly("Invalid constant pool index %d in class file %s (not %s)", member, k.name, want)
	}
}

func (k *checker) entrySyntax(i Index, tag Tag) {
	p := k.Pool
	switch tag {
	case TagClass:
		if !k.obeys(p.first(i), classNameSyntax, grammar.className) {
			k.tooManyDimensions(p.first(i))
			k.fail(`Illegal class name "%s"`, p.ClassName(i))
		}
	case TagNameAndType:
		for _, text := range [...]Index{p.second(i), p.first(i)} {
			if p.UTF8(text) == "" {
				k.failExactly("Illegal zero length constant pool entry at %d in class %s", text, k.name)
			}
		}
		if strings.HasPrefix(p.UTF8(p.second(i)), "(") {
			k.methodName(p.first(i))
			k.methodDescriptor(p.first(i), p.second(i))
		} else {
			k.fieldName(p.first(i))
			k.fieldDescriptor(p.first(i), p.second(i))
		}
	case TagFieldref, TagDynamic:
		k.fieldDescriptor(p.first(p.second(i)), p.second(p.second(i)))
	case TagMethodref, TagInterfaceMethodref, TagInvokeDynamic:
		k.methodReference(p.first(p.second(i)), p.second(p.second(i)), tag)
	case TagMethodType:
		k.methodDescriptor(0, p.first(i))
	case TagMethodHandle:
		kind, member := p.MethodHandle(i)
		_, name, _ := p.Member(member)
		if kind == RefNewInvokeSpecial && name != "<init>" {
			k.fail("Bad constructor name at constant pool index %d", p.first(p.second(member)))
		} else if kind >= RefInvokeVirtual && kind != RefNewInvokeSpecial && (name == "<init>" || name == "<clinit>") {
			k.fail("Bad method name at constant pool index %d", p.first(p.second(member)))
		}
	default:
	}
}

func (k *checker) methodReference(name, descriptor Index, tag Tag) {
	k.methodDescriptor(name, descriptor)
	switch text := k.Pool.UTF8(name); {
	case tag != TagMethodref || !strings.HasPrefix(text, "<"):
	case text != "<init>":
		k.fail("Bad method name at constant pool index %d", name)
	case !strings.HasSuffix(k.Pool.UTF8(descriptor), ")V"):
		k.illegalDescriptor("Method", name, descriptor)
	}
}

// syntax is a set of rules that a text obeys.
type syntax uint8

const (
	classNameSyntax syntax = 1 << iota
	fieldNameSyntax
	methodNameSyntax
	fieldDescriptorSyntax
	methodDescriptorSyntax
)

// obeys reports whether a text entry obeys a rule. Once there is a fault it looks no further.
func (k *checker) obeys(text Index, s syntax, rule func(grammar, string) bool) bool {
	if k.err != nil || k.passed[text]&s != 0 {
		return true
	}
	k.passed[text] |= s
	return rule(k.grammar, k.Pool.UTF8(text))
}

func (k *checker) fieldName(name Index) {
	if !k.obeys(name, fieldNameSyntax, grammar.fieldName) {
		k.failExactly(`Illegal field name "%s" in class %s`, k.Pool.UTF8(name), k.name)
	}
}

func (k *checker) methodName(name Index) {
	if !k.obeys(name, methodNameSyntax, grammar.methodName) {
		k.failExactly(`Illegal method name "%s" in class %s`, k.Pool.UTF8(name), k.name)
	}
}

func (k *checker) fieldDescriptor(name, descriptor Index) {
	if !k.obeys(descriptor, fieldDescriptorSyntax, grammar.fieldDescriptor) {
		k.illegalDescriptor("Field", name, descriptor)
	}
}

func (k *checker) methodDescriptor(name, descriptor Index) {
	if !k.obeys(descriptor, methodDescriptorSyntax, grammar.methodDescriptor) {
		k.illegalDescriptor("Method", name, descriptor)
	}
}

func (k *checker) illegalDescriptor(kind string, name, descriptor Index) {
	k.tooManyDimensions(descriptor)
	k.failExactly(`%s "%s" in class %s has illegal signature "%s"`, kind, k.Pool.UTF8(name), k.name, k.Pool.UTF8(descriptor))
}

// tooManyDimensions gives the more helpful message, if that is what is wrong with a text.
func (k *checker) tooManyDimensions(text Index) {
	if strings.Contains(k.Pool.UTF8(text), strings.Repeat("[", MaxDimensions+1)) {
		k.fail("Array type descriptor has more than 255 dimensions")
	}
}
