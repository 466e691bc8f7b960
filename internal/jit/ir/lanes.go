package ir

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A value of type Vector is the lanes of a vector or a mask of the Vector API. If it has fewer than VectorBytes, the
// rest are undefined. Java holds one as an object whose payload is an array. Until the pass "boxes", the graph takes the
// lanes for a field of that object, so that escape analysis removes it like any other.

// VectorKind is the Kind of that field.
const VectorKind classfile.Kind = 'X'

// Box describes the objects of one class of vectors.
type Box struct {
	// Payload is the Aux of an access to the real field.
	Payload int64
	Array   arena.Ptr[object.Class]
	Lanes   int
	Shift   uint8 // of an element's size
}

// Bytes is how much of the array is read and written. An array is padded to a multiple of eight.
func (b Box) Bytes() int { return max(b.Lanes<<b.Shift, 8) }

// LanesField is the Aux of an access to the lanes of Graph.Boxes[box]. No real reference has an odd offset.
func (g *Graph) LanesField(box int) int64 { return g.Boxes[box].Payload>>32<<32 | int64(2*box+1) }

// BoxAt is the reverse of LanesField, from the offset alone.
func (g *Graph) BoxAt(offset int32) Box { return g.Boxes[offset/2] }

// IsPayload reports whether a Load or a Store reaches the array of an object whose lanes the graph may hold apart.
func (g *Graph) IsPayload(v *Value) bool { return len(g.Boxes) > 0 && v.Aux == g.Boxes[0].Payload }

// Recasting is the Aux of a Recast.
func Recasting(from classfile.Kind, unsigned bool) int64 {
	if unsigned {
		return -int64(from)
	}
	return int64(from)
}

// WindowOf is the Aux of a Window. Both are multiples of eight.
func WindowOf(from, bytes int) int64 { return int64(from<<8 | bytes) }
