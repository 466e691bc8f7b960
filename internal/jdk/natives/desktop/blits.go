package desktop

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const betweenSurfaces = surfaceType + surfaceType + "Ljava/awt/Composite;Lsun/java2d/pipe/Region;"

func (p *painter) registerBlits(r *binding.Registry) {
	r.Class(loops+"Blit").Bind("Blit", "("+betweenSurfaces+"IIIIII)V", binding.Proc11(p.blit))
	r.Class(loops+"BlitBg").Bind("BlitBg", "("+betweenSurfaces+"IIIIIII)V", binding.Proc12(p.blitOnBackground))
	r.Class(loops+"ScaledBlit").Bind("Scale", "("+betweenSurfaces+"IIIIDDDD)V", binding.Proc13(p.scale))
	r.Class(loops+"MaskBlit").Bind("MaskBlit", "("+betweenSurfaces+"IIIIII[BII)V", binding.Proc14(p.maskBlit))
	r.Class(loops+"TransformHelper").Bind("Transform",
		"(L"+loops+"MaskBlit;"+betweenSurfaces+"Ljava/awt/geom/AffineTransform;IIIIIIIII[III)V", binding.ProcOf(p.transform))
}

// copy runs a loop that has a source.
func (p *painter) copy(e *env, primitive, from, onto handle, body func(*stroke)) error {
	s, err := p.begin(e, primitive, onto, &from)
	if err != nil {
		return err
	}
	body(s)
	return s.end()
}

func (s *stroke) transferOf(composite handle) raster.Transfer {
	switch s.composite {
	case xor:
		return raster.Transfer{Mode: raster.Toggle, Pen: toggler(composite.Get())}
	case srcOverNoEa:
		return raster.Transfer{Mode: raster.SkipClear}
	}
	return raster.Transfer{}
}

func (p *painter) blit(e *env, this, from, onto, composite, clip handle, fromX, fromY, x, y, width, height int32) error {
	return p.copy(e, this, from, onto, func(s *stroke) {
		r := box(x, y, width, height)
		s.Blit(s.transferOf(composite), r, int(x)-int(fromX), int(y)-int(fromY), s.clipTo(clip, r))
	})
}

func (p *painter) blitOnBackground(e *env, this, from, onto, _, clip handle, background, fromX, fromY, x, y, width, height int32) error {
	return p.copy(e, this, from, onto, func(s *stroke) {
		r, t := box(x, y, width, height), raster.Transfer{Mode: raster.OnBackground, Background: uint32(background)}
		s.Blit(t, r, int(x)-int(fromX), int(y)-int(fromY), s.clipTo(clip, r))
	})
}

func (p *painter) scale(e *env, this, from, onto, composite, clip handle, fromX0, fromY0, fromX1, fromY1 int32, x0, y0, x1, y1 float64) error {
	return p.copy(e, this, from, onto, func(s *stroke) {
		s.Scale(s.transferOf(composite), rect(fromX0, fromY0, fromX1, fromY1), x0, y0, x1, y1, s.clipTo(clip, s.Dst.Bounds()))
	})
}

func (p *painter) maskBlit(e *env, this, from, onto, composite, clip handle, fromX, fromY, x, y, width, height int32,
	mask handle, offset, stride int32) error {
	return p.copy(e, this, from, onto, func(s *stroke) {
		r, straighten := box(x, y, width, height), s.src == raster.FourByteAbgrPre && s.dst != raster.IntArgbPre
		s.MaskBlit(s.blendOf(composite), straighten, r, int(x)-int(fromX), int(y)-int(fromY), s.clipTo(clip, r), maskOf(mask, offset, stride))
	})
}

type transformCall struct {
	this, output, from, onto, composite, clip, inverse handle
	interpolation, fromX0, fromY0, fromX1, fromY1      int32
	x0, y0, x1, y1                                     int32
	edges                                              handle // receives the top, the bottom and each row's ends of what was drawn
	dx, dy                                             int32
}

// transform samples a source, and hands the pixels to another loop.
func (p *painter) transform(e *env, c *transformCall) error {
	s, err := p.begin(e, c.output, c.onto, &c.from)
	if err == nil {
		err = p.view(&s.Src, unpackLoop(object.GetField[int64](c.this.Get(), known.GraphicsPrimitivePNativePrim)).src, c.from)
	}
	if err != nil {
		return err
	}
	w := raster.Warp{Inverse: affineOf(c.inverse), DX: int(c.dx), DY: int(c.dy), From: rect(c.fromX0, c.fromY0, c.fromX1, c.fromY1),
		Interpolation: raster.Interpolation(c.interpolation), Blend: s.blendOf(c.composite)}
	clip := s.clipTo(c.clip, rect(c.x0, c.y0, c.x1, c.y1))
	if bounds := clip.Bounds; !bounds.IsEmpty() {
		s.sides = append(s.sides[:0], int32(bounds.Y0), int32(bounds.Y1))
		s.sides = append(s.sides, make([]int32, 2*(bounds.Y1-bounds.Y0))...)
		s.Warp(w, clip, s.sides[2:])
		copy(elements[int32](c.edges), s.sides)
	}
	return s.end()
}

func affineOf(transform handle) raster.Affine {
	get := func(f known.Field) float64 { return object.GetField[float64](transform.Get(), f) }
	return raster.Affine{XX: get(known.AffineTransformM00), XY: get(known.AffineTransformM01), X0: get(known.AffineTransformM02),
		YX: get(known.AffineTransformM10), YY: get(known.AffineTransformM11), Y0: get(known.AffineTransformM12)}
}
