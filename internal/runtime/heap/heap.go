// Package heap allocates Java objects and collects them (rule R5).
//
// The collector is precise, generational and moving.
//
//	young:  | eden ................ | survivor | survivor |      old:  | objects ...... top
//
// Threads allocate by bumping a pointer through buffers cut from eden. When eden is full, a scavenge copies the
// live young objects to the empty survivor space, or to the top of the old space once they are old enough
// (scavenge.go). Cards record where old objects refer to young ones (cards.go). When the old space passes its
// threshold, a full collection empties the young space, marks from the roots (mark.go), and slides the live objects
// down (compact.go). Both stop the world. A large old space is instead marked and swept while the program runs
// (cycle.go), and its most wasteful regions are emptied in steps (evacuate.go). It is compacted at once only when that
// does not free enough.
//
// The old space has room for the whole young space beyond the heap's limit, so a scavenge never fails.
package heap

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The limits of a heap's maximum size.
const (
	MinSize = 2 << 20
	MaxSize = 29 << 30
)

// Config sizes a heap and turns on its self-checks.
type Config struct {
	Initial, Max uint64
	// MaxMetadata, unless it is zero, limits the metadata of all loaders but the boot loader.
	MaxMetadata uint64
	// Workers is the most goroutines that share a pause.
	Workers int
	// Stress makes every Nth allocation collect, and fills freed memory with rubbish.
	Stress uint64
	// Verify checks the whole heap after each collection.
	Verify bool
	// ClearSoft makes every full collection clear soft references.
	ClearSoft bool
	// SoftTimePerMiB is how long each free MiB keeps a soft reference that is not used. Zero means a second.
	SoftTimePerMiB time.Duration
	// PauseGoal is how long a scavenge should take at most. Zero leaves that to the heap.
	PauseGoal time.Duration
}

// Collection describes a finished collection.
type Collection struct {
	Full  bool
	Phase Phase
	// EndsCycle says that a cycle has ended with this collection.
	EndsCycle bool
	// WasRequested is false if an allocation needed the room.
	WasRequested bool
	// Number counts the young collections, or the full ones, from 1.
	Number                  int64
	Before, After           uint64
	PoolsBefore, PoolsAfter [poolCount]Usage
	Start                   time.Time
	Pause                   time.Duration
}

// World is the rest of the VM, as the collector sees it while all threads are stopped.
type World interface {
	// VisitRoots shows v each slot outside the heap and the metadata that refers to an object, exactly once.
	VisitRoots(v Visitor)
	// VisitWeakRoots is VisitRoots for the slots that do not keep their objects alive through a full collection.
	// With youngOnly, it may leave out those that refer to old objects.
	VisitWeakRoots(v Visitor, youngOnly bool)
	// Sweep follows marking, and must drop each weak root whose object is not alive.
	Sweep(alive func(object.Ref) bool)
	// VisitBuffers passes each thread's allocation buffer to visit.
	VisitBuffers(visit func(*Buffer))
	// Unload drops whatever Go keeps about a loader whose metadata is about to be freed.
	Unload(l *object.Loader)
	// BeforeMarking may drop roots. After the last resort comes OutOfMemoryError.
	BeforeMarking(lastResort bool)
	// Collected hears of each collection.
	Collected(Collection)
	// ReferencesPending says that the list of pending references is not empty.
	ReferencesPending()
}

// Visitor is a phase of a collection that looks at roots.
type Visitor interface {
	// Slot may read and change a reference, which may be null.
	Slot(slot *object.Ref)
	// Class keeps a class from being unloaded.
	Class(c *object.Class)
	// Keep keeps the objects of some weak roots alive. Unlike Slot, it may see them many times.
	Keep(weak []object.Ref)
}

// area is a space that is filled from its start. Its bounds are offsets in the range.
type area struct{ start, top, end uint64 }

func (a *area) used() uint64 { return atomic.LoadUint64(&a.top) - a.start }

func (a *area) holds(r object.Ref) bool { return r.Offset()-a.start < a.top-a.start }

// state is the part of a heap that lives in the range.
type state struct {
	eden, from, to area
	old            area // its end is not used
	// threshold is how much the old objects may take before they are collected. While a cycle runs, it is how much
	// they may take before the program waits for that.
	threshold     uint64
	oldTouched    uint64 // the old space is zero from here up
	metadataLimit uint64 // the threshold for a collection that unloads classes
	tenureAge     uint32
	pending       object.Ref // the list of references for the JDK to enqueue
	strings       stringTable
}

// Heap is one VM's Java heap.
type Heap struct {
	*state
	arena   *arena.Arena
	base    arena.Base
	globals *object.Globals
	config  Config
	world   World
	// mappedEnd ends the part of the old space that is a snapshot's file, where discarding a page does not zero it.
	mappedEnd uint64

	mu           sync.Mutex // guards allocation in the old space, cells, the loader list, strings and pending
	youngCells   []*object.Ref
	youngStrings []uint32
	placed       []area // new old objects that a cycle has yet to hear of: promoted ones, and past its remark all

	allocations   atomic.Uint64 // counted under stress only
	stack         []object.Ref  // the collector's work list, kept for its capacity
	dirty         []dirtyCard   // the cards that a scavenge scans, likewise
	holes         holes
	cycle         *cycle // or nil
	cycleStart    uint64 // what the old objects took when it began
	withheld      uint64 // the part of eden beyond its end, until the next collection
	committed     committed
	born, lastEnd time.Time
	totals        Statistics    // statistics points at a copy
	overtime      time.Duration // what scavenges have taken beyond their share since eden grew
	longevity     longevity
	spared        int // the scavenges that have promoted all at once, since the last that did not
	rest          resting
	history       poolHistory
	statistics    atomic.Pointer[Statistics]
}

// Statistics are a heap's totals.
type Statistics struct {
	Young, Full int64
	// Cycles counts the remarks, which are parts of young collections.
	Cycles int64
	// Evacuations counts the young collections that have also emptied regions of the old space.
	Evacuations         int64
	YoungTime, FullTime time.Duration
	LastFull            time.Time
	UnloadedClasses     int64
}

// New lays a heap out in a range, around any objects that a snapshot brought.
func New(a *arena.Arena, config Config, world World) (*Heap, error) {
	if config.Max < MinSize || config.Max > MaxSize {
		return nil, fmt.Errorf("the maximum heap size must be between %d MiB and %d GiB", MinSize>>20, MaxSize>>30)
	}
	config.Max &^= sizeStep - 1
	if config.Max > a.HeapRoom() {
		return nil, fmt.Errorf("cannot reserve address space for a heap of %d MiB (see ulimit -v)", config.Max>>20)
	}
	now := kernel.Now()
	h := &Heap{state: (*state)(a.Base().At(arena.HeapStateStart)), arena: a, base: a.Base(),
		globals: object.GlobalsOf(a.Base()), config: config, world: world, born: now, lastEnd: now, totals: Statistics{LastFull: now}}
	h.publishTotals()
	h.layOut()
	if h.edenSize() == 0 && h.old.used() <= config.Max {
		return nil, errors.New("cannot commit memory for the heap (see ulimit -d)")
	}
	return h, nil
}

// Arena is the range that holds the heap.
func (h *Heap) Arena() *arena.Arena { return h.arena }

// Statistics returns the totals so far.
func (h *Heap) Statistics() Statistics { return *h.statistics.Load() }

func (h *Heap) publishTotals() {
	totals := h.totals
	h.statistics.Store(&totals)
}

// Usage is the size of a part of the heap, in bytes.
type Usage struct{ Used, Committed, Max uint64 }

// Young is the usage of the young space.
func (h *Heap) Young() Usage {
	return Usage{h.eden.used() + h.from.used(), h.edenSize() + h.from.used(), h.largestEden() * 3 / 2}
}

// Old is the usage of the old space.
func (h *Heap) Old() Usage {
	return Usage{h.occupied(), max(h.old.used(), h.threshold), h.config.Max}
}

// Total is the usage of the whole heap.
func (h *Heap) Total() Usage {
	young, old, limit := h.Young(), h.Old(), h.config.Max
	return Usage{min(young.Used+old.Used, limit), min(young.Committed+old.Committed, limit), limit}
}

// Collect runs a full collection, and gives memory back to the system. The world must be stopped.
func (h *Heap) Collect() {
	h.collect(full, 0)
	h.shrinkYoung()
}

// CollectYoung runs a scavenge, unless the old space is overfull. The world must be stopped.
func (h *Heap) CollectYoung() {
	if h.old.used() <= h.oldLimit() {
		h.collect(young, 0)
	}
}

// effort is how hard a collection tries.
type effort int

const (
	young effort = iota
	full
	lastResort // clears soft references too
)

// collect is told of the allocation that waits for it.
func (h *Heap) collect(e effort, wanted uint64) {
	c := Collection{Full: e != young, WasRequested: wanted == 0, Start: kernel.Now(), Before: h.Total().Used, PoolsBefore: h.allUsage()}
	h.notePeaks()
	h.world.VisitBuffers(func(b *Buffer) { b.Top, b.End, b.Limit, b.Step = 0, 0, 0, 0 })
	if e == young {
		hadCycle := h.cycle != nil
		c.Phase = h.collectYoung(c.Start, wanted)
		c.Number, c.EndsCycle = h.totals.Young, hadCycle && h.cycle == nil
	} else {
		h.collectFull(c.Start, e == lastResort)
		c.Number = h.totals.Full
	}
	if h.config.Verify {
		h.verify()
	}
	if h.pending != 0 {
		h.world.ReferencesPending()
	}
	h.setSoftClock()
	h.lastEnd = kernel.Now()
	c.After, c.PoolsAfter, c.Pause = h.Total().Used, h.allUsage(), h.lastEnd.Sub(c.Start)
	if c.Full {
		h.totals.FullTime += c.Pause
	} else {
		h.totals.YoungTime += c.Pause
	}
	h.publishTotals()
	h.noteCollected(c)
	h.noteSwelling(c.WasRequested)
	h.world.Collected(c)
	h.resumeCycle()
}

func (h *Heap) collectYoung(start time.Time, wanted uint64) (phase Phase) {
	h.pauseCycle()
	copied := h.scavenge(false)
	h.resizeEden(kernel.Since(start), start.Sub(h.lastEnd), copied)
	isFull := h.occupied()+wanted > h.threshold
	switch step := h.stressStep(); {
	case h.cycle != nil:
		h.cycle.mustRemark = step == stressRemark
		if phase = h.advanceCycle(isFull); h.isMarkingBehind() {
			h.shortenEden()
		}
	case (isFull && h.usesCycles() || step == stressStart || h.rest.wantsCycle) && h.startCycle():
		phase = ConcurrentStart
		h.allowForCycle(wanted)
	}
	switch phase {
	case Remark:
		h.totals.Cycles++
	case Evacuation:
		h.totals.Evacuations++
	}
	h.totals.Young++
	return phase
}

func (h *Heap) collectFull(start time.Time, isLastResort bool) {
	h.settle()
	h.endCycle()
	h.world.BeforeMarking(isLastResort)
	h.scavenge(true)
	live := h.mark(isLastResort)
	h.world.Sweep(live.has)
	h.unloadClasses()
	h.forgetHoles()
	h.compact(live)
	h.resizeOld(h.old.used())
	h.totals.Full++
	h.totals.LastFull = start
}

// Under stress the collections go round in steps: a cycle, some scavenges that use its holes and empty its regions, and a
// full collection.
const stressStart, stressRemark, stressFull, stressSteps = 5, 9, 15, 16

// stressStep is zero without stress.
func (h *Heap) stressStep() uint64 {
	if h.config.Stress == 0 {
		return 0
	}
	return h.allocations.Load() / h.config.Stress % stressSteps
}
