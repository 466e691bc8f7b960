package continuation

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// usualOutline is the words of an outline that needs no allocation.
const usualOutline = 64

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
	found.Classes = slices.DeleteFunc(found.Classes, func(c *object.Class) bool { return c.Loader.Get().IsBoot() }) // which stay anyway
	h := header{anchor: t.Anchor, end: end, base: frame.Address(t.Base), lockHeight: t.Mounted().Locks, size: uint32(end - start),
		locks: uint32(len(locks)), kept: uint32(len(found.Classes) + len(blobs)), cause: why}

	for _, blob := range blobs {
		if err := makeKeeper(t, blob); err != nil {
			return err
		}
	}
	traced, _ := outlineIn(slices.Grow(make([]uint32, 0, usualOutline), 2*bitmapLength(h.size))[:2*bitmapLength(h.size)], h.size)
	for hadRoom := false; !hadRoom; { // to make room is a safepoint, which can write in the frames
		traced.trace(start, h.size, found.Slots)
		h.stored, h.references = traced.isStored.count(), traced.isReference.count()
		var err error
		if hadRoom, err = ensureRoom(t, &h); err != nil {
			return err
		}
	}

	// Nothing moves from here on.
	c := chunkOf(t.Mounted().Continuation.Get())
	*c.header() = h
	_, _, nested := c.header().parts()
	roots := append(c.rootSlots()[:0], monitor.Get().Ref())
	for i, lock := range locks {
		roots, nested[i] = append(roots, lock.Object), lock.Nested
	}
	roots = c.pack(start, traced, roots)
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

// ensureRoom gives the innermost continuation a chunk that suits a header. If it had one, no safepoint is reached.
func ensureRoom(t *thread.Thread, h *header) (hadRoom bool, err error) {
	continuation, classes := t.Mounted().Continuation, &t.Globals.Continuations
	if chunkOf(continuation.Get()).IsNull() {
		made, err := t.NewInstance(classes.Chunk.Get())
		if err != nil {
			return false, err
		}
		continuation.Get().SetField(known.ContinuationTail, made)
	}
	hadRoom = true
	ensure := func(field known.Field, class *object.Class, length int) error {
		const mostWaste = 4 // times the length
		if old := chunkOf(continuation.Get()).Field(field); !old.IsNull() && length <= int(old.Length()) && int(old.Length()) <= mostWaste*length {
			return nil
		}
		hadRoom = false
		array, err := t.NewArray(class, int32(length))
		chunkOf(continuation.Get()).SetField(field, array)
		return err
	}
	if err = ensure(known.StackChunkWords, t.Globals.PrimitiveArray(classfile.Long), h.longCount()); err == nil {
		err = ensure(known.StackChunkRoots, classes.Roots.Get(), h.rootCount())
	}
	return hadRoom, err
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

	_, _, nested := h.parts()
	for i := range nested {
		t.PushLock(thread.LockEntry{Object: roots[firstLock+i], Nested: nested[i]})
	}
	c.restoreReferences(end.Plus(-int(h.size)))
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
