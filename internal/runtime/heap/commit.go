package heap

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The spaces are committed as they grow. A scavenge cannot fail halfway, so the room that it may need in the survivor
// and old spaces is committed beforehand, whenever eden or the old space grows.

const commitStep = 16 << 20

// Overread is how far past the end of any object generated code may read, to work on whole vectors.
const Overread = 64

// committed is how far each space is.
type committed struct {
	eden uint64
	old  atomic.Uint64
}

// oldRoom is the address space of the old space: it takes the whole young space beyond the heap's limit.
func (h *Heap) oldRoom() uint64 { return h.config.Max + arena.OldStart - arena.YoungStart }

func (h *Heap) commit(from, to uint64) bool {
	return h.arena.Part(from&^(vmem.PageSize-1), vmem.PageUp(to)).Commit() == nil
}

// commitYoung makes room for an eden of some size. The world must be stopped.
func (h *Heap) commitYoung(size uint64) bool {
	if size > h.committed.eden {
		commit := func(a area, size uint64) bool { return h.commit(a.start, a.start+size+Overread) }
		if !commit(h.eden, size) || !commit(h.from, size/4) || !commit(h.to, size/4) {
			return false
		}
		h.committed.eden = size
	}
	return h.commitOld(h.old.top, size)
}

// commitOld makes room for the old space to reach an offset, and to take a young space with such an eden.
func (h *Heap) commitOld(top, eden uint64) bool {
	from, to := h.committed.old.Load(), min(top+eden*3/2+h.from.used()+commitStep/4, h.old.start+h.oldRoom())
	if to <= from {
		return true
	}
	to = min((to+commitStep-1)&^(commitStep-1), h.old.start+h.oldRoom())
	first, last := from>>arena.CardShift, to>>arena.CardShift+cardsPerSummary
	if !h.commit(from, to) || !h.commit(arena.CardsStart+first, arena.CardsStart+last) ||
		!h.commit(arena.ObjectsStart+first*object.RefSize, arena.ObjectsStart+last*object.RefSize) {
		return false
	}
	h.committed.old.Store(to)
	return true
}
