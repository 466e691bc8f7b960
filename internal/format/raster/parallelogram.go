package raster

import "math"

// Vector is a position or a displacement.
type Vector struct{ X, Y float64 }

func (v Vector) plus(o Vector) Vector   { return Vector{v.X + o.X, v.Y + o.Y} }
func (v Vector) minus(o Vector) Vector  { return Vector{v.X - o.X, v.Y - o.Y} }
func (v Vector) times(f float64) Vector { return Vector{v.X * f, v.Y * f} }

// Parallelogram is a corner and the two sides that leave it. It stands for a rectangle or a thick line under a transform.
type Parallelogram struct {
	Corner, A, B Vector
	// How thick its outline is along each side, as a fraction of that side.
	ThickA, ThickB float64
}

// hanging describes p from its top corner, with A as the left side.
func (p Parallelogram) hanging() Parallelogram {
	if p.A.Y < 0 {
		p.Corner, p.A = p.Corner.plus(p.A), p.A.times(-1)
	}
	if p.B.Y < 0 {
		p.Corner, p.B = p.Corner.plus(p.B), p.B.times(-1)
	}
	if p.A.X*p.B.Y > p.B.X*p.A.Y {
		p.A, p.B, p.ThickA, p.ThickB = p.B, p.A, p.ThickB, p.ThickA
	}
	return p
}

func (p Parallelogram) isFlat() bool { return p.A == Vector{} || p.B == Vector{} }

// rims returns the outer and the inner edge of the outline, and whether there is an inner one.
func (p Parallelogram) rims() (outer, inner Parallelogram, isHollow bool) {
	a, b := p.A.times(p.ThickA), p.B.times(p.ThickB)
	outer = Parallelogram{Corner: p.Corner.minus(a.plus(b).times(0.5)), A: p.A.plus(a), B: p.B.plus(b)}
	inner = Parallelogram{Corner: outer.Corner.plus(a).plus(b), A: p.A.minus(a), B: p.B.minus(b)}
	return outer, inner, p.ThickA < 1 && p.ThickB < 1
}

func (p Parallelogram) extent() (low, high Vector) {
	low = Vector{p.Corner.X + min(p.A.X, 0) + min(p.B.X, 0), p.Corner.Y}
	high = Vector{p.Corner.X + max(p.A.X, 0) + max(p.B.X, 0), p.Corner.Y + p.A.Y + p.B.Y}
	return low, high
}

// side is a side of a hanging parallelogram.
type side struct{ top, run Vector }

// sides returns the two sides on the left and the two on the right, each pair from the top down.
func (p Parallelogram) sides() (left, right [2]side) {
	return [2]side{{p.Corner, p.A}, {p.Corner.plus(p.A), p.B}}, [2]side{{p.Corner, p.B}, {p.Corner.plus(p.B), p.A}}
}

func nearest(v float64) int { return floor(v + 0.5) }

// crossing finds the first pixel of a row whose centre is not to the left of a pair of sides. It steps from the side's
// first row that is drawn, in fixed point, because that decides for the centres which lie exactly on a side.
func crossing(sides *[2]side, y, topRow int) int {
	s := sides[0]
	if y >= nearest(sides[1].top.Y) {
		s = sides[1]
	}
	const far = 1 << 30
	first, slope := max(nearest(s.top.Y), topRow), 0.0
	if s.run.Y != 0 {
		slope = s.run.X / s.run.Y
	}
	start, advance := s.top.X+slope*(float64(first)+0.5-s.top.Y), slope*float64(y-first)
	x := fixed(min(max(start+advance, -far), far))
	if math.Abs(start)+math.Abs(advance) < far {
		x = fixed(start) + fixed(slope)*int64(y-first)
	}
	return int((x + halfPixel - 1) >> 32)
}

// FillParallelogram fills the pixels whose centres are inside p.
func (c *Canvas) FillParallelogram(pen Pen, p Parallelogram, clip Rect) {
	if !p.isFlat() {
		c.fillBetween(pen, p.hanging(), Parallelogram{}, clip)
	}
}

// DrawParallelogram draws the outline of p.
func (c *Canvas) DrawParallelogram(pen Pen, p Parallelogram, clip Rect) {
	p = p.hanging()
	outer, inner, isHollow := p.rims()
	const hair = 1.0001
	switch {
	case !isHollow:
		c.fillBetween(pen, outer, Parallelogram{}, clip)
	case math.Hypot(p.A.X, p.A.Y)*math.Abs(p.ThickA) <= hair && math.Hypot(p.B.X, p.B.Y)*math.Abs(p.ThickB) <= hair:
		corners := [...]Vector{p.Corner, p.Corner.plus(p.A), p.Corner.plus(p.A).plus(p.B), p.Corner.plus(p.B), p.Corner}
		for i, to := range corners[1:] {
			from := corners[i]
			c.Line(pen, Point{floor(from.X), floor(from.Y)}, Point{floor(to.X), floor(to.Y)}, false, clip.Intersect(outer.centres()))
		}
	default:
		c.fillBetween(pen, outer, inner, clip)
	}
}

// centres bounds the pixels whose centres may be inside p.
func (p Parallelogram) centres() Rect {
	low, high := p.extent()
	return Rect{nearest(low.X), nearest(low.Y), nearest(high.X), nearest(high.Y)}
}

func (c *Canvas) fillBetween(pen Pen, outer, hole Parallelogram, clip Rect) {
	r, holeRows := clip.Intersect(c.Dst.Bounds()).Intersect(outer.centres()), hole.centres()
	left, right := outer.sides()
	holeLeft, holeRight := hole.sides()
	for y := r.Y0; y < r.Y1 && c.proceed(r.X1-r.X0); y++ {
		x := crossing(&left, y, r.Y0)
		if holeRows.Y0 <= y && y < holeRows.Y1 {
			c.Dst.span(pen, max(x, r.X0), min(crossing(&holeLeft, y, r.Y0), r.X1), y)
			x = crossing(&holeRight, y, r.Y0)
		}
		c.Dst.span(pen, max(x, r.X0), min(crossing(&right, y, r.Y0), r.X1), y)
	}
}
