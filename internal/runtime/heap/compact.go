package heap

// Compaction slides the live objects down, keeping their order. An object's new address is the number of live words
// below it: a running total for each 64 words, plus a population count. No header is needed for forwarding, so one
// pass both updates and moves each object (Kermany and Petrank, "The Compressor", 2006).
// Below the first dead object nothing moves, and nothing is written, so a snapshot's pages there stay shared.

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/runtime/object"
)

type compactor struct {
	live  liveMap
	below []uint32   // live words before each element of live
	hole  object.Ref // the first dead word
}

// Slot implements Visitor.
func (c *compactor) Slot(slot *object.Ref) {
	if *slot >= c.hole {
		word := *slot - object.FirstOld
		*slot = object.FirstOld + object.Ref(c.below[word/64]) + object.Ref(bits.OnesCount64(c.live[word/64]&(1<<(word%64)-1)))
	}
}

// Class implements Visitor. Metadata does not move.
func (*compactor) Class(*object.Class) {}

// Keep implements Visitor.
func (*compactor) Keep([]object.Ref) {}

func (h *Heap) compact(live liveMap) {
	c := &compactor{live, make([]uint32, len(live)), live.next(object.FirstOld, dead)}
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
		kept := live.has(*slot)
		c.Slot(slot)
		return kept
	})

	top := h.old.start
	for end := object.FirstOld; ; {
		start := live.next(end, alive)
		end = live.next(start, dead)
		if start == end {
			break
		}
		top = h.slide(c, start.Offset(), end.Offset(), top)
	}
	if h.config.Stress > 0 {
		h.poison(area{start: top, top: h.old.top})
	}
	h.old.top = top
}

// slide updates a run of live objects and moves it to top. It returns the new top.
func (h *Heap) slide(c *compactor, from, end, top uint64) uint64 {
	const piece = 4 << 10 // is moved while it is still in the CPU's cache
	distance := from - top
	for at := from; at < end; {
		o := h.objectAt(at)
		class := o.Class()
		size := uint64(class.InstanceSize)
		if class.Shape == object.Instance {
			for _, field := range class.RefOffsets.Get() {
				c.Slot(o.Slot(field))
			}
		} else if size = o.Size(); class.Shape != object.PrimitiveArray {
			h.eachSlot(o, c.Slot)
		}
		at += size
		if distance == 0 {
			continue
		}
		h.recordObject(at-size-distance, size)
		if at-from >= piece || at == end {
			copyWords(h.base.At(from-distance), h.base.At(from), at-from)
			from = at
		}
	}
	return end - distance
}
