package continuation

// Frames are packed as words of 32 bits. About half of those are zeros or references, and a chunk stores neither among
// its words: one bitmap says which words it has, and another which are among its roots.

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const wordSize, bitsPerWord = 4, 32

// bitmap has a bit for each word of some frames.
type bitmap []uint32

func bitmapLength(frameBytes uint32) int { return int(frameBytes/wordSize+bitsPerWord-1) / bitsPerWord }

func (b bitmap) count() (n uint32) {
	for _, word := range b {
		n += uint32(bits.OnesCount32(word))
	}
	return n
}

// all yields the rank and the position of each bit that is set.
func (b bitmap) all(yield func(rank, position int) bool) {
	rank := 0
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(rank, i*bitsPerWord+bits.TrailingZeros32(word)) {
				return
			}
			rank++
		}
	}
}

// outline tells the words of some frames apart. One that is in neither bitmap is zero.
type outline struct{ isStored, isReference bitmap }

// outlineIn lays an outline at the start of some words.
func outlineIn(room []uint32, frameBytes uint32) (_ outline, rest []uint32) {
	n := bitmapLength(frameBytes)
	return outline{room[:n], room[n : 2*n]}, room[2*n:]
}

func wordsAt(start frame.Address, size uint32) []uint32 {
	return unsafe.Slice(frame.At[uint32](start), size/wordSize)
}

// trace fills in the outline of frames that have references at some slots.
func (o outline) trace(start frame.Address, size uint32, slots []frame.Address) {
	words := wordsAt(start, size)
	for i := range o.isStored {
		var nonzero uint32
		for bit, word := range words[i*bitsPerWord : min((i+1)*bitsPerWord, len(words))] {
			nonzero |= (word | -word) >> 31 << (bit % bitsPerWord) // with no branch to mispredict
		}
		o.isStored[i], o.isReference[i] = nonzero, 0
	}
	for _, slot := range slots {
		position := uint32(slot-start) / wordSize
		i, bit := position/bitsPerWord, uint32(1)<<(position%bitsPerWord)
		o.isReference[i] |= o.isStored[i] & bit
		o.isStored[i] &^= bit
	}
}

// restoreReferences puts the chunk's references into frames that were unpacked at an address.
func (c chunk) restoreReferences(start frame.Address) {
	h := c.header()
	o, _, _ := h.parts()
	words, references := wordsAt(start, h.size), c.rootSlots()[firstLock+h.locks:]
	for rank, position := range o.isReference.all {
		words[position] = uint32(references[rank])
	}
}

// pack fills a chunk that has room with frames that have an outline, and appends their references to its roots.
func (c chunk) pack(start frame.Address, traced outline, roots []object.Ref) []object.Ref {
	o, stored, _ := c.header().parts()
	copy(o.isStored, traced.isStored)
	copy(o.isReference, traced.isReference)
	words := wordsAt(start, c.header().size)
	for rank, position := range o.isStored.all {
		stored[rank] = words[position]
	}
	for _, position := range o.isReference.all {
		roots = append(roots, object.Ref(words[position]))
	}
	return roots
}

// unpack puts the frames just below an address, and mends them. Their references are null.
func (c chunk) unpack(end frame.Address) frame.Anchor {
	h, base := c.header(), arena.BaseOf(c.Class())
	o, stored, _ := h.parts()
	words := wordsAt(end.Plus(-int(h.size)), h.size)
	clear(words)
	for rank, position := range o.isStored.all {
		words[position] = stored[rank]
	}
	return frame.MoveRun(base, h.anchor, end-h.end, frame.Address(base.Pointer)-h.base)
}
