package zlib

// Huffman's algorithm joins the two rarest nodes until one is left. Equal counts leave it a choice, and each choice
// gives other bytes: zlib's is that of a binary heap in which the shallower tree, or else the node being tested, is less.

import (
	"math/bits"
	"sync"
)

const fixedLiteralCodes = 288

// code gives symbols their words, whose bits are in the order of writing.
type code struct {
	lengths [fixedLiteralCodes]uint8
	words   [fixedLiteralCodes]uint16
	end     int // above the last symbol that has a word
}

func (c *code) used() []uint8 { return c.lengths[:c.end] }

// fixedCodes are those of RFC 1951, 3.2.6.
var fixedCodes = sync.OnceValues(func() (literals, distances *code) {
	literals, distances = &code{end: fixedLiteralCodes}, &code{end: maxDistanceCodes}
	fillFixedLengths(literals.used(), distances.used())
	literals.assignWords()
	distances.assignWords()
	return literals, distances
})

// node is a symbol, or above all symbols a pair of nodes.
type node struct {
	weight uint32 // the count, and below it a byte for the tree's height
	number uint16
}

// nodeHeap has its root at 1.
type nodeHeap []node

func (h nodeHeap) sink(at int) {
	sinking := h[at]
	for child := 2 * at; child < len(h); at, child = child, 2*child {
		if child+1 < len(h) && h[child+1].weight <= h[child].weight {
			child++
		}
		if sinking.weight <= h[child].weight {
			break
		}
		h[at] = h[child]
	}
	h[at] = sinking
}

// build makes a code for the symbols that occur, with no word above a length.
func (c *code) build(counts []uint16, longest int) {
	var (
		room    [1 + maxLiteralCodes]node
		parents [2 * maxLiteralCodes]uint16
		joined  [2 * maxLiteralCodes]uint16
	)
	heap := nodeHeap(room[:1])
	c.end = 0
	for symbol, n := range counts {
		if n > 0 {
			heap, c.end = append(heap, node{uint32(n) << 8, uint16(symbol)}), symbol+1
		}
	}
	for len(heap) <= 2 { // a decoder may refuse a code of one word
		filler := 0
		if c.end <= 2 {
			filler, c.end = c.end, c.end+1
		}
		heap = append(heap, node{1 << 8, uint16(filler)})
	}
	for at := (len(heap) - 1) / 2; at > 0; at-- {
		heap.sink(at)
	}

	rarestFirst := joined[:0]
	for pair := uint16(len(counts)); len(heap) > 2; pair++ {
		first := heap[1]
		heap[1], heap = heap[len(heap)-1], heap[:len(heap)-1]
		heap.sink(1)
		second := heap[1]
		rarestFirst = append(rarestFirst, first.number, second.number)
		parents[first.number], parents[second.number] = pair, pair
		height := max(uint8(first.weight), uint8(second.weight)) + 1
		heap[1] = node{first.weight&^0xff + second.weight&^0xff + uint32(height), pair}
		heap.sink(1)
	}
	c.assignLengths(rarestFirst, &parents, longest)
	c.assignWords()
}

// assignLengths gives each symbol its depth in the tree. If some lie too deep, shorter words are split to make room.
func (c *code) assignLengths(rarestFirst []uint16, parents *[2 * maxLiteralCodes]uint16, longest int) {
	var (
		depths  [2 * maxLiteralCodes]uint8
		words   [longestCode + 1]int // by length
		tooDeep int
	)
	clear(c.lengths[:])
	for i := len(rarestFirst) - 1; i >= 0; i-- {
		n := rarestFirst[i]
		depths[n] = depths[parents[n]] + 1
		if int(depths[n]) > longest {
			depths[n]--
			tooDeep++
		}
		if int(n) < c.end {
			c.lengths[n] = depths[n]
			words[depths[n]]++
		}
	}
	if tooDeep == 0 {
		return
	}
	for ; tooDeep > 0; tooDeep -= 2 {
		split := longest - 1
		for words[split] == 0 {
			split--
		}
		words[split]--
		words[split+1] += 2
		words[longest]--
	}
	length := longest
	for _, n := range rarestFirst {
		if int(n) < c.end {
			for words[length] == 0 {
				length--
			}
			c.lengths[n] = uint8(length)
			words[length]--
		}
	}
}

// assignWords numbers the words of each length in order of their symbols (RFC 1951, 3.2.2).
func (c *code) assignWords() {
	var counts, next [longestCode + 1]uint16
	for _, length := range c.used() {
		counts[length]++
	}
	for length := 2; length <= longestCode; length++ {
		next[length] = (next[length-1] + counts[length-1]) << 1
	}
	for symbol, length := range c.used() {
		c.words[symbol] = bits.Reverse16(next[length]) >> (16 - length)
		next[length]++
	}
}
