package zlib

// A decoding table is indexed by the next bits of the input, lowest first. A code shorter than the index fills every
// slot that starts with it. Longer codes that share their first bits get a subtable, behind the root, just large
// enough for the longest of them.

import "math/bits"

// An entry is one slot of a table:
//
//	31       16 15   12 11         8 7           0
//	|  value   | flags | extra bits | code length |
//
// The value is a literal, or the base of a length or distance. For a link it is where the subtable starts, and the
// extra bits are its index width.
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isLink
	isEnd
	isInvalid
)

func (e entry) length() uint { return uint(e & 63) }
func (e entry) extra() uint  { return uint(e >> 8 & 15) }
func (e entry) value() int   { return int(e >> 16) }

const (
	maxCodeLength = 15
	endOfBlock    = 256

	maxLiteralCodes  = 286
	maxDistanceCodes = 30
	lengthCodes      = 19

	literalRoot  = 10
	distanceRoot = 8
	lengthRoot   = 7

	// The worst complete codes need 1334 and 402 slots. Powers of two let a mask replace the bounds check.
	literalSlots  = 2048
	distanceSlots = 512
)

func literalEntry(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < endOfBlock:
		return entry(symbol)<<16 | isLiteral
	case symbol == endOfBlock:
		return isEnd
	case symbol >= maxLiteralCodes:
		return isInvalid
	case symbol == maxLiteralCodes-1:
		return 258 << 16
	case n < 4:
		return entry(3+n) << 16
	default:
		extra := n/4 - 1
		return entry(3+(4+n%4)<<extra)<<16 | entry(extra)<<8
	}
}

func distanceEntry(symbol int) entry {
	switch {
	case symbol >= maxDistanceCodes:
		return isInvalid
	case symbol < 2:
		return entry(1+symbol) << 16
	}
	extra := symbol/2 - 1
	return entry(1+(2+symbol%2)<<extra)<<16 | entry(extra)<<8
}

// buildTable fills a table for the canonical code with the given lengths, and reports whether they form one.
// A code must use up all bit patterns, unless it is empty or, with loneCode, is a single one-bit code.
func buildTable(table []entry, root uint, lengths []uint8, meaning func(symbol int) entry, loneCode bool) bool {
	var count [maxCodeLength + 1]int
	for _, n := range lengths {
		count[n&maxCodeLength]++
	}
	var start [maxCodeLength + 2]int
	unused := 1
	for n := 1; n <= maxCodeLength; n++ {
		if unused = 2*unused - count[n]; unused < 0 {
			return false
		}
		start[n+1] = start[n] + count[n]
	}
	total := start[maxCodeLength+1]
	if unused > 0 {
		if total > 0 && (!loneCode || total > count[1]) {
			return false
		}
		for i := range 1 << root {
			table[i] = isInvalid | 1
		}
	}
	var sorted [288]uint16
	for symbol, n := range lengths {
		if n != 0 {
			sorted[start[n]] = uint16(symbol)
			start[n]++
		}
	}

	var code uint16 // left-aligned
	var sub []entry
	prefix, free := -1, 1<<root
	for _, symbol := range sorted[:total] {
		n := uint(lengths[symbol])
		index := int(bits.Reverse16(code))
		slots, step := table[:1<<root], 1<<n
		if n > root {
			if first := index & (1<<root - 1); first != prefix {
				width := subtableWidth(&count, n, root)
				table[first] = entry(free)<<16 | isLink | entry(width)<<8
				prefix, sub = first, table[free:free+1<<width]
				free += len(sub)
			}
			slots, index, step = sub, index>>root, step>>root
		}
		for e := meaning(int(symbol)) | entry(n); index < len(slots); index += step {
			slots[index] = e
		}
		count[n]--
		code += 1 << (16 - n)
	}
	return true
}

// subtableWidth finds how deep the codes still to be placed, the first of length n, go before they fill one root slot.
func subtableWidth(count *[maxCodeLength + 1]int, n, root uint) uint {
	for room := 1<<(n-root) - count[n]; room > 0; room = 2*room - count[n] {
		n++
	}
	return n - root
}

// lookup returns the entry for the code at the bottom of held.
func lookup(table []entry, root uint, held uint64) entry {
	e := table[held&(1<<root-1)]
	if e&isLink != 0 {
		e = table[e.value()+int(held>>root&(1<<e.extra()-1))]
	}
	return e
}
