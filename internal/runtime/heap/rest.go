package heap

// A program that has stopped allocating causes no collection, and so would keep all that its last burst took. The VM
// then has the heap rest, in steps whose pauses are no longer than usual. A large old space gets a cycle, and gives back
// the pages inside its holes. One that is small, or that the cycle has left so, is compacted.

import (
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// leastSwelling is the growth that is worth a rest.
const leastSwelling = 32 << 20

// resting is how far a rest has come.
type resting struct {
	size                 uint64 // the footprint after the last one
	isDue                bool
	wantsCycle, hadCycle bool
}

func (h *Heap) footprint() uint64 { return h.edenSize() + h.occupied() }

// noteSwelling follows a collection.
func (h *Heap) noteSwelling(wasRequested bool) {
	h.rest.isDue = h.rest.isDue || h.footprint() > h.rest.size+leastSwelling
	h.rest.hadCycle = h.rest.hadCycle && wasRequested
}

// NeedsRest reports whether the heap has grown much since it last rested. The world must be stopped.
func (h *Heap) NeedsRest() bool { return h.rest.isDue }

// Rest takes one step, and reports whether another must follow. The world must be stopped.
func (h *Heap) Rest() (more bool) {
	switch {
	case h.old.used() > h.oldLimit(): // the program has run out of memory, and no scavenge is safe
	case h.occupied() < cycleFrom:
		h.collect(full, 0)
		h.setEden(h.firstEden())
	case h.cycle != nil || !h.rest.hadCycle:
		h.rest.wantsCycle = h.cycle == nil
		h.collect(young, 0)
		h.setEden(h.firstEden())
		h.rest.wantsCycle, h.rest.hadCycle = false, h.rest.hadCycle || h.rest.wantsCycle
		return true
	default:
		h.discardHoles()
	}
	h.rest = resting{size: h.footprint()}
	return false
}

func (h *Heap) discardHoles() {
	const links = 2 * object.HeaderSize
	for _, at := range h.holes.first {
		for ; at != 0; at = *nextHole(at.In(h.base)) {
			end := at.Offset() + header(*headerOf(at.In(h.base))).gapSize()
			if from, to := vmem.PageUp(at.Offset()+links), end&^(vmem.PageSize-1); from < to {
				h.arena.Part(from, to).Discard()
			}
		}
	}
}
