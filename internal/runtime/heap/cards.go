package heap

// A store into an old object marks the card that holds the slot, and the summary byte that covers the card.
// A scavenge reads the summary eight bytes at a time, so 1 GiB of clean old space costs it 4,096 loads.
// To find the slots of a dirty card, a third table gives the object that covers the card's first byte.

import (
	"iter"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	cardSize        = 1 << arena.CardShift
	cardsPerSummary = 1 << arena.SummaryShift
)

func (h *Heap) card(index uint64) *byte { return (*byte)(h.base.At(arena.CardsStart + index)) }

func (h *Heap) summary(index uint64) *byte { return (*byte)(h.base.At(arena.SummaryStart + index)) }

func (h *Heap) firstObject(card uint64) *object.Ref {
	return (*object.Ref)(h.base.At(arena.ObjectsStart + card*object.RefSize))
}

// recordObject notes an object that was placed in the old space.
func (h *Heap) recordObject(at, size uint64) {
	for card := (at + cardSize - 1) >> arena.CardShift; card<<arena.CardShift < at+size; card++ {
		*h.firstObject(card) = object.Ref(at >> object.RefShift)
	}
}

// takeDirtyCards cleans the dirty cards, and appends their numbers to a list.
func (h *Heap) takeDirtyCards(list []uint32) []uint32 {
	const shift = arena.CardShift + arena.SummaryShift
	for group := uint64(arena.OldStart >> shift); group<<shift < h.old.top; group += 8 {
		if *(*uint64)(unsafe.Pointer(h.summary(group))) == 0 {
			continue
		}
		for s := group; s < group+8; s++ {
			if *h.summary(s) == 0 {
				continue
			}
			*h.summary(s) = 0
			for card := s * cardsPerSummary; card < (s+1)*cardsPerSummary; card++ {
				if *h.card(card) != 0 {
					*h.card(card) = 0
					list = append(list, uint32(card))
				}
			}
		}
	}
	return list
}

// objectsIn yields the objects that start between two offsets. Zeros between them are the unused ends of buffers.
func (h *Heap) objectsIn(at, end uint64) iter.Seq[object.Object] {
	return func(yield func(object.Object) bool) {
		for at < end {
			if o := h.objectAt(at); *headerOf(o) == 0 {
				at += object.HeaderSize
			} else if yield(o) {
				at += o.Size()
			} else {
				return
			}
		}
	}
}

func (h *Heap) objectAt(at uint64) object.Object { return object.Ref(at >> object.RefShift).In(h.base) }

func (h *Heap) offsetOf(slot *object.Ref) uint64 {
	return uint64(uintptr(unsafe.Pointer(slot)) - uintptr(h.base.Pointer))
}

// trailingRefs are the references of an object that its class's RefOffsets leave out, but for a referent:
// an array's elements, or the static fields in a mirror.
func trailingRefs(o object.Object, c *object.Class) []object.Ref {
	switch c.Shape {
	case object.ObjectArray:
		return o.Refs()
	case object.MirrorShape:
		return unsafe.Slice(o.Slot(object.Offset(c.InstanceSize)), o.Mirrored().StaticRefs)
	default:
		return nil
	}
}

// eachSlot passes every reference slot of an object to visit, a Reference's referent too.
func (h *Heap) eachSlot(o object.Object, visit func(*object.Ref)) {
	c := o.Class()
	for _, at := range c.RefOffsets.Get() {
		visit(o.Slot(at))
	}
	refs := trailingRefs(o, c)
	for i := range refs {
		visit(&refs[i])
	}
	if c.Shape >= object.SoftReference {
		visit(o.Slot(h.globals.Offsets.Referent))
	}
}
