package heap

// Where small objects die among others, the sweep leaves gaps that are too small to use. A cycle that finds much of that
// goes on to empty the worst regions, a few in each pause:
//
//	choose    Before the sweep, the goroutine finds the regions in the bitmap. The sweep makes no hole in them.
//	remember  After it, the goroutine reads the live words of every card, and gives each region the cards that may refer to
//	          it. From the remark on, each scavenge hands it the cards that were dirty and those that have new objects.
//	evacuate  At the end of a scavenge, some regions' objects are copied. The roots, the survivors, those regions' cards and
//	          the cards that the goroutine has not read yet are updated, and the regions become holes.
//
// Remembering takes anything that looks like a reference for one, so it need not find the objects on a card, and can race
// with their allocation. Updating is exact. The regions that are left when the space is full stay as they are.

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	regionSize  = 256 << 10
	regionWords = regionSize >> object.RefShift

	// The work of emptying a region is counted in cards. One that takes too much is not worth a pause.
	bytesPerCardOfWork = 64
	mostWork           = 64 << 10
	firstTimePerCard   = 300 * time.Nanosecond
)

// region is a part of the old space that is to be emptied. Objects that cross its nominal bounds are outside it.
type region struct {
	start, end  uint64
	live, waste uint64   // in bytes
	cards       []uint32 // with repeats
	// copies gives the new place of each object, by the number of its first word, during the pause that moves it.
	copies []object.Ref
}

func (r *region) work() int { return len(r.cards) + int(r.live/bytesPerCardOfWork) }

// evacuation is a cycle's regions.
type evacuation struct {
	regions  []*region // the best last
	byNumber []*region // nil where there is none
	// examined is how far choose has come, and read how far remember has.
	examined, read uint64
	isChosen       bool
	live, waste    uint64 // of all that was examined
	timePerCard    time.Duration
}

func regionNumber(at uint64) uint64 { return (at - arena.OldStart) / regionSize }

// regionOf takes any word for a reference.
func (e *evacuation) regionOf(r object.Ref) *region {
	if n := uint64(r-object.FirstOld) / regionWords; n < uint64(len(e.byNumber)) {
		if found := e.byNumber[n]; found != nil && found.start <= r.Offset() && r.Offset() < found.end {
			return found
		}
	}
	return nil
}

// choose examines some regions, and reports whether it has done anything.
func (c *cycle) choose(count int) bool {
	e := &c.evacuation
	if e.isChosen {
		return false
	}
	for ; count > 0 && e.examined+regionSize <= c.end; count-- {
		r := c.examine(e.examined)
		e.live, e.waste, e.examined = e.live+r.live, e.waste+r.waste, e.examined+regionSize
		if r.start < r.end && r.live > 0 && (2*r.waste >= r.live || c.config.Stress > 0) {
			e.regions = append(e.regions, new(r))
		}
	}
	if count == 0 {
		return true
	}
	// Moving lengthens many pauses and delays the next cycle, which costs more than lesser waste does.
	if e.isChosen = true; e.waste < e.live*3/4 && c.config.Stress == 0 {
		e.regions = nil
		return true
	}
	slices.SortFunc(e.regions, func(a, b *region) int { return cmp.Compare(a.waste*b.live, b.waste*a.live) })
	e.keepBest((c.end-arena.OldStart)/8, max(e.live/8, 128<<20))
	e.byNumber = make([]*region, regionNumber(c.end))
	for _, r := range e.regions {
		e.byNumber[regionNumber(r.start)] = r
	}
	return true
}

// keepBest bounds the holes that cannot be used while their regions wait, and the live bytes, whose cards take memory.
func (e *evacuation) keepBest(mostWithheld, mostLive uint64) {
	var withheld, live uint64
	for i, r := range slices.Backward(e.regions) {
		if withheld > mostWithheld || live > mostLive {
			e.regions = e.regions[i+1:]
			return
		}
		withheld, live = withheld+regionSize-r.live-r.waste, live+r.live
	}
}

// examine takes for waste the dead words that share an aligned run, as long as the smallest hole, with a live one.
func (c *cycle) examine(base uint64) region {
	const wordsPerHole = smallestHole >> object.RefShift
	r := region{start: base, end: base + regionSize}
	for _, element := range c.live[(base-arena.OldStart)/cardSize:][:regionSize/cardSize] {
		for ; element != 0; element >>= wordsPerHole {
			if live := uint64(bits.OnesCount64(element & (1<<wordsPerHole - 1))); live > 0 {
				r.live, r.waste = r.live+live<<object.RefShift, r.waste+(wordsPerHole-live)<<object.RefShift
			}
		}
	}
	if o := c.liveObjectAcross(r.start); !o.IsNull() {
		r.start = o.Ref().Offset() + o.Size()
	}
	if o := c.liveObjectAcross(r.end); !o.IsNull() {
		r.end = o.Ref().Offset()
	}
	return r
}

// liveObjectAcross finds the marked object that starts before a card, and reaches into it.
func (c *cycle) liveObjectAcross(at uint64) object.Object {
	if at < c.end && c.live.has(object.Ref(at>>object.RefShift)) {
		if first := *c.firstObject(at >> arena.CardShift); first.Offset() < at {
			return first.In(c.base)
		}
	}
	return object.Object{}
}

// cut gives the end of the first piece of a dead run that lies all inside or all outside the regions.
func (e *evacuation) cut(from, to uint64) (end uint64, isInside bool) {
	for n := regionNumber(from); n < uint64(len(e.byNumber)) && n <= regionNumber(to); n++ {
		switch r := e.byNumber[n]; {
		case r == nil || r.end <= from:
		case r.start <= from:
			return min(r.end, to), true
		default:
			return min(r.start, to), false
		}
	}
	return to, false
}

// remember reads some cards, and reports whether there are more.
func (c *cycle) remember(count int) bool {
	const allWords = 1<<64 - 1
	e := &c.evacuation
	if len(e.regions) == 0 {
		return false
	}
	for ; count > 0 && e.read < c.end; count, e.read = count-1, e.read+cardSize {
		c.rememberCard(uint32(e.read>>arena.CardShift), c.live[(e.read-arena.OldStart)/cardSize])
	}
	for _, card := range c.takeModified(count) {
		c.rememberCard(card, allWords)
	}
	return e.read < c.end || len(c.modified) > 0
}

// rememberCard reads the words that have a bit.
func (c *cycle) rememberCard(card uint32, words uint64) {
	content := (*[64][2]object.Ref)(c.base.At(uint64(card) << arena.CardShift))
	for ; words != 0; words &= words - 1 {
		for _, r := range content[bits.TrailingZeros64(words)] {
			if to := c.evacuation.regionOf(r); to != nil && len(to.cards) <= mostWork && (len(to.cards) == 0 || to.cards[len(to.cards)-1] != card) {
				to.cards = append(to.cards, card)
			}
		}
	}
}

// takeBatch takes the regions that the next pause has time for, beside some other cards. It takes one at least, if any fits.
func (c *cycle) takeBatch(goal time.Duration) (batch []*region, work int) {
	e := &c.evacuation
	budget := max(int(goal/cmp.Or(e.timePerCard, firstTimePerCard)), 3*len(c.modified)) // or most of it would go to those
	if c.config.Stress > 0 {
		budget = len(c.modified) + regionSize/bytesPerCardOfWork*2
	}
	for work = len(c.modified); len(e.regions) > 0; e.regions = e.regions[:len(e.regions)-1] {
		r := e.regions[len(e.regions)-1]
		switch {
		case r.work() > mostWork:
			c.giveUp(r)
		case len(batch) > 0 && work+r.work() > budget || !c.hasRoomToCopy(uint64(len(batch)+1)*regionSize):
			return batch, work
		default:
			batch, work = append(batch, r), work+r.work()
		}
	}
	return batch, work
}

func (h *Heap) hasRoomToCopy(size uint64) bool {
	return (h.old.used()+size <= h.oldLimit() || h.holes.bytes.Load() >= 4*size && h.old.used() <= h.oldLimit()) &&
		h.commitOld(h.old.top+size, h.edenSize())
}

// giveUp leaves a region's objects where they are, and lets its gaps be used. It must have been swept.
func (c *cycle) giveUp(r *region) {
	c.evacuation.byNumber[regionNumber(r.start)] = nil
	live, end := object.Ref(r.start>>object.RefShift), object.Ref(r.end>>object.RefShift)
	c.mu.Lock()
	defer c.mu.Unlock()
	for start, next := range c.live.runs(live, end) {
		if live < start {
			c.addGap(live.Offset(), start.Offset(), true)
		}
		live = next
	}
	if live < end {
		c.addGap(live.Offset(), r.end, true)
	}
}

// evacuate empties some regions, and reports whether it has. It needs the world stopped, and eden empty.
func (c *cycle) evacuate(goal time.Duration) bool {
	start, e := kernel.Now(), &c.evacuation
	batch, work := c.takeBatch(goal)
	if len(batch) == 0 {
		return false
	}
	c.copyOut(batch)
	c.queuePlaced()
	c.updateRoots(e)
	cards := slices.Clone(c.modified)
	for _, r := range batch {
		cards = append(cards, r.cards...)
		c.free(r.start, r.end, true)
	}
	slices.Sort(cards)
	c.updateCards(slices.Compact(cards))
	for _, r := range batch {
		e.byNumber[regionNumber(r.start)] = nil
	}
	e.timePerCard = max((cmp.Or(e.timePerCard, firstTimePerCard)+kernel.Since(start)/time.Duration(work+1))/2, 1)
	return true
}

// copyOut leaves the originals as they are.
func (c *cycle) copyOut(batch []*region) {
	s := (&crew{heap: c.Heap, usesHoles: true}).newScavenger()
	for _, r := range batch {
		r.copies = make([]object.Ref, regionWords)
		for o := range c.objectsIn(r.start, r.end) {
			size := o.Size()
			at := s.refill(&s.promotion, size)
			vmem.Copy(c.base.Bytes(at, size), c.base.Bytes(o.Ref().Offset(), size))
			c.recordObject(at, size)
			r.copies[o.Ref()%regionWords] = object.Ref(at >> object.RefShift)
		}
	}
	s.retireBuffers()
	c.placed = append(c.placed, s.placed...)
	c.oldTouched = max(c.oldTouched, c.old.top)
}

// Slot implements Visitor.
func (e *evacuation) Slot(slot *object.Ref) {
	if r := e.regionOf(*slot); r != nil && r.copies != nil {
		*slot = r.copies[*slot%regionWords]
	}
}

// Class implements Visitor. Metadata does not move.
func (*evacuation) Class(*object.Class) {}

// Keep implements Visitor.
func (*evacuation) Keep([]object.Ref) {}

func (h *Heap) updateRoots(e *evacuation) {
	h.visitAllRoots(e)
	entries := h.strings.entries.Get()
	for i := range entries {
		e.Slot(&entries[i].ref)
	}
	for o := range h.objectsIn(h.from.start, h.from.top) {
		h.eachSlot(o, e.Slot)
	}
}

// updateCards also marks the cards of the copies that refer to young objects.
func (c *cycle) updateCards(cards []uint32) {
	const share = 1024
	update := func(slot *object.Ref) {
		if c.evacuation.Slot(slot); slot.IsYoung() {
			object.MarkCard(c.base, c.offsetOf(slot))
		}
	}
	updateObject := func(o object.Object, fields []object.Offset, trailing []object.Ref, referent *object.Ref) {
		for _, field := range fields {
			update(o.Slot(field))
		}
		for i := range trailing {
			update(&trailing[i])
		}
		if referent != nil {
			update(referent)
		}
	}
	inParallel(c.config.Workers, (len(cards)+share-1)/share, func(part int) {
		for _, card := range cards[part*share : min((part+1)*share, len(cards))] {
			c.eachObjectOnCard(card, c.old.top, updateObject)
		}
	})
}
