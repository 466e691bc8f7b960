package heap

// While tracing, a collection sets aside each Reference that it reaches instead of following the referent.
// Afterwards, from the strongest kind to the weakest, a reference whose referent was not reached is cleared and put
// on the pending list, where the JDK's handler thread finds it. A FinalReference instead revives its referent for
// the finalizer, and so comes after the weak references and before the phantom ones.

import (
	"cmp"
	"math"
	"time"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type discovered struct {
	byShape [object.PhantomReference + 1][]object.Ref
	checked [object.PhantomReference + 1]int // how many of each list dropLiveReferences has kept
	// softBefore is the time before which a soft reference must have been used last, to be set aside.
	softBefore int64
	closed     bool // whatever a finalizer can reach is held strongly
}

func (d *discovered) addAll(other *discovered) {
	for shape, references := range other.byShape {
		d.byShape[shape] = append(d.byShape[shape], references...)
	}
}

// tracer is a collection whose trace has ended.
type tracer interface {
	// survivor tells whether an object was reached, and where it is now.
	survivor(object.Ref) (object.Ref, bool)
	// revive reaches an object, and drain whatever it refers to.
	revive(object.Ref) object.Ref
	drain()
}

// Each free MiB of the heap keeps the soft references that are not in use for Config.SoftTimePerMiB, as in HotSpot.
// A SoftReference notes its last use by a clock in its class, which each collection sets.

func (h *Heap) softClock() int64 { return time.Since(h.born).Milliseconds() }

func (h *Heap) setSoftClock() {
	if c := h.globals.Classes.SoftReference.Get(); c != nil && c.MirrorCell != 0 {
		object.SetStatic(c, known.SoftReferenceClock, h.softClock())
	}
}

func (h *Heap) softLimit(clearAll bool) int64 {
	if clearAll || h.config.ClearSoft {
		return math.MaxInt64
	}
	free := h.config.Max - min(h.history.collected[OldPool].Used, h.config.Max)
	return h.lastEnd.Sub(h.born).Milliseconds() - int64(free>>20)*cmp.Or(h.config.SoftTimePerMiB, time.Second).Milliseconds()
}

func (h *Heap) holdsStrongly(d *discovered, o object.Object) bool {
	switch shape := o.Class().Shape; {
	case d.closed:
		return true
	case shape == object.SoftReference:
		return d.softBefore <= 0 || object.GetField[int64](o, known.SoftReferenceTimestamp) >= d.softBefore
	default:
		return shape == object.FinalReference && !o.Object(h.globals.Offsets.ReferenceNext).IsNull()
	}
}

// discover sets a Reference aside, or returns false if it holds its referent strongly.
func (h *Heap) discover(d *discovered, o object.Object) bool {
	if h.holdsStrongly(d, o) {
		return false
	}
	shape := o.Class().Shape
	d.byShape[shape] = append(d.byShape[shape], o.Ref())
	return true
}

func (h *Heap) processReferences(d *discovered, t tracer) {
	d.closed = true
	offsets := &h.globals.Offsets
	for shape := object.SoftReference; shape <= object.PhantomReference; shape++ {
		for _, r := range d.byShape[shape] {
			o := r.In(h.base)
			referent, alive := t.survivor(*o.Slot(offsets.Referent))
			if !alive {
				referent = 0
				o.SetObject(offsets.ReferenceDiscovered, h.pending.In(h.base))
				h.pending = r
			}
			if !alive && shape == object.FinalReference {
				referent = t.revive(*o.Slot(offsets.Referent))
				o.SetObject(offsets.ReferenceNext, o) // makes it inactive
			}
			o.SetObject(offsets.Referent, referent.In(h.base))
		}
		t.drain()
	}
}

// HasPendingReferences reports whether references wait to be enqueued.
func (h *Heap) HasPendingReferences() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pending != 0
}

// TakePendingReferences returns the references that wait to be enqueued, linked by their discovered fields.
func (h *Heap) TakePendingReferences() object.Object {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := h.pending
	h.pending = 0
	return list.In(h.base)
}
