package object

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Version is one class file of a class. A class gets a new one each time that it is redefined, and keeps the old ones
// for the frames that still run them. A pool index means something only together with its Version.
type Version struct {
	Holder      arena.Ptr[Class]
	Previous    arena.Ptr[Version]
	File        arena.Span[byte]
	PoolOffsets arena.Span[uint32]
	Resolved    arena.Span[uint32] // what each constant resolved to; package link owns the encoding
	// Methods are in the order of the first Version, so that a method keeps its index.
	Methods    arena.Span[Method]
	Attributes classfile.Attributes
	// Original is the file before the VM, or the transformers that can retransform, had changed it, or else empty.
	Original arena.Span[byte]
}

// Class is the class that v is a version of.
func (v *Version) Class() *Class { return v.Holder.Get() }

// Pool is the constant pool.
func (v *Version) Pool() classfile.Pool {
	return classfile.NewPool(v.File.Get(), v.PoolOffsets.Get())
}

// Untransformed is the Original, or else the File.
func (v *Version) Untransformed() []byte {
	if v.Original.Len > 0 {
		return v.Original.Get()
	}
	return v.File.Get()
}

// BorrowedConstant is a constant of a later Version that reflection has appended to the first one's pool.
type BorrowedConstant struct {
	From      arena.Ptr[Version]
	Index, As classfile.Index
	Next      arena.Ptr[BorrowedConstant]
}

// Version is the class file that c has now. It may be another after any safepoint.
func (c *Class) Version() *Version { return c.Latest.Get() }

// Version is the class file that describes the member.
func (m *Member) Version() *Version { return m.Source.Get() }

// Pool is the constant pool of that file.
func (m *Member) Pool() classfile.Pool { return m.Version().Pool() }

// IsObsolete reports whether m's class has been redefined. Its frames go on, but a call of it runs its successor.
func (m *Method) IsObsolete() bool { return m.Successor != 0 }

// Current is the method that a call of m runs: m itself, unless that is obsolete.
func (m *Method) Current() *Method {
	if m.IsObsolete() {
		return m.Successor.Get()
	}
	return m
}
