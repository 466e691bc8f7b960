package raster

import (
	"cmp"
	"slices"
)

// Scanner turns the edges of a shape into spans of pixels, from the top down and from left to right.
type Scanner struct {
	Clip    Rect
	EvenOdd bool

	edges   []edge // by their tops, once the scan has begun
	begun   bool
	reached int    // how many of the edges start at or above the row
	active  []edge // those that cross the row, from left to right
	crossed int    // how many of the active edges have been passed
	y       int
}

// edge crosses the rows from top up to bottom. The whole part of x is the first pixel on its right.
type edge struct {
	x, step     int64 // with edgeShift bits of fraction, at the top and for each row
	top, bottom int
	column      int // in the current row
	winding     int
}

const edgeShift = 31

func (s *Scanner) reset(clip Rect, evenOdd bool) {
	*s = Scanner{Clip: clip, EvenOdd: evenOdd, edges: s.edges[:0], active: s.active[:0]}
}

// Edges is how many edges the shape has.
func (s *Scanner) Edges() int { return len(s.edges) }

func (s *Scanner) begin() {
	if !s.begun {
		slices.SortFunc(s.edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.x, b.x)) })
		s.begun, s.y = true, s.Clip.Y0-1
	}
}

// SkipTo drops the spans above a row.
func (s *Scanner) SkipTo(y int) {
	s.begin()
	if s.y < y {
		s.y, s.crossed = y-1, len(s.active)
	}
}

// Next returns the next span, which is one row high.
func (s *Scanner) Next() (span Rect, found bool) {
	s.begin()
	for s.crossed < len(s.active) || s.nextRow() {
		span = Rect{max(s.active[s.crossed].column, s.Clip.X0), s.y, s.Clip.X1, s.y + 1}
		for winding := 0; s.crossed < len(s.active); {
			e := &s.active[s.crossed]
			s.crossed++
			winding += e.winding
			if winding == 0 || s.EvenOdd && winding&1 == 0 {
				span.X1 = min(span.X1, e.column)
				break
			}
		}
		if span.X0 < span.X1 {
			return span, true
		}
	}
	return Rect{}, false
}

// nextRow moves to the next row that some edge crosses.
func (s *Scanner) nextRow() bool {
	for s.y+1 < s.Clip.Y1 {
		s.y++
		for s.reached < len(s.edges) && s.edges[s.reached].top <= s.y {
			s.active = append(s.active, s.edges[s.reached])
			s.reached++
		}
		kept := s.active[:0]
		for _, e := range s.active {
			if e.bottom > s.y {
				e.column = int(int32((e.x + int64(s.y-e.top)*e.step) >> edgeShift))
				kept = append(kept, e)
			}
		}
		s.active, s.crossed = kept, 0
		slices.SortStableFunc(kept, func(a, b edge) int { return cmp.Compare(a.column, b.column) })
		if len(kept) > 0 {
			return true
		}
		if s.reached == len(s.edges) {
			break
		}
		s.y = s.edges[s.reached].top - 1
	}
	return false
}

// FillSpans fills what is left of a scanner's spans.
func (c *Canvas) FillSpans(p Pen, s *Scanner) {
	s.Clip = s.Clip.Intersect(c.Dst.Bounds())
	for span, found := s.Next(); found && c.proceed(span.X1-span.X0); span, found = s.Next() {
		if span.Y0 >= 0 {
			c.Dst.span(p, span.X0, span.X1, span.Y0)
		}
	}
}
