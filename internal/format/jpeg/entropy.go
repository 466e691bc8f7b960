package jpeg

import "encoding/binary"

// bitReader is the unread bits of a scan. After the scan's data ends, it gives zeros.
type bitReader struct {
	bits    uint64 // from the top
	count   int
	padding int // how many zeros have been added
}

// isStarved tells whether more bits were used than the scan has.
func (r *bitReader) isStarved() bool { return r.padding > r.count }

// ensure makes at least 32 bits ready, which is enough for a code and its value.
func (d *Decoder) ensure() {
	if d.count < 32 {
		d.loadBits()
	}
}

func (d *Decoder) loadBits() {
	if len(d.unread) >= 4 && d.marker == 0 {
		next := binary.BigEndian.Uint32(d.unread)
		if hasFF := (^next-0x01010101)&next&0x80808080 != 0; !hasFF {
			d.bits, d.count, d.unread = d.bits|uint64(next)<<((32-d.count)&63), d.count+32, d.unread[4:]
			return
		}
	}
	for d.count < 32 && d.marker == 0 {
		b := d.byte()
		if b == 0xff {
			d.marker = d.afterPadding()
		}
		if d.marker == 0 {
			d.bits, d.count = d.bits|uint64(b)<<(56-d.count), d.count+8
		}
	}
	if d.count < 32 {
		d.count, d.padding = d.count+32, d.padding+32
	}
}

func (r *bitReader) take(n int) int32 {
	v := r.bits >> 1 >> ((63 - n) & 63)
	r.bits, r.count = r.bits<<(n&63), r.count-n
	return int32(v)
}

// signed reads a value of n bits, in which a leading zero means a negative number.
func (r *bitReader) signed(n int) int32 {
	isNegative := ^int32(int64(r.bits) >> 63)
	return r.take(n) + isNegative&(-1<<(n&31)+1)
}

func (d *Decoder) bit() bool {
	d.ensure()
	return d.take(1) != 0
}

func (d *Decoder) symbol(t *decoding) int {
	d.ensure()
	entry := t.short[d.bits>>(64-lookahead)]
	if entry == 0 {
		entry = d.longCode(t)
	}
	d.take(int(entry >> 8))
	return int(entry & 255)
}

func (d *Decoder) longCode(t *decoding) uint16 {
	for length := lookahead + 1; length <= 16; length++ {
		if code := uint32(d.bits >> (64 - length)); code < t.ends[length] {
			return uint16(length)<<8 | uint16(t.symbols[int(code)+t.offsets[length]])
		}
	}
	d.warn("Corrupt JPEG data: bad Huffman code")
	return 17 << 8
}

func (d *Decoder) readDC(p *plane) int32 {
	p.lastDC += d.signed(d.symbol(&d.decodings[dc][p.codes[dc]]))
	return p.lastDC
}

// readSamples is the whole work on a block of a sequential image with one scan.
func (d *Decoder) readSamples(p *plane, steps *[64]int32, out []byte) {
	first, t, block := d.readDC(p)*steps[0], &d.decodings[ac][p.codes[ac]], &d.block
	var used uint8
	for k := 1; k < 64; k++ {
		d.ensure()
		entry := t.short[d.bits>>(64-lookahead)]
		if entry == 0 {
			entry = d.longCode(t)
		}
		d.take(int(entry >> 8))
		zeros, size := int(entry>>4&15), int(entry&15)
		if size == 0 && zeros != 15 {
			break
		}
		k = min(k+zeros, 63)
		at := zigzag[k&63]
		block.add(at, int64(d.signed(size)*steps[k&63]))
		used |= 1 << (at >> 1 & 3)
	}
	d.finishBlock(first, used, out, p.stride())
}

// finishBlock writes the samples of d.block with a first coefficient, if there is anywhere to write.
func (d *Decoder) finishBlock(first int32, used uint8, out []byte, stride int) {
	switch {
	case out == nil:
		d.block = pairs{}
	case used == 0:
		flat(first, out, stride)
	default:
		d.block.add(0, int64(first))
		d.block.inverse(used|1, out, stride)
	}
}

// readBlock adds a scan's bits to a block.
func (d *Decoder) readBlock(p *plane, b *Block) {
	s := &d.pass
	switch {
	case s.First == 0 && s.High == 0:
		b[0] = int16(d.readDC(p) << s.Low)
	case s.First == 0 && d.bit():
		b[0] |= 1 << s.Low
	}
	switch {
	case s.Last == 0:
	case s.High != 0:
		d.refineBand(&d.decodings[ac][p.codes[ac]], b)
	case s.emptyRun > 0:
		s.emptyRun--
	default:
		d.readBand(&d.decodings[ac][p.codes[ac]], b)
	}
}

func (d *Decoder) readBand(t *decoding, b *Block) {
	s := &d.pass
	for k := max(s.First, 1); k <= s.Last; k++ {
		symbol := d.symbol(t)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros != 15 {
			if d.progressive {
				s.emptyRun = 1<<zeros + int(d.take(zeros)) - 1
			}
			return
		}
		k += zeros
		if size != 0 {
			b[min(k, 63)] = int16(d.signed(size) << s.Low)
		}
	}
}

// refineBand gives one more bit to the coefficients that have any, and a first bit to some that do not.
func (d *Decoder) refineBand(t *decoding, b *Block) {
	s := &d.pass
	one := int16(1) << s.Low
	for k := s.First; k <= s.Last; k++ {
		zeros, fresh := 64, int16(0) // within an empty run, only the refining bits are left
		if s.emptyRun == 0 {
			symbol := d.symbol(t)
			switch run := symbol >> 4; {
			case symbol&15 != 0:
				zeros, fresh = run, int16(d.signed(1))*one
			case run == 15:
				zeros = run
			default:
				s.emptyRun = 1<<run + int(d.take(run))
			}
		}
		for ; k <= s.Last && (b[k] != 0 || zeros > 0); k++ {
			if b[k] == 0 {
				zeros--
			} else if d.bit() && b[k]&one == 0 {
				b[k] += one * (b[k]>>15 | 1)
			}
		}
		if fresh != 0 {
			b[min(k, 63)] = fresh
		}
	}
	s.emptyRun = max(s.emptyRun-1, 0)
}

// startUnit tells whether there is data for the next unit.
func (d *Decoder) startUnit() bool {
	if d.isStarved() {
		d.warn("Corrupt JPEG data: premature end of data segment")
	}
	if d.pass.isRestart() {
		d.restart()
	}
	return !d.isStarved()
}

// restart passes a restart marker. If it finds another one, it guesses whether that is early or late.
func (d *Decoder) restart() {
	wanted := byte(d.pass.restarts & 7)
	d.pass.restarts++
	d.pass.forget()
	d.bitReader = bitReader{padding: max(d.padding-d.count, 0)}
	for {
		marker := d.nextMarker()
		if marker != rst0+wanted {
			d.warn("Corrupt JPEG data: found marker 0x%02x instead of RST%d", marker, wanted)
		}
		isRestart, ahead := rst0 <= marker && marker <= rst7, (marker-wanted)&7
		switch {
		case marker < sof0 || isRestart && ahead >= 6: // look further
			d.marker = 0
		case !isRestart || ahead == 1 || ahead == 2: // leave it for later
			return
		default:
			d.marker, d.padding = 0, 0
			return
		}
	}
}
