package heap

// Compaction slides the live objects down, keeping their order. An object's new address is the number of live words
// below it: a running total for each 64 words, plus a population count. No header is needed for forwarding, so one
// pass both updates and moves each object (Kermany and Petrank, "The Compressor", 2006).

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/object"
)

type compactor struct {
	live  liveMap
	below []uint32 // live words before each element of live
}

// Slot implements Visitor.
func (c *compactor) Slot(slot *object.Ref) {
	if *slot >= object.FirstOld {
		word := *slot - object.FirstOld
		within := bits.OnesCount64(c.live[word/64] & (1<<(word%64) - 1))
		*slot = object.FirstOld + object.Ref(c.below[word/64]) + object.Ref(within)
	}
}

// Class implements Visitor. Metadata does not move.
func (*compactor) Class(*object.Class) {}

// Keep implements Visitor.
func (*compactor) Keep([]object.Ref) {}

func (h *Heap) compact(live liveMap) {
	c := &compactor{live, make([]uint32, len(live))}
	for i := 1; i < len(live); i++ {
		c.below[i] = c.below[i-1] + uint32(bits.OnesCount64(live[i-1]))
	}
	h.world.VisitRoots(c)
	h.world.VisitWeakRoots(c, false)
	c.Slot(&h.pending)
	for l := range h.loaders {
		for cell := range l.AllCells() {
			c.Slot(cell)
		}
	}
	h.rehashStrings(func(slot *object.Ref) bool {
		alive := live.has(*slot)
		c.Slot(slot)
		return alive
	})

	top := h.old.start
	for r, ok := live.next(object.FirstOld); ok; {
		o := r.In(h.base)
		size := o.Size()
		h.eachSlot(o, c.Slot)
		if top != r.Offset() {
			copyWords(h.base.At(top), o.At(0), size)
			h.recordObject(top, size)
		}
		top += size
		r, ok = live.next(r + object.Ref(size>>object.RefShift))
	}
	if h.config.Stress > 0 {
		h.poison(area{start: top, top: h.old.top})
	}
	h.old.top = top
}
