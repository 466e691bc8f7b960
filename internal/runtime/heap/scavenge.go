package heap

// A scavenge copies each young object that it reaches, leaves the new address in the old header, and puts the copy
// on a work list to have its own slots visited. The list is a stack, so that an object's children end up near it.
// The roots are the world's, the cells and interned strings that were given young objects, and the dirty cards.
// Most of the time would go to waiting for headers, so slots are visited in batches, each of which is fetched while the
// one before it is visited.
// A long scavenge is shared among several scavengers (crew.go).

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/cache"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// header is an object's first word: its class above its mark. In an object that was copied, the class is zero and the
// mark is the copy.
type header uint64

func (w header) class() arena.Ptr[object.Class] { return arena.Ptr[object.Class](w >> 32) }

func (w header) age() uint32 { return uint32(w) & object.AgeMask >> object.AgeShift }

func headerOf(o object.Object) *uint64 { return (*uint64)(o.At(0)) }

// batchSize is a compromise: a larger batch hides more waiting, but puts children further from their parents.
const batchSize = 8

// batch is some slots that refer to young objects. Their offsets need no write barrier of Go's.
type batch struct {
	slots, objects [batchSize]uint64
	size           uint
}

func (b *batch) add(slot uint64, young object.Ref) (isFull bool) {
	b.slots[b.size%batchSize], b.objects[b.size%batchSize] = slot, young.Offset()
	b.size++
	return b.size == batchSize
}

type scavenger struct {
	*Heap
	crew                 *crew
	survivors, promotion copyBuffer
	work                 []object.Ref
	filling              batch
	fetching             batch
	found                discovered
	placed               []area // what it has promoted, if a cycle is running
	tenureAge            uint32
	leading              bool   // may start helpers
	racing               bool   // others may be copying the same objects
	again                uint64 // the bytes that had survived before
	_                    cpu.CacheLinePad
}

// scavenge returns about how many bytes it has copied.
func (h *Heap) scavenge(promoteAll bool) (copied uint64) {
	occupied := h.occupied()
	h.to.top, h.to.end = h.to.start, h.to.start+h.edenSize()/4
	h.dirty = h.takeDirtyCards(h.dirty[:0])
	s := h.newCrew(promoteAll).newScavenger()
	s.work = h.stack

	h.world.VisitRoots(s)
	h.world.VisitWeakRoots(s, true)
	s.Slot(&h.pending)
	h.youngCells = slices.DeleteFunc(h.youngCells, s.visitAndTellOld)
	entries := h.strings.entries.Get()
	h.youngStrings = slices.DeleteFunc(h.youngStrings, func(i uint32) bool { return s.visitAndTellOld(&entries[i].ref) })
	s.lead()
	h.processReferences(&s.found, s)
	s.retireBuffers()
	h.stack, h.placed = s.work, append(h.placed, s.placed...)

	if h.config.Stress > 0 {
		h.poison(h.eden)
		h.poison(h.from)
	}
	h.adaptTenuring(s.again)
	h.longevity.note(h.from.used(), s.again)
	h.oldTouched = max(h.oldTouched, h.old.top)
	h.eden.top, h.from.top = h.eden.start, h.from.start
	h.from, h.to = h.to, h.from
	return h.from.used() + max(h.occupied(), occupied) - occupied
}

// adaptTenuring stops copying survivors again when that is wasted: they crowd their space, or hardly any of the last
// ones have died. In the second case even the first copy is spared for a while, and then it looks again.
func (h *Heap) adaptTenuring(survivedAgain uint64) {
	const sparedScavenges = 8
	switch room := h.to.end - h.to.start; {
	case h.tenureAge == 0:
		if h.spared++; h.spared == sparedScavenges {
			h.tenureAge = 1
		}
	case survivedAgain > max(h.from.used()*15/16, room/8) && h.config.Stress == 0:
		h.tenureAge, h.spared = 0, 0
	case h.to.used() > room/2 || survivedAgain > max(h.from.used()*7/8, room/8):
		h.tenureAge = 1
	default:
		h.tenureAge = oldestAge
	}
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

// enqueue has a slot that refers to a young object visited soon. drain sees to the last ones.
func (s *scavenger) enqueue(slot *object.Ref) {
	if s.filling.add(s.offsetOf(slot), *slot) {
		s.nextBatch()
	}
}

// nextBatch starts to fetch the objects of one batch, and the room for their copies, and visits the batch before.
func (s *scavenger) nextBatch() {
	cache.PrefetchEach(s.base.Pointer, s.filling.objects[:s.filling.size])
	s.prefetchRoom()
	s.visit(&s.fetching)
	s.fetching.slots, s.fetching.size, s.filling.size = s.filling.slots, s.filling.size, 0
}

// visit empties a batch. It keeps a slot's card dirty while an old object refers to a young one.
func (s *scavenger) visit(b *batch) {
	base := s.base
	for _, at := range b.slots[:b.size] {
		slot := (*object.Ref)(base.At(at))
		moved := s.forward(*slot)
		if *slot = moved; moved < object.FirstOld && at >= object.FirstOld.Offset() {
			object.MarkCard(base, at)
		}
	}
	b.size = 0
}

// visitWaiting is for when nothing is left to fill a batch with. A linked list brings that about at each node, and
// gains nothing by fetching.
func (s *scavenger) visitWaiting() {
	const fewestToFetch = 4
	if s.fetching.size == 0 && s.filling.size < fewestToFetch {
		s.visit(&s.filling)
	} else {
		s.nextBatch()
	}
}

// prefetchRoom fetches what the next batch is likely to be copied into.
func (s *scavenger) prefetchRoom() {
	const usualSize = 32 * batchSize
	b := &s.promotion
	if s.tenureAge > 0 {
		b = &s.survivors
	}
	cache.PrefetchRange(s.base.At(b.top+usualSize), usualSize)
}

// forward returns the copy of a young object, making it if need be.
func (s *scavenger) forward(r object.Ref) object.Ref {
	o := r.In(s.base)
	original := header(atomic.LoadUint64(headerOf(o)))
	if original.class() == 0 {
		return object.Ref(original)
	}
	c := original.class().In(s.base)
	size := uint64(c.InstanceSize)
	if c.Shape != object.Instance {
		size = o.SizeAs(c)
	}
	b, aged := &s.promotion, original
	if original.age() < s.tenureAge {
		b, aged = &s.survivors, original+1<<object.AgeShift
	}
	at := b.top
	if at+size <= b.end {
		b.top += size
	} else if at = s.refill(b, size); at == 0 {
		b, aged = &s.promotion, original
		if size < cardSize {
			s.tenureAge = 0 // the survivor space is full
		}
		at = s.refill(b, size)
	}
	if size <= longestInWords {
		copyWords(s.base.At(at), o.At(0), size)
	} else {
		vmem.Copy(s.base.Bytes(at, size), s.base.Bytes(r.Offset(), size))
	}
	*(*header)(s.base.At(at)) = aged
	moved := object.Ref(at >> object.RefShift)
	if !s.racing {
		*headerOf(o) = uint64(moved)
	} else if !atomic.CompareAndSwapUint64(headerOf(o), uint64(original), uint64(moved)) {
		s.undo(b, at, size)
		return object.Ref(atomic.LoadUint64(headerOf(o)))
	}
	if moved >= object.FirstOld {
		s.recordObject(at, size)
	}
	if original.age() > 0 {
		s.again += size
	}
	if c.RefOffsets.Len != 0 || c.Shape == object.ObjectArray {
		s.work = append(s.work, moved)
	}
	return moved
}

// longestInWords is the size up to which copyWords is quicker than a call.
const longestInWords = 64

// copyWords leaves out the header.
func copyWords(to, from unsafe.Pointer, size uint64) {
	for i := uint64(object.HeaderSize); i < size; i += 8 {
		*(*uint64)(unsafe.Add(to, i)) = *(*uint64)(unsafe.Add(from, i))
	}
}

func (s *scavenger) drain() {
	for n := len(s.work); n > 0 || s.filling.size+s.fetching.size > 0; n = len(s.work) {
		if n == 0 {
			s.visitWaiting()
			continue
		}
		o := s.work[n-1].In(s.base)
		s.work = s.work[:n-1]
		if s.racing && n > 1 && s.crew.hungry.Load() {
			s.crew.share(&s.work)
		}
		c := o.Class()
		for _, at := range c.RefOffsets.Get() {
			if r := *o.Slot(at); r.IsYoung() && s.filling.add(o.Ref().Offset()+uint64(at), r) { // enqueue, which is too large for Go to inline
				s.nextBatch()
			}
		}
		if c.Shape == object.Instance {
			continue
		}
		s.fields(trailingRefs(o, c))
		if c.Shape >= object.SoftReference {
			if slot := o.Slot(s.globals.Offsets.Referent); slot.IsYoung() && !s.discover(&s.found, o) {
				s.enqueue(slot)
			}
		}
	}
}

func (s *scavenger) fields(refs []object.Ref) {
	for i := range refs {
		if refs[i].IsYoung() {
			s.enqueue(&refs[i])
		}
	}
}

func (s *scavenger) scanCard(card *dirtyCard) {
	slots := (*[cardSize / object.RefSize]object.Ref)(s.base.At(uint64(card.index) << arena.CardShift))
	for i, young := range card.young {
		for ; young != 0; young &= young - 1 {
			s.enqueue(&slots[32*i+bits.TrailingZeros32(young)])
		}
	}
}

func (s *scavenger) survivor(r object.Ref) (object.Ref, bool) {
	w := header(*headerOf(r.In(s.base)))
	return object.Ref(w), w.class() == 0
}

func (s *scavenger) revive(r object.Ref) object.Ref { return s.forward(r) }
