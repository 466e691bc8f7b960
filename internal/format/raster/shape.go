package raster

import "math"

// Shape collects the outline of a clip, a thick stroke or a painted shape, and then scans it. It flattens curves to within a pixel.
type Shape struct {
	Scanner
	// Snap moves each end of a segment to a quarter of a pixel past a pixel's corner, so that outlines look even.
	Snap bool

	start, current Vertex
	nudge          Vertex // by which the current point was snapped
	low, high      Vertex
	hasPoints      bool
}

// Bounds holds every point of the outline.
func (s *Shape) Bounds() Rect {
	return Rect{floor(float64(s.low.X)), floor(float64(s.low.Y)), ceil(float64(s.high.X)), ceil(float64(s.high.Y))}
}

// Add adds a segment, and may change its points.
func (s *Shape) Add(verb Verb, points []Vertex) {
	if (verb == MoveTo || verb == Close) && s.current != s.start {
		s.flatten(curveFrom(s.current, []Vertex{s.start}), 0)
		s.current = s.start
	}
	if verb == Close {
		return
	}
	if s.Snap {
		s.snap(points)
	}
	for _, p := range points {
		if !s.hasPoints {
			s.low, s.high, s.hasPoints = p, p, true
		}
		s.low, s.high = Vertex{min(s.low.X, p.X), min(s.low.Y, p.Y)}, Vertex{max(s.high.X, p.X), max(s.high.Y, p.Y)}
	}
	if verb == MoveTo {
		s.start = points[0]
	} else {
		s.flatten(curveFrom(s.current, points), 0)
	}
	s.current = points[len(points)-1]
}

func (s *Shape) snap(points []Vertex) {
	quarter := func(v float32) float32 { return float32(math.Floor(float64(v+0.25))) + 0.25 }
	end := points[len(points)-1]
	snapped := Vertex{quarter(end.X), quarter(end.Y)}
	nudge := Vertex{snapped.X - end.X, snapped.Y - end.Y}
	switch len(points) {
	case 2: // the JDK takes the new nudge's Y for both axes
		points[0] = Vertex{points[0].X + (s.nudge.X+nudge.Y)/2, points[0].Y + (s.nudge.Y+nudge.Y)/2}
	case 3:
		points[0] = Vertex{points[0].X + s.nudge.X, points[0].Y + s.nudge.Y}
		points[1] = Vertex{points[1].X + nudge.X, points[1].Y + nudge.Y}
	}
	points[len(points)-1], s.nudge = snapped, nudge
}

func (s *Shape) flatten(c curve, depth int) {
	const deepest = 10
	low, high := c.bounds()
	switch clip := s.Clip; {
	case high.Y <= float32(clip.Y0) || low.Y >= float32(clip.Y1) || low.X >= float32(clip.X1):
	case high.X <= float32(clip.X0): // only the rows that it crosses matter
		s.addEdge(Vertex{high.X, c.points[0].Y}, Vertex{high.X, c.end().Y})
	case c.degree > 1 && depth < deepest && (c.distanceSquared(c.points[1]) > 1 || c.distanceSquared(c.points[c.degree-1]) > 1):
		first, second := c.halves()
		s.flatten(first, depth+1)
		s.flatten(second, depth+1)
	default:
		s.addEdge(c.points[0], c.end())
	}
}

// addEdge makes an edge that samples at the centres of pixels.
func (s *Shape) addEdge(from, to Vertex) {
	e := edge{winding: 1}
	if from.Y > to.Y {
		from, to, e.winding = to, from, -1
	}
	e.top, e.bottom = ceil(float64(from.Y-0.5)), ceil(float64(to.Y-0.5))
	if e.top >= e.bottom || e.top >= s.Clip.Y1 || e.bottom <= s.Clip.Y0 {
		return
	}
	dx, dy := to.X-from.X, to.Y-from.Y
	x, slope := from.X+(float32(e.top)+0.5-from.Y)*dx/dy, float64(dx/dy)
	join := func(whole int, fraction float64) int64 {
		return int64(whole)<<edgeShift + int64(fraction*math.MaxInt32)
	}
	column := ceil(float64(x - 0.5))
	e.x, e.step = join(column, float64(x-(float32(column)-0.5))), join(floor(slope), slope-math.Floor(slope))
	s.edges = append(s.edges, e)
}
