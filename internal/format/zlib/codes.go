package zlib

// The steps that set up a block's two codes (RFC 1951, 3.2.6 and 3.2.7).

func (f *Inflater) useFixedCodes() {
	if f.fixedTables {
		return
	}
	const literals, distances = 288, 32
	fillFixedLengths(f.lengths[:literals], f.lengths[literals:][:distances])
	f.fixedTables = f.buildTables(literals, distances)
}

func fillFixedLengths(literals, distances []uint8) {
	fill(literals, 8)
	fill(literals[144:256], 9)
	fill(literals[256:280], 7)
	fill(distances, 5)
}

// lengthCodeOrder is the order in which a block gives the lengths of the code for code lengths.
var lengthCodeOrder = [lengthCodes]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func fill(p []uint8, value uint8) {
	for i := range p {
		p[i] = value
	}
}

func (f *Inflater) buildTables(literals, distances int) bool {
	if !buildTable(f.literals[:], literalRoot, f.lengths[:literals], literalEntry, true) {
		return f.fail(errLiteralSet)
	}
	if !buildTable(f.distances[:], distanceRoot, f.lengths[literals:][:distances], distanceEntry, true) {
		return f.fail(errDistanceSet)
	}
	return true
}

func (f *Inflater) readCodeCounts(b *buffers) bool {
	if !f.need(b, 14) {
		return false
	}
	f.literalCodes, f.distanceCodes, f.lengthCodes = 257+f.take(5), 1+f.take(5), 4+f.take(4)
	if f.literalCodes > maxLiteralCodes || f.distanceCodes > maxDistanceCodes {
		return f.fail(errTooManySymbols)
	}
	clear(f.lengths[:lengthCodes])
	f.fixedTables, f.lengthsRead, f.phase = false, 0, inLengthCode
	return true
}

func (f *Inflater) readLengthCode(b *buffers) bool {
	for ; f.lengthsRead < f.lengthCodes; f.lengthsRead++ {
		if !f.need(b, 3) {
			return false
		}
		f.lengths[lengthCodeOrder[f.lengthsRead]] = uint8(f.take(3))
	}
	if !buildTable(f.distances[:], lengthRoot, f.lengths[:lengthCodes], lengthEntry, false) {
		return f.fail(errCodeLengths)
	}
	f.lengthsRead, f.phase = 0, inCodeLengths
	return true
}

const (
	repeatPrevious = 16 + iota
	repeatZero
	repeatZeroLong
)

func lengthEntry(symbol int) entry {
	e := entry(symbol) << 16
	switch symbol {
	case repeatPrevious:
		e |= 2 << 8
	case repeatZero:
		e |= 3 << 8
	case repeatZeroLong:
		e |= 7 << 8
	}
	return e
}

func (f *Inflater) readCodeLengths(b *buffers) bool {
	for total := f.literalCodes + f.distanceCodes; f.lengthsRead < total; {
		e, ok := f.peek(b, f.distances[:], lengthRoot, 0)
		if !ok {
			return false
		}
		f.take(e.length())
		length, times := uint8(0), 3+f.take(e.extra())
		switch e.value() {
		case repeatPrevious:
			if f.lengthsRead == 0 {
				return f.fail(errRepeat)
			}
			length = f.lengths[f.lengthsRead-1]
		case repeatZero:
		case repeatZeroLong:
			times += 8
		default:
			length, times = uint8(e.value()), 1
		}
		if f.lengthsRead+times > total {
			return f.fail(errRepeat)
		}
		fill(f.lengths[f.lengthsRead:][:times], length)
		f.lengthsRead += times
	}
	if f.lengths[endOfBlock] == 0 {
		return f.fail(errMissingEnd)
	}
	f.phase = inSymbols
	return f.buildTables(f.literalCodes, f.distanceCodes)
}
