package jpeg

import "slices"

func (h *Huffman) total() (n int) {
	for _, count := range h.Counts {
		n += int(count)
	}
	return n
}

// each gives every symbol its code, from the shortest up.
func (h *Huffman) each(visit func(symbol uint8, code uint32, length int)) {
	if h.total() > min(len(h.Symbols), 256) {
		fail("Bogus Huffman table definition")
	}
	symbols, code := h.Symbols, uint32(0)
	for i, count := range h.Counts {
		for range count {
			if code >= 2<<i {
				fail("Bogus Huffman table definition")
			}
			visit(symbols[0], code, i+1)
			symbols, code = symbols[1:], code+1
		}
		code <<= 1
	}
}

func (t *Tables) code(class, number int) *Huffman {
	if number > 3 || len(t.Codes[class][number].Symbols) == 0 {
		fail("Huffman table 0x%02x was not defined", number)
	}
	return &t.Codes[class][number]
}

func (t *Tables) quantizer(number int) *Quantizer {
	if uint(number) > 3 || t.Quantizers[number] == (Quantizer{}) {
		fail("Quantization table 0x%02x was not defined", number)
	}
	return &t.Quantizers[number]
}

// lookahead is how many bits find a code in one step.
const lookahead = 10

// decoding is a code arranged for reading.
type decoding struct {
	short   [1 << lookahead]uint16 // length<<8 | symbol, or 0 for a longer code
	ends    [17]uint32             // by length: the first code that is not in use
	offsets [17]int                // by length: from a code to its place in symbols
	symbols []uint8
}

func (t *decoding) build(h *Huffman, class int) {
	*t = decoding{symbols: h.Symbols}
	at := 0
	h.each(func(symbol uint8, code uint32, length int) {
		if class == dc && symbol > 15 {
			fail("Bogus Huffman table definition")
		}
		t.ends[length], t.offsets[length] = code+1, at-int(code)
		at++
		if spare := lookahead - length; spare >= 0 {
			for i := range uint32(1) << spare {
				t.short[code<<spare|i] = uint16(length)<<8 | uint16(symbol)
			}
		}
	})
}

// encoding is a code arranged for writing, or the counts from which one will be made.
type encoding struct {
	codes  [256]uint32 // code<<8 | length
	counts [257]int64
}

func (t *encoding) build(h *Huffman) {
	t.codes = [256]uint32{}
	h.each(func(symbol uint8, code uint32, length int) { t.codes[symbol] = code<<8 | uint32(length) })
}

// optimal makes the best code of at most 16 bits for the counts, by annex K.2 of the standard.
func (t *encoding) optimal() (h Huffman) {
	const reserved = 256 // takes the code that is all ones
	t.counts[reserved] = 1
	var lengths, tree [257]int
	for i := range tree {
		tree[i] = i
	}
	rarest := func(except int) int {
		best := -1
		for i, count := range t.counts {
			if count > 0 && i != except && (best < 0 || count <= t.counts[best]) {
				best = i
			}
		}
		return best
	}
	for {
		first := rarest(-1)
		second := rarest(first)
		if second < 0 {
			break
		}
		t.counts[first], t.counts[second] = t.counts[first]+t.counts[second], 0
		for i, root := range tree {
			if root == first || root == second {
				tree[i], lengths[i] = first, lengths[i]+1
			}
		}
	}
	var counts [258]int
	for symbol, length := range lengths {
		counts[length]++
		if length > 0 && symbol != reserved {
			h.Symbols = append(h.Symbols, uint8(symbol))
		}
	}
	slices.SortStableFunc(h.Symbols, func(a, b uint8) int { return lengths[a] - lengths[b] })
	// Two codes that are too long give way to their parent, and to a sibling for the longest code that is shorter still.
	longest := slices.Max(lengths[:])
	for ; longest > 16; longest-- {
		for counts[longest] > 0 {
			shorter := longest - 2
			for counts[shorter] == 0 {
				shorter--
			}
			counts[longest], counts[longest-1] = counts[longest]-2, counts[longest-1]+1
			counts[shorter+1], counts[shorter] = counts[shorter+1]+2, counts[shorter]-1
		}
	}
	counts[longest]--
	for i := range h.Counts {
		h.Counts[i] = uint8(counts[i+1])
	}
	return h
}
