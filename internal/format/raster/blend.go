package raster

import (
	"bytes"
	"slices"
)

// Formula is one of the orders in which the JDK evaluates a rule. They differ in rounding, and in which pixels they leave alone.
type Formula uint8

// The formulas.
const (
	AnyRule     Formula = iota
	OnlySrcOver         // the coverage scales the source, and not the factors
	OnlySrc             // for colours: one that covers a pixel is stored without being premultiplied first
)

// Blend says how a source and a destination combine.
type Blend struct {
	Formula Formula
	Rule    Rule
	Alpha   float32 // scales a source that is a surface; a colour has it already
}

// Mask is how much of each pixel is covered. With no Pix, all of each is.
type Mask struct {
	Pix    []byte
	Stride int
}

func (m Mask) row(x, y, n int) []byte {
	if m.Pix == nil {
		return nil
	}
	return m.Pix[y*m.Stride+x:][:n]
}

func coverageAt(mask []byte, i int) uint32 {
	if mask == nil {
		return 255
	}
	return uint32(mask[i])
}

// blender is a Blend for one kind of source.
type blender struct {
	Blend
	extra         uint32 // Alpha as a byte
	premultiplied bool   // the source is
	isColour      bool   // and so is premultiplied, and has no Alpha
	colour        uint32 // before it was premultiplied
}

func (b Blend) forSurface(premultiplied bool) blender {
	return blender{Blend: b, extra: uint32(float64(b.Alpha)*255 + 0.5), premultiplied: premultiplied}
}

func (b Blend) forColour(argb uint32) blender {
	b.Alpha = 1
	return blender{Blend: b, extra: 255, premultiplied: true, isColour: true, colour: argb}
}

// pixel blends one pixel, and tells whether the result is to be stored.
func (b *blender) pixel(src, dst, coverage uint32, dstPremultiplied bool) (uint32, bool) {
	if b.Formula == OnlySrcOver {
		src = part(src, mul(coverage, b.extra), b.premultiplied)
		return over(src, dst, dstPremultiplied), src>>24 != 0 || b.isColour
	}
	srcAlpha := mul(b.extra, src>>24)
	srcFactor, dstFactor := b.Rule.factors(srcAlpha, dst>>24, 255)
	srcFactor, dstFactor = mul(coverage, srcFactor), 255-coverage+mul(coverage, dstFactor)
	alpha := mul(srcFactor, srcAlpha)
	weight := alpha
	if b.premultiplied {
		weight = mul(srcFactor, b.extra)
	}
	return add(alpha<<24|scale(src&^opaque, weight), dst, dstFactor, dstPremultiplied), weight != 0 || dstFactor != 255
}

// deepGray is pixel for a destination of 16-bit gray, which has 16-bit fractions too, and rounds down.
func (b *blender) deepGray(src, dst, coverage uint32) (uint32, bool) {
	const one = 0xffff
	mul := func(a, b uint32) uint32 { return a * b / one }
	coverage *= 257
	extra, srcAlpha, level := uint32(float64(b.Alpha)*one+0.5), src>>24*257, gray16(src)
	if b.isColour {
		level = mul(srcAlpha, gray16(b.colour))
	}
	var alpha, weight, dstFactor uint32
	if b.Formula == OnlySrcOver {
		weight = mul(coverage, extra)
		alpha = mul(weight, srcAlpha)
		dstFactor = one - alpha
	} else {
		srcAlpha = mul(extra, srcAlpha)
		weight, dstFactor = b.Rule.factors(srcAlpha, one, one)
		weight, dstFactor = mul(coverage, weight), one-coverage+mul(coverage, dstFactor)
		alpha, weight = mul(weight, srcAlpha), mul(weight, extra)
	}
	if !b.premultiplied {
		weight = alpha
	}
	sum := mul(weight, level) + mul(dstFactor, dst)
	if b.Formula == OnlySrc || b.Formula == OnlySrcOver && !b.isColour {
		sum = (weight*level + dstFactor*dst) / one
	}
	alpha += dstFactor
	if alpha != 0 && alpha < one {
		sum = sum * one / alpha
	}
	return sum, dstFactor != one || weight != 0 && b.Formula != OnlySrcOver
}

// blendRow blends a run of the source, which it may change, into the destination.
func (c *Canvas) blendRow(b *blender, x, y int, src []uint32, mask []byte) {
	d := &c.Dst
	if d.Format.isGray() && !b.isColour {
		for i, argb := range src {
			src[i] = toGray(argb)
		}
	}
	switch {
	case d.Format == UshortGray:
		c.blendDeepGray(b, x, y, src, mask)
	case b.hidesDestination() && allOpaque(src) && bytes.Count(mask, []byte{255}) == len(mask):
		d.store(x, y, src)
	case b.Formula == OnlySrcOver && !b.isColour && d.Format.isLossless():
		dst := c.open(x, y, len(src))
		b.overRow(src, dst, mask, d.Format)
		c.close(x, y, dst)
	default:
		c.blendAny(b, x, y, src, mask)
	}
}

// hidesDestination tells whether an opaque pixel that is wholly covered is stored as it is.
func (b *blender) hidesDestination() bool {
	return b.extra == 255 && (b.Rule == SrcOver || b.Rule == Src)
}

func toGray(argb uint32) uint32 { return argb&opaque | gray8(argb)*0x010101 }

func allOpaque(row []uint32) bool {
	for ; len(row) >= 4; row = row[4:] {
		if row[0]&row[1]&row[2]&row[3] < opaque {
			return false
		}
	}
	return len(row) == 0 || slices.Min(row) >= opaque
}

// open returns a run of the destination as ARGB, in place if it can. An opaque format's alpha may be anything.
func (c *Canvas) open(x, y, n int) []uint32 {
	if c.Dst.Format.holdsARGB() {
		return pixels[uint32](&c.Dst, x, y, n)
	}
	row := sized(&c.dstRow, n)
	c.Dst.load(x, y, row)
	return row
}

func (c *Canvas) close(x, y int, row []uint32) {
	if !c.Dst.Format.holdsARGB() {
		c.Dst.store(x, y, row)
	}
}

func (f Format) holdsARGB() bool { return f == IntArgb || f == IntArgbPre || f == IntRgb }

// hiddenAlpha is the part of an opened pixel that the format does not hold.
func (f Format) hiddenAlpha() uint32 {
	if f.isOpaque() {
		return opaque
	}
	return 0
}

func (b *blender) overRow(src, dst []uint32, mask []byte, format Format) {
	hidden, dstPremultiplied := format.hiddenAlpha(), format.isPremultiplied()
	dst = dst[:len(src)]
	for i, argb := range src {
		fraction := b.extra
		if mask != nil {
			fraction = mul(uint32(mask[i]), fraction)
		}
		switch alpha := mul(fraction, argb>>24); alpha {
		case 0:
		case 255:
			dst[i] = argb &^ hidden
		default:
			if !b.premultiplied {
				argb, fraction = argb|opaque, alpha
			}
			dst[i] = over(scale(argb, fraction), dst[i]|hidden, dstPremultiplied) &^ hidden
		}
	}
}

// colourOverRow is overRow for one premultiplied colour: the inner loop of every smooth shape.
func colourOverRow(colour uint32, dst []uint32, mask []byte, format Format) {
	hidden, dstPremultiplied := format.hiddenAlpha(), format.isPremultiplied()
	if mask == nil {
		for i, argb := range dst {
			dst[i] = over(colour, argb|hidden, dstPremultiplied) &^ hidden
		}
		return
	}
	dst = dst[:len(mask)]
	solid := byte(colour >> 24)
	for i, coverage := range mask {
		switch {
		case coverage == 0:
		case coverage&solid == 255:
			dst[i] = colour &^ hidden
		default:
			dst[i] = over(scale(colour, uint32(coverage)), dst[i]|hidden, dstPremultiplied) &^ hidden
		}
	}
}

// blendAny takes any rule and any format. It stores only the pixels that the rule touches, since storing may dither.
func (c *Canvas) blendAny(b *blender, x, y int, src []uint32, mask []byte) {
	d, dst := &c.Dst, sized(&c.dstRow, len(src))
	d.load(x, y, dst)
	dstPremultiplied, hides, start := d.Format.isPremultiplied(), b.hidesDestination(), 0
	for i, argb := range src {
		touched := false
		switch coverage := coverageAt(mask, i); {
		case coverage == 255 && hides && argb >= opaque:
			dst[i], touched = argb, true
		case coverage == 255 && b.Formula == OnlySrc:
			dst[i], touched = b.replacement(dstPremultiplied), true
		case coverage != 0:
			dst[i], touched = b.pixel(argb, dst[i], coverage, dstPremultiplied)
		}
		if !touched {
			if start < i {
				d.store(x+start, y, dst[start:i])
			}
			start = i + 1
		}
	}
	d.store(x+start, y, dst[start:])
}

// replacement is what the formula OnlySrc stores where its colour covers a pixel.
func (b *blender) replacement(premultiplied bool) uint32 {
	if premultiplied || b.colour>>24 == 0 {
		return premultiply(b.colour)
	}
	return b.colour
}

func (c *Canvas) blendDeepGray(b *blender, x, y int, src []uint32, mask []byte) {
	dst := pixels[uint16](&c.Dst, x, y, len(src))
	for i, argb := range src {
		switch coverage := coverageAt(mask, i); {
		case coverage == 255 && b.Formula == OnlySrc:
			dst[i] = uint16(gray16(b.replacement(false)))
		case coverage != 0:
			level, touched := b.deepGray(argb, uint32(dst[i]), coverage)
			if touched {
				dst[i] = uint16(level)
			}
		}
	}
}

// Paint is a colour, as ARGB that is not premultiplied, and how to blend it.
type Paint struct {
	Colour uint32
	Blend
}

// MaskFill blends a colour into r, through a mask of the same size.
func (c *Canvas) MaskFill(p Paint, r Rect, mask Mask) {
	if p.Formula == OnlySrcOver && p.Colour>>24 == 0 {
		return
	}
	d, area := &c.Dst, r.Intersect(c.Dst.Bounds())
	if area.IsEmpty() {
		return
	}
	if d.Format.isGray() {
		p.Colour = toGray(p.Colour)
	}
	b, colour, n := p.forColour(p.Colour), premultiply(p.Colour), area.X1-area.X0
	replaces := p.Formula == OnlySrc || p.Formula == OnlySrcOver && colour >= opaque
	if mask.Pix == nil && replaces {
		c.Fill(Pen{Pixel: d.encode(b.replacement(d.Format.isPremultiplied()))}, area)
		return
	}
	quick := p.Formula == OnlySrcOver && d.Format.isLossless()
	var src []uint32
	if !quick {
		src = sized(&c.srcRow, n)
		fill(src, colour)
	}
	for y := area.Y0; y < area.Y1; y++ {
		coverage := mask.row(area.X0-r.X0, y-r.Y0, n)
		if quick {
			dst := c.open(area.X0, y, n)
			colourOverRow(colour, dst, coverage, d.Format)
			c.close(area.X0, y, dst)
		} else {
			c.blendRow(&b, area.X0, y, src, coverage)
		}
		if mask.Pix == nil && !c.proceed(n) { // a mask is a small tile, and must not move
			return
		}
	}
}

// MaskBlit blends the source, moved by dx and dy, into the parts of r that are in clip, through a mask as large as r.
// If straighten is set, a premultiplied source is first divided by its alpha.
func (c *Canvas) MaskBlit(blend Blend, straighten bool, r Rect, dx, dy int, clip Clip, mask Mask) {
	b := blend.forSurface(c.Src.Format.isPremultiplied() && !straighten)
	c.eachRow(r, dx, dy, clip, mask.Pix == nil, func(x, y, n int) {
		src := sized(&c.srcRow, n)
		if straighten {
			c.Src.loadStraight(x-dx, y-dy, src)
		} else {
			c.Src.load(x-dx, y-dy, src)
		}
		c.blendRow(&b, x, y, src, mask.row(x-r.X0, y-r.Y0, n))
	})
}

// eachRow visits the runs of the destination that are in r, in clip, and in the source once that is moved by dx and dy.
func (c *Canvas) eachRow(r Rect, dx, dy int, clip Clip, mayPause bool, visit func(x, y, n int)) {
	r = r.Intersect(clip.Bounds).Intersect(c.Dst.Bounds()).Intersect(c.Src.Bounds().Add(dx, dy))
	for _, area := range clip.Parts {
		area = area.Intersect(r)
		c.restartDither(area.X0, area.Y0, Rect{X0: area.X0, Y0: r.Y0})
		for y := area.Y0; y < area.Y1 && area.X0 < area.X1; y++ {
			visit(area.X0, y, area.X1-area.X0)
			if mayPause && !c.proceed(area.X1-area.X0) {
				return
			}
		}
	}
}
