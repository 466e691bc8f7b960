package heap

// Compaction slides the live objects down, keeping their order. An object's new address is the number of live words
// below it: a running total for each 64 words, plus a population count. No header is needed for forwarding, so one
// pass both updates and moves each object (Kermany and Petrank, "The Compressor", 2006).
// Below the first dead object nothing moves, and nothing is written, so a snapshot's pages there stay shared.
//
// Workers claim stretches of the space in order. Each updates its objects at once, which takes most of the time, and moves
// them when the stretch before has been moved, since that may lie where they go.

import (
	"math/bits"
	"sync"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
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
		*slot = c.destination(*slot)
	}
}

func (c *compactor) destination(r object.Ref) object.Ref {
	word := r - object.FirstOld
	return object.FirstOld + object.Ref(c.below[word/64]) + object.Ref(bits.OnesCount64(c.live[word/64]&(1<<(word%64)-1)))
}

// Class implements Visitor. Metadata does not move.
func (*compactor) Class(*object.Class) {}

// Keep implements Visitor.
func (*compactor) Keep([]object.Ref) {}

// visitAllRoots shows v every slot outside the heap, strong or weak, but those of the interned strings.
func (h *Heap) visitAllRoots(v Visitor) {
	h.world.VisitRoots(v)
	h.world.VisitWeakRoots(v, false)
	v.Slot(&h.pending)
	for l := range h.loaders {
		for cell := range l.AllCells() {
			v.Slot(cell)
		}
	}
}

func (h *Heap) compact(live liveMap) {
	c := &compactor{live, make([]uint32, len(live)), live.next(object.FirstOld, dead)}
	for i := 1; i < len(live); i++ {
		c.below[i] = c.below[i-1] + uint32(bits.OnesCount64(live[i-1]))
	}
	h.visitAllRoots(c)
	h.rehashStrings(func(slot *object.Ref) bool {
		kept := live.has(*slot)
		c.Slot(slot)
		return kept
	})

	bounds := h.stretches(live)
	moved := make([]sync.WaitGroup, len(bounds)) // each is for all that lies below that bound
	for i := range moved[1:] {
		moved[i+1].Add(1)
	}
	inParallel(h.workersForOld(), len(bounds)-1, func(i int) {
		defer moved[i+1].Done()
		for start, end := range live.runs(bounds[i], bounds[i+1]) {
			h.update(c, start.Offset(), end.Offset(), c.destination(start).Offset())
		}
		moved[i].Wait()
		for start, end := range live.runs(bounds[i], bounds[i+1]) {
			if start >= c.hole {
				size := end.Offset() - start.Offset()
				vmem.Copy(h.base.Bytes(c.destination(start).Offset(), size), h.base.Bytes(start.Offset(), size))
			}
		}
	})
	top := c.destination(bounds[len(bounds)-1]).Offset()
	if h.config.Stress > 0 {
		h.poison(area{start: top, top: h.old.top})
	}
	h.old.top = top
}

// stretches cuts the old space between its live objects, into parts that a CPU's cache holds. The last bound is its top.
func (h *Heap) stretches(live liveMap) (bounds []object.Ref) {
	const size = 128 << 10
	for at := h.old.start; at < h.old.top; at += size {
		bound := object.Ref(at >> object.RefShift)
		if live.has(bound) {
			bound = *h.firstObject(at >> arena.CardShift)
		}
		if n := len(bounds); n == 0 || bound > bounds[n-1] {
			bounds = append(bounds, bound)
		}
	}
	return append(bounds, object.Ref(h.old.top>>object.RefShift))
}

// update gives a run of live objects the new addresses of others, and records where they themselves will lie.
func (h *Heap) update(c *compactor, from, end, destination uint64) {
	distance := from - destination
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
		if distance != 0 {
			h.recordObject(at-distance, size)
		}
		at += size
	}
}
