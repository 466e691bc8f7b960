package heap

import (
	"fmt"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// poison fills freed memory, so that a stale reference fails at once instead of seeming to work.
func (h *Heap) poison(a area) {
	freed := h.base.Bytes(a.start, a.top-a.start)
	for done := copy(freed, "\xad\xde\xad\xde\xf8\xff\xff\x7f"); done < len(freed); {
		done += copy(freed[done:], freed[:done])
	}
}

// verifier checks that each reference names the start of an object, and that the cards cover the young ones.
type verifier struct {
	*Heap
	oldStarts, youngStarts liveMap
	holder                 object.Object
}

// verify panics if the heap is not as a collection must leave it.
func (h *Heap) verify() {
	if h.isPastRemark() && h.stressStep() == stressRemark {
		return // the next scavenge is to meet dead objects, and has its own check
	}
	h.settle()
	v := &verifier{Heap: h}
	v.oldStarts, v.youngStarts = v.findObjects(h.old), v.findObjects(h.from)
	h.visitAllRoots(v)
	for _, e := range h.strings.entries.Get() {
		v.Slot(&e.ref)
	}
	for _, a := range []area{h.old, h.from} {
		for v.holder = range h.objectsIn(a.start, a.top) {
			h.eachSlot(v.holder, v.field)
		}
	}
}

// inMap shifts an offset within a, so that a liveMap can describe any area.
func inMap(a area, at uint64) object.Ref {
	return object.FirstOld + object.Ref((at-a.start)>>object.RefShift)
}

func (v *verifier) findObjects(a area) liveMap {
	starts := make(liveMap, a.used()>>object.RefShift/64+1)
	for o := range v.objectsIn(a.start, a.top) {
		at := o.Ref().Offset()
		if class := header(*headerOf(o)).class(); class < arena.MetadataStart || class >= arena.CardsStart {
			panic(fmt.Sprintf("heap: the object at %#x has class %#x", at, class))
		}
		v.Class(o.Class())
		starts.add(inMap(a, at), 1, false)
	}
	return starts
}

// Slot implements Visitor.
func (v *verifier) Slot(slot *object.Ref) {
	r := *slot
	if r == 0 || v.old.holds(r) && v.oldStarts.has(r) || v.from.holds(r) && v.youngStarts.has(inMap(v.from, r.Offset())) {
		return
	}
	panic(fmt.Sprintf("heap: %s refers to %#x, where no object starts", v.describe(), r.Offset()))
}

// Class implements Visitor.
func (v *verifier) Class(c *object.Class) {
	if c.Serial == 0 {
		panic(fmt.Sprintf("heap: the class at %#x is in use but was unloaded", arena.PtrTo(c)))
	}
}

// Keep implements Visitor.
func (*verifier) Keep([]object.Ref) {}

func (v *verifier) field(slot *object.Ref) {
	v.Slot(slot)
	card := v.offsetOf(slot) >> arena.CardShift
	if slot.IsYoung() && !v.holder.Ref().IsYoung() && (*v.card(card) == 0 || *v.summary(card >> arena.SummaryShift) == 0) {
		panic(fmt.Sprintf("heap: %s refers to a young object from a clean card", v.describe()))
	}
}

func (v *verifier) describe() string {
	if v.holder.IsNull() {
		return "a root"
	}
	return fmt.Sprintf("the %s at %#x", v.holder.Class(), v.holder.Ref().Offset())
}
