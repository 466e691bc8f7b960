package jpeg

import (
	"io"
	"slices"
)

// Sink is where an encoder writes.
type Sink interface {
	Host
	io.Writer
}

// Options describe an image to write.
type Options struct {
	Width, Height int
	Input, Space  Space
	Components    []Component
	Tables
	WithQuantizers, WithCodes bool // the stream has the tables
	Optimize                  bool // the codes are made for the image, and are always in the stream
	Progressive               bool
	Scans                     []Scan // of a progressive image, or nil for the usual ones
	RestartInterval           int
}

// Encoder writes one image.
type Encoder struct {
	sink Sink
	Options
	frame frame

	full        [][]byte // for each component, the rows that make one row of the smallest
	y           int
	divisors    [][64]divisor
	pass        pass
	hasInterval bool // in the stream
	bitWriter
}

// divisor divides by eight times a step, to the nearest.
type divisor struct{ half, reciprocal uint64 }

// NewEncoder writes the first marker. The caller may then write segments of its own, before the first row.
func NewEncoder(sink Sink, o Options) (e *Encoder, err error) {
	defer catch(&err)
	e = &Encoder{sink: sink, Options: o, frame: frame{Width: o.Width, Height: o.Height}}
	e.check()
	for i := range e.frame.planes {
		p := &e.frame.planes[i]
		if (o.Space == YCbCr || o.Space == YCCK) && (i == 1 || i == 2) {
			p.codes = [2]int{1, 1}
		}
		e.Optimize = e.Optimize || o.Progressive || len(o.Codes[dc][p.codes[dc]].Symbols) == 0 || len(o.Codes[ac][p.codes[ac]].Symbols) == 0
		var divisors [64]divisor
		for k, at := range []byte(zigzag) {
			step := 8 * uint64(max(e.quantizer(p.Quantizer)[at], 1))
			divisors[k] = divisor{step / 2, 1<<40/step + 1}
		}
		e.divisors = append(e.divisors, divisors)
		p.samples, p.blocks = make([]byte, 8*p.V*p.stride()), make([]Block, p.across*p.V)
		e.full = append(e.full, make([]byte, e.frame.maxV*e.paddedWidth()))
	}
	if e.Optimize {
		e.frame.holdAll(sink)
	}
	e.marker(soi)
	e.flush()
	return e, nil
}

func (e *Encoder) paddedWidth() int { return 8 * e.frame.maxH * e.frame.across }

func (e *Encoder) check() {
	n := len(e.Components)
	e.frame.lay(e.Components)
	e.frame.checkSampling()
	if wanted := e.Space.Components(); wanted != 0 && wanted != n || n > 4 {
		fail("Bogus JPEG colorspace")
	}
	switch from, to := e.Input, e.Space; {
	case from == to, from == RGB && to == YCbCr, from == CMYK && to == YCCK:
	default:
		fail("Unsupported color conversion request")
	}
	all := []int{0, 1, 2, 3}[:n]
	switch {
	case !e.Progressive:
		e.Scans = []Scan{{Components: all, Last: 63}}
	case len(e.Scans) == 0:
		e.Scans = usualScans(all, e.Space == YCbCr)
	default:
		e.checkScans()
	}
	e.Progressive = e.Scans[0].First != 0 || e.Scans[0].Last != 63
	e.Optimize = e.Optimize || len(e.Scans) > 1
}

func (e *Encoder) checkScans() {
	isSequential := e.Scans[0].First == 0 && e.Scans[0].Last == 63
	for i, s := range e.Scans {
		isValid := len(s.Components) > 0 && s.Components[0] >= 0 && slices.Max(s.Components) < len(e.Components) &&
			slices.IsSorted(s.Components) && len(slices.Compact(slices.Clone(s.Components))) == len(s.Components)
		if !isValid || isSequential && (s.First != 0 || s.Last != 63 || s.High != 0 || s.Low != 0) {
			fail("Invalid scan script at entry %d", i+1)
		}
		if !isSequential {
			s.checkProgressive()
		}
	}
}

// usualScans is the script that most progressive files have. Chroma is small, and is not worth as many scans as luma.
func usualScans(all []int, hasChroma bool) []Scan {
	scans := []Scan{{Components: all, Low: 1}}
	add := func(components []int, first, last, high, low int) {
		for _, c := range components {
			scans = append(scans, Scan{[]int{c}, first, last, high, low})
		}
	}
	fine, coarse := all, []int(nil)
	if hasChroma {
		fine, coarse = all[:1], []int{2, 1}
	}
	add(fine, 1, 5, 0, 2)
	add(coarse, 1, 63, 0, 1)
	add(fine, 6, 63, 0, 2)
	add(fine, 1, 63, 2, 1)
	scans = append(scans, Scan{Components: all, High: 1})
	add(coarse, 1, 63, 1, 0)
	add(fine, 1, 63, 1, 0)
	return scans
}

// WriteRow takes the next row of pixels. With the last, the stream is complete.
func (e *Encoder) WriteRow(pixels []byte) (err error) {
	defer catch(&err)
	f := &e.frame
	if e.y == 0 {
		e.writeFrameHeader()
		if !e.Optimize {
			e.beginScan(e.Scans[0])
		}
	}
	e.convert(pixels)
	e.y++
	isLast := e.y == f.Height
	if e.y%f.maxV == 0 || isLast {
		e.subsample()
	}
	if e.y%(8*f.maxV) == 0 || isLast {
		row := (e.y - 1) / (8 * f.maxV)
		e.transformUnits(row)
		if !e.Optimize {
			e.encodeRows(row*e.pass.down, min((row+1)*e.pass.down, e.pass.rows))
		}
	}
	if isLast {
		e.finish()
	}
	return nil
}

func (e *Encoder) convert(pixels []byte) {
	width, size := e.paddedWidth(), len(e.Components)
	row := func(c int) []byte { return e.full[c][e.y%e.frame.maxV*width:][:e.Width] }
	plain := 0
	switch {
	case e.Input == RGB && e.Space == YCbCr:
		toYCbCr(pixels, size, 0, row(0), row(1), row(2))
		plain = 3
	case e.Input == CMYK && e.Space == YCCK:
		toYCbCr(pixels, size, 255, row(0), row(1), row(2))
		plain = 3
	}
	for c := range size {
		if c >= plain {
			separate(pixels[c:], size, row(c))
		}
		extend(row(c)[:width], e.Width, 1)
	}
}

// extend repeats the last n of the first used bytes to the end.
func extend(data []byte, used, n int) {
	for i := used; i < len(data); i++ {
		data[i] = data[i-n]
	}
}

func (e *Encoder) subsample() {
	f, width := &e.frame, e.paddedWidth()
	group := (e.y - 1) / f.maxV % 8
	for c := range f.planes {
		p := &f.planes[c]
		extend(e.full[c], ((e.y-1)%f.maxV+1)*width, width)
		h, v := f.maxH/p.H, f.maxV/p.V
		for i := range p.V {
			shrink(e.full[c][i*v*width:], width, h, v, p.samples[(group*p.V+i)*p.stride():][:p.stride()])
		}
		if e.y == f.Height {
			extend(p.samples, (group+1)*p.V*p.stride(), p.stride())
		}
	}
}

// blockAt finds a block, whether all are held or only one row of units.
func (p *plane) blockAt(x, y int) *Block {
	if len(p.blocks) == p.across*p.V {
		y %= p.V
	}
	return &p.blocks[y*p.across+x]
}

func (e *Encoder) transformUnits(row int) {
	var coefficients [64]int32
	for c := range e.frame.planes {
		p, divisors := &e.frame.planes[c], &e.divisors[c]
		for i := range p.V {
			for x, y := 0, row*p.V+i; x < p.across; x++ {
				// A block that only pads a unit repeats the one before it, which takes the fewest bits.
				switch b := p.blockAt(x, y); {
				case 8*y >= p.height:
					*b = Block{p.blockAt(x-x%p.H+p.H-1, y-1)[0]}
				case 8*x >= p.width:
					*b = Block{p.blockAt(x-1, y)[0]}
				default:
					forward(p.samples[8*(i*p.stride()+x):], p.stride(), &coefficients)
					quantize(&coefficients, divisors, b)
				}
			}
		}
	}
}

func quantize(coefficients *[64]int32, divisors *[64]divisor, b *Block) {
	for k := range b {
		v := coefficients[zigzag[k]&63]
		sign := v >> 31
		size := int32((uint64(v^sign-sign) + divisors[k].half) * divisors[k].reciprocal >> 40)
		b[k] = int16(size ^ sign - sign)
	}
}

func (e *Encoder) finish() {
	if e.Optimize {
		for _, s := range e.Scans {
			e.pass, e.isCounting, e.encodings = e.frame.newPass(s, e.RestartInterval), true, [2][2]encoding{}
			e.encodeRows(0, e.pass.rows)
			e.endScan()
			e.isCounting = false
			e.beginScan(s)
			e.encodeRows(0, e.pass.rows)
			e.endScan()
		}
	} else {
		e.endScan()
	}
	e.marker(eoi)
	e.flush()
}

func (e *Encoder) flush() {
	_, err := e.sink.Write(e.out)
	must(err)
	e.out = e.out[:0]
}

func (w *bitWriter) marker(marker byte) { w.out = append(w.out, 0xff, marker) }

func (w *bitWriter) segment(marker byte, data ...byte) {
	w.marker(marker)
	w.out = append(append(w.out, byte((len(data)+2)>>8), byte(len(data)+2)), data...)
}

func isWide(q *Quantizer) bool { return slices.Max(q[:]) > 255 }

func (w *bitWriter) writeQuantizer(number int, q *Quantizer) {
	data := []byte{byte(number)}
	for _, at := range []byte(zigzag) {
		if isWide(q) {
			data[0] |= 0x10
			data = append(data, byte(q[at]>>8))
		}
		data = append(data, byte(q[at]))
	}
	w.segment(dqt, data...)
}

func (w *bitWriter) writeCode(class, number int, h *Huffman) {
	w.segment(dht, slices.Concat([]byte{byte(class<<4 | number)}, h.Counts[:], h.Symbols[:min(h.total(), len(h.Symbols))])...)
}

func (e *Encoder) writeFrameHeader() {
	marker, data := byte(sof0), []byte{8, byte(e.Height >> 8), byte(e.Height), byte(e.Width >> 8), byte(e.Width), byte(len(e.Components))}
	var sent [4]bool
	for _, c := range e.Components {
		q := e.quantizer(c.Quantizer)
		if e.WithQuantizers && !sent[c.Quantizer] {
			e.writeQuantizer(c.Quantizer, q)
			sent[c.Quantizer] = true
		}
		if isWide(q) {
			marker = sof1
		}
		data = append(data, c.ID, byte(c.H<<4|c.V), byte(c.Quantizer))
	}
	if e.Progressive {
		marker = sof2
	}
	e.segment(marker, data...)
}

func (e *Encoder) beginScan(s Scan) {
	e.pass = e.frame.newPass(s, e.RestartInterval)
	var built [2][2]bool
	data := []byte{byte(len(s.Components))}
	for _, c := range s.Components {
		p, selectors := &e.frame.planes[c], 0
		for class, isUsed := range [...]bool{dc: s.First == 0 && s.High == 0, ac: s.Last > 0} {
			number := p.codes[class]
			if isUsed {
				selectors |= number << (4 - 4*class)
			}
			if !isUsed || built[class][number] {
				continue
			}
			built[class][number] = true
			if e.Optimize {
				e.Codes[class][number] = e.encodings[class][number].optimal()
			}
			e.encodings[class][number].build(&e.Codes[class][number])
			if e.Optimize || e.WithCodes {
				e.writeCode(class, number, &e.Codes[class][number])
			}
		}
		data = append(data, p.ID, byte(selectors))
	}
	if e.RestartInterval > 0 && !e.hasInterval {
		e.hasInterval = true
		e.segment(dri, byte(e.RestartInterval>>8), byte(e.RestartInterval))
	}
	e.segment(sos, append(data, byte(s.First), byte(s.Last), byte(s.High<<4|s.Low))...)
}

// Stream is a stream that has only the tables.
func (t *Tables) Stream() []byte {
	var w bitWriter
	w.marker(soi)
	for number := range t.Quantizers {
		if q := &t.Quantizers[number]; *q != (Quantizer{}) {
			w.writeQuantizer(number, q)
		}
	}
	for number := range t.Codes[dc] {
		for class := range t.Codes {
			if h := &t.Codes[class][number]; len(h.Symbols) > 0 {
				w.writeCode(class, number, h)
			}
		}
	}
	w.marker(eoi)
	return w.out
}
