package font

import (
	"cmp"
	"image"
	"image/draw"
	"math"
	"slices"

	"golang.org/x/image/vector"
)

// Bitmap is the coverage of each pixel, or of each of its three stripes, from the top row down.
type Bitmap struct {
	Pix                   []byte
	Width, Height, Stride int
	Left, Top             int // from the glyph's origin, with y going down
}

// largestBitmap is the longest side. Java draws larger text as shapes.
const largestBitmap = 1024

// Render rasterizes an outline. One that is too large comes out empty.
func (o *Outline) Render(how Rendering) Bitmap {
	const third = 21
	low, high := o.controlBox()
	var reach Point // of the stripes to either side
	switch how {
	case StripesAcross:
		reach.X = third
	case StripesDown:
		reach.Y = -third
	}
	left, right := pixelRange(int(low.X)-int(reach.X), int(high.X)+int(reach.X), how)
	bottom, top := pixelRange(int(low.Y)+int(reach.Y), int(high.Y)-int(reach.Y), how)
	b := Bitmap{Width: right - left, Height: top - bottom, Stride: right - left, Left: left, Top: -top}
	if len(o.ends) == 0 || max(b.Width, b.Height) > largestBitmap || min(b.Width, b.Height) <= 0 {
		return Bitmap{}
	}
	switch how {
	case Sharp:
		b.Pix = make([]byte, b.Width*b.Height)
		o.sample(&b, 0)
		o.sample(&b, 1)
	case Smooth:
		b.Pix = o.cover(&b, Point{})
	default:
		o.coverStripes(&b, reach)
	}
	return b
}

// pixelRange is the pixels that a range touches, or for Sharp those whose centres it holds, but at least one.
func pixelRange(low, high int, how Rendering) (first, end int) {
	if how != Sharp {
		return low >> 6, (high + 63) >> 6
	}
	first, end = (low+31)>>6, (high+32)>>6
	switch {
	case first < end:
		return first, end
	case (low+31)&63-31+(high+32)&63-32 < 0:
		return first - 1, end
	}
	return first, end + 1
}

func (o *Outline) cover(b *Bitmap, shift Point) []byte {
	r := vector.NewRasterizer(b.Width, b.Height)
	r.DrawOp = draw.Src
	at := func(s spot) (x, y float32) {
		return float32((s[0]+float64(shift.X))/64 - float64(b.Left)), float32(-(s[1]+float64(shift.Y))/64 - float64(b.Top))
	}
	o.flatten(32, func(polygon []spot) {
		r.MoveTo(at(polygon[0]))
		for _, s := range polygon[1:] {
			r.LineTo(at(s))
		}
	})
	coverage := image.NewAlpha(r.Bounds())
	r.Draw(coverage, coverage.Rect, image.Opaque, image.Point{})
	return coverage.Pix
}

// coverStripes gives each stripe the coverage of a whole pixel around it, which softens the fringes of colour.
func (o *Outline) coverStripes(b *Bitmap, reach Point) {
	margin := 0
	if reach.X != 0 { // a blank pixel at each end lets the glyph be drawn a stripe or two to the side
		margin = 1
	}
	stride := 3 * (b.Width + 2*margin)
	pix := make([]byte, stride*b.Height)
	for stripe, shift := range [...]Point{reach, {}, {-reach.X, -reach.Y}} {
		for i, coverage := range o.cover(b, shift) {
			pix[i/b.Width*stride+3*(i%b.Width+margin)+stripe] = coverage
		}
	}
	b.Pix, b.Stride, b.Left, b.Width = pix, stride, b.Left-margin, b.Width+margin
}

// dropout is what to do where a stroke is so thin that it passes between the centres of two pixels.
type dropout struct {
	isIgnored   bool
	takesNearer bool // and not always the pixel on the left or below
	fillsStubs  bool // also where the stroke ends before the next row
}

func dropoutFor(scanType int32) dropout {
	return dropout{isIgnored: scanType&2 != 0, takesNearer: scanType&4 != 0, fillsStubs: scanType&1 == 0}
}

// slope is a part of a contour that only rises or only falls.
type slope struct {
	low, high float64 // in pixels, with their centres at whole numbers
	winding   int
	next      *slope
}

type crossing struct {
	at float64
	*slope
}

// crossings lists where the outline crosses each row of centres (axis 0) or each column (axis 1), from the bottom left.
func (o *Outline) crossings(b *Bitmap, axis int) [][]crossing {
	const mostCrossings = 1 << 20
	origin, total := spot{float64(b.Left) + 0.5, float64(-b.Top-b.Height) + 0.5}, 0
	lines := make([][]crossing, [...]int{b.Height, b.Width}[axis])
	o.flatten(16, func(polygon []spot) {
		at := func(i int) (along, across float64) {
			s := polygon[i%(len(polygon)-1)]
			return s[axis]/64 - origin[axis], s[1-axis]/64 - origin[1-axis]
		}
		// Starting at the lowest point, no slope is cut in two.
		lowest := slices.Index(polygon, slices.MinFunc(polygon, func(a, b spot) int { return cmp.Compare(a[1-axis], b[1-axis]) }))
		var first, current *slope
		for i := lowest; i < lowest+len(polygon)-1 && total < mostCrossings; i++ {
			x0, y0 := at(i)
			x1, y1 := at(i + 1)
			winding := cmp.Compare(y1, y0)
			if winding == 0 {
				continue
			}
			isNew := current == nil || current.winding != winding
			if isNew {
				fresh := &slope{low: y0, high: y0, winding: winding, next: first}
				if current == nil {
					first = fresh
				} else {
					current.next = fresh
				}
				current = fresh
			}
			current.low, current.high = min(current.low, y1), max(current.high, y1)
			for line := max(int(math.Ceil(min(y0, y1))), 0); line < len(lines) && float64(line) <= max(y0, y1); line++ {
				if y := float64(line); isNew || y != y0 {
					lines[line], total = append(lines[line], crossing{x0 + (y-y0)*(x1-x0)/(y1-y0), current}), total+1
				}
			}
		}
	})
	return lines
}

// sample sets the pixels whose centres are inside the outline or on it, and those that keep thin strokes unbroken.
func (o *Outline) sample(b *Bitmap, axis int) {
	length := [...]int{b.Width, b.Height}[axis]
	for line, crossings := range o.crossings(b, axis) {
		pixel := func(i int) *byte {
			switch {
			case i < 0 || i >= length:
				return new(byte)
			case axis == 0:
				return &b.Pix[(b.Height-1-line)*b.Stride+i]
			}
			return &b.Pix[(b.Height-1-i)*b.Stride+line]
		}
		// The nth crossing upwards pairs with the nth downwards.
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Or(a.winding-b.winding, cmp.Compare(a.at, b.at)) })
		var gaps [][2]crossing
		for i, half := 0, len(crossings)/2; i < half; i++ {
			from, to := crossings[i], crossings[half+i]
			if from.at > to.at {
				from, to = to, from
			}
			first, last := int(math.Ceil(from.at)), int(math.Floor(to.at))
			if first > last {
				gaps = append(gaps, [2]crossing{from, to})
			}
			for at := max(first, 0); at <= min(last, length-1); at++ {
				if axis == 0 || float64(at) == from.at || float64(at) == to.at {
					*pixel(at) = 255
				}
			}
		}
		for _, gap := range gaps {
			chosen, other, isWanted := o.dropout.choose(gap[0], gap[1], float64(line), length)
			if isWanted && *pixel(other) == 0 {
				*pixel(chosen) = 255
			}
		}
	}
}

// choose picks one of the two pixels between which a stroke passes.
func (d dropout) choose(from, to crossing, line float64, length int) (chosen, other int, isWanted bool) {
	// A stub is the tip of a stroke. One that is thick, and reaches well past the line, counts as the stroke itself.
	isThick := to.at-from.at >= 0.5
	isTip := func(rising, falling *slope) bool {
		return rising.winding > 0 && (rising.next == falling && rising.high < line+1 && !(isThick && rising.high >= line+0.5) ||
			falling.next == rising && rising.low > line-1 && !(isThick && rising.low <= line-0.5))
	}
	if d.isIgnored || !d.fillsStubs && (isTip(from.slope, to.slope) || isTip(to.slope, from.slope)) {
		return 0, 0, false
	}
	chosen = int(math.Floor(to.at))
	other = chosen + 1
	if chosen < 0 || d.takesNearer && other < length && (from.at+to.at)/2 > float64(chosen)+0.5 {
		chosen, other = other, chosen
	}
	return chosen, other, true
}
