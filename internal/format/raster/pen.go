package raster

// Pen writes one stored pixel, without blending.
type Pen struct {
	Pixel     uint32
	Toggles   bool   // Pixel is XORed in
	Protected uint32 // bits that toggling leaves alone
}

func (s *Surface) plot(p Pen, x, y int) {
	if p.Toggles {
		p.Pixel = s.raw(x, y) ^ p.Pixel&^p.Protected
	}
	s.setRaw(x, y, p.Pixel)
}

func (s *Surface) span(p Pen, x0, x1, y int) {
	n := x1 - x0
	switch bits := s.Format.Bits(); {
	case n <= 0:
	case p.Toggles || bits < 8:
		for x := x0; x < x1; x++ {
			s.plot(p, x, y)
		}
	case bits == 32:
		fill(pixels[uint32](s, x0, y, n), p.Pixel)
	case bits == 16:
		fill(pixels[uint16](s, x0, y, n), uint16(p.Pixel))
	case bits == 8:
		fill(s.bytes(x0, y, n), byte(p.Pixel))
	default:
		s.setRaw(x0, y, p.Pixel)
		row := s.bytes(x0, y, n)
		for done := 3; done < len(row); done *= 2 {
			copy(row[done:], row[:done])
		}
	}
}

// Fill fills a rectangle.
func (c *Canvas) Fill(p Pen, r Rect) {
	d := &c.Dst
	r = r.Intersect(d.Bounds())
	n := r.X1 - r.X0
	copies := !p.Toggles && d.Format.Bits() >= 8 && n > 16
	for y := r.Y0; y < r.Y1 && n > 0 && c.proceed(n); y++ {
		if copies && y > r.Y0 {
			copy(d.bytes(r.X0, y, n), d.bytes(r.X0, r.Y0, n))
		} else {
			d.span(p, r.X0, r.X1, y)
		}
	}
}

// Frame draws the outermost pixels of a rectangle, each once.
func (c *Canvas) Frame(p Pen, r, clip Rect) {
	c.Fill(p, clip.Intersect(Rect{r.X0, r.Y0, r.X1, r.Y0 + 1}))
	c.Fill(p, clip.Intersect(Rect{r.X0, r.Y0 + 1, r.X0 + 1, r.Y1 - 1}))
	c.Fill(p, clip.Intersect(Rect{max(r.X1-1, r.X0+1), r.Y0 + 1, r.X1, r.Y1 - 1}))
	c.Fill(p, clip.Intersect(Rect{r.X0, max(r.Y1-1, r.Y0+1), r.X1, r.Y1}))
}

// Point is a pixel.
type Point struct{ X, Y int }

// Line draws the pixels nearest to a line, one for each step along its longer side. A tie goes to the far end.
func (c *Canvas) Line(p Pen, from, to Point, withLast bool, clip Rect) {
	clip = clip.Intersect(c.Dst.Bounds())
	from, to = from.pulledTowards(to), to.pulledTowards(from)
	steep := abs(to.Y-from.Y) > abs(to.X-from.X)
	if steep {
		from, to, clip = Point{from.Y, from.X}, Point{to.Y, to.X}, Rect{clip.Y0, clip.X0, clip.Y1, clip.X1}
	}
	run, rise := abs(to.X-from.X), abs(to.Y-from.Y)
	stepX, stepY := sign(to.X-from.X), sign(to.Y-from.Y)
	first, last := clip.X0-from.X, clip.X1-1-from.X
	if stepX < 0 {
		first, last = -last, -first
	}
	first, last = max(first, 0), min(last, run)
	if !withLast {
		last = min(last, run-1)
	}
	if first > last || !c.proceed(last-first) {
		return
	}
	period := 2 * int64(max(run, 1))
	climbed := 2*int64(first)*int64(rise) + int64(run)
	y, rest := from.Y+stepY*int(climbed/period), climbed%period
	for step := first; step <= last; step++ {
		switch x := from.X + stepX*step; {
		case y < clip.Y0 || y >= clip.Y1:
		case steep:
			c.Dst.plot(p, y, x)
		default:
			c.Dst.plot(p, x, y)
		}
		rest += 2 * int64(rise)
		if rest >= period {
			y, rest = y+stepY, rest-period
		}
	}
}

// pulledTowards moves a far end of a line along it, until products of coordinates cannot overflow.
func (p Point) pulledTowards(o Point) Point {
	const low, high = -1 << 29, 1<<29 - 1
	if min(p.X, p.Y) >= low && max(p.X, p.Y) <= high {
		return p
	}
	x, y, dx, dy := float64(p.X), float64(p.Y), float64(o.X)-float64(p.X), float64(o.Y)-float64(p.Y)
	nearX, nearY := min(max(x, low), high), y
	if dx != 0 {
		nearY += (nearX - x) * dy / dx
	}
	if nearY < low || nearY > high {
		nearY = min(max(nearY, low), high)
		if dy != 0 {
			nearX = min(max(x+(nearY-y)*dx/dy, low), high)
		}
	}
	return Point{int(nearX), int(nearY)}
}

// Polyline draws lines through points, and each corner once.
func (c *Canvas) Polyline(p Pen, points []Point, closed bool, clip Rect) {
	if len(points) < 2 {
		return
	}
	first, last, isDot := points[0], points[len(points)-1], true
	for i, to := range points[1:] {
		c.Line(p, points[i], to, !closed && i == len(points)-2, clip)
		isDot = isDot && to == first
	}
	if closed {
		c.Line(p, last, first, isDot, clip)
	}
}

func abs[T int | int64](v T) T { return max(v, -v) }

func sign(v int) int { return min(max(v, -1), 1) }
