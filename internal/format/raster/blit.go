package raster

import (
	"math"
	"math/bits"
	"sort"
)

// Transfer says what a blit does with the pixels of its source. The zero value converts them all.
type Transfer struct {
	Mode       TransferMode
	Background uint32 // ARGB, for OnBackground
	Pen        Pen    // for Toggle; its Pixel is the one that changes nothing
}

// TransferMode is a kind of Transfer. For all but Convert, a pixel is either clear or opaque.
type TransferMode uint8

// The modes.
const (
	Convert      TransferMode = iota
	SkipClear                 // clear pixels leave the destination alone
	OnBackground              // clear pixels become the background
	Toggle                    // opaque pixels are XORed in
)

// Blit transfers the source, moved by dx and dy, to the parts of r that are in clip.
func (c *Canvas) Blit(t Transfer, r Rect, dx, dy int, clip Clip) {
	alike := c.storesAlike()
	c.eachRow(r, dx, dy, clip, true, func(x, y, n int) { c.transferRow(t, alike, &c.Src, x-dx, y-dy, x, y, n) })
}

// storesAlike tells whether the source's pixels mean the same in the destination.
func (c *Canvas) storesAlike() bool {
	src, dst := &c.Src, &c.Dst
	if src.Format != dst.Format {
		return dst.Format == IntRgb && (src.Format == IntArgb || src.Format == IntArgbBm)
	}
	return src.Format.Bits() >= 8 && (!src.Format.IsIndexed() || dst.Palette.startsWith(src.Palette))
}

func (c *Canvas) transferRow(t Transfer, alike bool, src *Surface, srcX, srcY, x, y, n int) {
	d := &c.Dst
	switch {
	case t.Mode == Convert && alike:
		copy(d.bytes(x, y, n), src.bytes(srcX, srcY, n))
		return
	case t.Mode == Convert && d.Format == IntArgb:
		src.loadStraight(srcX, srcY, pixels[uint32](d, x, y, n))
		return
	case t.Mode == Toggle && src.Format != IntArgb:
		for i := range n {
			d.setRaw(x+i, y, d.raw(x+i, y)^src.raw(srcX+i, srcY)^t.Pen.Pixel)
		}
		return
	}
	row := sized(&c.srcRow, n)
	src.loadStraight(srcX, srcY, row)
	if t.Mode == Convert {
		d.storeStraight(x, y, row)
		return
	}
	for start, end := 0, 0; start < n; start = end {
		shown := row[start]>>31 != 0
		for end < n && row[end]>>31 == row[start]>>31 {
			end++
		}
		switch {
		case shown && t.Mode == Toggle:
			for i := start; i < end; i++ {
				d.setRaw(x+i, y, d.raw(x+i, y)^(d.pixelFor(row[i])^t.Pen.Pixel)&^t.Pen.Protected)
			}
		case shown:
			d.storeStraight(x+start, y, row[start:end])
		case t.Mode == OnBackground:
			d.span(Pen{Pixel: d.pixelFor(t.Background)}, x+start, x+end, y)
		}
	}
}

// stretch maps the destination's pixels to the source's along one axis. A position in the source is in fixed point. It is
// exact at the start of each tile of the destination, and moves by a rounded step inside the tile.
type stretch struct {
	from, size  int     // in the source
	origin      float64 // in the destination
	first       int     // the first pixel whose centre is past the origin
	scale       float64
	step        int64
	shift, tile int
	isThin      bool // less than a pixel of the destination
}

func newStretch(from, to int, origin, end float64, shift int) stretch {
	s := stretch{from: from, size: to - from, origin: origin, first: ceil(origin - 0.5), shift: shift, isThin: end-origin < 1}
	s.scale = math.Ldexp(float64(s.size)/(end-origin), shift)
	s.step = int64(s.scale)
	if s.isThin {
		s.step = int64(s.size) << shift
	}
	return s
}

func (s *stretch) tileStart(at int) int { return s.first + (at-s.first)&^(s.tile-1) }

func (s *stretch) source(at int) int {
	start := s.tileStart(at)
	exact := math.Ceil((float64(start)+0.5-s.origin)*s.scale - 0.5)
	return s.from + int((int64(max(min(exact, 1<<62), -1<<62))+s.step*int64(at-start))>>s.shift)
}

// cover narrows a range of the destination to the pixels that show the source, which is limit pixels long.
func (s *stretch) cover(low, high, limit int) (int, int) {
	low = max(low, s.first)
	if s.isThin {
		high = min(high, s.first+1)
	}
	reach := func(target int) int {
		return low + sort.Search(max(high-low, 0), func(i int) bool { return s.source(low+i) >= target })
	}
	return reach(max(s.from, 0)), reach(min(s.from+s.size, limit))
}

// Scale stretches a part of the source over the rectangle from x0, y0 to x1, y1, taking the nearest pixels.
func (c *Canvas) Scale(t Transfer, from Rect, x0, y0, x1, y1 float64, clip Clip) {
	if from.IsEmpty() || !(x0 < x1 && y0 < y1) {
		return
	}
	shift := max(bits.LeadingZeros32(uint32(from.X1-from.X0)|uint32(from.Y1-from.Y0))-1, 0)
	across, down := newStretch(from.X0, from.X1, x0, x1, shift), newStretch(from.Y0, from.Y1, y0, y1, shift)
	// The error of a step must not add up to a noticeable part of a pixel over one tile.
	precision := min(shift, max(bits.Len64(uint64(min(across.step, down.step)))-1, 0))
	across.tile = 1 << max(precision-8, precision/2)
	down.tile = across.tile

	r := c.Dst.Bounds().Intersect(clip.Bounds)
	r.X0, r.X1 = across.cover(r.X0, r.X1, c.Src.Width)
	r.Y0, r.Y1 = down.cover(r.Y0, r.Y1, c.Src.Height)
	if r.IsEmpty() {
		return
	}
	columns := sized(&c.columns, r.X1-r.X0)
	for i := range columns {
		columns[i] = int32(min(max(across.source(r.X0+i), 0), c.Src.Width-1))
	}
	alike := c.storesAlike()
	for _, area := range clip.Parts {
		area = area.Intersect(r)
		for y := area.Y0; y < area.Y1 && area.X0 < area.X1 && c.proceed(area.X1-area.X0); y++ {
			line := c.pick(columns[area.X0-r.X0:area.X1-r.X0], min(max(down.source(y), 0), c.Src.Height-1))
			for x := area.X0; x < area.X1; {
				end := min(across.tileStart(x)+across.tile, area.X1)
				c.restartDither(x, max(down.tileStart(y), area.Y0), r)
				c.transferRow(t, alike, &line, x-area.X0, 0, x, y, end-x)
				x = end
			}
		}
	}
}

// pick copies some pixels of a row of the source to a surface of one row.
func (c *Canvas) pick(columns []int32, y int) Surface {
	src, line := &c.Src, c.Src
	line.Pix, line.FirstBit = wordBytes(sized(&c.gathered, len(columns))), 0
	switch src.Format.Bits() {
	case 32:
		pickFrom(pixels[uint32](src, 0, y, src.Width), pixels[uint32](&line, 0, 0, len(columns)), columns)
	case 8:
		pickFrom(src.bytes(0, y, src.Width), line.Pix, columns)
	case 24:
		row := src.bytes(0, y, src.Width)
		for i, x := range columns {
			*(*[3]byte)(line.Pix[3*i:]) = [3]byte(row[3*int(x):])
		}
	default:
		for i, x := range columns {
			line.setRaw(i, 0, src.raw(int(x), y))
		}
	}
	return line
}

func pickFrom[T any](row, out []T, columns []int32) {
	out = out[:len(columns)]
	for i, x := range columns {
		out[i] = row[x]
	}
}
