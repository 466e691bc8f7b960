package continuation

// A chunk is a StackChunk with two arrays, so the collector needs to know nothing of frames in the heap, and a parked
// thread costs a young collection nothing.
//
//	long[]    | header | the frames' outline | their other words (packing.go) | which locks are nested |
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

	size                     uint32 // of the frames
	stored, references, kept uint32
	locks                    uint32
	cause                    cause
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

// tableLength is the words of 32 bits that follow the header.
func (h *header) tableLength() int { return 2*bitmapLength(h.size) + int(h.stored+h.locks) }

func (h *header) longCount() int { return (int(unsafe.Sizeof(*h)) + wordSize*h.tableLength() + 7) / 8 }

func (h *header) rootCount() int { return int(firstLock + h.locks + h.references + h.kept) }

// parts views what follows a header that lies in a chunk.
func (h *header) parts() (o outline, stored, nested []uint32) {
	o, rest := outlineIn(unsafe.Slice((*uint32)(unsafe.Add(unsafe.Pointer(h), unsafe.Sizeof(*h))), h.tableLength()), h.size)
	return o, rest[:h.stored], rest[h.stored:]
}

// fits reports whether a thread has room for the chunk under its next entry frame.
func (c chunk) fits(t *thread.Thread) bool {
	h := c.header()
	return t.CanHold(t.StackTop().Plus(-int(h.size))) && t.CanLock(int(h.locks)+1)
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
