package heap

import (
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Buffer is a part of eden that one thread allocates from, with no lock. Its bounds are offsets in the range.
//
//	| objects | zeroes | one gap, with a header |
//	          Top      End                      Limit
type Buffer struct {
	Top, End, Limit uint64
	// Step is how much generated code may take from eden by itself when the buffer is empty, or zero.
	Step uint64
	// Granted is the sum of all that the thread has taken.
	Granted uint64
	size    uint64 // of the next refill; it doubles, so that idle threads hold little
}

// Allocated is the number of bytes that the buffer's thread has allocated, give or take its waste.
func (b *Buffer) Allocated() uint64 { return b.Granted - (b.End - b.Top) }

// MoveEnd hides the rest of a buffer from its thread, or gives that back, with no change to Allocated.
func (b *Buffer) MoveEnd(end uint64) { b.Granted, b.End = b.Granted+end-b.End, end }

const (
	smallestBuffer = 128
	largestBuffer  = 64 << 10
	// Generated code zeroes a buffer in steps that stay in the fastest cache, and has fetched each step's lines by then.
	ZeroingStep, PrefetchDistance = 4 << 10, 5 << 10
	// LargestInBuffer is the largest object for which a thread gives up the rest of its buffer.
	LargestInBuffer = largestBuffer / 8
)

// Where generated code finds eden's free part.
const (
	EdenTop = arena.HeapStateStart + unsafe.Offsetof(state{}.eden) + unsafe.Offsetof(area{}.top)
	EdenEnd = arena.HeapStateStart + unsafe.Offsetof(state{}.eden) + unsafe.Offsetof(area{}.end)
)

// Allocate returns the offset of size zeroed bytes, or false if that takes a collection.
// The caller must write a header there before its next safepoint.
func (h *Heap) Allocate(b *Buffer, size uint64) (uint64, bool) {
	if b.End-b.Top < size && b.Limit-b.Top >= size && b.Step > 0 {
		vmem.Clear(h.base.Bytes(b.End, b.Limit-b.End))
		b.MoveEnd(b.Limit)
	}
	if b.End-b.Top >= size {
		b.Top += size
		return b.Top - size, true
	}
	if h.config.Stress > 0 && h.allocations.Add(1)%h.config.Stress == 0 {
		return 0, false
	}
	return h.allocateShared(b, size, h.threshold)
}

// AllocateAgain repeats an Allocate that failed, in case another thread has collected since. Under stress it fails,
// so that the collection still happens here.
func (h *Heap) AllocateAgain(b *Buffer, size uint64) (uint64, bool) {
	if h.config.Stress > 0 {
		return 0, false
	}
	return h.allocateShared(b, size, h.threshold)
}

// AllocateOld stands in for an Allocate that failed, where nothing may move.
func (h *Heap) AllocateOld(size uint64) (uint64, bool) { return h.takeOld(size, h.oldLimit()) }

// allocateShared fails rather than make the old objects take more than limit bytes.
func (h *Heap) allocateShared(b *Buffer, size, limit uint64) (at uint64, ok bool) {
	taken := size
	switch {
	case size > h.edenSize()/4:
		at, ok = h.takeOld(size, limit)
	case size > LargestInBuffer || h.config.Stress > 0: // under stress, every allocation comes here to be counted
		at, ok = h.takeEden(size)
	default:
		b.size = min(max(2*b.size, smallestBuffer), largestBuffer, h.edenSize()/16)
		taken += b.size
		if at, ok = h.takeEden(taken); ok {
			b.Top, b.End, b.Limit = at+size, at+taken, at+taken
		}
		if b.size == largestBuffer {
			b.Step = largestBuffer
		}
	}
	if ok {
		b.Granted += taken
	}
	return at, ok
}

func (h *Heap) takeEden(size uint64) (uint64, bool) {
	for {
		at := atomic.LoadUint64(&h.eden.top)
		if at+size > h.eden.end {
			return 0, false
		}
		if atomic.CompareAndSwapUint64(&h.eden.top, at, at+size) {
			vmem.Clear(h.base.Bytes(at, size))
			return at, true
		}
	}
}

func (h *Heap) takeOld(size, limit uint64) (uint64, bool) {
	if h.occupied()+size > limit {
		return 0, false
	}
	if at, _ := h.takeHole(size, 0); at != 0 {
		vmem.Clear(h.base.Bytes(at, size))
		h.place(at, size)
		return at, true
	}
	h.mu.Lock()
	at, touched := h.old.top, h.oldTouched
	if h.old.used()+size > h.oldLimit() || !h.commitOld(at+size, h.edenSize()) {
		h.mu.Unlock()
		return 0, false
	}
	atomic.StoreUint64(&h.old.top, at+size)
	h.oldTouched = max(touched, at+size)
	h.mu.Unlock()
	vmem.Clear(h.base.Bytes(at, min(size, touched-at)))
	h.place(at, size)
	return at, true
}

// place notes an object that a thread has allocated in the old space.
func (h *Heap) place(at, size uint64) {
	h.recordObject(at, size)
	if h.isPastRemark() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.placed = append(h.placed, area{start: at, top: at + size})
	}
}

// CollectAndAllocate is Allocate with whatever collections it takes; false means that the heap is full.
// The world must be stopped.
func (h *Heap) CollectAndAllocate(b *Buffer, size uint64) (uint64, bool) {
	if h.stressStep() != stressFull && (size <= h.edenSize()/4 || h.occupied()+size <= h.threshold || h.usesCycles()) {
		h.collect(young, size)
		if h.occupied() <= h.threshold && h.old.used() <= h.oldLimit() {
			if at, ok := h.allocateShared(b, size, h.threshold); ok {
				return at, true
			}
		}
	}
	for _, e := range []effort{full, lastResort} {
		h.collect(e, size)
		// A collection that leaves almost no room would be followed by another at once.
		spare := h.config.Max / 64
		if e == full {
			spare = h.config.Max / 8
		}
		if h.old.used()+size+spare <= h.oldLimit() {
			h.threshold = min(h.threshold+size, h.oldLimit())
			return h.allocateShared(b, size, h.oldLimit())
		}
	}
	return 0, false
}
