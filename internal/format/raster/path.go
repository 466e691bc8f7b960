package raster

// Paths that are filled with a pen, or drawn one pixel wide.
//
// Coordinates here put the centres of pixels at whole numbers. A curve is cut where it turns, then halved until it is
// small, and then sampled at parameters that are multiples of a power of two. The chords, in fixed point, become the
// edges of a Scanner or lines on the surface.

import "math"

// Path is segments, and the points that they add.
type Path struct {
	Verbs    []Verb
	Vertices []Vertex
	EvenOdd  bool
	Offset   Vertex
}

// A fine number has this many bits of fraction.
const (
	fineShift = 10
	fineOne   = 1 << fineShift
	fineHalf  = fineOne / 2
)

// finePoint is indexed by axis.
type finePoint [2]int64

func (v Vertex) fine() finePoint { return finePoint{int64(v.X * fineOne), int64(v.Y * fineOne)} }

// tracer breaks a path into chords.
type tracer struct {
	*Canvas
	clip      Rect
	low, high Vertex // the clip, in the path's terms
	fills     bool

	pen         Pen
	hasDrawn    bool
	first, last Point // of the pixels drawn
}

func (c *Canvas) newTracer(clip Rect, fills bool) tracer {
	const largest = 1 << 20
	clip = clip.Intersect(c.Dst.Bounds()).Intersect(Rect{0, 0, largest, largest})
	low := Vertex{float32(clip.X0) - 0.5, float32(clip.Y0) - 0.5}
	high := Vertex{float32(clip.X1) - 0.5 - 1.0/fineOne, float32(clip.Y1) - 0.5 - 1.0/fineOne}
	return tracer{Canvas: c, clip: clip, low: low, high: high, fills: fills}
}

// FillPath fills a path.
func (c *Canvas) FillPath(pen Pen, p *Path, clip Rect) {
	t := c.newTracer(clip, true)
	c.scanner.reset(t.clip, p.EvenOdd)
	t.trace(p)
	c.FillSpans(pen, &c.scanner)
}

// DrawPath draws a path one pixel wide.
func (c *Canvas) DrawPath(pen Pen, p *Path, clip Rect) {
	t := c.newTracer(clip, false)
	t.pen = pen
	t.trace(p)
}

func (v Vertex) isUsable() bool {
	const huge = math.MaxFloat32 / 4
	return -huge < v.X && v.X < huge && -huge < v.Y && v.Y < huge
}

// trace leaves out points that are not finite. After such a move, the next good point starts the figure.
func (t *tracer) trace(p *Path) {
	var start, current Vertex
	isLost, rest := true, p.Vertices
	closeFigure := func() {
		if !isLost && current != start {
			t.line(current, start)
			current = start
		}
	}
	for _, verb := range p.Verbs {
		n := verb.Vertices()
		if n > len(rest) || t.clip.IsEmpty() || !t.proceed(n) {
			return
		}
		if verb == Close || verb == MoveTo && t.fills {
			closeFigure()
		}
		if n == 0 {
			continue
		}
		c := curveFrom(current, rest[:n])
		rest = rest[n:]
		for i := 1; i <= n; i++ {
			c.points[i] = Vertex{c.points[i].X + p.Offset.X, c.points[i].Y + p.Offset.Y}
		}
		end := c.end()
		switch {
		case !end.isUsable():
			isLost = isLost || verb == MoveTo
			continue
		case verb == MoveTo || isLost:
			start, isLost = end, false
		case n > 1 && c.points[1].isUsable() && c.points[2].isUsable():
			t.curve(c)
		default:
			t.line(current, end)
		}
		current = end
	}
	if t.fills {
		closeFigure()
	}
}

func (t *tracer) line(from, to Vertex) {
	low, high := [2]float64{float64(t.low.X), float64(t.low.Y)}, [2]float64{float64(t.high.X), float64(t.high.Y)}
	a, b := [2]float32{from.X, from.Y}, [2]float32{to.X, to.Y}
	fine := func(p [2]float32) finePoint { return Vertex{p[0], p[1]}.fine() }
	if t.fills {
		clipForFill(a, b, low, high, func(a, b [2]float32) { t.addEdge(fine(a), fine(b)) })
	} else if clipLine(&a, &b, low, high) {
		t.drawChord(fine(a), fine(b))
	}
}

// pullIn slides a along the line to b until it is within bounds on one axis. It tells whether the line gets there.
func pullIn[T float32 | int64](a, b *[2]T, axis int, low, high float64) bool {
	at, other := float64(a[axis]), float64(b[axis])
	if at < low && other < low || at > high && other > high {
		return false
	}
	if at < low || at > high {
		target := min(max(at, low), high)
		a[1-axis] = T(float64(a[1-axis]) + (target-at)*float64(b[1-axis]-a[1-axis])/float64(b[axis]-a[axis]))
		a[axis] = T(target)
	}
	return true
}

func clipAxis[T float32 | int64](a, b *[2]T, axis int, low, high [2]float64) bool {
	return pullIn(a, b, axis, low[axis], high[axis]) && pullIn(b, a, axis, low[axis], high[axis])
}

func clipLine[T float32 | int64](a, b *[2]T, low, high [2]float64) bool {
	return clipAxis(a, b, 1, low, high) && clipAxis(a, b, 0, low, high)
}

// clipForFill clips an edge. What lies to the left still counts for the winding, and is laid along the left side.
func clipForFill[T float32 | int64](a, b [2]T, low, high [2]float64, add func(a, b [2]T)) {
	if !clipAxis(&a, &b, 1, low, high) {
		return
	}
	left := T(low[0])
	if a[0] < left && b[0] < left {
		add([2]T{left, a[1]}, [2]T{left, b[1]})
		return
	}
	from, to := a, b
	if !clipAxis(&from, &to, 0, low, high) {
		return
	}
	add(from, to)
	if a[0] < left {
		add([2]T{left, a[1]}, from)
	}
	if b[0] < left {
		add(to, [2]T{left, b[1]})
	}
}

func (t *tracer) addEdge(from, to finePoint) {
	e := edge{winding: 1}
	if from[1] > to[1] {
		from, to, e.winding = to, from, -1
	}
	top, bottom := (from[1]+fineOne-1)>>fineShift, (to[1]+fineOne-1)>>fineShift
	if top == bottom {
		return
	}
	dx, dy := to[0]-from[0], to[1]-from[1]
	x := from[0] + dx*(top<<fineShift-from[1])/dy
	e.x, e.step = (x+fineOne-1)<<(edgeShift-fineShift), dx<<fineShift/dy<<(edgeShift-fineShift)
	e.top, e.bottom = int(top), int(bottom)
	t.scanner.edges = append(t.scanner.edges, e)
}

func (t *tracer) curve(c curve) {
	var room [4]float64
	done := 0.0
	for _, turn := range c.turns(room[:0]) {
		var piece curve
		piece, c = c.splitAt(float32((turn - done) / (1 - done)))
		t.monotonic(piece)
		done = turn
	}
	t.monotonic(c)
}

func (t *tracer) monotonic(c curve) {
	low, high := c.bounds()
	isLeft := high.X < t.low.X
	if !(low.X <= t.high.X && low.Y <= t.high.Y && high.Y >= t.low.Y) || isLeft && !t.fills || !t.proceed(0) {
		return
	}
	largest := float32(256)
	if c.degree == 2 {
		largest = 1024
	}
	switch {
	case isLeft: // only the rows that it crosses matter
		t.line(c.points[0], c.end())
	case high.X-low.X > largest || high.Y-low.Y > largest:
		first, second := c.halves()
		if first != c && second != c { // far from the origin, floats are too coarse to halve it
			t.monotonic(first)
			t.monotonic(second)
		}
	default:
		t.sample(c)
	}
}

// polynomial is one axis of a curve, as ((a*u + b)*u + c)*u + d in pixels. The coefficients are rounded as the JDK's are.
type polynomial struct{ a, b, c, d float64 }

func newPolynomial(v [4]float32, degree int) polynomial {
	round := func(v float32, scale float64) float64 { return math.Trunc(float64(v)*scale) / scale }
	p := polynomial{d: round(v[0], fineOne)}
	if degree == 2 {
		p.b, p.c = round(v[0]-2*v[1]+v[2], 1<<7), round(-2*v[0]+2*v[1], 1<<9)
		return p
	}
	square := round(3*v[0]-6*v[1]+3*v[2], 1<<11)
	p.a, p.b, p.c = round(-v[0]+3*v[1]-3*v[2]+v[3], 1<<7), square, round(-3*v[0]+3*v[1], 1<<13)
	if int64(square*(1<<11))&1 != 0 {
		p.c -= 1.0 / (1 << 14)
	}
	return p
}

func (p polynomial) at(u float64) float64 { return ((p.a*u+p.b)*u+p.c)*u + p.d }

// stride is how far the curve moves in a step from u, and bend how much the next step differs from that.
func (p polynomial) stride(u, step float64) float64 { return math.Abs(p.at(u+step) - p.at(u)) }
func (p polynomial) bend(u, step float64) float64 {
	return math.Abs((6*p.a*(u+step) + 2*p.b) * step * step)
}

func (t *tracer) sample(c curve) {
	xs, ys := c.axes()
	x, y := newPolynomial(xs, c.degree), newPolynomial(ys, c.degree)
	start, end := c.points[0].fine(), c.end().fine()
	longest := 1 / float64(int(1)<<c.degree)
	for u, step, from := 0.0, longest, start; u < 1; {
		for max(x.bend(u, step), y.bend(u, step)) > 4 {
			step /= 2
		}
		for c.degree == 3 && step < longest && math.Mod(u, 2*step) == 0 && max(x.stride(u, step), y.stride(u, step)) <= 0.5 {
			step *= 2
		}
		u += step
		to := finePoint{int64(math.Floor(x.at(u) * fineOne)), int64(math.Floor(y.at(u) * fineOne))}
		for axis := range to {
			overshoots := (end[axis]-to[axis])^(end[axis]-start[axis]) < 0
			if overshoots || u >= 1 {
				to[axis] = end[axis]
			}
		}
		t.chord(from, to)
		from = to
	}
}

func (t *tracer) chord(from, to finePoint) {
	if !t.fills {
		t.drawChord(from, to)
		return
	}
	low, high := t.low.fine(), t.high.fine()
	clipForFill(from, to, [2]float64{float64(low[0]), float64(low[1])}, [2]float64{float64(high[0]), float64(high[1])},
		func(a, b [2]int64) { t.addEdge(a, b) })
}

// endPixel is the pixel at which a chord from p towards o starts: the nearest to where it leaves the square between
// four centres. Chords that stay inside one such square draw nothing, which keeps a curve from growing corners.
func endPixel(p, o finePoint) [2]int64 {
	corner := finePoint{p[0] &^ (fineOne - 1), p[1] &^ (fineOne - 1)}
	if p[0] != o[0] && p[1] != o[1] && p[0] != corner[0] && p[1] != corner[1] {
		wall := corner
		for axis := range wall {
			if p[axis] < o[axis] {
				wall[axis] += fineOne
			}
		}
		dx, dy := o[0]-p[0], o[1]-p[1]
		y := p[1] + (wall[0]-p[0])*dy/dx
		if corner[1] <= y && y <= corner[1]+fineOne {
			p = finePoint{wall[0], y}
		} else {
			p = finePoint{p[0] + (wall[1]-p[1])*dx/dy, wall[1]}
		}
	}
	return [2]int64{(p[0] + fineHalf) >> fineShift, (p[1] + fineHalf) >> fineShift}
}

func (t *tracer) drawChord(from, to finePoint) {
	if from != to && (from[0]^to[0]|(from[1]^to[1]))>>fineShift == 0 {
		return
	}
	a, b := endPixel(from, to), endPixel(to, from)
	low := [2]float64{float64(t.low.X + 0.5), float64(t.low.Y + 0.5)}
	high := [2]float64{float64(t.high.X + 0.5), float64(t.high.Y + 0.5)}
	if !clipLine(&a, &b, low, high) {
		return
	}
	start, end := Point{int(a[0]), int(a[1])}, Point{int(b[0]), int(b[1])}
	isRepeat := func(p Point) bool { return t.hasDrawn && (p == t.first || p == t.last) }
	if start == end && isRepeat(start) {
		return
	}
	t.Line(t.pen, start, end, true, t.clip)
	// Toggling twice would leave a gap where chords meet, so such pixels are toggled a third time.
	for _, p := range [...]Point{start, end} {
		if isRepeat(p) && t.clip.has(p.X, p.Y) {
			t.Dst.plot(t.pen, p.X, p.Y)
		}
	}
	if !t.hasDrawn {
		t.hasDrawn, t.first = true, start
	}
	t.last = end
}
