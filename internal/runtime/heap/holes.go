package heap

// A cycle leaves the live objects where they are, and the room between them is used again before the old space grows.
//
// A gap in the old space starts with a header that has no class, and the gap's length in words as its mark. A hole is
// a gap that is worth using: its second word links it into the list for its order of size. Allocation takes from the
// smallest order that fits, which keeps the large holes for large objects.

import (
	"math/bits"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const smallestHole = 256

// holes is guarded by the heap's lock.
type holes struct {
	first  [36]object.Ref // by the logarithm of the size
	orders uint64         // a bit for each list that is not empty
	bytes  atomic.Uint64
}

func (w header) isGap() bool { return w.class() == 0 }

// gapSize takes a word of zeros for a gap too.
func (w header) gapSize() uint64 { return max(uint64(w), 1) << object.RefShift }

func nextHole(hole object.Object) *object.Ref { return hole.Slot(object.HeaderSize) }

// addGap needs the heap's lock. Of the cards that start in the gap, it records only the last, which objects share.
func (h *Heap) addGap(from, to uint64, reusable bool) {
	gap, size := h.objectAt(from), to-from
	*headerOf(gap) = size >> object.RefShift
	if last := (to - 1) >> arena.CardShift; last<<arena.CardShift >= from {
		*h.firstObject(last) = gap.Ref()
	}
	if reusable && size >= smallestHole {
		order := bits.Len64(size) - 1
		*nextHole(gap), h.holes.first[order] = h.holes.first[order], gap.Ref()
		h.holes.orders |= 1 << order
		h.holes.bytes.Add(size)
	}
}

// takeHole finds size bytes, and up to extra more. It returns zeros if no hole fits.
func (h *Heap) takeHole(size, extra uint64) (from, to uint64) {
	if h.holes.bytes.Load() < size {
		return 0, 0
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for orders := h.holes.orders &^ (1<<(bits.Len64(size)-1) - 1); orders != 0; orders &= orders - 1 {
		order := bits.TrailingZeros64(orders)
		hole := h.holes.first[order].In(h.base)
		room := header(*headerOf(hole)).gapSize()
		if room < size {
			continue
		}
		h.holes.first[order] = *nextHole(hole)
		if *nextHole(hole) == 0 {
			h.holes.orders &^= 1 << order
		}
		h.holes.bytes.Add(-room)
		from = hole.Ref().Offset()
		to = from + min(room, size+extra)
		if to < from+room {
			h.addGap(to, from+room, true)
		}
		return from, to
	}
	return 0, 0
}

// forgetHoles leaves them as gaps. The world must be stopped.
func (h *Heap) forgetHoles() {
	h.holes.first, h.holes.orders = [len(h.holes.first)]object.Ref{}, 0
	h.holes.bytes.Store(0)
}

// occupied is the size of the old space without its holes.
func (h *Heap) occupied() uint64 {
	holes := h.holes.bytes.Load()
	return max(h.old.used(), holes) - holes
}
