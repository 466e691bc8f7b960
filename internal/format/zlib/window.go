package zlib

// The window holds up to twice the farthest distance, and slides down by half when it is nearly full.
//
//	| history ...  | the open block | ahead | free |
//	0          blockStart           at
//
// Each position is on a chain with the earlier ones whose next three bytes have the same hash. Position 0 ends a chain.

import (
	"encoding/binary"
	"math/bits"
)

const (
	shortestMatch = 3
	longestMatch  = 258
	noMatch       = shortestMatch - 1

	// wantedAhead is enough for the longest match, and for the hash behind it.
	wantedAhead = longestMatch + shortestMatch + 1
	farthest    = windowSize - wantedAhead
	hashSize    = 1 << 15
)

type window struct {
	at, ahead  int
	blockStart int // negative once the block's first bytes have slid out
	unchained  int // how many positions before at wait for the bytes that their hashes need
	// missedSlides counts the slides at level 0, which leaves the chains alone.
	missedSlides int

	newest [hashSize]uint16
	older  [windowSize]uint16
	bytes  [2*windowSize + wantedAhead + 8]byte // comparisons run past the input
}

// reset forgets all input.
func (w *window) reset() {
	w.at, w.ahead, w.blockStart, w.unchained, w.missedSlides = 0, 0, 0, 0, 0
	clear(w.newest[:])
}

// chain puts a position on its chain, and returns the one before it there.
func (w *window) chain(position int) int {
	p := w.bytes[uint16(position):]
	head := &w.newest[(int(p[0])<<10^int(p[1])<<5^int(p[2]))%hashSize]
	before := *head
	w.older[uint(position)%windowSize], *head = before, uint16(position)
	return int(before)
}

// slide drops the lower half of the bytes.
func (w *window) slide() {
	copy(w.bytes[:], w.bytes[windowSize:w.at+w.ahead])
	w.at -= windowSize
	w.blockStart -= windowSize
	w.unchained = min(w.unchained, w.at)
}

func (w *window) slideChains() {
	for _, links := range [...][]uint16{w.newest[:], w.older[:]} {
		for i, position := range links {
			links[i] = max(position, windowSize) - windowSize
		}
	}
}

// catchUp makes the chains fit the bytes again after level 0.
func (w *window) catchUp() {
	if w.missedSlides == 1 {
		w.slideChains()
	} else if w.missedSlides > 1 {
		clear(w.newest[:])
	}
	w.missedSlides = 0
}

// fill takes input until enough is ahead, and returns the rest.
func (w *window) fill(in []byte) []byte {
	for {
		if w.at >= windowSize+farthest {
			w.slide()
			w.slideChains()
		}
		if len(in) == 0 {
			return in
		}
		n := copy(w.bytes[w.at+w.ahead:2*windowSize], in)
		in, w.ahead = in[n:], w.ahead+n
		for ; w.unchained > 0 && w.unchained+w.ahead >= shortestMatch; w.unchained-- {
			w.chain(w.at - w.unchained)
		}
		if w.ahead >= wantedAhead || len(in) == 0 {
			return in
		}
	}
}

// prime makes a dictionary the history.
func (w *window) prime(dictionary []byte) {
	for dictionary = w.fill(dictionary); w.ahead >= shortestMatch; dictionary = w.fill(dictionary) {
		for ; w.ahead >= shortestMatch; w.at, w.ahead = w.at+1, w.ahead-1 {
			w.chain(w.at)
		}
	}
	w.at += w.ahead
	w.blockStart, w.unchained, w.ahead = w.at, w.ahead, 0
}

// candidate chains the present position, and returns the newest one that may match it, or 0.
func (w *window) candidate() int {
	if w.ahead < shortestMatch {
		return 0
	}
	position := w.chain(w.at)
	if w.at-position > farthest {
		return 0
	}
	return position
}

// search follows a chain for a match that is longer than best. Its distance is 0 if there is none.
func (w *window) search(candidate, best int, e *effort) (length, distance int) {
	tries, enough := e.tries, min(e.enough, w.ahead)
	if best >= e.good {
		tries /= 4
	}
	oldest := max(w.at-farthest, 0)
	start, end := w.pair(w.at), w.pair(w.at+best-1)
	for ; tries > 0; tries-- {
		if w.pair(candidate+best-1) == end && w.pair(candidate) == start {
			if n := w.commonLength(candidate); n > best {
				best, distance = n, w.at-candidate
				if n >= enough {
					break
				}
				end = w.pair(w.at + best - 1)
			}
		}
		candidate = int(w.older[uint(candidate)%windowSize])
		if candidate <= oldest {
			break
		}
	}
	return min(best, w.ahead), distance
}

// pair reads two bytes. A search ends before it would need any beyond the window.
func (w *window) pair(position int) uint16 {
	return binary.LittleEndian.Uint16(w.bytes[uint16(position):])
}

// commonLength measures a match whose first two bytes are known to agree.
func (w *window) commonLength(candidate int) int {
	here, there := (*[longestMatch]byte)(w.bytes[uint16(w.at):]), (*[longestMatch]byte)(w.bytes[uint16(candidate):])
	for n := 2; n <= longestMatch-8; n += 8 {
		if differing := binary.LittleEndian.Uint64(here[n:]) ^ binary.LittleEndian.Uint64(there[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	return longestMatch
}
