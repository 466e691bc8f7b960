package jpeg

import "math/bits"

// bitWriter writes the symbols of a scan, or only counts them.
type bitWriter struct {
	out        []byte
	bits       uint64 // from the bottom
	count      int
	isCounting bool
	encodings  [2][2]encoding
	refining   []byte // bits that wait for the next symbol, those of an empty run first
}

func (w *bitWriter) put(value uint32, n int) {
	if w.isCounting {
		return
	}
	w.bits, w.count = w.bits<<(n&63)|uint64(value)&(1<<(n&63)-1), w.count+n
	for w.count >= 8 {
		w.count -= 8
		b := byte(w.bits >> (w.count & 63))
		w.out = append(w.out, b)
		if b == 0xff {
			w.out = append(w.out, 0)
		}
	}
}

// symbol writes a symbol, and then n bits of a value.
func (w *bitWriter) symbol(t *encoding, symbol int, value uint32, n int) {
	code := t.codes[uint8(symbol)]
	switch {
	case w.isCounting:
		t.counts[uint8(symbol)]++
	case code == 0:
		fail("Missing Huffman code table entry")
	default:
		w.put(code>>8<<(n&31)|value&(1<<(n&31)-1), int(code&255)+n)
	}
}

// number writes a run of zeros and the value after it.
func (w *bitWriter) number(t *encoding, zeros int, v int32) {
	sign := v >> 31
	n := bits.Len32(uint32(v ^ sign - sign))
	w.symbol(t, zeros<<4|n, uint32(v+sign), n)
}

func (w *bitWriter) putRefining(n int) {
	for _, bit := range w.refining[:n] {
		w.put(uint32(bit), 1)
	}
	w.refining = w.refining[:copy(w.refining, w.refining[n:])]
}

func (e *Encoder) encodeRows(from, to int) {
	const worthWriting = 1 << 13
	p := &e.pass
	for y := from; y < to; y++ {
		must(e.sink.Pause())
		for x := range p.across {
			if p.isRestart() {
				e.endScan()
				if !e.isCounting {
					e.marker(byte(rst0 + p.restarts&7))
				}
				p.restarts++
				p.forget()
			}
			for _, s := range p.slots {
				e.encodeBlock(s.plane, s.blockAt(x*s.h+s.x, y*s.v+s.y))
			}
		}
		if len(e.out) >= worthWriting {
			e.flush()
		}
	}
}

func (e *Encoder) endScan() {
	e.endEmptyRun(&e.encodings[ac][e.pass.slots[0].codes[ac]], len(e.refining))
	e.put(0x7f, -e.count&7)
}

// endEmptyRun writes the run of empty blocks, if there is one, with its refining bits.
func (e *Encoder) endEmptyRun(t *encoding, refining int) {
	if run := e.pass.emptyRun; run > 0 {
		n := bits.Len(uint(run)) - 1
		e.symbol(t, n<<4, uint32(run), n)
		e.putRefining(refining)
		e.pass.emptyRun = 0
	}
}

func (e *Encoder) encodeBlock(p *plane, b *Block) {
	s := &e.pass
	if v := int32(b[0]) >> s.Low; s.First == 0 && s.High == 0 {
		e.number(&e.encodings[dc][p.codes[dc]], 0, v-p.lastDC)
		p.lastDC = v
	} else if s.First == 0 {
		e.put(uint32(v), 1)
	}
	if s.Last == 0 {
		return
	}
	t, isEnded := &e.encodings[ac][p.codes[ac]], false
	if s.High == 0 {
		isEnded = e.encodeBand(t, b)
	} else {
		isEnded = e.refineBand(t, b)
	}
	if isEnded {
		return
	}
	const longestRun, mostRefining = 1<<15 - 1, 937
	s.emptyRun++
	if !e.Progressive || s.emptyRun == longestRun || len(e.refining) > mostRefining {
		e.endEmptyRun(t, len(e.refining))
	}
}

// encodeBand tells whether it wrote the band's last coefficient. If not, the block starts or joins an empty run.
func (e *Encoder) encodeBand(t *encoding, b *Block) bool {
	const sixteenZeros = 0xf0
	s, zeros := &e.pass, 0
	for _, coefficient := range b[max(s.First, 1) : s.Last+1] {
		v := int32(coefficient)
		if s.Low > 0 {
			v /= 1 << s.Low
		}
		if v == 0 {
			zeros++
			continue
		}
		if s.emptyRun > 0 {
			e.endEmptyRun(t, 0)
		}
		for ; zeros > 15; zeros -= 16 {
			e.symbol(t, sixteenZeros, 0, 0)
		}
		e.number(t, zeros, v)
		zeros = 0
	}
	return zeros == 0
}

func (e *Encoder) refineBand(t *encoding, b *Block) bool {
	s, zeros, ofRun := &e.pass, 0, len(e.refining)
	size := func(k int) int16 { return max(b[k], -b[k]) >> s.Low }
	lastFresh := s.Last
	for lastFresh >= s.First && size(lastFresh) != 1 {
		lastFresh--
	}
	write := func(zeros int, sign int32) {
		e.endEmptyRun(t, ofRun)
		e.number(t, zeros, sign)
		e.putRefining(len(e.refining))
		ofRun = 0
	}
	for k := s.First; k <= s.Last; k++ {
		if size(k) == 0 {
			zeros++
			continue
		}
		for ; zeros > 15 && k <= lastFresh; zeros -= 16 {
			write(15, 0)
		}
		if size(k) > 1 {
			e.refining = append(e.refining, byte(size(k)&1))
			continue
		}
		write(zeros, int32(b[k])>>31|1)
		zeros = 0
	}
	return lastFresh == s.Last
}
