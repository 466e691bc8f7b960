package heap

import (
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Extents are the parts of the range that hold the heap just after Collect, when every object is old and so no card
// matters. New takes over the objects of a range into which these were mapped.
func (h *Heap) Extents() []arena.Extent {
	objects := arena.ExtentOf(h.old.start, h.old.top)
	clear(h.Arena().Base().Bytes(h.old.top, objects.Start+objects.Size-h.old.top)) // what is left of dead objects
	entry := func(at uint64) uint64 { return arena.ObjectsStart + at>>arena.CardShift*object.RefSize }
	return []arena.Extent{objects, arena.ExtentOf(entry(h.old.start), entry(h.old.top+cardSize))}
}
