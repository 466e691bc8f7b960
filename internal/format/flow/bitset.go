package flow

import "math/bits"

type bitset []uint64

func (s bitset) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s bitset) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s bitset) remove(i int)   { s[i/64] &^= 1 << (i % 64) }

func (s bitset) or(t bitset) {
	for i, word := range t {
		s[i] |= word
	}
}

// and reports whether it removed anything.
func (s bitset) and(t bitset) (changed bool) {
	for i, word := range t {
		changed = changed || s[i]&^word != 0
		s[i] &= word
	}
	return changed
}

func (s bitset) each(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
