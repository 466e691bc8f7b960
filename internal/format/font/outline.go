package font

import (
	"math"

	"github.com/bromovm/bromo/internal/format/raster"
)

// Point is in 64ths of a pixel, with y going up.
type Point struct{ X, Y int32 }

// Vector converts to the screen's terms.
func (p Point) Vector() Vector { return Vector{float32(p.X) / 64, -float32(p.Y) / 64} }

func (p Point) minus(o Point) Point { return Point{p.X - o.X, p.Y - o.Y} }

type role uint8

const (
	onCurve      role = iota
	quadControl       // between two of these, a point on the curve is implied
	cubicControl      // these come in twos
)

// Outline is closed contours.
type Outline struct {
	Points  []Point
	roles   []role
	ends    []int // after each contour's last point
	dropout dropout
}

// mostPoints bounds a glyph, and with it the work on one.
const mostPoints = 1 << 15

func (o *Outline) add(p Point, r role) {
	if len(o.Points) >= mostPoints {
		fail("a glyph has too many points")
	}
	o.Points, o.roles = append(o.Points, p), append(o.roles, r)
}

// closeContour ends a contour of cubic curves. A last point that repeats the first is dropped, and so is a lone point.
func (o *Outline) closeContour() {
	start, end := 0, len(o.Points)
	if len(o.ends) > 0 {
		start = o.ends[len(o.ends)-1]
	}
	if end > start && o.Points[end-1] == o.Points[start] {
		end--
	}
	if end-start < 2 {
		end = start
	} else {
		o.ends = append(o.ends, end)
	}
	o.Points, o.roles = o.Points[:end], o.roles[:end]
}

// Move shifts every point.
func (o *Outline) Move(by Point) {
	for i, p := range o.Points {
		o.Points[i] = Point{p.X + by.X, p.Y + by.Y}
	}
}

func (o *Outline) contours(yield func(start, end int) bool) {
	start := 0
	for _, end := range o.ends {
		if end > start && !yield(start, end) {
			return
		}
		start = end
	}
}

func (o *Outline) controlBox() (low, high Point) {
	for i, p := range o.Points {
		if i == 0 {
			low, high = p, p
		}
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return low, high
}

// Segments visits the outline as a path. Each contour returns to its start, and then has a Close.
func (o *Outline) Segments(visit func(raster.Verb, ...Point)) {
	middle := func(a, b Point) Point { return Point{(a.X + b.X) / 2, (a.Y + b.Y) / 2} }
	for start, end := range o.contours {
		points, roles := o.Points[start:end], o.roles[start:end]
		first, last := points[0], len(points)-1
		switch {
		case roles[0] == onCurve:
			points, roles = points[1:], roles[1:]
		case roles[last] == onCurve:
			first, points, roles = points[last], points[:last], roles[:last]
		default:
			first = middle(first, points[last])
		}
		at := func(i int) Point {
			if i < len(points) {
				return points[i]
			}
			return first
		}
		visit(raster.MoveTo, first)
		for i := 0; i <= len(points); i++ {
			switch {
			case i == len(points) || roles[i] == onCurve:
				visit(raster.LineTo, at(i))
			case roles[i] == cubicControl:
				visit(raster.CubicTo, at(i), at(i+1), at(i+2))
				i += 2
			case i+1 < len(points) && roles[i+1] == quadControl:
				visit(raster.QuadTo, at(i), middle(at(i), at(i+1)))
			default:
				visit(raster.QuadTo, at(i), at(i+1))
				i++
			}
		}
		visit(raster.Close)
	}
}

// spot is a point with no grid.
type spot [2]float64

func (p Point) spot() spot { return spot{float64(p.X), float64(p.Y)} }

// flatten visits each contour as a closed polygon, whose corners are on the curves and about step apart.
func (o *Outline) flatten(step float64, visit func(polygon []spot)) {
	var polygon []spot
	o.Segments(func(verb raster.Verb, points ...Point) {
		switch verb {
		case raster.MoveTo, raster.LineTo:
			polygon = append(polygon, points[0].spot())
		case raster.Close:
			visit(polygon)
			polygon = polygon[:0]
		default:
			controls, length := [4]spot{polygon[len(polygon)-1]}, 0.0
			for i, p := range points {
				controls[i+1] = p.spot()
				length += math.Abs(controls[i+1][0]-controls[i][0]) + math.Abs(controls[i+1][1]-controls[i][1])
			}
			const mostPieces = 32
			pieces := int(min(length/step, mostPieces-1)) + 1
			for piece := 1; piece < pieces; piece++ {
				polygon = append(polygon, along(controls, len(points), float64(piece)/float64(pieces)))
			}
			polygon = append(polygon, controls[len(points)])
		}
	})
}

func along(controls [4]spot, degree int, t float64) spot {
	for ; degree > 0; degree-- {
		for i := range degree {
			controls[i] = spot{controls[i][0] + t*(controls[i+1][0]-controls[i][0]), controls[i][1] + t*(controls[i+1][1]-controls[i][1])}
		}
	}
	return controls[0]
}

// Bounds is the smallest box around the curves themselves.
func (o *Outline) Bounds() (low, high Point) {
	low, high = Point{math.MaxInt32, math.MaxInt32}, Point{math.MinInt32, math.MinInt32}
	o.flatten(1, func(polygon []spot) {
		for _, s := range polygon {
			p := Point{int32(math.Round(s[0])), int32(math.Round(s[1]))}
			low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
		}
	})
	return low, high
}

// thicken makes strokes wider by extra. The left and the bottom stay where they are.
func (o *Outline) thicken(extra int32) {
	area := 0.0
	for start, end := range o.contours {
		before := o.Points[end-1]
		for _, p := range o.Points[start:end] {
			area += float64(p.Y-before.Y) * (float64(p.X) + float64(before.X))
			before = p
		}
	}
	half, outwards := float64(extra/2), math.Copysign(1, area)
	moved := make([]Point, len(o.Points))
	for start, end := range o.contours {
		points := o.Points[start:end]
		for i, p := range points {
			in, inLength := direction(points, i, len(points)-1)
			out, outLength := direction(points, i, 1)
			in = spot{-in[0], -in[1]}
			// A corner moves along its bisector: not at all if it is a needle, and no further than its shorter side allows.
			reach, cosine, sine := 0.0, in[0]*out[0]+in[1]*out[1], outwards*(out[0]*in[1]-out[1]*in[0])
			if shorter := min(inLength, outLength); cosine > -15.0/16 {
				reach = half / (1 + cosine)
				if reach*sine > shorter {
					reach = shorter / sine
				}
			}
			dx, dy := half+outwards*reach*(in[1]+out[1]), half-outwards*reach*(in[0]+out[0])
			moved[start+i] = Point{p.X + int32(math.Round(dx)), p.Y + int32(math.Round(dy))}
		}
	}
	o.Points = moved
}

// direction is the unit vector from a point of a contour to the next one that lies elsewhere, and their distance.
func direction(points []Point, from, step int) (spot, float64) {
	const farthest = 16
	for i, tries := (from+step)%len(points), 0; i != from && tries < farthest; i, tries = (i+step)%len(points), tries+1 {
		if d := points[i].minus(points[from]).spot(); d != (spot{}) {
			length := math.Hypot(d[0], d[1])
			return spot{d[0] / length, d[1] / length}, length
		}
	}
	return spot{}, 0
}
