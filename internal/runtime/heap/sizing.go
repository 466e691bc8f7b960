package heap

// Eden starts small, so that a short program stays small. It doubles once the time that scavenges take beyond their
// share has paid for the memory, so a few slow ones at start-up do not inflate it. It halves, and gives its pages
// back, when it is slow to fill or the program asks for a collection.
// It also shrinks when so much survives, or so many cards are dirty, that a scavenge misses the pause goal. If the
// survivors die soon, a smaller eden copies as much each time, and more often, so then the goal is wider.
// The old space may double its live data before it is collected, but a cycle starts with room to spare. Near the heap's limit eden shrinks to leave
// the old space the room.

import (
	"cmp"
	"math/bits"
	"time"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// The pause goals while survivors live long and while they do not, unless Config.PauseGoal is set.
const shortPause, widePause = 20 * time.Millisecond, 200 * time.Millisecond

// longevity counts the bytes that survived a scavenge, and those of them that survived the next. Old counts fade.
type longevity struct{ once, twice uint64 }

func (l *longevity) note(once, twice uint64) { l.once, l.twice = l.once*7/8+once, l.twice*7/8+twice }

// pauseGoal is also wide while there is so little live data that no pause can be long.
func (h *Heap) pauseGoal(copied, scanned uint64) time.Duration {
	if h.occupied() < cycleFrom || h.longevity.twice < h.longevity.once*5/6 && copied > scanned {
		return cmp.Or(h.config.PauseGoal, widePause)
	}
	return cmp.Or(h.config.PauseGoal, shortPause)
}

const (
	sizeStep        = 64 << 10
	firstEden       = 8 << 20
	leastEden       = 2 << 20 // that the pause goal can ask for
	edenReserve     = 256 << 20
	survivorReserve = 128 << 20
	firstOld        = 32 << 20
	firstMetadata   = 48 << 20
	hugePagesFrom   = 2 << 20 // a program that needs less of a space is not charged a huge page for it

	scavengeShare = 30 // scavenges may take one part of the time in this many
	pricePerMiB   = 500 * time.Microsecond
	slowToFill    = time.Second
	oldestAge     = 4
)

func (h *Heap) layOut() {
	at := func(start uint64) area { return area{start, start, start} }
	restored := max(h.old.top, arena.OldStart)
	h.eden, h.old, h.mappedEnd = at(arena.YoungStart), area{arena.OldStart, restored, restored}, vmem.PageUp(restored)
	h.from, h.to = at(arena.YoungStart+edenReserve), at(arena.YoungStart+edenReserve+survivorReserve)
	h.oldTouched, h.tenureAge = h.mappedEnd, oldestAge
	h.committed.old.Store(arena.OldStart)
	for _, space := range [][2]uint64{{h.eden.start, edenReserve}, {h.from.start, survivorReserve},
		{h.to.start, survivorReserve}, {h.old.start, h.config.Max + edenReserve}} {
		h.arena.Part(space[0]+hugePagesFrom, space[0]+space[1]).PreferHugePages()
	}
	h.setEden(h.firstEden())
	h.resizeOld(h.old.used())
	h.rest.size = h.footprint()
}

func (h *Heap) firstEden() uint64 { return max(firstEden, h.config.Initial/4) }

func (h *Heap) edenSize() uint64 { return h.eden.end + h.withheld - h.eden.start }

// shortenEden brings the next scavenge forward. Eden must be empty, and keeps room for its largest object.
func (h *Heap) shortenEden() {
	size := h.edenSize()
	h.eden.end, h.withheld = h.eden.start+size/4, size-size/4
}

func (h *Heap) smallestEden() uint64 {
	return max(min(h.config.Max/32, firstEden), 4*sizeStep) &^ (sizeStep - 1)
}

func (h *Heap) largestEden() uint64 { return min(h.config.Max/5, edenReserve) }

// oldLimit is the most that the old space may hold after a collection.
func (h *Heap) oldLimit() uint64 { return h.config.Max - h.smallestEden() }

// setEden resizes eden, which must be empty, as near to size as the heap's limit allows.
func (h *Heap) setEden(size uint64) {
	if h.old.used() > h.config.Max { // the program goes on hoarding after an OutOfMemoryError
		h.eden.end, h.withheld = h.eden.start, 0
		return
	}
	before, room := h.edenSize(), h.config.Max-h.old.used()
	size = min(max(size, leastEden), h.largestEden(), max(room/2, h.smallestEden())) &^ (sizeStep - 1)
	for size > 0 && !h.commitYoung(size) {
		size = size / 2 &^ (sizeStep - 1)
	}
	h.eden.end, h.withheld = h.eden.start+size, 0
	if size >= before {
		return
	}
	h.arena.Part(h.eden.end, h.eden.start+before).Discard()
	for _, a := range []area{h.from, h.to} {
		if keep, end := vmem.PageUp(max(a.top, a.start+size/4)), a.start+h.committed.eden/4; keep < end {
			h.arena.Part(keep, end).Discard()
		}
	}
}

func (h *Heap) resizeEden(pause, sinceLast time.Duration, copied uint64) {
	if h.withheld > 0 { // this scavenge says nothing about a whole eden
		h.setEden(h.edenSize())
		return
	}
	const costOfCard = 64 // in bytes that could be copied in the same time
	size, scanned := max(h.edenSize(), leastEden), uint64(len(h.dirty))*costOfCard
	h.overtime = max(h.overtime+pause-sinceLast/scavengeShare, 0)
	// A pause that does little is long for another reason, such as a busy machine, which eden's size does not change.
	if goal := h.pauseGoal(copied, scanned); copied+scanned > max(size/8, leastEden/2) && 2*pause > goal {
		h.overtime = 0
		if pause > goal {
			size >>= bits.Len64(uint64(pause / goal))
		}
	}
	if h.overtime > time.Duration(size>>20)*pricePerMiB && h.config.Stress == 0 {
		size, h.overtime = 2*size, 0
	} else if sinceLast > max(slowToFill, 8*pause*scavengeShare) {
		h.shrinkYoung()
		return
	}
	h.setEden(size)
}

// shrinkYoung halves eden, which must be empty.
func (h *Heap) shrinkYoung() { h.setEden(max(h.edenSize()/2, min(h.edenSize(), h.firstEden()))) }

// usesCycles reports whether the old space is large, and has room for the program to go on during a cycle.
func (h *Heap) usesCycles() bool { return h.occupied() >= cycleFrom && h.threshold < h.oldLimit() }

// allowForCycle raises the threshold for a cycle that starts.
func (h *Heap) allowForCycle(wanted uint64) {
	h.cycleStart = h.occupied() + wanted
	lastChance := h.oldLimit() - 2*h.smallestEden() // the scavenge that passes it must not overfill the space
	h.threshold = max(h.threshold, min(2*h.cycleStart+2*h.edenSize(), lastChance))
}

// allowForPromoted raises the threshold past what a cycle could not free, but leaves most of the room to the next.
func (h *Heap) allowForPromoted() {
	occupied := min(h.occupied(), h.oldLimit())
	h.threshold = max(h.threshold, occupied+min(2*h.edenSize(), (h.oldLimit()-occupied)/4))
}

// isCycleLate reports whether the program has used a third of that allowance.
func (h *Heap) isCycleLate() bool { return h.occupied() > (2*h.cycleStart+h.threshold)/3 }

// resizeOld follows a collection of the old space, which found so many bytes alive.
func (h *Heap) resizeOld(live uint64) {
	h.setEden(h.edenSize())
	h.threshold = min(max(2*live, live+2*h.edenSize(), firstOld, h.config.Initial), h.oldLimit())
	if spare := h.oldLimit() - min(live, h.oldLimit()); h.threshold >= cycleFrom && spare > live/4 {
		h.threshold = min(h.threshold, live+spare/2, max(live*3/2+2*h.edenSize(), cycleFrom, h.config.Initial))
	}
	if keep := max(vmem.PageUp(h.old.start+h.threshold), vmem.PageUp(h.old.top), h.mappedEnd); h.oldTouched > keep {
		h.arena.Part(keep, vmem.PageUp(h.oldTouched)).Discard()
		h.oldTouched = keep
	}
	metadata := h.Usage(MetadataPool)
	h.metadataLimit = max(firstMetadata, metadata.Used+min(metadata.Used, metadata.Max-metadata.Used)/2)
}

// MetadataCrowded reports whether so much metadata was allocated that a full collection should look for dead classes.
func (h *Heap) MetadataCrowded() bool { return h.arena.MetadataUsed() > h.metadataLimit }

// HasRoomForMetadata reports whether some more bytes would be within Config.MaxMetadata.
func (h *Heap) HasRoomForMetadata(size uint64) bool {
	return h.config.MaxMetadata == 0 || h.arena.MetadataBeyond(&h.globals.BootLoader.Get().Space)+size <= h.config.MaxMetadata
}

// CollectMetadata unloads classes, and clears soft references if there is still no room for size bytes.
// The world must be stopped.
func (h *Heap) CollectMetadata(size uint64) {
	h.Collect()
	if !h.HasRoomForMetadata(size) {
		h.collect(lastResort, 0)
	}
}
