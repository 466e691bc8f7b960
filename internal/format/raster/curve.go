package raster

import (
	"cmp"
	"math"
	"slices"
)

// Vertex is a point of a path.
type Vertex struct{ X, Y float32 }

// Verb is a kind of segment, numbered as in java.awt.geom.PathIterator.
type Verb int8

// The verbs.
const (
	MoveTo Verb = iota
	LineTo
	QuadTo
	CubicTo
	Close
)

// Vertices is how many points a segment adds.
func (v Verb) Vertices() int {
	if v < MoveTo || v >= Close {
		return 0
	}
	return max(int(v), 1)
}

// curve is a Bézier curve of degree 1, 2 or 3.
type curve struct {
	points [4]Vertex
	degree int
}

func curveFrom(start Vertex, rest []Vertex) curve {
	c := curve{points: [4]Vertex{start}, degree: len(rest)}
	copy(c.points[1:], rest)
	return c
}

func (c *curve) end() Vertex { return c.points[c.degree] }

func (c *curve) bounds() (low, high Vertex) {
	low, high = c.points[0], c.points[0]
	for _, p := range c.points[1 : c.degree+1] {
		low, high = Vertex{min(low.X, p.X), min(low.Y, p.Y)}, Vertex{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return low, high
}

// divide is de Casteljau's construction.
func (c curve) divide(between func(a, b float32) float32) (first, second curve) {
	first = c
	for level := 1; level <= c.degree; level++ {
		for i := range c.degree + 1 - level {
			a, b := c.points[i], c.points[i+1]
			c.points[i] = Vertex{between(a.X, b.X), between(a.Y, b.Y)}
		}
		first.points[level] = c.points[0]
	}
	return first, c
}

func (c curve) halves() (first, second curve) {
	return c.divide(func(a, b float32) float32 { return (a + b) / 2 })
}

func (c curve) splitAt(t float32) (first, second curve) {
	return c.divide(func(a, b float32) float32 { return a + float32(t*(b-a)) })
}

func (c *curve) axes() (x, y [4]float32) {
	for i, p := range c.points {
		x[i], y[i] = p.X, p.Y
	}
	return x, y
}

// turns lists, in order, the parameters inside the curve at which it turns back along an axis.
func (c *curve) turns(list []float64) []float64 {
	x, y := c.axes()
	for _, v := range [...][4]float32{x, y} {
		values := v[:c.degree+1]
		if slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float32) int { return cmp.Compare(b, a) }) {
			continue
		}
		// The derivative is a multiple of a*t*t + b*t + k.
		a, b, k := 0.0, float64(v[0]-2*v[1]+v[2]), float64(v[1]-v[0])
		if c.degree == 3 {
			a, b = float64(-v[0]+3*v[1]-3*v[2]+v[3]), 2*b
		}
		roots := [2]float64{-k / b}
		if a != 0 {
			q := -(b + math.Copysign(math.Sqrt(b*b-4*a*k), b)) / 2
			roots = [2]float64{q / a, k / q}
		}
		for _, t := range roots {
			if t > 0 && t < 1 {
				list = append(list, t)
			}
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// distanceSquared is from p to the chord of the curve.
func (c *curve) distanceSquared(p Vertex) float32 {
	start, end := c.points[0], c.end()
	dx, dy, px, py := end.X-start.X, end.Y-start.Y, p.X-start.X, p.Y-start.Y
	if px*dx+py*dy <= 0 {
		return px*px + py*py
	}
	px, py = dx-px, dy-py
	along := px*dx + py*dy
	if along <= 0 {
		return px*px + py*py
	}
	return px*px + py*py - along*along/(dx*dx+dy*dy)
}
