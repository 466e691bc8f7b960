package heap

import (
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// liveMap has a bit for each word of the old space.
type liveMap []uint64

func (m liveMap) has(r object.Ref) bool {
	word := r - object.FirstOld
	return atomic.LoadUint64(&m[word/64])>>(word%64)&1 != 0
}

// add sets the bits of some words. With racing, others may set those of their neighbours.
func (m liveMap) add(r object.Ref, words uint64, racing bool) {
	for at := uint64(r - object.FirstOld); words > 0; {
		n := min(words, 64-at%64)
		if ones := ^uint64(0) >> (64 - n) << (at % 64); racing {
			atomic.OrUint64(&m[at/64], ones)
		} else {
			m[at/64] |= ones
		}
		at, words = at+n, words-n
	}
}

// liveness is the state of a word, as the mask that turns its bit into a one.
type liveness uint64

const alive, dead liveness = 0, 1<<64 - 1

// next returns the first word in a state at or after r, or else the end of the map.
func (m liveMap) next(r object.Ref, state liveness) object.Ref {
	for at := uint64(r - object.FirstOld); at/64 < uint64(len(m)); at = (at/64 + 1) * 64 {
		if rest := (m[at/64] ^ uint64(state)) >> (at % 64); rest != 0 {
			return object.FirstOld + object.Ref(at) + object.Ref(bits.TrailingZeros64(rest))
		}
	}
	return object.FirstOld + object.Ref(64*len(m))
}

// runs yields the start and the end of each run of live words between two bounds.
func (m liveMap) runs(from, to object.Ref) iter.Seq2[object.Ref, object.Ref] {
	return func(yield func(start, end object.Ref) bool) {
		for m := m.upTo(to.Offset()); ; {
			start := m.next(from, alive)
			if from = min(m.next(start, dead), to); start >= to || !yield(start, from) {
				return
			}
		}
	}
}

// upTo is the part of the map that covers the old space below an offset.
func (m liveMap) upTo(end uint64) liveMap {
	return m[:(end-arena.OldStart+64<<object.RefShift-1)>>object.RefShift/64]
}
