package continuation

import (
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// freeze moves the innermost continuation to its chunk. After an error it is as it was.
func freeze(e *binding.Env, why cause, monitor object.Handle) error {
	t, found := e.Thread, &e.Found
	found.Slots, found.Classes = found.Slots[:0], found.Classes[:0]
	blobs := make([]*compiled.Blob, 0, 16)
	top := t.LastFrame()
	entry := top
	for ; !entry.IsEntry(); entry = entry.Caller() {
		t.Maps.VisitFrame(entry, found)
		if entry.Kind() == frame.Compiled && !slices.Contains(blobs, entry.Site().Blob.Get()) {
			blobs = append(blobs, entry.Site().Blob.Get())
		}
	}
	start, end, locks := t.Anchor.SP, entry.FP.Plus(-frame.EntrySize), t.MountedLocks()
	if top.Kind() == frame.Compiled {
		start -= frame.SaveAreaSize
	}
	h := header{anchor: t.Anchor, end: end, base: frame.Address(t.Base), lockHeight: t.Mounted().Locks, size: uint32(end - start),
		references: uint32(len(found.Slots)), locks: uint32(len(locks)), kept: uint32(len(found.Classes) + len(blobs)), cause: why}

	for _, blob := range blobs {
		if err := makeKeeper(t, blob); err != nil {
			return err
		}
	}
	c, err := obtainChunk(t, &h)
	if err != nil {
		return err
	}

	// Nothing moves from here on.
	*c.header() = h
	frames, places, nested := c.header().parts()
	copy(frames, unsafe.Slice(frame.At[byte](start), h.size))
	roots := append(c.rootSlots()[:0], monitor.Get().Ref())
	for i, lock := range locks {
		roots, nested[i] = append(roots, lock.Object), lock.Nested
	}
	for i, slot := range found.Slots {
		roots, places[i] = append(roots, *frame.At[object.Ref](slot)), uint32(slot-start)
	}
	for _, class := range found.Classes {
		roots = append(roots, class.Mirror().Get().Ref())
	}
	for _, blob := range blobs {
		roots = append(roots, blob.Keeper())
	}
	c.roots().MarkCards(object.ElementsOffset, uint64(len(roots))*object.RefSize)
	c.setSize(h.size)
	t.Anchor, t.LockTop = frame.Anchor{SP: entry.Resume, FP: entry.FP}, h.lockHeight
	return nil
}

// makeKeeper makes sure that code which is running has a keeper.
func makeKeeper(t *thread.Thread, blob *compiled.Blob) error {
	if blob.Keeper() != 0 {
		return nil
	}
	keeper, err := t.NewArray(t.Globals.Continuations.Roots.Get(), int32(len(blob.Objects.Get())))
	if err != nil {
		return err
	}
	for i, ref := range blob.Objects.Get() {
		keeper.SetElement(i, ref.In(t.Range()))
	}
	if blob.OfferKeeper(keeper.Ref()) {
		for _, hear := range t.World.Events.Kept.All() {
			hear(blob)
		}
	}
	return nil
}

// obtainChunk gives the innermost continuation a chunk with room for what a header describes.
func obtainChunk(t *thread.Thread, h *header) (chunk, error) {
	continuation, classes := t.Mounted().Continuation, &t.Globals.Continuations
	if chunkOf(continuation.Get()).IsNull() {
		made, err := t.NewInstance(classes.Chunk.Get())
		if err != nil {
			return chunk{}, err
		}
		continuation.Get().SetField(known.ContinuationTail, made)
	}
	ensure := func(field known.Field, class *object.Class, length int) error {
		const mostWaste = 4 // times the length
		if old := chunkOf(continuation.Get()).Field(field); !old.IsNull() && length <= int(old.Length()) && int(old.Length()) <= mostWaste*length {
			return nil
		}
		array, err := t.NewArray(class, int32(length))
		chunkOf(continuation.Get()).SetField(field, array)
		return err
	}
	err := ensure(known.StackChunkWords, t.Globals.PrimitiveArray(classfile.Long), h.wordCount())
	if err == nil {
		err = ensure(known.StackChunkRoots, classes.Roots.Get(), h.rootCount())
	}
	return chunkOf(continuation.Get()), err
}

// Thaw puts the innermost continuation's frames under the entry frame that is the thread's last.
// The thread goes on where they stopped, with the error if there is one.
func Thaw(t *thread.Thread) error {
	c := chunkOf(t.Mounted().Continuation.Get())
	h, monitor, roots := c.header(), c.monitor(), c.rootSlots()
	end := t.Anchor.FP.Plus(-frame.EntrySize)
	t.Anchor = c.unpack(end)
	for f := t.LastFrame(); !f.IsEntry(); f = f.Caller() {
		switch kind := f.Kind(); {
		case kind == frame.Compiled && f.Site().Blob.Get().IsInvalid:
			f.Redirect()
		case kind == frame.Interpreted && f.HasStarted() && f.Method().Is(object.TakesLocks):
			f.SetLockTop(f.LockTop() - h.lockHeight + t.LockTop)
		}
	}

	_, places, nested := h.parts()
	for i := range nested {
		t.PushLock(thread.LockEntry{Object: roots[firstLock+i], Nested: nested[i]})
	}
	for i, place := range places {
		*frame.At[object.Ref](end.Plus(int(place) - int(h.size))) = roots[firstLock+len(nested)+i]
	}
	clear(roots)
	c.setSize(0)

	switch h.cause {
	case entering:
		t.PushLock(thread.LockEntry{Object: monitor.Ref()})
	case waiting:
		return t.EndVirtualWait()
	}
	return nil
}
