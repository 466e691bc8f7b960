// Package object lays out Java objects, and the metadata that describes them: classes, fields, methods,
// class loaders and modules. All of it lives in the VM's range and is shared with generated code.
//
// Go code meets a Java object in three forms:
//
//   - A [Ref] is the 32 bits stored in a field or a stack slot.
//   - An [Object] is a raw reference that can be read and written through. The collector moves objects, so it is
//     valid only until the next point that can allocate, block or call Java.
//   - A [Handle] names a slot that the collector updates, and stays valid across those points.
package object

import (
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Ref is an object's offset in the range, divided by 8. Zero is null.
type Ref uint32

// Offset is a byte offset within an object.
type Offset uint32

// An object starts with a header, and an array goes on with its length:
//
//	0   mark: hash (26 bits), age (4), contended (1), locked (1)
//	4   class
//	8   fields, or an array's length
//	16  an array's elements
const (
	MarkOffset     = 0
	ClassOffset    = 4
	HeaderSize     = 8
	LengthOffset   = 8
	ElementsOffset = 16

	RefShift = 3 // from a Ref to its offset in the range
	RefSize  = 4
)

// The parts of the mark word.
const (
	Locked    = 1 << 0
	Contended = 1 << 1 // whoever unlocks must wake a thread
	AgeShift  = 2
	AgeMask   = 15 << AgeShift
	HashShift = 6
)

// The heap's spaces, as references.
const (
	FirstYoung Ref = arena.YoungStart >> RefShift
	FirstOld   Ref = arena.OldStart >> RefShift
)

// Offset is the referent's offset in the range.
func (r Ref) Offset() uint64 { return uint64(r) << RefShift }

// IsYoung reports whether r refers into the young space.
func (r Ref) IsYoung() bool { return r-FirstYoung < FirstOld-FirstYoung }

// In makes a raw reference.
func (r Ref) In(b arena.Base) Object { return Object{b, r} }

// Object is a raw reference. The zero Object is null.
type Object struct {
	base arena.Base
	ref  Ref
}

// Ref is what a slot that refers to o holds.
func (o Object) Ref() Ref { return o.ref }

// IsNull reports whether o is null.
func (o Object) IsNull() bool { return o.ref == 0 }

// At is the address of a field.
func (o Object) At(at Offset) unsafe.Pointer { return o.base.At(o.ref.Offset() + uint64(at)) }

// Mark is the header's word of hash, age and lock bits.
func (o Object) Mark() *atomic.Uint32 { return (*atomic.Uint32)(o.At(MarkOffset)) }

// HashOr returns the identity hash, which is the low bits of fresh if there was none. Zero means that there still is none.
func (o Object) HashOr(fresh uint32) int32 {
	for {
		mark := o.Mark().Load()
		if mark>>HashShift != 0 || fresh<<HashShift == 0 {
			return int32(mark >> HashShift)
		}
		o.Mark().CompareAndSwap(mark, mark|fresh<<HashShift)
	}
}

// Class is the object's class.
func (o Object) Class() *Class { return (*Class)(o.base.At(uint64(*(*uint32)(o.At(ClassOffset))))) }

// IsInstanceOf is instanceof: false for null.
func (o Object) IsInstanceOf(c *Class) bool { return !o.IsNull() && o.Class().IsSubtypeOf(c) }

// Primitive is the set of Go types that stand for Java's primitives.
type Primitive interface {
	bool | int8 | uint16 | int16 | int32 | int64 | float32 | float64
}

// Get reads a primitive field.
func Get[T Primitive](o Object, at Offset) T { return *(*T)(o.At(at)) }

// Set writes a primitive field.
func Set[T Primitive](o Object, at Offset, v T) { *(*T)(o.At(at)) = v }

// Slot is the address of a reference field. A store through it needs [MarkCard].
func (o Object) Slot(at Offset) *Ref { return (*Ref)(o.At(at)) }

// Object reads a reference field.
func (o Object) Object(at Offset) Object { return Object{o.base, *o.Slot(at)} }

// SetObject writes a reference field.
func (o Object) SetObject(at Offset, v Object) {
	*o.Slot(at) = v.ref
	if o.ref >= FirstOld {
		MarkCard(o.base, o.ref.Offset()+uint64(at))
	}
}

// MarkCard tells the collector that the slot at an offset in the range may now refer to a young object.
func MarkCard(b arena.Base, slot uint64) {
	card := slot >> arena.CardShift
	*(*byte)(b.At(arena.CardsStart + card)) = 1
	*(*byte)(b.At(arena.SummaryStart + card>>arena.SummaryShift)) = 1
}

// MarkCards is the write barrier for size bytes of o, from a byte offset, that were written in bulk.
func (o Object) MarkCards(from, size uint64) {
	if o.ref < FirstOld || size == 0 {
		return
	}
	start := o.ref.Offset() + from
	for card := start >> arena.CardShift; card <= (start+size-1)>>arena.CardShift; card++ {
		MarkCard(o.base, card<<arena.CardShift)
	}
}

// Size is the number of bytes that o occupies.
func (o Object) Size() uint64 { return o.SizeAs(o.Class()) }

// SizeAs is Size for a caller that has read the object's class, which a collector may overwrite meanwhile.
func (o Object) SizeAs(c *Class) uint64 {
	switch c.Shape {
	case PrimitiveArray, ObjectArray:
		return c.ArraySize(o.Length())
	case MirrorShape:
		return uint64(o.Mirrored().MirrorSize)
	default:
		return uint64(c.InstanceSize)
	}
}

// Mirrored is the class that a java.lang.Class stands for, or nil for null.
func (o Object) Mirrored() *Class {
	if o.IsNull() {
		return nil
	}
	return Metadata[Class](o, GlobalsOf(o.base).Offsets.MirrorClass)
}

// Metadata reads a field that the VM added to a class to hold a metadata offset.
func Metadata[T any](o Object, at Offset) *T { return (*arena.Ptr[T])(o.At(at)).In(o.base) }

// SetMetadata writes such a field.
func SetMetadata[T any](o Object, at Offset, record *T) { (*arena.Ptr[T])(o.At(at)).Set(record) }

// Handle is a reference that survives collections. The zero Handle is null.
type Handle struct {
	base arena.Base
	slot *Ref
}

// HandleAt makes a handle of a slot that the collector already knows.
func HandleAt(b arena.Base, slot *Ref) Handle { return Handle{b, slot} }

// Get returns the raw reference as it is now.
func (h Handle) Get() Object {
	if h.slot == nil {
		return Object{}
	}
	return Object{h.base, *h.slot}
}

// IsNull reports whether h refers to no object.
func (h Handle) IsNull() bool { return h.slot == nil || *h.slot == 0 }

// Class is the class of the object, which must not be null.
func (h Handle) Class() *Class { return h.Get().Class() }

// Mirrored is the class that a java.lang.Class stands for, or nil for null.
func (h Handle) Mirrored() *Class { return h.Get().Mirrored() }
