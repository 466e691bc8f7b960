package classfile

import (
	"encoding/binary"
	"fmt"
)

const (
	magic = 0xCAFEBABE

	// MaxSize is the size of the largest class file that Parse accepts.
	MaxSize = 1 << 30

	minMemberSize = 8
)

// Parse finds the structure of a class file that some JDK of Bromo's could load. Its errors are of type [*Error].
func Parse(data []byte) (*Class, error) {
	const majorAt = 6
	newest := uint16(Java26)
	if len(data) >= majorAt+2 {
		newest = min(newest, binary.BigEndian.Uint16(data[majorAt:]))
	}
	return ParseFor(data, newest)
}

// ParseFor is Parse for the release whose own version is newest. The caller decides whether to allow its [PreviewMinor].
func ParseFor(data []byte, newest uint16) (*Class, error) {
	if len(data) > MaxSize {
		return nil, formatError("Class file of %d bytes exceeds the limit of %d", len(data), MaxSize)
	}
	p := parser{reader: reader{data: data}, class: &Class{}}
	c := p.class
	found := p.u4()
	c.Minor, c.Major = p.u2(), p.u2()
	if p.short {
		return nil, errTruncated()
	}
	if found != magic {
		return nil, formatError("Incompatible magic value %d in class file %s", found, c.nameInErrors())
	}
	// A wrong version outranks other faults, but its message needs the class's name.
	err := p.body()
	if err := c.checkVersion(newest); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func errTruncated() error { return formatError("Truncated class file") }

func (c *Class) nameInErrors() string {
	if name := c.Name(); name != "" {
		return name
	}
	return "<Unknown>"
}

func (c *Class) checkVersion(newest uint16) error {
	var format string
	switch {
	case c.Major < Java1:
		format = "%s (class file version %d.%d) was compiled with an invalid major version"
	case c.Major > newest:
		format = "%s has been compiled by a more recent version of the Java Runtime (class file version %d.%d), " +
			"this version of the Java Runtime only recognizes class file versions up to " + fmt.Sprintf("%d.0", newest)
	case c.Major < Java12, c.Minor == 0, c.Major == newest && c.Minor == PreviewMinor:
		return nil
	case c.Minor == PreviewMinor:
		format = "%s (class file version %d.%d) was compiled with preview features that are unsupported. " +
			"This version of the Java Runtime only recognizes preview features for class file version " + fmt.Sprintf("%d.%d", newest, PreviewMinor)
	default:
		format = "%s (class file version %d.%d) was compiled with an invalid non-zero minor version"
	}
	return &Error{UnsupportedClassVersionError, fmt.Sprintf(format, c.nameInErrors(), c.Major, c.Minor)}
}

type parser struct {
	reader
	class *Class
}

func (p *parser) body() error {
	if err := p.pool(); err != nil {
		return err
	}
	c := p.class
	c.Flags = effectiveClassFlags(Flags(p.u2()), classFlags, c.Major)
	c.This, c.Super = p.index(), p.index()
	c.Interfaces = p.indexes()
	c.Fields = p.members(fieldFlags)
	c.Methods = p.members(methodFlags)
	c.Attributes = p.attributes(&c.Flags)
	switch {
	case p.short:
		return errTruncated()
	case !p.done():
		return formatError("Extra bytes at the end of class file %s", c.nameInErrors())
	}
	for i := range c.Methods {
		if m := &c.Methods[i]; m.Flags != Static && c.Pool.UTF8(m.Name) == "<clinit>" {
			m.Flags = initializerFlags(m.Flags, c.Major)
		}
	}
	return nil
}

func effectiveClassFlags(f, known Flags, major uint16) Flags {
	if major >= Java9 {
		known |= Module
	}
	if major < Java6 && f.Has(Interface) {
		f |= Abstract
	}
	return f & known
}

func initializerFlags(f Flags, major uint16) Flags {
	switch {
	case major < Java7:
		return Static
	case major < Java17:
		return f & (Static | Strict)
	}
	return f & Static
}

func (p *parser) pool() error {
	count := int(p.u2())
	if count > p.left() || p.short {
		return errTruncated()
	}
	if count == 0 {
		return formatError("Illegal constant pool size 0 in class file <Unknown>")
	}
	data, pos := p.data, p.pos
	offsets := make([]uint32, count)
	for i := 1; i < count; i++ {
		if pos+3 > len(data) { // no entry is shorter
			return errTruncated()
		}
		offsets[i] = uint32(pos)
		switch tag := Tag(data[pos]); tag {
		case TagUTF8:
			pos += 3 + int(data[pos+1])<<8 + int(data[pos+2])
		case TagClass, TagString, TagMethodType, TagModule, TagPackage:
			pos += 3
		case TagMethodHandle:
			pos += 4
		case TagInteger, TagFloat, TagFieldref, TagMethodref, TagInterfaceMethodref, TagNameAndType, TagDynamic, TagInvokeDynamic:
			pos += 5
		case TagLong, TagDouble:
			if i == count-1 {
				return formatError("Invalid constant pool entry %d in class file <Unknown>", i)
			}
			pos += 9
			i++
		default:
			return formatError("Unknown constant tag %d in class file <Unknown>", tag)
		}
	}
	if pos > len(data) {
		return errTruncated()
	}
	p.pos = pos
	p.class.Pool = NewPool(data, offsets)
	return nil
}

func (p *parser) members(known Flags) []Member {
	count := int(p.u2())
	if count*minMemberSize > p.left() {
		p.short = true
		return nil
	}
	members := make([]Member, count)
	for i := range members {
		m := &members[i]
		m.Flags, m.Name, m.Descriptor = Flags(p.u2())&known, p.index(), p.index()
		m.Attributes = p.attributes(&m.Flags)
	}
	return members
}

// attributes skips a table of attributes, and adds to flags what they imply.
func (p *parser) attributes(flags *Flags) Attributes {
	at := Attributes(p.pos)
	count := p.u2()
	if count == 0 {
		return 0
	}
	for ; count > 0 && !p.short; count-- {
		name, length := p.index(), int(p.u4())
		if length == 0 && p.class.Pool.UTF8(name) == "Synthetic" {
			*flags |= Synthetic
		}
		p.bytes(length)
	}
	return at
}
