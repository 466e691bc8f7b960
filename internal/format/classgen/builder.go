// Package classgen builds class files, for tests and warm-up. It checks nothing, so it can
// build broken ones as easily as sound ones; a mistake in its own notation panics.
//
// Members are written "name:descriptor", and references to them "Class.name:descriptor".
package classgen

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// Object is the root class's name.
const Object = "java/lang/Object"

// Builder accumulates one class. Its fields may be changed until Bytes is called.
type Builder struct {
	Major, Minor uint16
	Flags        classfile.Flags
	Name, Super  string // no Super if empty
	Interfaces   []string

	pool                        []byte
	indexes                     map[string]classfile.Index
	lastIndex                   classfile.Index
	fields, methods, attributes [][]byte
}

// New starts a public class that extends Object. Its name is pool entry 1.
func New(major uint16, name string) *Builder {
	b := &Builder{Major: major, Flags: classfile.Public | classfile.Super, Name: name, Super: Object, indexes: map[string]classfile.Index{}}
	b.Class(name)
	return b
}

// U2 encodes each value in two bytes.
func U2[T ~int | ~uint16](values ...T) []byte {
	var b []byte
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}

func u4(v int) []byte { return U2(v>>16, v) }

func counted(items [][]byte) []byte { return append(U2(len(items)), slices.Concat(items...)...) }

// Entry returns the index of a pool entry, which it adds if it is new.
func (b *Builder) Entry(tag classfile.Tag, body []byte) classfile.Index {
	entry := append([]byte{byte(tag)}, body...)
	i, ok := b.indexes[string(entry)]
	if !ok {
		b.lastIndex++
		i = b.lastIndex
		b.indexes[string(entry)], b.pool = i, append(b.pool, entry...)
		if tag == classfile.TagLong || tag == classfile.TagDouble {
			b.lastIndex++
		}
	}
	return i
}

// UTF8 returns the entry for a text, whose bytes are used as they are.
func (b *Builder) UTF8(s string) classfile.Index {
	return b.Entry(classfile.TagUTF8, append(U2(len(s)), s...))
}

// Class returns the entry for a class.
func (b *Builder) Class(name string) classfile.Index {
	return b.Entry(classfile.TagClass, U2(b.UTF8(name)))
}

// NameAndType returns the entry for "name:descriptor".
func (b *Builder) NameAndType(member string) classfile.Index {
	return b.Entry(classfile.TagNameAndType, b.nameAndDescriptor(member))
}

func (b *Builder) nameAndDescriptor(member string) []byte {
	name, descriptor, _ := strings.Cut(member, ":")
	return U2(b.UTF8(name), b.UTF8(descriptor))
}

// Ref returns the entry for "Class.name:descriptor".
func (b *Builder) Ref(tag classfile.Tag, ref string) classfile.Index {
	class, member, _ := strings.Cut(ref, ".")
	return b.Entry(tag, U2(b.Class(class), b.NameAndType(member)))
}

// Attribute is an attribute with its encoded body.
type Attribute struct {
	Name string
	Body []byte
}

func (b *Builder) encode(attributes []Attribute) (encoded [][]byte) {
	for _, a := range attributes {
		encoded = append(encoded, slices.Concat(U2(b.UTF8(a.Name)), u4(len(a.Body)), a.Body))
	}
	return encoded
}

// Attribute adds an attribute to the class.
func (b *Builder) Attribute(name string, body []byte) *Builder {
	b.attributes = append(b.attributes, b.encode([]Attribute{{name, body}})...)
	return b
}

func (b *Builder) member(flags classfile.Flags, member string, attributes []Attribute) []byte {
	return slices.Concat(U2(flags), b.nameAndDescriptor(member), counted(b.encode(attributes)))
}

// Field adds a field.
func (b *Builder) Field(flags classfile.Flags, member string, attributes ...Attribute) *Builder {
	b.fields = append(b.fields, b.member(flags, member, attributes))
	return b
}

// Declare adds a method that has just the given attributes.
func (b *Builder) Declare(flags classfile.Flags, member string, attributes ...Attribute) *Builder {
	b.methods = append(b.methods, b.member(flags, member, attributes))
	return b
}

// Method adds a method, with code in the notation of [Builder.Code].
func (b *Builder) Method(flags classfile.Flags, member string, maxStack, maxLocals int, source string) *Builder {
	return b.Declare(flags, member, b.Code(maxStack, maxLocals, source))
}

// Constructor adds the default constructor.
func (b *Builder) Constructor() *Builder {
	return b.Method(classfile.Public, "<init>:()V", 1, 1, "aload_0 invokespecial M="+b.Super+".<init>:()V return")
}

// Bytes returns the class file.
func (b *Builder) Bytes() []byte {
	var super classfile.Index
	if b.Super != "" {
		super = b.Class(b.Super)
	}
	var interfaces [][]byte
	for _, name := range b.Interfaces {
		interfaces = append(interfaces, U2(b.Class(name)))
	}
	this := b.Class(b.Name)
	return slices.Concat(U2(0xCAFE, 0xBABE, b.Minor, b.Major), U2(b.lastIndex+1), b.pool, U2(b.Flags), U2(this, super),
		counted(interfaces), counted(b.fields), counted(b.methods), counted(b.attributes))
}
