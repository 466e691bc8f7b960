package heap

// A store into an old object marks the card that holds the slot, and the summary byte that covers the card.
// A scavenge reads the summary eight bytes at a time, so 1 GiB of clean old space costs it 4,096 loads.
// To find the slots of a dirty card, a third table gives the object that covers the card's first byte. If a gap
// covers it, the table may give an earlier object.

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cache"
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

// dirtyCard is a card that a scavenge scans.
type dirtyCard struct {
	index uint32
	// young has a bit for each slot that refers to a young object, once the card has been surveyed.
	young [cardSize / object.RefSize / 32]uint32
}

func (card *dirtyCard) note(slot *object.Ref) {
	if slot.IsYoung() {
		i := uintptr(unsafe.Pointer(slot)) % cardSize / object.RefSize
		card.young[i/32] |= 1 << (i % 32)
	}
}

// cardsAhead is how long before a card is read it is fetched. Dirty cards lie far apart, so each misses the cache.
const cardsAhead = 4

func (h *Heap) prefetchCard(card uint32) {
	cache.Prefetch(unsafe.Pointer(h.firstObject(uint64(card))))
	cache.PrefetchRange(h.base.At(uint64(card)<<arena.CardShift-cache.LineSize), cardSize+cache.LineSize)
}

// surveyEach surveys some cards.
func (h *Heap) surveyEach(cards []dirtyCard, top uint64) {
	for i := range cards {
		if ahead := i + cardsAhead; ahead < len(cards) {
			h.prefetchCard(cards[ahead].index)
		}
		if h.mayReferToYoung(cards[i].index) {
			h.survey(&cards[i], top)
		}
	}
}

// mayReferToYoung takes every word for a reference, which spares most cards that only got old objects their parsing.
func (h *Heap) mayReferToYoung(card uint32) bool {
	slots := (*[cardSize / object.RefSize]object.Ref)(h.base.At(uint64(card) << arena.CardShift))
	for i := 0; i < len(slots); i += 4 {
		if slots[i].IsYoung() || slots[i+1].IsYoung() || slots[i+2].IsYoung() || slots[i+3].IsYoung() {
			return true
		}
	}
	return false
}

// survey finds a card's young references below an offset. An old Reference holds its referent strongly here.
func (h *Heap) survey(card *dirtyCard, top uint64) {
	h.eachObjectOnCard(card.index, top, func(o object.Object, fields []object.Offset, trailing []object.Ref, referent *object.Ref) {
		for _, field := range fields {
			card.note(o.Slot(field))
		}
		for i := range trailing {
			card.note(&trailing[i])
		}
		if referent != nil {
			card.note(referent)
		}
	})
}

// eachObjectOnCard passes the objects that lie on a card and below an offset to visit, with their slots there.
func (h *Heap) eachObjectOnCard(card uint32, top uint64, visit func(o object.Object, fields []object.Offset, trailing []object.Ref, referent *object.Ref)) {
	from := uint64(card) << arena.CardShift
	to := min(from+cardSize, top)
	mayBeDead := h.isPastRemark()
	for at := h.firstObject(uint64(card)).Offset(); from < to && at < to; {
		if mayBeDead {
			at = h.cycle.skipDead(at, from, to)
		}
		if at >= to {
			return
		}
		o := h.objectAt(at)
		if w := header(*headerOf(o)); w.isGap() {
			at += w.gapSize()
			continue
		}
		c := o.Class()
		if end := at + uint64(c.InstanceSize); c.Shape == object.Instance && from <= at && end <= to { // as most are
			visit(o, c.RefOffsets.Get(), nil, nil)
			at = end
			continue
		}
		if at += o.SizeAs(c); at <= from || c.Shape == object.PrimitiveArray {
			continue
		}
		fields, trailing, referent := h.slotsBetween(o, from, to)
		visit(o, fields, trailing, referent)
	}
}

// slotsBetween finds an object's reference slots between two offsets.
func (h *Heap) slotsBetween(o object.Object, from, to uint64) (fields []object.Offset, trailing []object.Ref, referent *object.Ref) {
	c, start := o.Class(), o.Ref().Offset()
	from, to = max(from, start)-start, to-start
	fields = c.RefOffsets.Get()
	if size := uint64(c.InstanceSize); from > 0 || to < size {
		first, _ := slices.BinarySearch(fields, object.Offset(min(from, size)))
		end, _ := slices.BinarySearch(fields, object.Offset(min(to, size)))
		fields = fields[first:end]
	}
	if c.Shape == object.Instance {
		return fields, nil, nil
	}
	if trailing = trailingRefs(o, c); len(trailing) > 0 {
		firstRef, count := h.offsetOf(&trailing[0])-start, uint64(len(trailing))
		index := func(at uint64) uint64 { return min((max(at, firstRef)-firstRef)/object.RefSize, count) }
		trailing = trailing[index(from):index(to)]
	}
	if at := h.globals.Offsets.Referent; c.Shape >= object.SoftReference && from <= uint64(at) && uint64(at) < to {
		referent = o.Slot(at)
	}
	return fields, trailing, referent
}

// takeDirtyCards cleans the dirty cards, and appends them to a list.
func (h *Heap) takeDirtyCards(list []dirtyCard) []dirtyCard {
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
					list = append(list, dirtyCard{index: uint32(card)})
				}
			}
		}
	}
	return list
}

// objectsIn yields the objects that start between two offsets.
func (h *Heap) objectsIn(at, end uint64) iter.Seq[object.Object] {
	return func(yield func(object.Object) bool) {
		for at < end {
			if o := h.objectAt(at); header(*headerOf(o)).isGap() {
				at += header(*headerOf(o)).gapSize()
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
