package heap

import (
	"runtime"
	"sync/atomic"
)

const copyBufferSize = 16 << 10

// copyBuffer is the part of a space that one scavenger copies into.
type copyBuffer struct {
	area
	space *area
	limit uint64 // of the space
}

// refill finds room for an object, or returns zero if the space is full. A scavenger that works alone leaves no gap,
// and otherwise the gaps are at most a sixteenth of the space, and a buffer for each.
func (s *scavenger) refill(b *copyBuffer, size uint64) uint64 {
	if b.top+size <= b.end {
		b.top += size
		return b.top - size
	}
	if s.racing && s.config.Stress > 0 {
		runtime.Gosched() // makes races likely, even on one processor
	}
	apart, extra := s.racing && size > copyBufferSize/16, uint64(0)
	if !apart {
		s.retire(b)
		extra = copyBufferSize
	}
	var at, end uint64
	if s.crew.usesHoles && b == &s.promotion {
		at, end = s.takeHole(size, extra)
	}
	if at == 0 {
		at, end = b.grow(size, extra)
	}
	if apart {
		s.notePlaced(b, at, end)
	} else if at != 0 {
		b.area = area{at, at + size, end}
	}
	if s.leading {
		s.considerHelp(end - at)
	}
	return at
}

// notePlaced lists the promoted objects, with no gap among them, for a cycle that is running.
func (s *scavenger) notePlaced(b *copyBuffer, from, to uint64) {
	if b == &s.promotion && s.cycle != nil && from < to {
		s.placed = append(s.placed, area{start: from, top: to})
	}
}

// grow takes size bytes from the top of the space, and up to extra more. It returns zeros if the space is full.
func (b *copyBuffer) grow(size, extra uint64) (at, end uint64) {
	for {
		at = atomic.LoadUint64(&b.space.top)
		if at+size > b.limit {
			return 0, 0
		}
		end = min(at+size+extra, b.limit)
		if atomic.CompareAndSwapUint64(&b.space.top, at, end) {
			return at, end
		}
	}
}

// undo takes back the latest copy.
func (s *scavenger) undo(b *copyBuffer, at, size uint64) {
	if b.top == at+size && b.start <= at {
		b.top = at
		return
	}
	if last := len(s.placed) - 1; last >= 0 && s.placed[last].start == at {
		s.placed = s.placed[:last]
	}
	s.giveBack(b.space, at, at+size)
}

func (s *scavenger) retire(b *copyBuffer) {
	if b.top < b.end {
		s.giveBack(b.space, b.top, b.end)
	}
	s.notePlaced(b, b.start, b.top)
	b.area = area{}
}

func (s *scavenger) retireBuffers() {
	s.retire(&s.survivors)
	s.retire(&s.promotion)
}

// giveBack shrinks a space, or else leaves a gap in it. Only a race leaves a gap, or spoils the zeros above the top.
func (s *scavenger) giveBack(space *area, from, to uint64) {
	if s.racing {
		clear(s.base.Bytes(from, to-from))
	}
	if !atomic.CompareAndSwapUint64(&space.top, to, from) && space == &s.old {
		s.recordObject(from, to-from)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.addGap(from, to, s.crew.usesHoles)
	}
}
