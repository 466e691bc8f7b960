package zlib

import (
	"encoding/binary"
	"math/bits"
)

// The kinds of block (RFC 1951, 3.2.3).
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

const (
	blockSymbols   = 1<<14 - 1
	firstLength    = endOfBlock + 1
	longestCode    = 15
	longestRunCode = 7
)

// symbol is a literal, or a match's length less shortestMatch with its distance.
type symbol struct {
	value    uint8
	distance uint16 // 0 for a literal
}

// block gathers the symbols of the open block, and holds the output until the caller has room for it.
type block struct {
	bitWriter
	count          int
	literalCounts  [maxLiteralCodes]uint16
	distanceCounts [maxDistanceCodes]uint16
	symbols        [blockSymbols + 1]symbol

	literals, distances, runCode code
	runs                         []run
}

func (b *block) reset() {
	b.bitWriter = bitWriter{output: b.output[:0]}
	b.open()
}

func (b *block) open() {
	b.count = 0
	clear(b.literalCounts[:])
	clear(b.distanceCounts[:])
	b.literalCounts[endOfBlock] = 1
}

func (b *block) isFull() bool { return b.count == blockSymbols }

func (b *block) addLiteral(value byte) {
	b.symbols[b.count&blockSymbols] = symbol{value: value}
	b.count++
	b.literalCounts[value]++
}

func (b *block) addMatch(length, distance int) {
	s := symbol{uint8(length - shortestMatch), uint16(distance)}
	b.symbols[b.count&blockSymbols] = s
	b.count++
	b.literalCounts[s.lengthCode()]++
	b.distanceCounts[s.distanceCode()]++
}

// Lengths come four to a code's number of extra bits, and distances two (RFC 1951, 3.2.5).

func (s symbol) lengthCode() int {
	if s.value == longestMatch-shortestMatch {
		return maxLiteralCodes - 1
	}
	extra := max(bits.Len8(s.value)-3, 0)
	return firstLength + 4*extra + int(s.value>>extra)
}

func (s symbol) distanceCode() int {
	extra := max(bits.Len16(s.distance-1)-2, 0)
	return 2*extra + int((s.distance-1)>>extra)
}

func lengthExtra(code int) int {
	if code == maxLiteralCodes-1 {
		return 0
	}
	return max((code-firstLength)/4-1, 0)
}

func distanceExtra(code int) int { return max(code/2-1, 0) }

// write ends the block in its shortest form. plain is its input, or nil if that is no longer at hand.
func (b *block) write(plain []byte, last bool) {
	const storedLengths = 4
	b.literals.build(b.literalCounts[:], longestCode)
	b.distances.build(b.distanceCounts[:], longestCode)
	fixedLiterals, fixedDistances := fixedCodes()
	inBytes := func(bits int) int { return (3 + bits + 7) / 8 }
	dynamic, fixed := inBytes(b.describeCodes()+b.size(&b.literals, &b.distances)), inBytes(b.size(fixedLiterals, fixedDistances))
	switch {
	case plain != nil && len(plain)+storedLengths <= min(dynamic, fixed):
		b.writeStored(plain, last)
	case fixed <= dynamic:
		b.writeKind(fixedBlock, last)
		b.writeSymbols(fixedLiterals, fixedDistances)
	default:
		b.writeKind(dynamicBlock, last)
		b.writeCodes()
		b.writeSymbols(&b.literals, &b.distances)
	}
	if last {
		b.align()
	}
	b.open()
}

// size is how many bits the symbols take in some codes.
func (b *block) size(literals, distances *code) (total int) {
	for i, n := range b.literalCounts {
		total += int(n) * (int(literals.lengths[i]) + lengthExtra(i))
	}
	for i, n := range b.distanceCounts {
		total += int(n) * (int(distances.lengths[i]) + distanceExtra(i))
	}
	return total
}

func (b *block) writeSymbols(literals, distances *code) {
	for _, s := range b.symbols[:b.count] {
		if s.distance == 0 {
			b.writeCode(literals, int(s.value))
			continue
		}
		length, distance := s.lengthCode(), s.distanceCode()
		b.writeCode(literals, length)
		b.writeLow(int(s.value), lengthExtra(length))
		b.writeCode(distances, distance)
		b.writeLow(int(s.distance-1), distanceExtra(distance))
	}
	b.writeCode(literals, endOfBlock)
}

// run is a code length, or a repetition with its extra bits (RFC 1951, 3.2.7).
type run struct{ symbol, extra uint8 }

// describeCodes works out how a dynamic block would give its two codes, and returns how many bits that takes.
func (b *block) describeCodes() int {
	b.runs = appendRuns(appendRuns(b.runs[:0], b.literals.used()), b.distances.used())
	var counts [lengthCodes]uint16
	for _, r := range b.runs {
		counts[r.symbol]++
	}
	b.runCode.build(counts[:], longestRunCode)
	total := 5 + 5 + 4 + 3*b.runLengthsSent()
	for symbol, n := range counts {
		total += int(n) * (int(b.runCode.lengths[symbol]) + int(lengthEntry(symbol).extra()))
	}
	return total
}

func (b *block) runLengthsSent() int {
	n := lengthCodes
	for n > 4 && b.runCode.lengths[lengthCodeOrder[n-1]] == 0 {
		n--
	}
	return n
}

func appendRuns(runs []run, lengths []uint8) []run {
	const shortestRepeat, longestRepeat, shortestLongZeros, longestZeros = 3, 6, 11, 138
	for at := 0; at < len(lengths); {
		length, lead := lengths[at], 0
		if length != 0 && (at == 0 || lengths[at-1] != length) {
			lead = 1 // a repeat needs the length before it
		}
		n, most := 1, lead+longestRepeat
		if length == 0 {
			most = longestZeros
		}
		for n < most && at+n < len(lengths) && lengths[at+n] == length {
			n++
		}
		at += n
		if n-lead < shortestRepeat {
			lead = n
		}
		for range lead {
			runs = append(runs, run{symbol: length})
		}
		switch repeats := n - lead; {
		case repeats == 0:
		case length != 0:
			runs = append(runs, run{repeatPrevious, uint8(repeats - shortestRepeat)})
		case repeats < shortestLongZeros:
			runs = append(runs, run{repeatZero, uint8(repeats - shortestRepeat)})
		default:
			runs = append(runs, run{repeatZeroLong, uint8(repeats - shortestLongZeros)})
		}
	}
	return runs
}

func (b *block) writeCodes() {
	sent := b.runLengthsSent()
	b.writeLow(len(b.literals.used())-firstLength, 5)
	b.writeLow(len(b.distances.used())-1, 5)
	b.writeLow(sent-4, 4)
	for _, symbol := range lengthCodeOrder[:sent] {
		b.writeLow(int(b.runCode.lengths[symbol]), 3)
	}
	for _, r := range b.runs {
		b.writeCode(&b.runCode, int(r.symbol))
		b.writeLow(int(r.extra), int(lengthEntry(int(r.symbol)).extra()))
	}
}

// bitWriter packs bits, lowest first.
type bitWriter struct {
	output []byte
	taken  int
	bits   uint64
	held   int // fewer than 32
}

// writeLow writes the n lowest bits of a value.
func (w *bitWriter) writeLow(value, n int) {
	w.bits |= uint64(value) & (1<<(n&31) - 1) << (w.held & 63)
	w.held += n
	if w.held >= 32 {
		w.output = binary.LittleEndian.AppendUint32(w.output, uint32(w.bits))
		w.bits, w.held = w.bits>>32, w.held-32
	}
}

func (w *bitWriter) writeCode(c *code, symbol int) {
	w.writeLow(int(c.words[symbol]), int(c.lengths[symbol]))
}

func (w *bitWriter) writeKind(kind int, last bool) {
	kind <<= 1
	if last {
		kind |= 1
	}
	w.writeLow(kind, 3)
}

func (w *bitWriter) releaseBytes() {
	for ; w.held >= 8; w.bits, w.held = w.bits>>8, w.held-8 {
		w.output = append(w.output, byte(w.bits))
	}
}

func (w *bitWriter) align() {
	w.writeLow(0, -w.held&7)
	w.releaseBytes()
}

// storedHeaderSize is how many bytes of output writeStoredHeader would make.
func (w *bitWriter) storedHeaderSize() int { return (w.held+3+7)/8 + 4 }

func (w *bitWriter) writeStoredHeader(n int, last bool) {
	w.writeKind(storedBlock, last)
	w.align()
	w.output = binary.LittleEndian.AppendUint32(w.output, uint32(n)|uint32(^n)<<16)
}

func (w *bitWriter) writeStored(p []byte, last bool) {
	w.writeStoredHeader(len(p), last)
	w.output = append(w.output, p...)
}

func (w *bitWriter) hasOutput() bool { return w.taken < len(w.output) }

// take moves whole bytes to p, and counts them.
func (w *bitWriter) take(p []byte) int {
	w.releaseBytes()
	n := copy(p, w.output[w.taken:])
	w.taken += n
	if !w.hasOutput() {
		w.output, w.taken = w.output[:0], 0
	}
	return n
}
