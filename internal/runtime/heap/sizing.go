package heap

// Eden starts small, so that a short program stays small. It doubles once the time that scavenges take beyond their
// share has paid for the memory, so a few slow ones at start-up do not inflate it. It halves, and gives its pages
// back, when it is slow to fill or the program asks for a collection.
// The old space may double its live data before the next full collection. Near the heap's limit eden shrinks to leave
// the old space the room.

import (
	"time"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

const (
	sizeStep        = 64 << 10
	firstEden       = 8 << 20
	edenReserve     = 256 << 20
	survivorReserve = 128 << 20
	firstOld        = 32 << 20
	firstMetadata   = 48 << 20
	hugePagesFrom   = 4 << 20 // a program that needs less of a space is not charged a huge page for it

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
	for _, space := range [][2]uint64{{h.eden.start, edenReserve}, {h.from.start, survivorReserve},
		{h.to.start, survivorReserve}, {h.old.start, h.config.Max + edenReserve}} {
		h.arena.Part(space[0]+hugePagesFrom, space[0]+space[1]).PreferHugePages()
	}
	h.setEden(max(firstEden, h.config.Initial/4))
	h.resizeOld()
}

func (h *Heap) edenSize() uint64 { return h.eden.end - h.eden.start }

func (h *Heap) smallestEden() uint64 {
	return max(min(h.config.Max/32, firstEden), 4*sizeStep) &^ (sizeStep - 1)
}

func (h *Heap) largestEden() uint64 { return min(h.config.Max/5, edenReserve) }

// oldLimit is the most that the old space may hold after a collection.
func (h *Heap) oldLimit() uint64 { return h.config.Max - h.smallestEden() }

// setEden resizes eden, which must be empty, as near to size as the heap's limit allows.
func (h *Heap) setEden(size uint64) {
	if h.old.used() > h.config.Max { // the program goes on hoarding after an OutOfMemoryError
		h.eden.end = h.eden.start
		return
	}
	room := h.config.Max - h.old.used()
	h.eden.end = h.eden.start + max(min(size, h.largestEden(), room/2), h.smallestEden())&^(sizeStep-1)
}

func (h *Heap) resizeEden(pause, sinceLast time.Duration) {
	size := max(h.edenSize(), firstEden)
	h.overtime = max(h.overtime+pause-sinceLast/scavengeShare, 0)
	if h.overtime > time.Duration(size>>20)*pricePerMiB && h.config.Stress == 0 {
		size, h.overtime = 2*size, 0
	} else if sinceLast > max(slowToFill, 8*pause*scavengeShare) {
		h.shrinkYoung()
		return
	}
	h.setEden(size)
}

// shrinkYoung halves eden, which must be empty, and releases the young pages that are no longer needed.
func (h *Heap) shrinkYoung() {
	before := h.edenSize()
	h.setEden(max(before/2, firstEden, h.config.Initial/4))
	if h.edenSize() >= before {
		return
	}
	h.arena.Part(h.eden.end, h.eden.start+edenReserve).Discard()
	for _, a := range []area{h.from, h.to} {
		h.arena.Part((a.top+sizeStep-1)&^(sizeStep-1), a.start+survivorReserve).Discard()
	}
}

func (h *Heap) resizeOld() {
	h.setEden(max(h.edenSize(), firstEden))
	h.old.end = h.old.start + min(max(2*h.old.used(), h.old.used()+2*h.edenSize(), firstOld, h.config.Initial), h.oldLimit())
	if keep := max(vmem.PageUp(h.old.end), h.mappedEnd); h.oldTouched > keep && h.old.top <= keep {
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
		h.collect(lastResort)
	}
}
