package desktop

import (
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// glyphImage is in off-heap memory, followed by its pixels. Java reads it, by the layout in sun.font.StrikeCache.
type glyphImage struct {
	advanceX, advanceY    float32
	width, height, stride uint16
	manager               uint8
	isShared              bool // by all fonts, and never freed; this is padding to Java
	left, top             float32
	cell                  int64 // its place in a graphics card's cache
	pixels                int64
}

type placedGlyph struct {
	raster.Glyph
	isStriped bool
}

func (p *painter) registerText(r *binding.Registry) {
	bind := func(name string, draw func(s *stroke, g, list handle)) {
		r.Class(loops+name).Bind(name, withGraphics+"Lsun/font/GlyphList;II)V",
			binding.Proc6(func(e *env, this, g, surface, list handle, from, to int32) error {
				return p.draw(e, this, surface, func(s *stroke) {
					s.place(list.Get(), int(from), int(to), name == "DrawGlyphListLCD")
					draw(s, g, list)
				})
			}))
	}
	bind("DrawGlyphList", (*stroke).drawGlyphs)
	bind("DrawGlyphListAA", (*stroke).blendGlyphs)
	bind("DrawGlyphListLCD", (*stroke).blendStripedGlyphs)
}

// place finds where some glyphs of a list go, and moves the list's pen past them.
func (s *stroke) place(list object.Object, from, to int, hasStripes bool) {
	x, y := object.GetField[float32](list, known.GlyphListGposx), object.GetField[float32](list, known.GlyphListGposy)
	var positions []float32
	if object.GetField[bool](list, known.GlyphListUsePositions) {
		positions = object.Elements[float32](list.Field(known.GlyphListPositions))
	}
	floor := func(v float32) int { return int(min(max(math.Floor(float64(v)), -1<<30), 1<<30)) }
	s.glyphs = s.glyphs[:0]
	for i, address := range object.Elements[int64](list.Field(known.GlyphListImages))[from:to] {
		if address == 0 {
			continue
		}
		image, penX, penY := offHeap[glyphImage](s.e, address), x, y
		if positions != nil {
			penX, penY = x+positions[2*(from+i)], y+positions[2*(from+i)+1]
		} else {
			x, y = x+image.advanceX, y+image.advanceY
		}
		if image.pixels == 0 {
			continue
		}
		g := placedGlyph{isStriped: hasStripes && image.stride != image.width}
		g.Pix, g.Stride = s.e.Host.Memory.Bytes(host.Address(image.pixels), int(image.stride)*int(image.height)+stripeSlack), int(image.stride)
		isFine := g.isStriped && object.GetField[bool](list, known.GlyphListLcdSubPixPos)
		if isFine { // Java rounded to a pixel, and here it is to a stripe
			penX, penY = penX+(1.0/6-0.5), penY+(1.0/6-0.5)
		}
		left := floor(penX + image.left)
		if stripe := int((penX + image.left - float32(left)) * 3); isFine && stripe > 0 && stripe < 3 {
			left, g.Pix = left+1, g.Pix[3-stripe:]
		}
		g.Bounds = raster.Rect{X1: int(image.width), Y1: int(image.height)}.Add(left, floor(penY+image.top))
		s.glyphs = append(s.glyphs, g)
	}
	object.SetField(list, known.GlyphListGposx, x)
	object.SetField(list, known.GlyphListGposy, y)
}

// stripeSlack is how many bytes follow a glyph's last row, so that it can be read from any stripe on.
const stripeSlack = 2

func (s *stroke) drawGlyphs(g, _ handle) {
	pen, clip := s.penOf(g), clipOf(g)
	for i := range s.glyphs {
		s.DrawGlyph(pen, &s.glyphs[i].Glyph, clip)
	}
}

func (s *stroke) inkOf(g handle) raster.Ink {
	return raster.Ink{Colour: uint32(intField(g.Get(), known.SunGraphics2DEargb)), Pixel: uint32(intField(g.Get(), known.SunGraphics2DPixel))}
}

func (s *stroke) blendGlyphs(g, list handle) {
	if s.composite == xor {
		s.drawGlyphs(g, list)
		return
	}
	ink, clip := s.inkOf(g), clipOf(g)
	for i := range s.glyphs {
		s.BlendGlyph(ink, &s.glyphs[i].Glyph, clip)
	}
}

func (s *stroke) blendStripedGlyphs(g, list handle) {
	contrast := min(max(intField(g.Get(), known.SunGraphics2DLcdTextContrast), 100), 250)
	stripes := *s.stripes.get(contrast, func() (int32, *raster.Stripes) { return contrast, raster.NewStripes(float64(contrast) / 100) })
	stripes.IsRGB = object.GetField[bool](list.Get(), known.GlyphListLcdRGBOrder)
	ink, clip := s.inkOf(g), clipOf(g)
	for i := range s.glyphs {
		if glyph := &s.glyphs[i]; glyph.isStriped {
			s.BlendStripedGlyph(ink, &stripes, &glyph.Glyph, clip)
		} else {
			s.DrawGlyph(raster.Pen{Pixel: ink.Pixel}, &glyph.Glyph, clip)
		}
	}
}
