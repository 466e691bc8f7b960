package zlib

// Level 0 makes its blocks as large as the caller's buffers allow, so its output depends on their sizes. Input goes
// straight to the output where that gives a block worth having, and otherwise waits in the window. The window also keeps
// the history, for a later change of level.

const (
	largestStored = 1<<16 - 1
	worthStoring  = windowSize
	// zlib's own buffer, from which the size of a block that has waited follows.
	stagingSize = 1 << 16
)

// store is compress at level 0.
func (d *Deflater) store(flush Flush) (done bool) {
	w, input := &d.window, d.in
	d.storeDirectly(flush)
	w.remember(input[:len(input)-len(d.in)])
	if d.stage == afterBlocks {
		return true
	}
	if flush != NoFlush && flush != Finish && len(d.in) == 0 && w.at == w.blockStart {
		return true
	}
	if len(d.in) > 2*windowSize-w.at && w.blockStart >= windowSize {
		w.slide()
		w.missedSlides++
	}
	d.in = d.in[w.keep(d.in):]

	waiting, largest := w.at-w.blockStart, min(stagingSize-d.block.storedHeaderSize(), largestStored)
	isOwed := flush != NoFlush && len(d.in) == 0 && (waiting > 0 || flush == Finish)
	if waiting >= worthStoring || isOwed {
		n := min(waiting, largest)
		if flush == Finish && len(d.in) == 0 && n == waiting {
			d.stage = afterBlocks
		}
		d.block.writeStored(w.bytes[w.blockStart:][:n], d.stage == afterBlocks)
		w.blockStart += n
		d.drain()
	}
	return false
}

func (d *Deflater) storeDirectly(flush Flush) {
	for w := &d.window; d.stage != afterBlocks; {
		room, waiting := len(d.out)-d.block.storedHeaderSize(), w.bytes[w.blockStart:w.at]
		all := len(waiting) + len(d.in)
		n := min(all, room, largestStored)
		isOwed := n == all && (flush == Finish || flush != NoFlush && n > 0)
		if n < worthStoring && !isOwed {
			return
		}
		if flush == Finish && n == all {
			d.stage = afterBlocks
		}
		d.block.writeStoredHeader(n, d.stage == afterBlocks)
		d.drain()
		old := copy(d.out[:n], waiting)
		w.blockStart += old
		d.in = d.in[copy(d.out[old:n], d.in):]
		d.out = d.out[n:]
	}
}

// remember adds input that has been written to the history.
func (w *window) remember(written []byte) {
	switch {
	case len(written) == 0:
		return
	case len(written) >= windowSize:
		w.at, w.unchained, w.missedSlides = 0, 0, 2
		written = written[len(written)-windowSize:]
	case len(written) >= 2*windowSize-w.at:
		w.slide()
		w.missedSlides++
	}
	w.keep(written)
	w.blockStart = w.at
}

// keep adds as many bytes as fit, without chaining them.
func (w *window) keep(p []byte) int {
	n := copy(w.bytes[w.at:2*windowSize], p)
	w.at, w.unchained = w.at+n, min(w.unchained+n, windowSize)
	return n
}
