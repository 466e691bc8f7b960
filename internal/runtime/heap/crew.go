package heap

// Most scavenges end before another goroutine could start, so each begins alone, with no atomic instruction. As the
// copying goes on, the leader starts helpers one at a time (team.go).
//
// Each scavenger copies into buffers of its own, and claims an object by swapping its header once the copy is made.
// The loser of a race takes its copy back.

const bytesPerHelper = 16 * copyBufferSize // the leader copies so many before it starts each helper

// crew is what the scavengers of one collection share.
type crew struct {
	*team
	heap      *Heap
	tenureAge uint32
	oldTop    uint64 // what lies above was copied by this scavenge, and is on a work list
	// usesHoles says that objects are promoted among the old ones. A card cannot be parsed meanwhile, so all were surveyed.
	usesHoles bool

	// Only the leader uses these.
	helpers []*scavenger
	filled  uint64
}

func (h *Heap) newCrew(promoteAll bool) *crew {
	c := &crew{team: newTeam(h.dirty), heap: h, oldTop: h.old.top}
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
	const share = 1024
	inParallel(c.heap.config.Workers, (len(c.cards)+share-1)/share, func(part int) {
		c.heap.surveyEach(c.cards[part*share:min((part+1)*share, len(c.cards))], c.oldTop)
	})
}

func (c *crew) newScavenger() *scavenger {
	h := c.heap
	return &scavenger{Heap: h, crew: c, tenureAge: c.tenureAge,
		survivors: copyBuffer{space: &h.to, limit: h.to.end}, promotion: copyBuffer{space: &h.old, limit: ^uint64(0)}}
}

// lead traces from the work list and the cards, and then takes over what the helpers found.
func (s *scavenger) lead() {
	s.leading = true
	s.crew.lead(&s.work, s.trace)
	s.retireBuffers()
	s.leading, s.racing = false, false
	for _, helper := range s.crew.helpers {
		helper.retireBuffers()
		s.again, s.placed = s.again+helper.again, append(s.placed, helper.placed...)
		s.found.addAll(&helper.found)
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
	c.help(&helper.work, helper.trace)
}

func (s *scavenger) trace(cards []dirtyCard) {
	if !s.crew.usesHoles {
		s.surveyEach(cards, s.crew.oldTop)
	}
	for i := range cards {
		s.scanCard(&cards[i])
	}
	s.drain()
}
