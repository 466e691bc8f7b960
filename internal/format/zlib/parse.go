package zlib

// method is a way to cut the input into literals and matches.
type method uint8

const (
	storing method = iota
	greedy         // takes each match that it finds
	lazy           // takes a match only if the next position has no longer one
)

// effort is what a level does.
type effort struct {
	method method
	good   int // with a match this long in hand, a search makes a quarter of its tries
	// thorough is the longest match whose positions a greedy parse chains, and the shortest that a lazy one takes at once.
	thorough int
	enough   int // a search ends at a match this long
	tries    int
}

// efforts are zlib's, by level.
var efforts = [...]effort{
	{method: storing},
	{greedy, 4, 4, 8, 4}, {greedy, 4, 5, 16, 8}, {greedy, 4, 6, 32, 32},
	{lazy, 4, 4, 16, 16}, {lazy, 8, 16, 32, 32}, {lazy, 8, 16, 128, 128},
	{lazy, 8, 32, 128, 256}, {lazy, 32, 128, 258, 1024}, {lazy, 32, 258, 258, 4096},
}

// parser is what one step of a parse leaves for the next. A length below shortestMatch is no match, but its value
// still steers the next search, also after a change of level, so each step leaves what zlib's would.
type parser struct {
	length, distance int
	previousLength   int
	owesLiteral      bool // the byte before the window's position has not been written
}

// compress parses input into blocks. It reports whether all of it is in finished blocks, as a flush wants, with room
// left in the output.
func (d *Deflater) compress(flush Flush) (done bool) {
	w, e := &d.window, &efforts[d.level]
	if e.method == storing {
		return d.store(flush)
	}
	wanted := wantedAhead
	if d.strategy == HuffmanOnly {
		wanted = 1
	}
	for {
		if w.ahead < wanted {
			d.in = w.fill(d.in)
			if w.ahead < wanted && flush == NoFlush {
				return false
			}
			if w.ahead == 0 {
				return d.endInput(flush)
			}
		}
		var mustPause bool
		switch {
		case d.strategy == HuffmanOnly:
			d.length = 0
			mustPause = d.takeLiteral()
		case e.method == greedy:
			mustPause = d.greedyStep(e)
		default:
			mustPause = d.lazyStep(e)
		}
		if mustPause {
			return false
		}
	}
}

func (d *Deflater) endInput(flush Flush) (done bool) {
	w := &d.window
	if d.owesLiteral {
		d.block.addLiteral(w.bytes[w.at-1])
		d.owesLiteral = false
	}
	w.unchained = min(w.at, shortestMatch-1)
	if d.strategy == HuffmanOnly {
		w.unchained = 0
	}
	if flush == Finish {
		d.stage = afterBlocks
	} else if d.block.count == 0 {
		return true
	}
	return !d.closeBlock()
}

// closeBlock writes the open block, and reports whether the output is full.
func (d *Deflater) closeBlock() (mustPause bool) {
	w := &d.window
	var plain []byte
	if w.blockStart >= 0 {
		plain = w.bytes[w.blockStart:w.at]
	}
	d.block.write(plain, d.stage == afterBlocks)
	w.blockStart = w.at
	d.drain()
	return len(d.out) == 0
}

func (d *Deflater) takeLiteral() (mustPause bool) {
	w := &d.window
	d.block.addLiteral(w.bytes[w.at])
	w.at, w.ahead = w.at+1, w.ahead-1
	return d.block.isFull() && d.closeBlock()
}

func (d *Deflater) greedyStep(e *effort) (mustPause bool) {
	w := &d.window
	if candidate := w.candidate(); candidate != 0 {
		d.length, d.distance = w.search(candidate, d.previousLength, e)
	}
	if d.length < shortestMatch {
		return d.takeLiteral()
	}
	d.block.addMatch(d.length, d.distance)
	w.ahead -= d.length
	if d.length <= e.thorough && w.ahead >= shortestMatch {
		for i := 1; i < d.length; i++ {
			w.chain(w.at + i)
		}
	}
	w.at, d.length = w.at+d.length, 0
	return d.block.isFull() && d.closeBlock()
}

// lazyStep searches at the window's position, and then decides what starts at the one before.
func (d *Deflater) lazyStep(e *effort) (mustPause bool) {
	const longestFiltered, farthestShort = 5, 4096 // a short match from far away costs more than its literals
	w := &d.window
	previousDistance := d.distance
	d.previousLength, d.length = d.length, noMatch
	if candidate := w.candidate(); candidate != 0 && d.previousLength < e.thorough {
		d.length, d.distance = w.search(candidate, d.previousLength, e)
		if d.strategy == Filtered && d.length <= longestFiltered || d.length == shortestMatch && d.distance > farthestShort {
			d.length = noMatch
		}
	}
	if d.previousLength >= shortestMatch && d.length <= d.previousLength {
		d.block.addMatch(d.previousLength, previousDistance)
		end, lastHashed := w.at-1+d.previousLength, w.at+w.ahead-shortestMatch
		for position := w.at + 1; position < end && position <= lastHashed; position++ {
			w.chain(position)
		}
		w.at, w.ahead = end, w.ahead-(end-w.at)
		d.parser = parser{length: noMatch}
		return d.block.isFull() && d.closeBlock()
	}
	if d.owesLiteral {
		d.block.addLiteral(w.bytes[w.at-1])
		if d.block.isFull() {
			d.closeBlock()
		}
		mustPause = len(d.out) == 0
	}
	w.at, w.ahead, d.owesLiteral = w.at+1, w.ahead-1, true
	return mustPause
}
