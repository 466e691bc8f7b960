package raster

// Antialiased parallelograms, by exact areas. In each row, a side adds to every pixel that it crosses the area on its right,
// and to the next pixel the rest of its height. A side that ends the shape subtracts instead. The running sum along the
// row is then each pixel's coverage.

import "math"

// negligible is a length that cannot change a coverage of 8 bits.
const negligible = 1.0 / 256

func toCoverage(area float64) byte { return byte(min(max(area, 0), 1) * 255.9999) }

// SmoothFill blends a colour into p.
func (c *Canvas) SmoothFill(paint Paint, p Parallelogram, clip Rect) {
	if p.isFlat() {
		return
	}
	p = p.hanging()
	if p.A.Y == 0 && p.B.X == 0 || p.A.X == 0 && p.B.Y == 0 {
		c.smoothBox(paint, p, clip)
		return
	}
	left, right := p.sides()
	c.smoothSides(paint, p.touched(clip), []border{{left, 1}}, []border{{right, -1}})
}

// SmoothDraw blends a colour into the outline of p.
func (c *Canvas) SmoothDraw(paint Paint, p Parallelogram, clip Rect) {
	if p.isFlat() {
		return
	}
	outer, inner, isHollow := p.hanging().rims()
	if !isHollow {
		c.SmoothFill(paint, outer, clip)
		return
	}
	left, right := outer.sides()
	innerLeft, innerRight := inner.sides()
	c.smoothSides(paint, outer.touched(clip), []border{{left, 1}, {innerLeft, -1}}, []border{{innerRight, 1}, {right, -1}})
}

func (p Parallelogram) touched(clip Rect) Rect {
	low, high := p.extent()
	return clip.Intersect(Rect{floor(low.X), floor(low.Y), ceil(high.X), ceil(high.Y)})
}

// strip is a range of pixels along one axis that are all covered alike.
type strip struct {
	from, to int
	covered  float64
}

func strips(low, high float64) [3]strip {
	first, last := ceil(low), floor(high)
	before, after := float64(first)-low, high-float64(last)
	if last < first {
		return [3]strip{{last, first, before + after - 1}}
	}
	return [3]strip{{floor(low), first, before}, {first, last, 1}, {last, ceil(high), after}}
}

// smoothBox fills an upright rectangle as nine pieces.
func (c *Canvas) smoothBox(paint Paint, p Parallelogram, clip Rect) {
	bounds := p.touched(clip).Intersect(c.Dst.Bounds())
	low, high := p.extent()
	for _, rows := range strips(low.Y, high.Y) {
		for _, columns := range strips(low.X, high.X) {
			r := bounds.Intersect(Rect{columns.from, rows.from, columns.to, rows.to})
			if r.IsEmpty() {
				continue
			}
			c.restartDither(r.X0, r.Y0, bounds)
			if rows.covered < 1 {
				c.restartDither(bounds.X0, r.Y0, bounds)
			}
			var mask Mask
			if rows.covered*columns.covered < 1 {
				mask.Pix = sized(&c.coverage, r.X1-r.X0)
				fill(mask.Pix, toCoverage(rows.covered*columns.covered))
			}
			c.MaskFill(paint, r, mask)
		}
	}
}

// border is two sides, and whether crossing them from the left enters the shape (1) or leaves it (-1).
type border struct {
	sides [2]side
	sign  float64
}

// areaRow is the changes of coverage along a row.
type areaRow struct {
	changes   []float32
	x0, y     float64
	low, high int // the changes that were made lie between these
}

func (r *areaRow) addBorders(borders []border) (low, high int) {
	width := len(r.changes) - 2
	r.low, r.high = width+2, 0
	for _, b := range borders {
		r.addSide(b.sides[0], b.sign)
		r.addSide(b.sides[1], b.sign)
	}
	return r.low, min(r.high, width)
}

func (r *areaRow) addSide(s side, sign float64) {
	y, bottom := max(s.top.Y, r.y), min(s.top.Y+s.run.Y, r.y+1)
	if !(s.run.Y > negligible && y < bottom) {
		return
	}
	slope := s.run.X / s.run.Y
	if math.Abs(s.run.X) <= negligible {
		slope = 0
	}
	x, endX := s.top.X+(y-s.top.Y)*slope, s.top.X+(bottom-s.top.Y)*slope
	left, right := r.x0, r.x0+float64(len(r.changes)-2)
	for {
		// The next line between pixels. All that is outside the row's ends counts as one pixel.
		next := min(math.Ceil(x)-1, right)
		if slope > 0 {
			next = max(math.Floor(x)+1, left)
		}
		if !(left <= next && next <= right && (next-endX)*slope < 0) {
			break
		}
		nextY := s.top.Y + (next-s.top.X)/slope
		r.addPiece((x+next)/2, nextY-y, sign)
		x, y = next, nextY
	}
	r.addPiece((x+endX)/2, bottom-y, sign)
}

// addPiece adds a piece of a side that stays within one pixel.
func (r *areaRow) addPiece(middle, height, sign float64) {
	if !(middle < r.x0+float64(len(r.changes)-2)) {
		return
	}
	at, area := 0, height
	if middle >= r.x0 {
		column := math.Floor(middle)
		at, area = int(column-r.x0), (column+1-middle)*height
	}
	r.changes[at] += float32(sign * area)
	r.changes[at+1] += float32(sign * (height - area))
	r.low, r.high = min(r.low, at), max(r.high, at+2)
}

func (c *Canvas) smoothSides(paint Paint, bounds Rect, left, right []border) {
	bounds = bounds.Intersect(c.Dst.Bounds())
	if bounds.IsEmpty() {
		return
	}
	width := bounds.X1 - bounds.X0
	row := areaRow{changes: sized(&c.areas, width+2), x0: float64(bounds.X0)}
	coverage := sized(&c.coverage, width)
	clear(row.changes)
	for y := bounds.Y0; y < bounds.Y1 && c.proceed(width); y++ {
		row.y = float64(y)
		start, leftEnd := row.addBorders(left)
		rightStart, end := row.addBorders(right)
		if rightStart >= end {
			rightStart, end = width, width // the right sides are out of sight
		}
		start, end = min(start, rightStart), max(end, leftEnd)
		sum := 0.0
		integrate := func(from, to int) {
			for x := from; x < to; x++ {
				sum += float64(row.changes[x])
				row.changes[x], coverage[x] = 0, toCoverage(sum)
			}
		}
		blend := func(from, to int, mask []byte) {
			c.restartDither(bounds.X0+from, y, bounds)
			c.MaskFill(paint, Rect{bounds.X0 + from, y, bounds.X0 + to, y + 1}, Mask{Pix: mask})
		}
		integrate(start, leftEnd)
		// Between the left and the right sides nothing changes, and that is often most of the row.
		middle := toCoverage(sum)
		if start < leftEnd && leftEnd < rightStart && (middle == 255 || middle == 0) {
			blend(start, leftEnd, coverage[start:])
			if middle == 255 {
				blend(leftEnd, rightStart, nil)
			}
			start, leftEnd = rightStart, rightStart
		}
		integrate(max(start, leftEnd), end)
		blend(start, end, coverage[start:])
		if toCoverage(sum) != 0 && end < width { // the last side is out of sight
			integrate(end, width)
			blend(end, width, coverage[end:])
		}
	}
}
