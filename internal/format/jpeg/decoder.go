package jpeg

import (
	"errors"
	"fmt"
	"io"
)

// Source is where a decoder reads.
type Source interface {
	Host
	// Next returns some more bytes, which are used until the next call, or io.EOF.
	Next() ([]byte, error)
	// Truncated hears that the stream has ended early. The decoder then makes up an end.
	Truncated() error
	// Warn hears of the first damage to an image.
	Warn(message string) error
}

// Decoder reads images. For each, call ReadHeader and Start. Then read the rows, or, if the image HasScans, read
// some scans and then the rows as they stand, as often as wanted.
type Decoder struct {
	Source Source
	Tables
	Header
	frame

	unread     []byte
	scratch    []byte
	marker     byte // met, and not yet dealt with
	hasWarned  bool
	isComplete bool

	scan      Scan // the last header read
	scans     int  // begun
	pass      pass
	decodings [2][4]decoding
	bitReader

	hasScans bool
	steps    [][64]int32 // for each component, in the order of a stream; fixed by its first scan
	block    pairs
	ready    int // rows of units whose samples have been made; each component holds the last two
	wide     [][]byte
}

// Unread returns how many bytes were taken from the source and not used, and forgets them.
func (d *Decoder) Unread() int {
	n := len(d.unread)
	d.unread = nil
	return n
}

func (d *Decoder) refill() {
	must(d.Source.Pause())
	var err error
	d.unread, err = d.Source.Next()
	if errors.Is(err, io.EOF) || err == nil && len(d.unread) == 0 {
		d.unread, err = []byte{0xff, eoi}, d.Source.Truncated()
	}
	must(err)
}

func (d *Decoder) byte() byte {
	if len(d.unread) == 0 {
		d.refill()
	}
	b := d.unread[0]
	d.unread = d.unread[1:]
	return b
}

func (d *Decoder) warn(format string, args ...any) {
	if !d.hasWarned {
		d.hasWarned = true
		must(d.Source.Warn(fmt.Sprintf(format, args...)))
	}
}

// Channels is how many bytes a pixel of the output has.
func (d *Decoder) Channels() int {
	if d.Output.Components() == 0 {
		return len(d.planes)
	}
	return d.Output.Components()
}

// HasScans tells, after Start, whether the image comes in several scans.
func (d *Decoder) HasScans() bool { return d.hasScans }

// IsComplete tells whether the end of the image has been read.
func (d *Decoder) IsComplete() bool { return d.isComplete }

// Start prepares to give pixels in the space Output, which may have been changed.
func (d *Decoder) Start() (err error) {
	defer catch(&err)
	if len(d.planes) == 0 || d.isComplete || d.scans > 0 {
		fail("JPEG datastream contains no image")
	}
	switch from, to := d.Space, d.Output; {
	case from == to, from == YCbCr && (to == Gray || to == RGB), from == Gray && to == RGB, from == YCCK && to == CMYK:
	default:
		fail("Unsupported color conversion request")
	}
	d.checkSampling()
	d.hasScans, d.ready, d.block = d.progressive || len(d.scan.Components) < len(d.planes), 0, pairs{}
	d.steps, d.wide = make([][64]int32, len(d.planes)), make([][]byte, len(d.planes))
	for i := range d.planes {
		p := &d.planes[i]
		p.samples, d.wide[i] = make([]byte, 2*8*p.V*p.stride()), make([]byte, 8*d.maxH*d.across)
	}
	if d.hasScans {
		d.holdAll(d.Source)
	} else {
		d.beginScan()
	}
	return nil
}

func (d *Decoder) beginScan() {
	const mostScans = 1000 // each is a walk over the whole image, and may be only ten bytes long
	d.scans++
	if d.scans > mostScans {
		fail("Progressive JPEG image has more than %d scans", mostScans)
	}
	s := d.scan
	if d.progressive {
		s.checkProgressive()
	} else {
		if s.First != 0 || s.Last != 63 || s.High != 0 || s.Low != 0 {
			d.warn("Invalid SOS parameters for sequential JPEG")
		}
		s.First, s.Last, s.High, s.Low = 0, 63, 0, 0
	}
	d.pass, d.bitReader = d.newPass(s, d.interval), bitReader{}
	for _, c := range s.Components {
		p := &d.planes[c]
		if d.steps[c] == [64]int32{} {
			for k, at := range []byte(zigzag) {
				d.steps[c][k] = int32(d.quantizer(p.Quantizer)[at])
			}
		}
		for class, isUsed := range [...]bool{dc: s.First == 0 && s.High == 0, ac: s.Last > 0} {
			if isUsed {
				code := d.code(class, p.codes[class])
				d.decodings[class][p.codes[class]].build(code, class)
			}
		}
	}
}

func (d *Decoder) endScan() {
	if d.isStarved() {
		d.warn("Corrupt JPEG data: premature end of data segment")
	}
	d.readMarkers()
}

// ReadScan reads one scan of an image that has several, after which its rows can be read from the top.
func (d *Decoder) ReadScan() (err error) {
	defer catch(&err)
	d.beginScan()
	for y := range d.pass.rows {
		must(d.Source.Pause())
		for x := range d.pass.across {
			if !d.startUnit() {
				continue
			}
			for _, s := range d.pass.slots {
				d.readBlock(s.plane, &s.blocks[(y*s.v+s.y)*s.across+x*s.h+s.x])
			}
		}
	}
	d.ready = 0
	d.endScan()
	return nil
}

// Finish reads to the end of an image with one scan.
func (d *Decoder) Finish() (err error) {
	defer catch(&err)
	if !d.hasScans {
		d.prepare(d.down-1, false)
		d.endScan()
		if !d.isComplete {
			fail("Didn't expect more than one scan")
		}
	}
	return nil
}

func (p *plane) row(y int) []byte { return p.samples[y%(2*8*p.V)*p.stride():] }

// prepare makes the samples of a row of units, and of the row before.
func (d *Decoder) prepare(last int, isWanted bool) {
	for ; d.ready <= last; d.ready++ {
		must(d.Source.Pause())
		switch keep := isWanted && d.ready >= last-1; {
		case !d.hasScans:
			d.decodeUnits(d.ready, keep)
		case keep:
			d.transformUnits(d.ready)
		}
	}
}

func (d *Decoder) decodeUnits(row int, keep bool) {
	type target struct {
		steps *[64]int32
		out   []byte
	}
	var targets [10]target
	for y := row * d.pass.down; y < min((row+1)*d.pass.down, d.pass.rows); y++ {
		for i, s := range d.pass.slots {
			for c := range d.planes {
				if s.plane == &d.planes[c] {
					targets[i] = target{&d.steps[c], s.row(8 * (y*s.v + s.y))[8*s.x:]}
				}
			}
		}
		for x := range d.pass.across {
			hasData := d.startUnit()
			for i := range d.pass.slots {
				s, t := &d.pass.slots[i], &targets[i]
				var out []byte
				if keep {
					out = t.out[8*x*s.h:]
				}
				if hasData {
					d.readSamples(s.plane, t.steps, out)
				} else {
					d.finishBlock(0, 0, out, s.stride())
				}
			}
		}
	}
}

func (d *Decoder) transformUnits(row int) {
	for c := range d.planes {
		p, steps := &d.planes[c], &d.steps[c]
		for y := row * p.V; y < (row+1)*p.V; y++ {
			out := p.row(8 * y)
			for x := range p.across {
				b, used := &p.blocks[y*p.across+x], uint8(0)
				for k := 1; k < 64; k++ {
					if b[k] != 0 {
						d.block.add(zigzag[k], int64(int32(b[k])*steps[k]))
						used |= 1 << (zigzag[k] >> 1 & 3)
					}
				}
				d.finishBlock(int32(b[0])*steps[0], used, out[8*x:], p.stride())
			}
		}
	}
}

// ReadRow writes the pixels of a row, which must be below the last one read.
func (d *Decoder) ReadRow(y int, out []byte) (err error) {
	defer catch(&err)
	d.prepare(min(y+1, d.Height-1)/(8*d.maxV), true)
	size := d.Channels()
	switch {
	case d.Space == YCbCr && d.Output == RGB:
		toRGB(d.fullRow(0, y), d.fullRow(1, y), d.fullRow(2, y), out, size, 0)
	case d.Space == YCCK && d.Output == CMYK:
		toRGB(d.fullRow(0, y), d.fullRow(1, y), d.fullRow(2, y), out, size, 255)
		interleave(d.fullRow(3, y), out[3:], size)
	default:
		for c := range size {
			interleave(d.fullRow(min(c, len(d.planes)-1), y), out[c:], size)
		}
	}
	return nil
}

// fullRow is a row of a component with a sample for every pixel.
func (d *Decoder) fullRow(c, y int) []byte {
	p, out := &d.planes[c], d.wide[c]
	h, v := d.maxH/p.H, d.maxV/p.V
	near := p.row(y / v)[:p.width]
	switch {
	case h == 1:
		return near
	case h == 2 && v == 1 && p.width > 2:
		widen(near, out)
	case h == 2 && v == 2 && p.width > 2:
		widenBetween(near, p.row(min(max(y/2+y&1*2-1, 0), p.height-1)), out)
	default:
		repeat(near, out, h)
	}
	return out[:d.Width]
}
