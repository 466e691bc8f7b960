package classfile

import (
	"encoding/binary"
	"unsafe"
)

// Index is a position in the constant pool.
type Index uint16

// Tag is the kind of a constant pool entry.
type Tag uint8

// The tags of JVMS table 4.4-A.
const (
	TagUTF8               Tag = 1
	TagInteger            Tag = 3
	TagFloat              Tag = 4
	TagLong               Tag = 5
	TagDouble             Tag = 6
	TagClass              Tag = 7
	TagString             Tag = 8
	TagFieldref           Tag = 9
	TagMethodref          Tag = 10
	TagInterfaceMethodref Tag = 11
	TagNameAndType        Tag = 12
	TagMethodHandle       Tag = 15
	TagMethodType         Tag = 16
	TagDynamic            Tag = 17
	TagInvokeDynamic      Tag = 18
	TagModule             Tag = 19
	TagPackage            Tag = 20
)

// RefKind is what a method handle constant does with its member.
type RefKind uint8

// The kinds of JVMS table 5.4.3.5-A.
const (
	RefGetField RefKind = iota + 1
	RefGetStatic
	RefPutField
	RefPutStatic
	RefInvokeVirtual
	RefInvokeStatic
	RefInvokeSpecial
	RefNewInvokeSpecial
	RefInvokeInterface
)

// Pool is a view of a class file through its constant pool.
//
// An accessor given an index that is out of range, or of another kind than it
// reads, returns zero values. Strings share the file's memory.
type Pool struct {
	// Four words are the most that Go keeps in registers. Two slices would be copied through memory for every access.
	file    string
	offsets *uint32
	count   int
}

// NewPool views a whole class file, given the position of each entry's tag, or 0 for an index that is unusable.
func NewPool(file []byte, offsets []uint32) Pool {
	return Pool{unsafe.String(unsafe.SliceData(file), len(file)), unsafe.SliceData(offsets), len(offsets)}
}

// Data is the whole class file.
func (p Pool) Data() []byte { return unsafe.Slice(unsafe.StringData(p.file), len(p.file)) }

// Offsets are those that NewPool was given.
func (p Pool) Offsets() []uint32 { return unsafe.Slice(p.offsets, p.count) }

// Len is one more than the highest index.
func (p Pool) Len() int { return p.count }

// In is the same pool in a copy of its file.
func (p Pool) In(file []byte) Pool { return NewPool(file, p.Offsets()) }

func (p Pool) offset(i Index) int {
	if int(i) >= p.count {
		return 0
	}
	return int(*(*uint32)(unsafe.Add(unsafe.Pointer(p.offsets), 4*int(i))))
}

// Major returns the class file's major version.
func (p Pool) Major() uint16 { return p.u2(6) }

// Tag returns the kind of entry i, or 0 if there is none.
func (p Pool) Tag(i Index) Tag {
	if at := p.offset(i); at != 0 {
		return Tag(p.file[at])
	}
	return 0
}

func (p Pool) u2(at int) uint16 { return uint16(p.file[at])<<8 | uint16(p.file[at+1]) }

// first and second return the indexes that entry i consists of.
func (p Pool) first(i Index) Index  { return Index(p.u2(p.offset(i) + 1)) }
func (p Pool) second(i Index) Index { return Index(p.u2(p.offset(i) + 3)) }

// UTF8 returns a text entry, still in modified UTF-8.
func (p Pool) UTF8(i Index) string {
	at := p.offset(i)
	if at == 0 || Tag(p.file[at]) != TagUTF8 {
		return ""
	}
	return p.file[at+3:][:p.u2(at+1)]
}

// text returns the text that entry i points to, if the entry has that tag.
func (p Pool) text(i Index, tag Tag) string {
	if p.Tag(i) != tag {
		return ""
	}
	return p.UTF8(p.first(i))
}

// ClassName returns the internal name in a class entry.
func (p Pool) ClassName(i Index) string { return p.text(i, TagClass) }

// ModuleName returns the name in a module entry.
func (p Pool) ModuleName(i Index) string { return p.text(i, TagModule) }

// String returns the text of a string entry, in modified UTF-8.
func (p Pool) String(i Index) string { return p.text(i, TagString) }

// MethodType returns the descriptor in a method type entry.
func (p Pool) MethodType(i Index) string { return p.text(i, TagMethodType) }

// Bits32 returns the bits of an int or float entry.
func (p Pool) Bits32(i Index) uint32 {
	if tag := p.Tag(i); tag != TagInteger && tag != TagFloat {
		return 0
	}
	return binary.BigEndian.Uint32(p.Data()[p.offset(i)+1:])
}

// Bits64 returns the bits of a long or double entry.
func (p Pool) Bits64(i Index) uint64 {
	if tag := p.Tag(i); tag != TagLong && tag != TagDouble {
		return 0
	}
	return binary.BigEndian.Uint64(p.Data()[p.offset(i)+1:])
}

// NameAndType returns the two texts of a name and type entry.
func (p Pool) NameAndType(i Index) (name, descriptor string) {
	if p.Tag(i) != TagNameAndType {
		return "", ""
	}
	return p.UTF8(p.first(i)), p.UTF8(p.second(i))
}

// NameAndTypeIndex returns the name and type of a member reference or a dynamic entry.
func (p Pool) NameAndTypeIndex(i Index) Index {
	if tag := p.Tag(i); !tag.isMember() && !tag.isDynamic() {
		return 0
	}
	return p.second(i)
}

// Member returns the parts of a field, method or interface method reference.
func (p Pool) Member(i Index) (class Index, name, descriptor string) {
	if !p.Tag(i).isMember() {
		return 0, "", ""
	}
	name, descriptor = p.NameAndType(p.second(i))
	return p.first(i), name, descriptor
}

// MethodHandle returns the kind and the member reference of a method handle entry.
func (p Pool) MethodHandle(i Index) (RefKind, Index) {
	if p.Tag(i) != TagMethodHandle {
		return 0, 0
	}
	return RefKind(p.Data()[p.offset(i)+1]), Index(p.u2(p.offset(i) + 2))
}

// Dynamic returns the parts of a dynamic constant or call site; see [Pool.Bootstrap].
func (p Pool) Dynamic(i Index) (bootstrap int, name, descriptor string) {
	if !p.Tag(i).isDynamic() {
		return 0, "", ""
	}
	name, descriptor = p.NameAndType(p.second(i))
	return int(p.first(i)), name, descriptor
}

func (t Tag) isMember() bool  { return TagFieldref <= t && t <= TagInterfaceMethodref }
func (t Tag) isDynamic() bool { return t == TagDynamic || t == TagInvokeDynamic }

// IsLoadable reports whether an entry is a value: one that ldc can push or a bootstrap method can take.
func (t Tag) IsLoadable() bool {
	return TagInteger <= t && t <= TagString || TagMethodHandle <= t && t <= TagDynamic
}

// ConstantKind is the kind of the value that loading a constant pushes.
func (p Pool) ConstantKind(i Index) Kind {
	switch p.Tag(i) {
	case TagInteger:
		return Int
	case TagFloat:
		return Float
	case TagLong:
		return Long
	case TagDouble:
		return Double
	case TagDynamic:
		_, _, descriptor := p.Dynamic(i)
		return KindOf(descriptor)
	default:
		return Reference
	}
}
