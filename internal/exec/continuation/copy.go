package continuation

import (
	"slices"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Copy is the frames of a frozen continuation, outside the heap, for a debugger to read.
type Copy struct {
	Frames []frame.Frame
	room   []uint64
}

// CopyFrames copies a continuation that IsFrozen. It must stay so while the copy is in use.
func CopyFrames(continuation object.Object) *Copy {
	c := chunkOf(continuation)
	copied := &Copy{room: make([]uint64, (c.header().size+frame.EntrySize)/8+1)}
	end := frame.AddressOf(&copied.room[0]).Plus(int(c.header().size))
	copied.Frames = slices.Collect(frame.WalkBelow(arena.BaseOf(c.Class()), c.unpack(end), end))
	return copied
}

// Refresh brings the references up to date. They are stale after a safepoint.
func (copied *Copy) Refresh(continuation object.Object) {
	chunkOf(continuation).restoreReferences(frame.AddressOf(&copied.room[0]))
}
