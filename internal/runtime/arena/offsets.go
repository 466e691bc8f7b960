package arena

import (
	"sync/atomic"
	"unsafe"
)

// Ptr is the offset of a metadata record; zero is nil.
type Ptr[T any] uint32

// PtrTo returns the offset of a record, which may be nil.
func PtrTo[T any](record *T) Ptr[T] { return Ptr[T](uintptr(unsafe.Pointer(record))) }

// In returns the record, or nil.
func (p Ptr[T]) In(b Base) *T {
	if p == 0 {
		return nil
	}
	return (*T)(unsafe.Add(b.Pointer, uint32(p)))
}

// Get follows a Ptr that itself lies in the range.
func (p *Ptr[T]) Get() *T { return p.In(BaseOf(p)) }

// Load is Get for a Ptr that another thread may publish.
func (p *Ptr[T]) Load() *T { return Ptr[T](atomic.LoadUint32((*uint32)(p))).In(BaseOf(p)) }

// Set points p at a record, publishing what was written to it.
func (p *Ptr[T]) Set(record *T) { atomic.StoreUint32((*uint32)(p), uint32(PtrTo(record))) }

// Span is a run of metadata records.
type Span[T any] struct {
	Start Ptr[T]
	Len   uint32
}

// SpanOf describes a slice that lies in the range.
func SpanOf[T any](records []T) Span[T] {
	return Span[T]{PtrTo(unsafe.SliceData(records)), uint32(len(records))}
}

// Get views a Span that itself lies in the range.
func (s *Span[T]) Get() []T {
	return unsafe.Slice((*T)(unsafe.Add(BaseOf(s).Pointer, uint32(s.Start))), s.Len)
}

// Text is a string among the metadata.
type Text struct{ start, length uint32 }

// TextOf describes a string whose bytes lie in the range.
func TextOf(s string) Text {
	if s == "" {
		return Text{}
	}
	return Text{uint32(uintptr(unsafe.Pointer(unsafe.StringData(s)))), uint32(len(s))}
}

// String views a Text that itself lies in the range. The result lives as long as the Text's class loader:
// clone it to keep it longer.
func (t *Text) String() string {
	return unsafe.String((*byte)(unsafe.Add(BaseOf(t).Pointer, t.start)), t.length)
}

// Code is the offset of a machine instruction.
type Code uint32

// Address returns where the instruction executes.
func (c Code) Address(b Base) uintptr { return uintptr(b.Pointer) + uintptr(c) }
