package raster

import "math"

// Affine maps x, y to XX*x + XY*y + X0, YX*x + YY*y + Y0.
type Affine struct{ XX, XY, X0, YX, YY, Y0 float64 }

// Apply maps a point.
func (a Affine) Apply(x, y float64) (float64, float64) {
	return a.XX*x + a.XY*y + a.X0, a.YX*x + a.YY*y + a.Y0
}

// Interpolation is how to find a colour between pixels, numbered as in java.awt.image.AffineTransformOp.
type Interpolation uint8

// The interpolations.
const (
	Nearest Interpolation = iota + 1
	Bilinear
	Bicubic
)

// Warp draws a part of the source under a transform.
type Warp struct {
	Inverse       Affine // from the destination, once moved by DX and DY, to the corner of From
	DX, DY        int
	From          Rect
	Interpolation Interpolation
	Blend
}

// walk is a straight line through the source, in 32.32 fixed point.
type walk struct{ x, y, dx, dy int64 }

func (w walk) after(steps int) walk {
	return walk{w.x + int64(steps)*w.dx, w.y + int64(steps)*w.dy, w.dx, w.dy}
}

func (w walk) isIn(width, height int) bool {
	return uint64(w.x>>32) < uint64(width) && uint64(w.y>>32) < uint64(height)
}

// Warp draws into a clip. Unless sides is nil, it must have two elements for each row of
// its bounds, and receives where the row's drawn pixels start and end.
func (c *Canvas) Warp(w Warp, clip Clip, sides []int32) {
	from, bounds, parts := w.From.Intersect(c.Src.Bounds()), clip.Bounds, clip.Parts
	if from.IsEmpty() || bounds.IsEmpty() {
		return
	}
	centre := func(x, y int) (float64, float64) { return w.Inverse.Apply(float64(w.DX+x)+0.5, float64(w.DY+y)+0.5) }
	fits := func(x, y int) bool {
		u, v := centre(x, y)
		return math.Abs(u) < 1<<30 && math.Abs(v) < 1<<30
	}
	b := w.forSurface(true)
	s := sampler{Canvas: c, from: from, interpolation: w.Interpolation}
	s.start()
	draw := func(x, y, n int, at walk) {
		row := sized(&c.srcRow, n)
		s.sample(at, row)
		c.restartDither(x, y, bounds)
		c.blendRow(&b, x, y, row, nil)
	}
	width, height := from.X1-from.X0, from.Y1-from.Y0
	// Fixed point cannot hold a far-flung transform, which is then worked out for each pixel.
	isWild := !fits(bounds.X0, bounds.Y0) || !fits(bounds.X1-1, bounds.Y0) || !fits(bounds.X0, bounds.Y1-1) || !fits(bounds.X1-1, bounds.Y1-1)
	u, v := centre(bounds.X0, bounds.Y0)
	down := walk{fixed(u), fixed(v), fixed(w.Inverse.XY), fixed(w.Inverse.YY)}

	for y := bounds.Y0; y < bounds.Y1 && c.proceed(4*(bounds.X1-bounds.X0)); y++ {
		across := down.after(y - bounds.Y0)
		across.dx, across.dy = fixed(w.Inverse.XX), fixed(w.Inverse.YX)
		at := func(x int) walk {
			if !isWild {
				return across.after(x - bounds.X0)
			}
			u, v := centre(x, y)
			if !(u >= 0 && v >= 0 && fits(x, y)) {
				return walk{x: -1}
			}
			return walk{x: fixed(u), y: fixed(v)}
		}
		left, right := bounds.X0, bounds.X1
		for left < right && !at(left).isIn(width, height) {
			left++
		}
		for left < right && !at(right-1).isIn(width, height) {
			right--
		}
		if sides != nil {
			sides[2*(y-bounds.Y0)], sides[2*(y-bounds.Y0)+1] = int32(left), int32(right)
		}
		for len(parts) > 0 && parts[0].Y1 <= y {
			parts = parts[1:]
		}
		for i := 0; i < len(parts) && parts[i].Y0 <= y; i++ {
			x, end := max(left, parts[i].X0), min(right, parts[i].X1)
			for ; isWild && x < end; x++ {
				draw(x, y, 1, at(x))
			}
			if x < end {
				draw(x, y, end-x, at(x))
			}
		}
	}
}
