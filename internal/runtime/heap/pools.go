package heap

import (
	"cmp"
	"iter"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Pool is a part of the range whose usage is reported on its own.
type Pool int

// The pools.
const (
	YoungPool Pool = iota
	OldPool
	MetadataPool
	CodePool
	poolCount
)

// poolHistory is written while the world is stopped, or else under the heap's lock.
// Only a collection makes a pool shrink, so a look before each one finds every peak.
type poolHistory struct {
	peak, collected     [poolCount]Usage
	lastYoung, lastFull Collection
}

// Usage is a pool's usage now.
func (h *Heap) Usage(p Pool) Usage {
	switch p {
	case YoungPool:
		return h.Young()
	case OldPool:
		return h.Old()
	case MetadataPool:
		used := h.arena.MetadataUsed()
		const room = arena.CardsStart - arena.MetadataStart
		return Usage{used, used, max(min(cmp.Or(h.config.MaxMetadata, room), room), used)}
	default:
		used := h.arena.CodeUsed()
		return Usage{used, used, arena.YoungStart - arena.CodeStart}
	}
}

// PeakUsage is the most that a pool has held since ResetPeak.
func (h *Heap) PeakUsage(p Pool) Usage {
	now := h.Usage(p)
	h.mu.Lock()
	defer h.mu.Unlock()
	peak := &h.history.peak[p]
	*peak = Usage{max(peak.Used, now.Used), max(peak.Committed, now.Committed), now.Max}
	return *peak
}

// ResetPeak forgets a pool's peak.
func (h *Heap) ResetPeak(p Pool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.history.peak[p] = Usage{}
}

// CollectedUsage is a pool's usage after it was last collected.
func (h *Heap) CollectedUsage(p Pool) Usage {
	u := h.history.collected[p]
	u.Max = h.Usage(p).Max
	return u
}

func (h *Heap) notePeaks() {
	for p := range poolCount {
		h.PeakUsage(p)
	}
}

func (h *Heap) allUsage() (all [poolCount]Usage) {
	for p := range poolCount {
		all[p] = h.Usage(p)
	}
	return all
}

func (h *Heap) noteCollected(c Collection) {
	h.history.collected[YoungPool] = c.PoolsAfter[YoungPool]
	if c.Full || c.EndsCycle {
		h.history.collected[OldPool] = c.PoolsAfter[OldPool]
	}
	if c.Full {
		h.history.lastFull = c
	} else {
		h.history.lastYoung = c
	}
}

// LastCollection is the last full or young one. Its Number is zero if there was none.
func (h *Heap) LastCollection(full bool) Collection {
	if full {
		return h.history.lastFull
	}
	return h.history.lastYoung
}

// Objects yields every object, dead ones too. The world must be stopped, and nothing may be allocated meanwhile.
func (h *Heap) Objects() iter.Seq[object.Object] {
	return func(yield func(object.Object) bool) {
		h.settle()
		for _, a := range []area{h.old, h.from, h.eden} {
			for o := range h.objectsIn(a.start, a.top) {
				if !yield(o) {
					return
				}
			}
		}
	}
}
