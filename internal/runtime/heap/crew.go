package heap

// Most scavenges end before another goroutine could start, so each begins alone, with no atomic instruction. As the
// copying goes on, the leader starts helpers one at a time, and never waits for one that has not arrived.
//
// Each scavenger copies into buffers of its own, and claims an object by swapping its header once the copy is made.
// The loser of a race takes its copy back. Dirty cards are claimed in batches. One who runs out of work says so, and
// the next to notice gives up the older half of its list, which leads to the larger part of the graph. The scavenge
// ends when all are out of work (after Flood, Detlefs, Shavit and Zhang, "Parallel Garbage Collection for Shared
// Memory Multiprocessors", 2001).

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	bytesPerHelper = 16 * copyBufferSize // the leader copies so many before it starts each helper
	cardsPerBatch  = 64
)

// crew is what the scavengers of one collection share.
type crew struct {
	heap      *Heap
	tenureAge uint32
	oldTop    uint64 // what lies above was copied by this scavenge, and is on a work list
	// usesHoles says that objects are promoted among the old ones. A card cannot be parsed meanwhile, so all were surveyed.
	usesHoles bool
	hungry    atomic.Bool

	// Only the leader uses these.
	helpers []*scavenger
	filled  uint64

	mu      sync.Mutex
	changed sync.Cond
	cards   []dirtyCard
	spare   []object.Ref
	busy    int // zero is the end
	failure any
}

func (h *Heap) newCrew(promoteAll bool) *crew {
	c := &crew{heap: h, oldTop: h.old.top, cards: h.dirty, busy: 1}
	c.changed.L = &c.mu
	if !promoteAll {
		c.tenureAge = h.tenureAge
	}
	if h.holes.bytes.Load() > 0 {
		c.usesHoles = true
		c.surveyAll()
	}
	return c
}

func (c *crew) surveyAll() {
	const leastShare = 4096
	survey := func(cards []dirtyCard) {
		defer func() {
			if value := recover(); value != nil {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.failure = value
			}
		}()
		for i := range cards {
			c.heap.survey(&cards[i], c.oldTop)
		}
	}
	var helpers sync.WaitGroup
	rest, share := c.cards, max(len(c.cards)/max(c.heap.config.Workers, 1)+1, leastShare)
	for ; len(rest) > share; rest = rest[share:] {
		part := rest[:share]
		helpers.Go(func() { survey(part) })
	}
	survey(rest)
	helpers.Wait()
}

func (c *crew) newScavenger() *scavenger {
	h := c.heap
	return &scavenger{Heap: h, crew: c, tenureAge: c.tenureAge,
		survivors: copyBuffer{space: &h.to, limit: h.to.end}, promotion: copyBuffer{space: &h.old, limit: ^uint64(0)}}
}

// lead traces from the work list and the cards, and then takes over what the helpers found.
func (s *scavenger) lead() {
	c := s.crew
	s.leading = true
	s.trace()
	if c.failure != nil {
		panic(c.failure)
	}
	s.retireBuffers()
	s.leading, s.racing = false, false
	for _, helper := range c.helpers {
		helper.retireBuffers()
		s.again += helper.again
		for shape, references := range helper.found.byShape {
			s.found.byShape[shape] = append(s.found.byShape[shape], references...)
		}
	}
}

func (s *scavenger) considerHelp(taken uint64) {
	c := s.crew
	c.filled += taken
	if len(c.helpers)+1 >= s.config.Workers || c.filled < bytesPerHelper*uint64(len(c.helpers)+1) && s.config.Stress == 0 {
		return
	}
	helper := c.newScavenger()
	s.racing, helper.racing = true, true
	c.helpers = append(c.helpers, helper)
	go func() {
		if c.join() {
			helper.trace()
		}
	}()
}

func (c *crew) join() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy == 0 {
		return false
	}
	c.busy++
	return true
}

// trace returns when the whole crew is out of work. A panic is kept for the leader, whose thread can end the VM.
func (s *scavenger) trace() {
	defer func() {
		if value := recover(); value != nil {
			for failure := fmt.Errorf("%v\n%s", value, debug.Stack()); ; s.work = nil {
				if _, more := s.awaitWork(failure); !more {
					return
				}
			}
		}
	}()
	for cards, more := []dirtyCard(nil), true; more; cards, more = s.awaitWork(nil) {
		for i := range cards {
			s.scanCard(&cards[i])
		}
		s.drain()
	}
}

// awaitWork returns some cards or fills the work list, unless the scavenge is over.
func (s *scavenger) awaitWork(failure error) (cards []dirtyCard, more bool) {
	c := s.crew
	c.mu.Lock()
	defer c.mu.Unlock()
	if failure != nil {
		c.failure = failure
	}
	for c.busy--; len(c.cards)+len(c.spare) == 0; c.changed.Wait() {
		if c.busy == 0 {
			c.changed.Broadcast()
			return nil, false
		}
		c.hungry.Store(true)
	}
	c.busy++
	s.work, c.spare = append(s.work, c.spare...), c.spare[:0]
	n := min(len(c.cards), cardsPerBatch)
	cards, c.cards = c.cards[:n], c.cards[n:]
	return cards, true
}

func (s *scavenger) share() {
	c, half := s.crew, (len(s.work)+1)/2
	c.mu.Lock()
	c.hungry.Store(false)
	c.spare = append(c.spare, s.work[:half]...)
	c.mu.Unlock()
	s.work = slices.Delete(s.work, 0, half)
	c.changed.Broadcast()
}
