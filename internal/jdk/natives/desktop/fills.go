package desktop

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// How the descriptors of the loops start.
const (
	surfaceType  = "Lsun/java2d/SurfaceData;"
	withGraphics = "(Lsun/java2d/SunGraphics2D;" + surfaceType
	withPaint    = withGraphics + "Ljava/awt/Composite;"
)

func (p *painter) registerFills(r *binding.Registry) {
	bind := func(name, descriptor string, f binding.Function) { r.Class(loops+name).Bind(name, descriptor, f) }
	bind("FillRect", withGraphics+"IIII)V", binding.Proc7(p.fillRect))
	bind("DrawRect", withGraphics+"IIII)V", binding.Proc7(p.drawRect))
	bind("DrawLine", withGraphics+"IIII)V", binding.Proc7(p.drawLine))
	bind("DrawPolygons", withGraphics+"[I[I[IIIIZ)V", binding.Proc10(p.drawPolygons))
	bind("FillPath", withGraphics+"IILjava/awt/geom/Path2D$Float;)V", p.pathLoop((*raster.Canvas).FillPath))
	bind("DrawPath", withGraphics+"IILjava/awt/geom/Path2D$Float;)V", p.pathLoop((*raster.Canvas).DrawPath))
	bind("FillParallelogram", withGraphics+"DDDDDD)V", binding.Proc9(p.fillParallelogram))
	bind("DrawParallelogram", withGraphics+"DDDDDDDD)V", binding.Proc11(p.drawParallelogram))
	c := r.Class(loops + "MaskFill")
	c.Bind("MaskFill", withPaint+"IIII[BII)V", binding.Proc11(p.maskFill))
	c.Bind("FillAAPgram", withPaint+"DDDDDD)V", binding.Proc10(p.smoothFill))
	c.Bind("DrawAAPgram", withPaint+"DDDDDDDD)V", binding.Proc12(p.smoothDraw))
}

// draw runs a loop that has no source.
func (p *painter) draw(e *env, primitive, surface handle, body func(*stroke)) error {
	s, err := p.begin(e, primitive, surface, nil)
	if err != nil {
		return err
	}
	body(s)
	return s.end()
}

func (p *painter) fillRect(e *env, this, g, surface handle, x, y, width, height int32) error {
	return p.draw(e, this, surface, func(s *stroke) { s.Fill(s.penOf(g), box(x, y, width, height).Intersect(clipOf(g))) })
}

func (p *painter) drawRect(e *env, this, g, surface handle, x, y, width, height int32) error {
	if width < 0 || height < 0 {
		return nil
	}
	r := box(x, y, width, height)
	r.X1, r.Y1 = r.X1+1, r.Y1+1
	return p.draw(e, this, surface, func(s *stroke) { s.Frame(s.penOf(g), r, clipOf(g)) })
}

func point(x, y int32) raster.Point { return raster.Point{X: int(x), Y: int(y)} }

func (p *painter) drawLine(e *env, this, g, surface handle, x0, y0, x1, y1 int32) error {
	return p.draw(e, this, surface, func(s *stroke) { s.Line(s.penOf(g), point(x0, y0), point(x1, y1), true, clipOf(g)) })
}

func (p *painter) drawPolygons(e *env, this, g, surface, xs, ys, counts handle, polygons, dx, dy int32, closed bool) error {
	if xs.IsNull() || ys.IsNull() || counts.IsNull() {
		return throw.New(throw.NullPointer, "coordinate array")
	}
	needed := 0
	for _, n := range elements[int32](counts)[:min(max(polygons, 0), counts.Get().Length())] {
		needed += int(max(n, 0))
	}
	if polygons > counts.Get().Length() || needed > int(min(xs.Get().Length(), ys.Get().Length())) {
		return throw.New(throw.ArrayIndexOutOfBounds, "coordinate array length")
	}
	return p.draw(e, this, surface, func(s *stroke) {
		at := 0
		for i := range polygons {
			s.points = s.points[:0]
			for range elements[int32](counts)[i] {
				s.points = append(s.points, point(elements[int32](xs)[at]+dx, elements[int32](ys)[at]+dy))
				at++
			}
			s.Polyline(s.penOf(g), s.points, closed, clipOf(g))
		}
	})
}

func (p *painter) pathLoop(run func(*raster.Canvas, raster.Pen, *raster.Path, raster.Rect)) binding.Function {
	const strokePure, windEvenOdd = 2, 0
	return binding.Proc6(func(e *env, this, g, surface handle, dx, dy int32, path handle) error {
		return p.draw(e, this, surface, func(s *stroke) {
			o, f := path.Get(), &s.figure
			verbs := object.Elements[int8](o.Field(known.Path2DPointTypes))[:intField(o, known.Path2DNumTypes)]
			f.Verbs = append(f.Verbs[:0], recast[raster.Verb](verbs)...)
			f.Vertices = append(f.Vertices[:0], recast[raster.Vertex](object.Elements[float32](o.Field(known.Path2DFloatFloatCoords)))...)
			f.EvenOdd, f.Offset = intField(o, known.Path2DWindingRule) == windEvenOdd, raster.Vertex{X: float32(dx), Y: float32(dy)}
			if intField(g.Get(), known.SunGraphics2DStrokeHint) == strokePure {
				f.Offset.X, f.Offset.Y = f.Offset.X-0.5, f.Offset.Y-0.5
			}
			run(&s.Canvas, s.penOf(g), f, clipOf(g))
		})
	})
}

func parallelogram(x, y, ax, ay, bx, by, thickA, thickB float64) raster.Parallelogram {
	return raster.Parallelogram{Corner: raster.Vector{X: x, Y: y}, A: raster.Vector{X: ax, Y: ay}, B: raster.Vector{X: bx, Y: by},
		ThickA: thickA, ThickB: thickB}
}

func (p *painter) fillParallelogram(e *env, this, g, surface handle, x, y, ax, ay, bx, by float64) error {
	return p.draw(e, this, surface, func(s *stroke) {
		s.FillParallelogram(s.penOf(g), parallelogram(x, y, ax, ay, bx, by, 0, 0), clipOf(g))
	})
}

func (p *painter) drawParallelogram(e *env, this, g, surface handle, x, y, ax, ay, bx, by, thickA, thickB float64) error {
	return p.draw(e, this, surface, func(s *stroke) {
		s.DrawParallelogram(s.penOf(g), parallelogram(x, y, ax, ay, bx, by, thickA, thickB), clipOf(g))
	})
}

func (s *stroke) paintOf(graphics, composite handle) raster.Paint {
	return raster.Paint{Colour: uint32(intField(graphics.Get(), known.SunGraphics2DEargb)), Blend: s.blendOf(composite)}
}

func (p *painter) maskFill(e *env, this, g, surface, composite handle, x, y, width, height int32, mask handle, offset, stride int32) error {
	return p.draw(e, this, surface, func(s *stroke) {
		s.MaskFill(s.paintOf(g, composite), box(x, y, width, height), maskOf(mask, offset, stride))
	})
}

func (p *painter) smoothFill(e *env, this, g, surface, composite handle, x, y, ax, ay, bx, by float64) error {
	return p.draw(e, this, surface, func(s *stroke) {
		s.SmoothFill(s.paintOf(g, composite), parallelogram(x, y, ax, ay, bx, by, 0, 0), clipOf(g))
	})
}

func (p *painter) smoothDraw(e *env, this, g, surface, composite handle, x, y, ax, ay, bx, by, thickA, thickB float64) error {
	return p.draw(e, this, surface, func(s *stroke) {
		s.SmoothDraw(s.paintOf(g, composite), parallelogram(x, y, ax, ay, bx, by, thickA, thickB), clipOf(g))
	})
}
