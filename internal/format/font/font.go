// Package font scales, hints and rasterizes the glyphs of TrueType, OpenType and Type 1 fonts, and shapes text with them.
//
// Lengths on the screen are in 64ths of a pixel with y going up, and are rounded at the steps where the JDK's are,
// because widths decide where lines break. TrueType's instructions are run, since they set a glyph's width in whole pixels.
package font

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrInvalid is wrapped by every error of the package.
var ErrInvalid = errors.New("invalid font")

// failure carries an error from inside a table to the exported function that reads it.
type failure struct{ error }

func fail(format string, args ...any) {
	panic(failure{fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))})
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

// foreign calls a library that is not ours on a stranger's file, so any panic means that the file is bad.
func foreign(call func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}()
	return call()
}

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// data is a part of a font. Reading past its end fails.
type data []byte

func (d data) part(at, n int) data {
	if at < 0 || n < 0 || at > len(d) || n > len(d)-at {
		fail("a table is too short")
	}
	return d[at : at+n]
}

func (d data) from(at int) data { return d.part(at, len(d)-at) }
func (d data) u8(at int) int    { return int(d.part(at, 1)[0]) }
func (d data) u16(at int) int   { return int(binary.BigEndian.Uint16(d.part(at, 2))) }
func (d data) i16(at int) int32 { return int32(int16(d.u16(at))) }
func (d data) i32(at int) int   { return int(int32(binary.BigEndian.Uint32(d.part(at, 4)))) }

// fixed has 16 bits of fraction.
type fixed int64

const one fixed = 1 << 16

// divide rounds halves away from zero.
func divide(a, b int64) int64 {
	switch {
	case b == 0 && a < 0:
		return -math.MaxInt32
	case b == 0:
		return math.MaxInt32
	case (a < 0) != (b < 0):
		return (a - b/2) / b
	}
	return (a + b/2) / b
}

func (f fixed) times(v int32) int32 {
	product := int64(f) * int64(v)
	return int32((product + 1<<15 + product>>63) >> 16)
}

func ratio(a, b int32) fixed { return fixed(divide(int64(a)<<16, int64(b))) }

func (f fixed) float() float32 { return float32(f) / float32(one) }

func roundToPixel(v int32) int32 { return (v + 32) &^ 63 }

// Glyph is a glyph's index.
type Glyph int32

// source is a font's outlines in one of the formats.
type source interface {
	// load returns a glyph at a scale from font units, its advance at that scale, and its advance in font units.
	load(g Glyph, s *Style, hinted bool) (o Outline, advance, designAdvance int32)
}

// Font is one face. It may be used by one goroutine at a time.
type Font struct {
	UnitsPerEm int32
	Glyphs     int

	ascent, descent, lineHeight, widest int32 // in font units
	source                              source
	byRune                              map[rune]Glyph // of a Type 1 font
}

// Parse reads a font, or one of a collection. It goes on using the bytes.
func Parse(file []byte, index int) (f *Font, err error) {
	defer catch(&err)
	if d := data(file); d.u8(0) == 0x80 || d.u8(0) == '%' {
		return parseType1(d), nil
	}
	return parseOpenType(file, index), nil
}

// GlyphFor maps a character in a Type 1 font. The other formats have tables for that, which the JDK reads itself.
func (f *Font) GlyphFor(r rune) Glyph { return f.byRune[r] }

// Rendering is a way to turn outlines into pixels.
type Rendering uint8

// The renderings.
const (
	Sharp         Rendering = iota // each pixel is set or not
	Smooth                         // shades of gray
	StripesAcross                  // a shade for each third of a pixel, from left to right
	StripesDown
)

// Style is a size and a look. It holds no pointer.
type Style struct {
	size           int32 // of an em
	xx, xy, yx, yy fixed // applied after hinting
	Rendering      Rendering
	// Fractional advances are not rounded to pixels. With Smooth, nothing is hinted either.
	Fractional, Bold, Italic bool
}

// NewStyle takes the matrix from ems to pixels, by columns, with y going down. It returns false for an absurd one.
func NewStyle(m [4]float64) (Style, bool) {
	const largest = 16384
	size := max(math.Hypot(m[2], m[3]), 1)
	s := Style{Fractional: size > largest}
	size = min(size, largest)
	var factors [4]fixed
	for i, v := range m {
		if !(math.Abs(v/size) < math.MaxInt16) {
			return s, false
		}
		factors[i] = fixed(float32(v/size) * float32(one))
	}
	s.size, s.xx, s.yx, s.xy, s.yy = int32(size*64), factors[0], -factors[1], -factors[2], factors[3]
	return s, true
}

// slant is the tangent of the angle by which a font with no italic is sheared.
const slant fixed = 0x366a

func (s *Style) apply(p Point) Point {
	xy, yy := s.xy, s.yy
	if s.Italic {
		xy, yy = xy+(s.xx*slant+one/2)>>16, yy+(s.yx*slant+one/2)>>16
	}
	return Point{s.xx.times(p.X) + xy.times(p.Y), s.yx.times(p.X) + yy.times(p.Y)}
}

func (f *Font) scale(s *Style) fixed { return ratio(s.size, f.UnitsPerEm) }

// thickening is what a font with no bold gets.
func (f *Font) thickening(s *Style) int32 {
	if !s.Bold {
		return 0
	}
	return f.scale(s).times(f.UnitsPerEm) / 32
}

// Vector is in pixels, with y going down.
type Vector struct{ X, Y float32 }

// Metrics are a font's at one style.
type Metrics struct{ Ascent, Descent, Leading, MaxAdvance Vector }

// Metrics measures the font.
func (f *Font) Metrics(s *Style) Metrics {
	scale := f.scale(s)
	pixels := func(units int32) float32 { return float32(units) * float32(scale) / (64 * float32(one)) }
	turn := func(x, y float32) Vector {
		return Vector{s.xx.float()*x - s.xy.float()*y, -s.yx.float()*x + s.yy.float()*y}
	}
	ascent, descent := -pixels(f.ascent), -pixels(f.descent)
	widest := roundToPixel(scale.times(f.widest)) + f.thickening(s)
	if s.Italic {
		widest += int32(fixed(roundToPixel(scale.times(f.lineHeight))) * slant / one)
	}
	return Metrics{turn(0, ascent), turn(0, descent), turn(0, pixels(f.lineHeight)+ascent-descent), turn(float32(widest)/64, 0)}
}

// Outline is a glyph as it was designed, in a style.
func (f *Font) Outline(g Glyph, s *Style) (o Outline, err error) {
	defer catch(&err)
	o, _ = f.load(g, s, false)
	return o, nil
}

// Fitted is a glyph as it is to be drawn, and its advance.
func (f *Font) Fitted(g Glyph, s *Style) (o Outline, advance Vector, err error) {
	defer catch(&err)
	o, advance = f.load(g, s, s.Rendering != Smooth || !s.Fractional)
	return o, advance, nil
}

func (f *Font) load(g Glyph, s *Style, hinted bool) (Outline, Vector) {
	if g < 0 || int(g) >= f.Glyphs {
		fail("it has no glyph %d", g)
	}
	o, width, designWidth := f.source.load(g, s, hinted)
	if hinted {
		width = roundToPixel(width)
	}
	low, high := o.controlBox()
	for i, p := range o.Points {
		o.Points[i] = s.apply(p)
	}
	advance, exact := s.apply(Point{X: width}), fixed(divide(int64(designWidth)*int64(f.scale(s)), 64))
	if extra := f.thickening(s); extra != 0 && low.X < high.X && low.Y < high.Y {
		o.thicken(extra)
		if exact != 0 {
			advance, exact = Point{advance.X + s.xx.times(extra), advance.Y + s.yx.times(extra)}, exact+fixed(extra)<<10
		}
	}
	if s.Fractional {
		return o, Vector{exact.float() * s.xx.float(), -(exact.float() * s.yx.float())}
	}
	return o, Vector{float32(advance.X) / 64, float32(-advance.Y) / 64}
}
