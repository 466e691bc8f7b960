package raster

import "math"

// Clip is where an operation may draw.
type Clip struct {
	Bounds Rect
	Parts  []Rect // inside Bounds, in the order of [Bands.Append]
}

// Bands is a region as the JDK stores it. Each band is its top, its bottom, a count, and that many pairs of left and right.
type Bands []int32

// Append adds the region's parts inside r to a list, from the top down and from left to right. It also returns how many
// words describe the bands above r.
func (b Bands) Append(parts []Rect, r Rect) (_ []Rect, above int) {
	for at := 0; at+3 <= len(b) && int(b[at]) < r.Y1; {
		top, bottom, sides := int(b[at]), int(b[at+1]), b[at+3:][:2*b[at+2]]
		at += 3 + len(sides)
		if bottom <= r.Y0 {
			above = at
			continue
		}
		for ; len(sides) > 0 && int(sides[0]) < r.X1; sides = sides[2:] {
			part := r.Intersect(Rect{int(sides[0]), top, int(sides[1]), bottom})
			if !part.IsEmpty() {
				parts = append(parts, part)
			}
		}
	}
	return parts, above
}

func boundsOf(parts []Rect) Rect {
	r := Rect{math.MaxInt32, math.MaxInt32, math.MinInt32, math.MinInt32}
	for _, p := range parts {
		r = Rect{min(r.X0, p.X0), min(r.Y0, p.Y0), max(r.X1, p.X1), max(r.Y1, p.Y1)}
	}
	return r
}

// Cover sets all of a mask that is as large as r.
func (m Mask) Cover(r Rect) {
	for y := range r.Y1 - r.Y0 {
		fill(m.row(0, y, r.X1-r.X0), 255)
	}
}

// Keep clears a mask that lies over r, except in the given parts, which are in the order of [Bands.Append].
// It returns the bounds of what is left.
func (m Mask) Keep(r Rect, parts []Rect) Rect {
	if len(parts) == 0 {
		return Rect{r.X1, r.Y1, r.X0, r.Y1}
	}
	kept := boundsOf(parts)
	for y := kept.Y0; y < kept.Y1; y++ {
		for parts[0].Y1 <= y {
			parts = parts[1:]
		}
		row, x := m.row(0, y-r.Y0, r.X1-r.X0), 0
		for _, p := range parts {
			if p.Y0 > y {
				break
			}
			clear(row[x : p.X0-r.X0])
			x = p.X1 - r.X0
		}
		clear(row[x:])
	}
	return kept
}
