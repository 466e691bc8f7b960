// Package jpeg reads and writes JPEG streams (ITU-T T.81), sequential and progressive, with Huffman coding and 8-bit samples.
//
// It offers what ImageIO needs and image/jpeg lacks: rows one at a time, streams without tables, any sampling and scan
// script, raw components, and a picture from a damaged file. Its arithmetic, and the words of its errors and warnings,
// are those that the JDK's users see.
package jpeg

import "fmt"

// Space is a colour space, numbered as ImageIO does.
type Space int32

// The colour spaces.
const (
	Unknown Space = iota
	Gray
	RGB
	YCbCr
	CMYK
	YCCK
)

// Components is how many a space has, or 0 if any number will do.
func (s Space) Components() int {
	switch s {
	case Gray:
		return 1
	case RGB, YCbCr:
		return 3
	case CMYK, YCCK:
		return 4
	}
	return 0
}

// Huffman is a code as a stream defines it.
type Huffman struct {
	Counts  [16]uint8 // of the codes of each length, from 1
	Symbols []uint8
}

// Quantizer holds the step of each coefficient, row by row. All zeros means that it is not defined.
type Quantizer [64]uint16

// Tables outlive an image, since later ones may leave them out.
type Tables struct {
	Quantizers [4]Quantizer
	Codes      [2][4]Huffman // for DC and AC coefficients; with no symbols, one is not defined
}

const dc, ac = 0, 1

// Error says that a stream, or what is asked of it, is not valid.
type Error string

func (e Error) Error() string { return string(e) }

// The markers.
const (
	sof0, sof1, sof2 = 0xc0, 0xc1, 0xc2
	dht, dac         = 0xc4, 0xcc
	rst0, rst7       = 0xd0, 0xd7
	soi, eoi, sos    = 0xd8, 0xd9, 0xda
	dqt, dnl, dri    = 0xdb, 0xdc, 0xdd
	app0, app2       = 0xe0, 0xe2
	app14, app15     = 0xee, 0xef
	com, tem         = 0xfe, 0x01
)

// zigzag gives the place in a block of each coefficient in a stream. A damaged stream may run past the end.
const zigzag = "\x00\x01\x08\x10\x09\x02\x03\x0a\x11\x18\x20\x19\x12\x0b\x04\x05\x0c\x13\x1a\x21\x28\x30\x29\x22\x1b\x14\x0d\x06\x07\x0e\x15\x1c" +
	"\x23\x2a\x31\x38\x39\x32\x2b\x24\x1d\x16\x0f\x17\x1e\x25\x2c\x33\x3a\x3b\x34\x2d\x26\x1f\x27\x2e\x35\x3c\x3d\x36\x2f\x37\x3e\x3f"

// failure carries an error from deep in a loop to the exported method that began it.
type failure struct{ error }

func fail(format string, args ...any) { panic(failure{Error(fmt.Sprintf(format, args...))}) }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}

// Block is 64 quantized coefficients, in the order of a stream.
type Block [64]int16

// Host is what a decoder or an encoder needs of its user. Any error ends the work, and is returned as it is.
type Host interface {
	// Blocks returns zeroed memory for a whole image, which only some streams need.
	Blocks(n int) ([]Block, error)
	// Pause is called now and then in a long call.
	Pause() error
}

// Component describes one channel of an image.
type Component struct {
	ID        uint8
	H, V      int // its share of the samples along each axis
	Quantizer int
}

// plane is a component's place in a frame.
type plane struct {
	Component
	width, height int // in samples
	across        int // blocks in a row, padded to whole units
	blocks        []Block
	samples       []byte
	codes         [2]int // which Huffman tables the scan uses
	lastDC        int32
}

func (p *plane) stride() int { return 8 * p.across }

// frame is an image's division into units: the smallest rectangles that hold whole blocks of every component.
type frame struct {
	Width, Height int
	planes        []plane
	maxH, maxV    int
	across, down  int // units
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (f *frame) lay(components []Component) {
	const longest, mostComponents = 65500, 10
	switch {
	case f.Width <= 0 || f.Height <= 0 || len(components) == 0:
		fail("Empty JPEG image (DNL not supported)")
	case max(f.Width, f.Height) > longest:
		fail("Maximum supported image dimension is %d pixels", longest)
	case len(components) > mostComponents:
		fail("Too many color components: %d, max %d", len(components), mostComponents)
	}
	f.maxH, f.maxV, f.planes = 1, 1, nil
	for _, c := range components {
		if min(c.H, c.V) < 1 || max(c.H, c.V) > 4 {
			fail("Bogus sampling factors")
		}
		f.maxH, f.maxV = max(f.maxH, c.H), max(f.maxV, c.V)
	}
	f.across, f.down = divideUp(f.Width, 8*f.maxH), divideUp(f.Height, 8*f.maxV)
	for _, c := range components {
		f.planes = append(f.planes, plane{Component: c, across: f.across * c.H,
			width: divideUp(f.Width*c.H, f.maxH), height: divideUp(f.Height*c.V, f.maxV)})
	}
}

func (f *frame) checkSampling() {
	for _, p := range f.planes {
		if f.maxH%p.H != 0 || f.maxV%p.V != 0 {
			fail("Fractional sampling not implemented yet")
		}
	}
}

// holdAll makes room for every block of the image.
func (f *frame) holdAll(host Host) {
	total := 0
	for _, p := range f.planes {
		total += p.across * f.down * p.V
	}
	blocks, err := host.Blocks(total)
	must(err)
	for i := range f.planes {
		p := &f.planes[i]
		n := p.across * f.down * p.V
		p.blocks, blocks = blocks[:n], blocks[n:]
	}
}

// Scan is one pass over some components.
type Scan struct {
	Components  []int // indexes
	First, Last int   // coefficients
	High, Low   int   // the lowest bit that earlier scans gave, or 0 if this is the first; and the lowest that this one gives
}

func (s *Scan) checkProgressive() {
	isBand := s.First > 0 && s.First <= s.Last && s.Last < 64 && len(s.Components) == 1
	if !isBand && (s.First != 0 || s.Last != 0) || s.High != 0 && s.Low != s.High-1 || s.Low < 0 || s.Low > 13 {
		fail("Invalid progressive parameters Ss=%d Se=%d Ah=%d Al=%d", s.First, s.Last, s.High, s.Low)
	}
}

// slot is a block's place in a scan's unit, which for a scan of one component is just that block.
type slot struct {
	*plane
	x, y, h, v int
}

// slots lays out a scan's unit, and tells how many units there are across, and down each row of the frame's units.
func (f *frame) slots(s *Scan) (slots []slot, across, down int) {
	if len(s.Components) == 1 {
		p := &f.planes[s.Components[0]]
		return []slot{{p, 0, 0, 1, 1}}, divideUp(p.width, 8), p.V
	}
	for _, c := range s.Components {
		p := &f.planes[c]
		for i := range p.H * p.V {
			slots = append(slots, slot{p, i % p.H, i / p.H, p.H, p.V})
		}
	}
	if len(slots) > 10 {
		fail("Sampling factors too large for interleaved scan")
	}
	return slots, f.across, 1
}

// pass is the progress through a scan.
type pass struct {
	Scan
	slots              []slot
	across, down, rows int
	interval, left     int // units between restart markers, and until the next
	restarts           int
	emptyRun           int // blocks to come, or held back, that have nothing in this band
}

func (f *frame) newPass(s Scan, interval int) pass {
	p := pass{Scan: s, interval: interval, left: interval, rows: f.down}
	p.slots, p.across, p.down = f.slots(&s)
	if len(s.Components) == 1 {
		p.rows = divideUp(p.slots[0].height, 8)
	}
	p.forget()
	return p
}

func (p *pass) forget() {
	p.emptyRun = 0
	for _, s := range p.slots {
		s.lastDC = 0
	}
}

// isRestart counts a unit, and tells whether a restart marker comes before it.
func (p *pass) isRestart() bool {
	if p.interval == 0 {
		return false
	}
	due := p.left == 0
	if due {
		p.left = p.interval
	}
	p.left--
	return due
}
