package heap

// A scavenge copies each young object that it reaches, leaves the new address in the old header, and puts the copy
// on a work list to have its own slots visited. The list is a stack, so that an object's children end up near it.
// The roots are the world's, the cells and interned strings that were given young objects, and the dirty cards.

import (
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/object"
)

// header is an object's first word. In an object that was copied, class is zero and mark is the copy.
type header struct{ mark, class uint32 }

type scavenger struct {
	*Heap
	tenureAge uint32
	found     discovered
}

func (h *Heap) scavenge(promoteAll bool) {
	s := &scavenger{Heap: h, tenureAge: h.tenureAge}
	if promoteAll {
		s.tenureAge = 0
	}
	h.to.top, h.to.end = h.to.start, h.to.start+h.edenSize()/4
	oldTop := h.old.top

	h.cleanCards(oldTop, s.scanCard)
	h.world.VisitRoots(s)
	h.world.VisitWeakRoots(s, true)
	s.Slot(&h.pending)
	h.youngCells = slices.DeleteFunc(h.youngCells, s.visitAndTellOld)
	entries := h.strings.entries.Get()
	h.youngStrings = slices.DeleteFunc(h.youngStrings, func(i uint32) bool { return s.visitAndTellOld(&entries[i].ref) })
	s.drain()
	h.processReferences(&s.found, s)

	if h.config.Stress > 0 {
		h.poison(h.eden)
		h.poison(h.from)
	}
	// When survivors crowd their space they are long-lived, and copying them again is wasted.
	h.tenureAge = oldestAge
	if h.to.used() > (h.to.end-h.to.start)/2 {
		h.tenureAge = 1
	}
	h.oldTouched = max(h.oldTouched, h.old.top)
	h.eden.top, h.from.top = h.eden.start, h.from.start
	h.from, h.to = h.to, h.from
}

func (s *scavenger) visitAndTellOld(slot *object.Ref) bool {
	s.Slot(slot)
	return !slot.IsYoung()
}

// Slot implements Visitor.
func (s *scavenger) Slot(slot *object.Ref) {
	if slot.IsYoung() {
		*slot = s.forward(*slot)
	}
}

// Class implements Visitor. A scavenge unloads nothing.
func (*scavenger) Class(*object.Class) {}

// Keep implements Visitor. A scavenge takes weak roots for strong ones.
func (*scavenger) Keep([]object.Ref) {}

// field visits a slot inside an object, and keeps its card dirty while an old object refers to a young one.
func (s *scavenger) field(slot *object.Ref) {
	moved := s.forward(*slot)
	*slot = moved
	if at := s.offsetOf(slot); moved < object.FirstOld && at >= object.FirstOld.Offset() {
		object.MarkCard(s.base, at)
	}
}

// forward returns the copy of a young object, making it if need be.
func (s *scavenger) forward(r object.Ref) object.Ref {
	o := r.In(s.base)
	original := (*header)(o.At(0))
	if original.class == 0 {
		return object.Ref(original.mark)
	}
	c := o.Class()
	size := uint64(c.InstanceSize)
	if c.Shape != object.Instance {
		size = o.Size()
	}
	mark, at := original.mark, s.to.top
	if mark&object.AgeMask>>object.AgeShift < s.tenureAge && at+size <= s.to.end {
		s.to.top += size
		mark += 1 << object.AgeShift
	} else {
		at = s.old.top
		s.old.top += size
		s.recordObject(at, size)
	}
	copyWords(s.base.At(at), o.At(0), size)
	(*header)(s.base.At(at)).mark = mark
	moved := object.Ref(at >> object.RefShift)
	*original = header{mark: uint32(moved)}
	if c.RefOffsets.Len != 0 || c.Shape == object.ObjectArray {
		s.stack = append(s.stack, moved)
	}
	return moved
}

func copyWords(to, from unsafe.Pointer, size uint64) {
	if size > 64 {
		copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
		return
	}
	for i := uint64(0); i < size; i += 8 {
		*(*uint64)(unsafe.Add(to, i)) = *(*uint64)(unsafe.Add(from, i))
	}
}

func (s *scavenger) drain() {
	for n := len(s.stack); n > 0; n = len(s.stack) {
		o := s.stack[n-1].In(s.base)
		s.stack = s.stack[:n-1]
		c := o.Class()
		for _, at := range c.RefOffsets.Get() {
			if slot := o.Slot(at); slot.IsYoung() {
				s.field(slot)
			}
		}
		if c.Shape == object.Instance {
			continue
		}
		s.fields(trailingRefs(o, c))
		if c.Shape >= object.SoftReference {
			if slot := o.Slot(s.globals.Offsets.Referent); slot.IsYoung() && !s.discover(&s.found, o) {
				s.field(slot)
			}
		}
	}
}

func (s *scavenger) fields(refs []object.Ref) {
	for i := range refs {
		if refs[i].IsYoung() {
			s.field(&refs[i])
		}
	}
}

// scanCard visits the slots of an old object that lie on one card. An old Reference holds its referent strongly here.
func (s *scavenger) scanCard(o object.Object, from, to uint64) {
	if o.Class().Shape == object.ObjectArray {
		refs, first := o.Refs(), o.Ref().Offset()+object.ElementsOffset
		index := func(at uint64) uint64 { return min((max(at, first)-first)/object.RefSize, uint64(len(refs))) }
		s.fields(refs[index(from):index(to)])
		return
	}
	s.eachSlot(o, func(slot *object.Ref) {
		if at := s.offsetOf(slot); slot.IsYoung() && from <= at && at < to {
			s.field(slot)
		}
	})
}

func (s *scavenger) survivor(r object.Ref) (object.Ref, bool) {
	h := (*header)(r.In(s.base).At(0))
	return object.Ref(h.mark), h.class == 0
}

func (s *scavenger) revive(r object.Ref) object.Ref { return s.forward(r) }
