// Package assembly is what all encoders have in common: code that grows, and labels in it.
package assembly

import "encoding/binary"

// Label names a position in code. The zero Label names none.
type Label uint32

const unbound = -1

// Buffer accumulates the code for one contiguous stretch.
type Buffer struct {
	Code   []byte
	origin uint32
	labels []int64 // Offsets, origin included, by Label-1.
}

// Reset starts new code at origin in the same storage. Earlier labels and code become invalid.
func (a *Buffer) Reset(origin uint32) {
	*a = Buffer{Code: a.Code[:0], origin: origin, labels: a.labels[:0]}
}

// Origin is the offset of the first instruction.
func (a *Buffer) Origin() uint32 { return a.origin }

// IsBound reports whether a label has its place.
func (a *Buffer) IsBound(label Label) bool { return a.labels[label-1] != unbound }

// Offset returns the offset of the next instruction, origin included.
func (a *Buffer) Offset() uint32 { return a.origin + uint32(len(a.Code)) }

// NewLabel returns a label that Bind will place.
func (a *Buffer) NewLabel() Label { return a.addLabel(unbound) }

// Here returns a label bound to the next instruction.
func (a *Buffer) Here() Label { return a.LabelAt(a.Offset()) }

// LabelAt returns a label bound to an offset, which may lie outside this code.
func (a *Buffer) LabelAt(offset uint32) Label { return a.addLabel(int64(offset)) }

func (a *Buffer) addLabel(offset int64) Label {
	a.labels = append(a.labels, offset)
	return Label(len(a.labels))
}

// Bind places a label at the next instruction.
func (a *Buffer) Bind(label Label) {
	if a.labels[label-1] != unbound {
		panic("assembly: label is bound twice")
	}
	a.labels[label-1] = int64(a.Offset())
}

// OffsetOf returns the offset of a bound label, origin included.
func (a *Buffer) OffsetOf(label Label) uint32 {
	offset := a.labels[label-1]
	if offset == unbound {
		panic("assembly: label is not bound")
	}
	return uint32(offset)
}

// Data32 emits four bytes of data.
func (a *Buffer) Data32(value uint32) { a.Code = binary.LittleEndian.AppendUint32(a.Code, value) }

// Data64 emits eight bytes of data.
func (a *Buffer) Data64(value uint64) { a.Code = binary.LittleEndian.AppendUint64(a.Code, value) }
