package raster

import "math"

// Glyph is the image of a character, and where it goes. Its pixels must not move when the canvas pauses.
type Glyph struct {
	Bounds Rect
	Mask
}

// eachRow visits the visible rows of a glyph whose pixels are size bytes each.
func (g *Glyph) eachRow(c *Canvas, clip Rect, size int, visit func(x, y int, row []byte)) {
	r := g.Bounds.Intersect(clip).Intersect(c.Dst.Bounds())
	for y := r.Y0; y < r.Y1 && r.X0 < r.X1 && c.proceed(r.X1-r.X0); y++ {
		visit(r.X0, y, g.row((r.X0-g.Bounds.X0)*size, y-g.Bounds.Y0, (r.X1-r.X0)*size))
	}
}

// DrawGlyph writes the pixels that a glyph covers at all.
func (c *Canvas) DrawGlyph(p Pen, g *Glyph, clip Rect) {
	g.eachRow(c, clip, 1, func(x, y int, row []byte) {
		for i, coverage := range row {
			if coverage != 0 {
				c.Dst.plot(p, x+i, y)
			}
		}
	})
}

// Ink is the colour of text, both as ARGB and as a stored pixel.
type Ink struct{ Colour, Pixel uint32 }

// BlendGlyph draws an antialiased glyph.
func (c *Canvas) BlendGlyph(ink Ink, g *Glyph, clip Rect) {
	d := &c.Dst
	hidden, premultiplied := uint32(0), d.Format.isPremultiplied()
	if d.Format.isOpaque() || d.Format.IsIndexed() {
		hidden = opaque
	}
	colour := ink.Colour | hidden
	if d.Format.isGray() {
		colour = toGray(colour)
	}
	g.eachRow(c, clip, 1, func(x, y int, row []byte) {
		for i, coverage := range row {
			if coverage == 0 {
				continue
			}
			switch alpha := mul(uint32(coverage), colour>>24); {
			case alpha == 255:
				d.setRaw(x+i, y, ink.Pixel)
			case d.Format == UshortGray:
				d.setRaw(x+i, y, (alpha*257*gray16(colour)+(255-alpha)*257*d.raw(x+i, y))/0xffff)
			case d.Format.holdsARGB():
				p := &pixels[uint32](d, x+i, y, 1)[0]
				*p = over(scale(colour|opaque, alpha), *p|hidden, premultiplied) &^ hidden
			default:
				d.store(x+i, y, []uint32{over(scale(colour|opaque, alpha), d.decode(d.raw(x+i, y))|hidden, premultiplied)})
			}
		}
	})
}

// Stripes describes a screen whose pixels are three coloured stripes.
type Stripes struct {
	IsRGB          bool
	linear, stored [256]uint8
}

// NewStripes takes the gamma at which to blend.
func NewStripes(gamma float64) *Stripes {
	s := new(Stripes)
	for i := range s.linear {
		s.linear[i], s.stored[i] = uint8(i), uint8(i)
		if gamma != 1 {
			level := float64(i) / 255
			s.linear[i], s.stored[i] = uint8(255*math.Pow(level, gamma)), uint8(255*math.Pow(level, 1/gamma))
		}
	}
	return s
}

// BlendStripedGlyph draws a glyph that has a coverage for each stripe.
func (c *Canvas) BlendStripedGlyph(ink Ink, s *Stripes, g *Glyph, clip Rect) {
	d := &c.Dst
	g.eachRow(c, clip, 3, func(x, y int, row []byte) {
		for ; len(row) >= 3; x, row = x+1, row[3:] {
			coverage := uint32(row[0])<<16 | uint32(row[1])<<8 | uint32(row[2])
			if !s.IsRGB {
				coverage = swapRedBlue(coverage)
			}
			switch coverage {
			case 0:
			case 0xffffff:
				d.setRaw(x, y, ink.Pixel)
			default:
				d.setRaw(x, y, d.encode(s.blend(ink.Colour, d.decode(d.raw(x, y)), coverage, d.Format)))
			}
		}
	})
}

func (s *Stripes) blend(src, dst, coverage uint32, format Format) uint32 {
	if format.isPremultiplied() {
		dst = unpremultiply(dst)
	}
	mix := func(src, dst, coverage uint32) uint32 { return mul(coverage, src) + mul(255-coverage, dst) }
	r, g, b := channels(coverage)
	result := mix(src>>24, dst>>24, (r+g+b)*21931>>16) << 24
	for shift := 0; shift < 24; shift += 8 {
		level := mix(uint32(s.linear[src>>shift&255]), uint32(s.linear[dst>>shift&255]), coverage>>shift&255)
		result |= uint32(s.stored[level&255]) << shift
	}
	if format.isPremultiplied() || format.isOpaque() {
		return result
	}
	return unpremultiply(result)
}
