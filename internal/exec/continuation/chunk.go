package continuation

// A chunk is a StackChunk with two arrays, so the collector needs to know nothing of frames in the heap, and a parked
// thread costs a young collection nothing.
//
//	long[]    | header | the frames, byte for byte | where each reference was | which locks are nested |
//	Object[]  | monitor | locks | references | what keeps the frames' classes and compiled code alive |

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type chunk struct{ object.Object }

// cause is why a continuation was frozen.
type cause uint16

const (
	yielded  cause = iota
	entering       // a monitor
	waiting        // in Object.wait
)

type header struct {
	// Where things were, for the addresses that frames hold.
	anchor     frame.Anchor
	end, base  frame.Address // of the frames, and of the VM's range
	lockHeight uint32

	size              uint32 // of the frames
	references, locks uint32
	kept              uint32
	cause             cause
}

// The first roots.
const monitorRoot, firstLock = 0, 1

func chunkOf(continuation object.Object) chunk {
	return chunk{continuation.Field(known.ContinuationTail)}
}

// The JDK takes a chunk to be empty when its sp equals its bottom, which stays zero.
func (c chunk) isEmpty() bool {
	return c.IsNull() || object.GetField[int32](c.Object, known.StackChunkSP) == 0
}

func (c chunk) setSize(size uint32) { object.SetField(c.Object, known.StackChunkSP, int32(size)) }

func (c chunk) words() object.Object   { return c.Field(known.StackChunkWords) }
func (c chunk) roots() object.Object   { return c.Field(known.StackChunkRoots) }
func (c chunk) monitor() object.Object { return c.roots().Element(monitorRoot) }
func (c chunk) header() *header        { return (*header)(c.words().At(object.ElementsOffset)) }

func (c chunk) rootSlots() []object.Ref {
	return unsafe.Slice(c.roots().Slot(object.ElementsOffset), c.roots().Length())
}

func (h *header) wordCount() int {
	return (int(unsafe.Sizeof(*h)) + int(h.size+4*(h.references+h.locks)) + 7) / 8
}

func (h *header) rootCount() int { return int(firstLock + h.locks + h.references + h.kept) }

// parts views what follows a header that lies in a chunk. A place is a reference's offset among the frames.
func (h *header) parts() (frames []byte, places, nested []uint32) {
	start := unsafe.Add(unsafe.Pointer(h), unsafe.Sizeof(*h))
	table := unsafe.Slice((*uint32)(unsafe.Add(start, h.size)), h.references+h.locks)
	return unsafe.Slice((*byte)(start), h.size), table[:h.references], table[h.references:]
}

// fits reports whether a thread has room for the chunk under its next entry frame.
func (c chunk) fits(t *thread.Thread) bool {
	h := c.header()
	return t.CanHold(t.StackTop().Plus(-int(h.size))) && t.CanLock(int(h.locks)+1)
}

// unpack copies the frames to just below an address, and mends them. Their references are stale.
func (c chunk) unpack(end frame.Address) frame.Anchor {
	h, base := c.header(), arena.BaseOf(c.Class())
	frames, _, _ := h.parts()
	copy(unsafe.Slice(frame.At[byte](end.Plus(-len(frames))), len(frames)), frames)
	return frame.MoveRun(base, h.anchor, end-h.end, frame.Address(base.Pointer)-h.base)
}

// inspect walks a copy of the frames, for their methods and the depth of each lock.
func (c chunk) inspect() (activations []frame.Activation, lockDepths []int) {
	room := make([]uint64, (c.header().size+frame.EntrySize)/8+1)
	pinner := runtime.Pinner{} // the frames refer to each other by address
	pinner.Pin(&room[0])
	defer pinner.Unpin()
	end := frame.AddressOf(&room[0]).Plus(int(c.header().size))
	base, anchor, h := arena.BaseOf(c.Class()), c.unpack(end), c.header()
	activations = slices.Collect(func(yield func(frame.Activation) bool) { frame.EachActivation(base, anchor, end, yield) })
	return activations, thread.LockDepths(frame.WalkBelow(base, anchor, end), h.lockHeight, int(h.locks))
}
