package object

import "unsafe"

// Length is an array's length.
func (o Object) Length() int32 { return Get[int32](o, LengthOffset) }

// Elements views a primitive array. The slice is as short-lived as o.
func Elements[T Primitive | byte](o Object) []T {
	return unsafe.Slice((*T)(o.At(ElementsOffset)), o.Length())
}

// Bytes views the storage of any array. The slice is as short-lived as o.
func (o Object) Bytes() []byte {
	return unsafe.Slice((*byte)(o.At(ElementsOffset)), uint64(o.Length())<<o.Class().ElementShift)
}

// Refs views an array of references. Stores through it need [Object.MarkCards].
func (o Object) Refs() []Ref { return unsafe.Slice(o.Slot(ElementsOffset), o.Length()) }

// Element reads from an array of references.
func (o Object) Element(i int) Object { return Object{o.base, o.Refs()[i]} }

// SetElement writes to an array of references, with no check of the element's class.
func (o Object) SetElement(i int, v Object) {
	o.Refs()[i] = v.ref
	o.MarkCards(ElementsOffset+uint64(i)*RefSize, RefSize)
}

// ArraySize is the number of bytes that an array of class c occupies.
func (c *Class) ArraySize(length int32) uint64 {
	return (ElementsOffset + uint64(length)<<c.ElementShift + 7) &^ 7
}
