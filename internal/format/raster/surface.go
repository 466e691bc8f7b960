// Package raster draws on pixels in memory, and rounds as Java 2D does, so that a picture has the JDK's exact pixels.
//
// A [Surface] is pixels in one of two dozen formats. Only pixel.go knows those formats: it moves a run of pixels to and
// from ARGB words, and every other operation is written once, on such runs. A [Canvas] is a destination, perhaps a
// source, and the scratch memory of the operations between them.
package raster

import (
	"math"
	"unsafe"
)

// Format is the layout of a pixel. The names are those of the JDK's surface types.
type Format uint8

// The formats. An Any format says only how large a pixel is, which is enough to draw with a [Pen].
const (
	IntArgb Format = iota
	IntArgbPre
	IntArgbBm
	IntRgb
	IntBgr
	IntRgbx
	FourByteAbgr
	FourByteAbgrPre
	AnyInt
	Any4Byte
	ThreeByteBgr
	Any3Byte
	Ushort565Rgb
	Ushort555Rgb
	Ushort555Rgbx
	Ushort4444Argb
	UshortGray
	UshortIndexed
	Index12Gray
	AnyShort
	ByteGray
	ByteIndexed
	ByteIndexedBm
	Index8Gray
	AnyByte
	ByteBinary4Bit
	ByteBinary2Bit
	ByteBinary1Bit
	Formats // how many there are
)

// Bits is the size of a pixel.
func (f Format) Bits() int {
	switch {
	case f < ThreeByteBgr:
		return 32
	case f < Ushort565Rgb:
		return 24
	case f < ByteGray:
		return 16
	case f < ByteBinary4Bit:
		return 8
	}
	return 4 >> (f - ByteBinary4Bit)
}

func (f Format) in(set uint32) bool { return set>>f&1 != 0 }

// IsIndexed tells whether a surface of the format needs a palette.
func (f Format) IsIndexed() bool {
	return f >= ByteBinary4Bit || f.in(1<<UshortIndexed|1<<Index12Gray|1<<ByteIndexed|1<<ByteIndexedBm|1<<Index8Gray)
}

func (f Format) isPremultiplied() bool { return f.in(1<<IntArgbPre | 1<<FourByteAbgrPre) }
func (f Format) isGray() bool          { return f.in(1<<ByteGray | 1<<Index8Gray | 1<<Index12Gray) }

func (f Format) isOpaque() bool {
	return f.isGray() || f.in(1<<IntRgb|1<<IntBgr|1<<IntRgbx|1<<ThreeByteBgr|1<<Ushort565Rgb|1<<Ushort555Rgb|1<<Ushort555Rgbx|1<<UshortGray)
}

// isLossless tells whether a pixel that is loaded and stored again stays as it was.
func (f Format) isLossless() bool { return !f.IsIndexed() && f != UshortGray }

// Rect holds the pixels with X0 <= x < X1 and Y0 <= y < Y1.
type Rect struct{ X0, Y0, X1, Y1 int }

// Intersect returns the common part, which may be inside out.
func (r Rect) Intersect(o Rect) Rect {
	return Rect{max(r.X0, o.X0), max(r.Y0, o.Y0), min(r.X1, o.X1), min(r.Y1, o.Y1)}
}

// IsEmpty tells whether r holds no pixel.
func (r Rect) IsEmpty() bool { return r.X0 >= r.X1 || r.Y0 >= r.Y1 }

// Add moves r.
func (r Rect) Add(dx, dy int) Rect { return Rect{r.X0 + dx, r.Y0 + dy, r.X1 + dx, r.Y1 + dy} }

func (r Rect) has(x, y int) bool { return r.X0 <= x && x < r.X1 && r.Y0 <= y && y < r.Y1 }

// whole converts a whole number, and saturates where Go leaves the result open.
func whole(v float64) int {
	if v > math.MinInt32 {
		return int(min(v, math.MaxInt32))
	}
	return math.MinInt32
}

func floor(v float64) int { return whole(math.Floor(v)) }
func ceil(v float64) int  { return whole(math.Ceil(v)) }

// fixed converts to 32.32 fixed point.
func fixed(v float64) int64 { return int64(v * (1 << 32)) }

// Surface is a rectangle of pixels.
type Surface struct {
	Format        Format
	Pix           []byte // from the first pixel on, aligned for a pixel
	Stride        int    // in bytes
	FirstBit      int    // where a row starts in its first byte, for pixels smaller than a byte
	Width, Height int
	Palette       *Palette

	phaseX, phaseY int // added to a position before it picks from the dither matrix
}

// Bounds is the whole surface.
func (s *Surface) Bounds() Rect { return Rect{0, 0, s.Width, s.Height} }

// pixels views n pixels of whole words or bytes.
func pixels[T uint8 | uint16 | uint32](s *Surface, x, y, n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	bytes := s.Pix[y*s.Stride+x*size:][:n*size]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
}

// bytes views n pixels of at least a byte each.
func (s *Surface) bytes(x, y, n int) []byte {
	size := s.Format.Bits() / 8
	return s.Pix[y*s.Stride+x*size:][:n*size]
}

// raw reads a pixel as it is stored.
func (s *Surface) raw(x, y int) uint32 {
	switch bits := s.Format.Bits(); bits {
	case 32:
		return pixels[uint32](s, x, y, 1)[0]
	case 24:
		p := s.Pix[y*s.Stride+3*x:][:3]
		return uint32(p[0]) | uint32(p[1])<<8 | uint32(p[2])<<16
	case 16:
		return uint32(pixels[uint16](s, x, y, 1)[0])
	default:
		at := s.FirstBit + x*bits
		return uint32(s.Pix[y*s.Stride+at>>3]) >> (8 - bits - at&7) & (1<<bits - 1)
	}
}

func (s *Surface) setRaw(x, y int, v uint32) {
	switch bits := s.Format.Bits(); bits {
	case 32:
		pixels[uint32](s, x, y, 1)[0] = v
	case 24:
		p := s.Pix[y*s.Stride+3*x:][:3]
		p[0], p[1], p[2] = byte(v), byte(v>>8), byte(v>>16)
	case 16:
		pixels[uint16](s, x, y, 1)[0] = uint16(v)
	default:
		at := s.FirstBit + x*bits
		p, shift, mask := &s.Pix[y*s.Stride+at>>3], 8-bits-at&7, uint32(1)<<bits-1
		*p = byte(uint32(*p)&^(mask<<shift) | v&mask<<shift)
	}
}

// Canvas is where operations draw. Its zero value is ready once it has a destination, and it may be used again and again.
type Canvas struct {
	Dst, Src Surface
	// Pause, if set, is called now and then in a long operation, between rows. It may replace the surfaces' Pix
	// with the same pixels at another address, and ends the operation by returning false.
	Pause func() bool

	work    int
	stopped bool

	srcRow, dstRow []uint32
	lines          [4]sourceLine
	cubic          *cubicWeights
	cubicColumns   []cubicColumn
	gathered       []uint32
	columns        []int32
	coverage       []byte
	areas          []float32
	scanner        Scanner
}

// Reset forgets that the last operation was stopped.
func (c *Canvas) Reset() {
	c.work, c.stopped = 0, false
	c.Dst.phaseX, c.Dst.phaseY = 0, 0
}

// pauseEvery is about a millisecond's worth of pixels.
const pauseEvery = 1 << 18

// proceed counts some pixels of work, and tells whether to go on. No view of a surface may be held across it.
func (c *Canvas) proceed(pixels int) bool {
	c.work += pixels + 16
	if c.work >= pauseEvery && c.Pause != nil && !c.stopped {
		c.work, c.stopped = 0, !c.Pause()
	}
	return !c.stopped
}

// restartDither gives the pixel at x, y the place in the dither matrix that belongs to the corner of bounds.
// The JDK does so wherever it breaks one operation into several runs.
func (c *Canvas) restartDither(x, y int, bounds Rect) {
	c.Dst.phaseX, c.Dst.phaseY = bounds.X0-x, bounds.Y0-y
}

// sized returns a buffer with n elements of any value.
func sized[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = make([]T, n+n/4)
	}
	return (*buffer)[:n]
}

func fill[T any](s []T, v T) {
	const short = 16
	for i := range s[:min(len(s), short)] {
		s[i] = v
	}
	for done := short; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

func wordBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}
