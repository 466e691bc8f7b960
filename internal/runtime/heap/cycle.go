package heap

// A cycle collects a large old space while the program runs. Its phases begin at the end of a scavenge:
//
//	start       In the pause, mark from the roots and the survivors.
//	marking     A goroutine traces the old space. Each scavenge hands it the cards that were dirty, and it looks again
//	            at the marked objects on them, so marking needs no barrier of its own (Boehm, Demers and Shenker,
//	            "Mostly Parallel Garbage Collection", 1991). What is promoted meanwhile is taken for live and scanned in
//	            the order of its addresses, which is fast enough to keep up with any program.
//	remark      In the first pause after the goroutine has run out of work, mark from the roots, the survivors and the
//	            last cards. If that takes too long, marking goes on. Else process references, and unload classes.
//	sweeping    The goroutine turns what is unmarked into holes (holes.go).
//	evacuating  If the holes leave much waste, some more pauses each empty a few regions (evacuate.go).
//
// The goroutine stands still during every pause, so it races only with the program's stores. If the program fills
// the space faster than the cycle frees it, the pauses take over the work. A full collection abandons the cycle.

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// cycleFrom is the size of an old space that takes too long to collect in one pause.
const cycleFrom = 48 << 20

const firstOldCard = arena.OldStart >> arena.CardShift

// Phase is the step of a cycle that a pause took.
type Phase int

// The phases.
const (
	NoPhase Phase = iota
	ConcurrentStart
	Remark
	Evacuation
)

type cycle struct {
	marker
	bitmap vmem.Mapping
	// modified are the cards to look at again.
	modified []uint32
	isQueued []bool // by card, from the first of the old space
	// promoted are marked, and have yet to be scanned.
	promoted      []area
	promotedBytes uint64
	// remarks counts those that ran out of time. Each gives the next more.
	remarks    int
	isDrained  bool
	mustRemark bool // under stress

	// From the remark on, what lies from swept up to end and is unmarked is dead.
	isSweeping bool
	swept, end uint64
	liveBytes  uint64
	evacuation evacuation

	stop    atomic.Bool
	stopped chan struct{} // nil while there is no goroutine
	failure error
}

// startCycle reports false if there is no memory for one.
func (h *Heap) startCycle() bool {
	mapSize, cards := h.oldRoom()/64, h.oldRoom()/cardSize
	bitmap, err := vmem.Reserve(vmem.PageUp(mapSize+cards), vmem.PageSize)
	if err != nil {
		return false
	}
	if bitmap.Commit() != nil {
		_ = bitmap.Unmap() // a full collection follows either way
		return false
	}
	h.world.BeforeMarking(false)
	if h.config.Stress == 0 {
		bitmap.Part(0, mapSize&^(vmem.PageSize-1)).PreferHugePages()
	}
	h.cycle = &cycle{bitmap: bitmap, isQueued: unsafe.Slice((*bool)(unsafe.Add(bitmap.Start, mapSize)), cards)}
	h.cycle.marker = h.newMarker(unsafe.Slice((*uint64)(bitmap.Start), mapSize/8), false)
	h.cycle.markRoots()
	return true
}

// endCycle needs the goroutine to stand still.
func (h *Heap) endCycle() {
	if c := h.cycle; c != nil {
		_ = c.bitmap.Unmap() // it can only fail for a wrong address
		h.cycle, h.placed = nil, nil
	}
}

func (h *Heap) isPastRemark() bool { return h.cycle != nil && h.cycle.isSweeping }

// pauseCycle makes the goroutine stand still.
func (h *Heap) pauseCycle() {
	c := h.cycle
	if c == nil || c.stopped == nil {
		return
	}
	c.stop.Store(true)
	<-c.stopped
	c.stop.Store(false)
	c.stopped = nil
}

func (h *Heap) resumeCycle() {
	c := h.cycle
	if c == nil || c.stopped != nil {
		return
	}
	stopped := make(chan struct{})
	c.stopped = stopped
	go func() {
		defer close(stopped)
		defer func() { c.failure = cmp.Or(c.failure, failureOf(recover())) }() // the next pause ends the VM with it
		for !c.stop.Load() && c.step() {
			runtime.Gosched()
		}
	}()
}

// step works for a fraction of a millisecond, and reports whether its phase has more to do.
func (c *cycle) step() bool {
	const objects, cards = 4096, 256
	switch {
	case c.isSweeping:
		return c.stepSweep() || c.remember(4*cards)
	case !c.trace(objects):
	case len(c.promoted) > 0:
		last := len(c.promoted) - 1
		for o := range c.objectsIn(c.promoted[last].start, c.promoted[last].top) {
			c.gray = append(c.gray, o.Ref())
		}
		c.promoted = c.promoted[:last]
	case len(c.modified) > 0:
		batch := c.takeModified(cards)
		for i, card := range batch {
			if ahead := i + cardsAhead; ahead < len(batch) {
				c.prefetchCard(batch[ahead])
			}
			c.rescan(uint64(card))
		}
	default:
		c.isDrained = true
		return c.dropLiveReferences(objects)
	}
	return true
}

func (c *cycle) stepSweep() bool {
	const regions, gaps = 256, 2048
	return c.choose(regions) || c.sweep(gaps)
}

func (c *cycle) finishSweep() {
	for c.stepSweep() {
	}
}

// queue has a card looked at again.
func (c *cycle) queue(card uint32) {
	if queued := &c.isQueued[card-firstOldCard]; !*queued {
		c.modified, *queued = append(c.modified, card), true
	}
}

func (c *cycle) markPlaced() {
	for _, a := range c.placed {
		c.live.add(object.Ref(a.start>>object.RefShift), a.used()>>object.RefShift, false)
		c.promotedBytes += a.used()
	}
	c.promoted, c.placed = append(c.promoted, c.placed...), c.placed[:0]
}

func (c *cycle) queuePlaced() {
	for _, a := range c.placed {
		for card := a.start >> arena.CardShift; card<<arena.CardShift < a.top; card++ {
			c.queue(uint32(card))
		}
	}
	c.placed = c.placed[:0]
}

// takeModified gives up to so many cards, which last until the next is queued.
func (c *cycle) takeModified(count int) (cards []uint32) {
	rest := max(len(c.modified)-count, 0)
	c.modified, cards = c.modified[:rest], c.modified[rest:]
	for _, card := range cards {
		c.isQueued[card-firstOldCard] = false
	}
	return cards
}

// workUntil reports whether the phase ended before the deadline. The zero time never passes.
func (c *cycle) workUntil(deadline time.Time) bool {
	for c.step() {
		if !deadline.IsZero() && kernel.Now().After(deadline) {
			return false
		}
	}
	return true
}

// advanceCycle follows a scavenge. A cycle that must hurry gets to the end of its phase.
func (h *Heap) advanceCycle(hurry bool) Phase {
	c := h.cycle
	if c.failure != nil {
		panic(c.failure)
	}
	deadline := kernel.Now().Add(h.cycleShare() * time.Duration(2+c.remarks) / 2)
	if hurry || c.mustRemark {
		deadline = time.Time{}
	}
	lag := len(c.modified)
	for _, card := range h.dirty {
		c.queue(card.index)
	}
	if c.isSweeping {
		c.queuePlaced()
		return h.advancePastRemark(hurry, lag)
	}
	c.markPlaced()
	if !c.isDrained && !deadline.IsZero() {
		if h.isCycleLate() {
			c.workUntil(deadline)
		}
		return NoPhase
	}
	c.isDrained = false
	c.markRoots()
	if !c.workUntil(deadline) {
		c.remarks++
		return NoPhase
	}
	h.remark()
	if hurry {
		h.advancePastRemark(hurry, 0)
	}
	return Remark
}

// isMarkingBehind reports whether the pauses have had to help, and so should come more often and bring less new work.
func (h *Heap) isMarkingBehind() bool {
	return h.cycle != nil && !h.cycle.isSweeping && (h.cycle.remarks > 0 || h.isCycleLate())
}

// cycleShare is how much of a pause a cycle may take.
func (h *Heap) cycleShare() time.Duration { return cmp.Or(h.config.PauseGoal, shortPause) / 2 }

// remark ends the marking, which has nothing left to trace.
func (h *Heap) remark() {
	c := h.cycle
	h.processReferences(&c.found, c)
	h.world.Sweep(c.isAlive)
	h.unloadClasses()
	h.rehashStrings(func(slot *object.Ref) bool { return c.isAlive(*slot) })
	h.forgetHoles()
	c.isSweeping, c.swept, c.end = true, h.old.start, h.old.top
	c.evacuation = evacuation{examined: h.old.start, read: h.old.start}
}

// advancePastRemark empties some regions, or ends the cycle if its work is done, or must be. The goroutine had so many
// cards left to read when this pause began.
func (h *Heap) advancePastRemark(hurry bool, lag int) Phase {
	c, e := h.cycle, &h.cycle.evacuation
	if hurry {
		c.finishSweep()
	} else if h.config.Stress > 0 { // the steps are not to depend on the goroutine's speed
		c.finishSweep()
		for e.read < c.end && c.remember(1) {
		}
		lag = 0
	}
	goal := h.cycleShare()
	if h.isCycleLate() { // a full collection would take far longer
		goal *= 4
	}
	switch {
	case c.swept < c.end:
		return NoPhase
	case len(e.regions) == 0 || hurry:
	case e.read < c.end || lag > mostWork:
		return NoPhase
	case c.evacuate(goal):
		return Evacuation
	}
	for _, r := range e.regions {
		c.giveUp(r)
	}
	h.endCycle()
	h.resizeOld(c.likelyLive())
	h.allowForPromoted()
	return NoPhase
}

// likelyLive supposes that as much has died of what was taken for live as of the rest.
func (c *cycle) likelyLive() uint64 {
	traced := c.liveBytes - c.promotedBytes
	return traced + uint64(float64(c.promotedBytes)*min(float64(traced)/float64(c.cycleStart+1), 1))
}

// sweep makes some gaps, and reports whether there are more to make.
func (c *cycle) sweep(gaps int) bool {
	live := c.live.upTo(c.end)
	find := func(from uint64, state liveness) uint64 {
		return min(live.next(object.Ref(from>>object.RefShift), state).Offset(), c.end)
	}
	for ; gaps > 0 && c.swept < c.end; gaps-- {
		from := find(c.swept, dead)
		c.liveBytes += from - c.swept
		c.swept = find(from, alive)
		if from == c.swept {
			break
		}
		for from < c.swept {
			end, isInRegion := c.evacuation.cut(from, c.swept)
			c.free(from, end, !isInRegion)
			from = end
		}
	}
	return c.swept < c.end
}

// free makes a gap of what lies between two offsets.
func (h *Heap) free(from, to uint64, reusable bool) {
	if h.config.Stress > 0 {
		h.poison(area{start: from, top: to})
	}
	h.recordObject(from, to-from)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.addGap(from, to, reusable)
}

// skipDead returns the first offset from at on, and up to end, that is not in a dead object which awaits the sweep.
// Such an object may have lost its class.
func (c *cycle) skipDead(at, start, end uint64) uint64 {
	r := object.Ref(at >> object.RefShift)
	if at < c.swept || at >= c.end || c.live.has(r) {
		return at
	}
	end = min(end, c.end)
	return min(c.live.upTo(end).next(max(r, object.Ref(start>>object.RefShift)), alive).Offset(), end)
}

// rescan marks from the marked objects on a card. The bitmap finds them, since others may be being allocated.
func (c *cycle) rescan(card uint64) {
	from := card << arena.CardShift
	to := from + cardSize
	live, at := c.live.upTo(to), object.Ref(from>>object.RefShift)
	if live.has(at) {
		at = *c.firstObject(card)
	}
	for at = live.next(at, alive); at.Offset() < to; {
		o := at.In(c.base)
		fields, trailing, referent := c.slotsBetween(o, from, to)
		for _, field := range fields {
			c.Slot(o.Slot(field))
		}
		c.Keep(trailing)
		if referent != nil && c.holdsStrongly(&c.found, o) {
			c.Slot(referent)
		}
		at = live.next(at+object.Ref(o.Size()>>object.RefShift), alive)
	}
}

// settle makes the old space fit to be walked. The world must be stopped.
func (h *Heap) settle() {
	h.pauseCycle()
	if h.isPastRemark() {
		h.cycle.finishSweep()
	}
}

// Close ends the heap's own work. No thread may run any more.
func (h *Heap) Close() {
	h.pauseCycle()
	h.endCycle()
}
