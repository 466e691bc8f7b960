package desktop

import (
	"errors"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	shapeIterator = "sun/java2d/pipe/ShapeSpanIterator"
	clipRenderer  = "sun/java2d/pipe/SpanClipRenderer"
)

// shape is the peer of a ShapeSpanIterator, which lives for one call of a Graphics2D.
type shape struct{ raster.Shape }

// MarshalBinary refuses to put a shape in a snapshot.
func (*shape) MarshalBinary() ([]byte, error) {
	return nil, errors.New("a thread is in the middle of drawing a shape")
}

func (p *painter) registerShapes(r *binding.Registry) {
	p.shapes.keep(r)
	c := r.Class(shapeIterator)
	c.Setup("initIDs")
	c.Bind("setNormalize", "(Z)V", binding.Proc2(func(_ *env, this handle, snap bool) error {
		object.SetField(this.Get(), known.ShapeSpanIteratorPData, p.shapes.add(&shape{raster.Shape{Snap: snap}}))
		return nil
	}))
	c.Bind("dispose", "()V", binding.Proc1(func(_ *env, this handle) error {
		p.shapes.remove(object.GetField[int64](this.Get(), known.ShapeSpanIteratorPData))
		object.SetField(this.Get(), known.ShapeSpanIteratorPData, int64(0))
		return nil
	}))
	number := binding.Func1(func(_ *env, this handle) (int64, error) {
		return object.GetField[int64](this.Get(), known.ShapeSpanIteratorPData), nil
	})
	c.Bind("getNativeIterator", "()J", number)
	c.Bind("getNativeConsumer", "()J", number)
	p.registerOutline(c)
	p.registerSpans(c)
	r.Class(loops+"FillSpans").Bind("FillSpans", withGraphics+"IJLsun/java2d/pipe/SpanIterator;)V", binding.Proc6(p.fillSpans))
	const tile = "(Lsun/java2d/pipe/RegionIterator;[BII[I)V"
	r.Class(clipRenderer).Bind("eraseTile", tile, binding.Proc6(p.eraseTile))
	r.Class(clipRenderer).Bind("fillTile", tile, binding.Proc6(func(e *env, this, iterator, alpha handle, offset, stride int32, area handle) error {
		maskOf(alpha, offset, stride).Cover(rectIn(area))
		return p.eraseTile(e, this, iterator, alpha, offset, stride, area)
	}))
}

func (p *painter) withShape(iterator handle, use func(*shape)) error {
	return p.shapes.with(object.GetField[int64](iterator.Get(), known.ShapeSpanIteratorPData), use)
}

func (p *painter) addSegment(e *env, iterator handle, verb raster.Verb, coordinates ...float32) error {
	s, err := p.shapes.get(object.GetField[int64](iterator.Get(), known.ShapeSpanIteratorPData))
	if err != nil {
		return err
	}
	s.Add(verb, recast[raster.Vertex](coordinates)[:verb.Vertices()])
	const many, edgeSize = 1 << 20, int64(6 * unsafe.Sizeof(0))
	if s.Edges() > many {
		return checkSize(e, int64(s.Edges())*edgeSize, "a shape")
	}
	return nil
}

func (p *painter) registerOutline(c binding.Binder) {
	c.Bind("setOutputAreaXYXY", "(IIII)V", binding.Proc5(func(_ *env, this handle, x0, y0, x1, y1 int32) error {
		return p.withShape(this, func(s *shape) { s.Clip = rect(x0, y0, x1, y1) })
	}))
	c.Bind("setRule", "(I)V", binding.Proc2(func(_ *env, this handle, rule int32) error {
		return p.withShape(this, func(s *shape) { s.EvenOdd = rule == 0 })
	}))
	c.Bind("addSegment", "(I[F)V", binding.Proc3(func(e *env, this handle, verb int32, coordinates handle) error {
		if verb < int32(raster.MoveTo) || verb > int32(raster.Close) {
			return throw.New(throw.Internal, "bad path segment type")
		}
		copied := [6]float32(elements[float32](coordinates))
		return p.addSegment(e, this, raster.Verb(verb), copied[:]...)
	}))
	c.Bind("moveTo", "(FF)V", binding.Proc3(func(e *env, this handle, x, y float32) error {
		return p.addSegment(e, this, raster.MoveTo, x, y)
	}))
	c.Bind("lineTo", "(FF)V", binding.Proc3(func(e *env, this handle, x, y float32) error {
		return p.addSegment(e, this, raster.LineTo, x, y)
	}))
	c.Bind("quadTo", "(FFFF)V", binding.Proc5(func(e *env, this handle, x1, y1, x2, y2 float32) error {
		return p.addSegment(e, this, raster.QuadTo, x1, y1, x2, y2)
	}))
	c.Bind("curveTo", "(FFFFFF)V", binding.Proc7(func(e *env, this handle, x1, y1, x2, y2, x3, y3 float32) error {
		return p.addSegment(e, this, raster.CubicTo, x1, y1, x2, y2, x3, y3)
	}))
	closePath := binding.Proc1(func(e *env, this handle) error { return p.addSegment(e, this, raster.Close) })
	c.Bind("closePath", "()V", closePath)
	c.Bind("pathDone", "()V", closePath)
	c.Bind("appendPoly", "([I[IIII)V", binding.Proc6(p.addPolygon))
}

func (p *painter) addPolygon(_ *env, this, xArray, yArray handle, n, dx, dy int32) error {
	if xArray.IsNull() || yArray.IsNull() {
		return throw.New(throw.NullPointer, "polygon data arrays")
	}
	xs, ys := elements[int32](xArray), elements[int32](yArray)
	if int(n) > min(len(xs), len(ys)) {
		return throw.New(throw.ArrayIndexOutOfBounds, "polygon data arrays")
	}
	return p.withShape(this, func(s *shape) {
		s.EvenOdd = true
		verb := raster.MoveTo
		for i := range n {
			s.Add(verb, []raster.Vertex{{X: float32(xs[i]) + float32(dx), Y: float32(ys[i]) + float32(dy)}})
			verb = raster.LineTo
		}
		s.Add(raster.Close, nil)
	})
}

func rectIn(array handle) raster.Rect {
	v := elements[int32](array)
	return rect(v[0], v[1], v[2], v[3])
}

func storeRect(array handle, r raster.Rect) {
	*(*[4]int32)(elements[int32](array)) = [4]int32{int32(r.X0), int32(r.Y0), int32(r.X1), int32(r.Y1)}
}

func (p *painter) registerSpans(c binding.Binder) {
	c.Bind("getPathBox", "([I)V", binding.Proc2(func(_ *env, this, out handle) error {
		return p.withShape(this, func(s *shape) { storeRect(out, s.Bounds()) })
	}))
	c.Bind("intersectClipBox", "(IIII)V", binding.Proc5(func(_ *env, this handle, x0, y0, x1, y1 int32) error {
		return p.withShape(this, func(s *shape) { s.Clip = s.Clip.Intersect(rect(x0, y0, x1, y1)) })
	}))
	c.Bind("skipDownTo", "(I)V", binding.Proc2(func(_ *env, this handle, y int32) error {
		return p.withShape(this, func(s *shape) { s.SkipTo(int(y)) })
	}))
	c.Bind("nextSpan", "([I)Z", binding.Func2(func(_ *env, this, out handle) (found bool, err error) {
		err = p.withShape(this, func(s *shape) {
			var span raster.Rect
			span, found = s.Next()
			if found {
				storeRect(out, span)
			}
		})
		return found, err
	}))
}

func (p *painter) fillSpans(e *env, this, g, surface handle, _ int32, number int64, _ handle) error {
	spans, err := p.shapes.get(number)
	if err != nil {
		return throw.New(throw.NullPointer, "native iterator not supplied")
	}
	return p.draw(e, this, surface, func(s *stroke) { s.FillSpans(s.penOf(g), &spans.Scanner) })
}

// eraseTile clears what a clip hides of a tile, and shrinks the tile's area. Tiles come from the top down, so the
// iterator is left past the bands that no later one can meet.
func (p *painter) eraseTile(_ *env, _, iterator, alpha handle, offset, stride int32, area handle) error {
	o, r := iterator.Get(), rectIn(area)
	start := intField(o, known.RegionIteratorCurIndex) + 2*intField(o, known.RegionIteratorNumXbands)
	var room [64]raster.Rect
	parts, above := bandsOf(o.Field(known.RegionIteratorRegion))[start:].Append(room[:0], r)
	object.SetField(o, known.RegionIteratorCurIndex, start+int32(above))
	object.SetField(o, known.RegionIteratorNumXbands, int32(0))
	storeRect(area, maskOf(alpha, offset, stride).Keep(r, parts))
	return nil
}
