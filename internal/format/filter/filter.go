// Package filter convolves, transforms and looks up the samples of an image, each band by itself.
package filter

import (
	"math"

	"github.com/bromovm/bromo/internal/format/raster"
)

// Image is interleaved samples, row by row with no gaps.
type Image struct {
	Samples              []uint16
	Width, Height, Bands int
	Max                  uint16 // the largest value of a sample
}

// Row is the samples of one row.
func (m *Image) Row(y int) []uint16 { return m.Samples[y*m.Width*m.Bands:][:m.Width*m.Bands] }

func (m *Image) limit(v float64) uint16 {
	if v > 0 {
		return uint16(min(v, float64(m.Max)))
	}
	return 0
}

// Proceed is asked between rows, and ends a filter by returning false.
type Proceed func() bool

// Kernel is weights, row by row. Its origin is in the middle, or just before that.
type Kernel struct {
	Weights       []float32
	Width, Height int
}

// Convolve rounds down. Pixels so near an edge that the kernel reaches over it are copied if keepEdges is set, and else zero.
func Convolve(src, dst *Image, k Kernel, keepEdges bool, proceed Proceed) {
	// Images of different sizes share their centres.
	width, height := min(src.Width, dst.Width), min(src.Height, dst.Height)
	srcX, srcY, dstX, dstY := (src.Width-width)/2, (src.Height-height)/2, (dst.Width-width)/2, (dst.Height-height)/2
	reachX, reachY, bands := k.Width/2, k.Height/2, src.Bands
	left, right := max(reachX-srcX, 0), min(width, src.Width-reachX-srcX)
	sums := make([]float64, max(right-left, 0)*bands)
	for y := 0; y < height && proceed(); y++ {
		out := dst.Row(dstY + y)[dstX*bands:][:width*bands]
		if keepEdges {
			copy(out, src.Row(srcY + y)[srcX*bands:])
		} else {
			clear(out)
		}
		top := srcY + y - reachY
		if top < 0 || top+2*reachY >= src.Height || left >= right {
			continue
		}
		clear(sums)
		for j := 0; j < k.Height && proceed(); j++ {
			in := src.Row(top + j)[(srcX+left-reachX)*bands:]
			addRow(sums, in, k.Weights[(k.Height-1-j)*k.Width:][:k.Width], bands)
		}
		for i, sum := range sums {
			out[left*bands+i] = dst.limit(sum)
		}
	}
}

// addRow takes the weights backwards, three at a time where it can.
func addRow(sums []float64, in []uint16, weights []float32, bands int) {
	for n := len(weights); n >= 3; n, weights, in = n-3, weights[:n-3], in[min(3*bands, len(in)):] {
		w0, w1, w2 := float64(weights[n-1]), float64(weights[n-2]), float64(weights[n-3])
		in0, in1, in2 := in[:len(sums)], in[bands:][:len(sums)], in[2*bands:][:len(sums)]
		for i := range sums {
			sums[i] += w0*float64(in0[i]) + w1*float64(in1[i]) + w2*float64(in2[i])
		}
	}
	for i, weight := range weights {
		for x, v := range in[(len(weights)-1-i)*bands:][:len(sums)] {
			sums[x] += float64(weight) * float64(v)
		}
	}
}

// Transform sets the pixels of dst whose centres inverse maps into src, and leaves the others.
func Transform(src, dst *Image, inverse raster.Affine, how raster.Interpolation, proceed Proceed) {
	bands := src.Bands
	for y := 0; y < dst.Height && proceed(); y++ {
		row := dst.Row(y)
		for x := range dst.Width {
			u, v := inverse.Apply(float64(x)+0.5, float64(y)+0.5)
			if !(u >= 0 && v >= 0 && u < float64(src.Width) && v < float64(src.Height)) {
				continue
			}
			switch out := row[x*bands:][:bands]; how {
			case raster.Nearest:
				copy(out, src.Row(int(v))[int(u)*bands:])
			case raster.Bilinear:
				src.bilinear(u, v, out)
			default:
				src.bicubic(u, v, out)
			}
		}
	}
}

// before splits a position into the last centre that is not past it, and the distance from there.
func before(position float64) (int, float64) {
	centre := int(position+0.5) - 1
	return centre, position - 0.5 - float64(centre)
}

func (m *Image) column(x int) int     { return min(max(x, 0), m.Width-1) * m.Bands }
func (m *Image) rowAt(y int) []uint16 { return m.Row(min(max(y, 0), m.Height-1)) }

func (m *Image) bilinear(u, v float64, out []uint16) {
	x, across := before(u)
	y, down := before(v)
	above, below, left, right := m.rowAt(y), m.rowAt(y+1), m.column(x), m.column(x+1)
	mix := func(a, b, t float64) float64 { return a + (b-a)*t }
	for i := range out {
		top, bottom := mix(float64(above[left+i]), float64(above[right+i]), across), mix(float64(below[left+i]), float64(below[right+i]), across)
		out[i] = uint16(mix(top, bottom, down) + 0.5)
	}
}

// spline is the weights of four neighbours in Catmull and Rom's spline.
func spline(t float64) [4]float64 {
	return [4]float64{((2-t)*t - 1) * t / 2, (1.5*t-2.5)*t*t + 1, ((4-3*t)*t + 1) * t / 2, (t - 1) * t * t / 2}
}

func (m *Image) bicubic(u, v float64, out []uint16) {
	x, across := before(u)
	y, down := before(v)
	wx, wy := spline(across), spline(down)
	rows := [4][]uint16{m.rowAt(y - 1), m.rowAt(y), m.rowAt(y + 1), m.rowAt(y + 2)}
	x0, x1, x2, x3 := m.column(x-1), m.column(x), m.column(x+1), m.column(x+2)
	for i := range out {
		sum := 0.5
		for j, row := range &rows {
			sum += wy[j] * (wx[0]*float64(row[x0+i]) + wx[1]*float64(row[x1+i]) + wx[2]*float64(row[x2+i]) + wx[3]*float64(row[x3+i]))
		}
		out[i] = m.limit(sum)
	}
}

// Invert returns false if the transform has no inverse.
func Invert(a raster.Affine) (raster.Affine, bool) {
	d := a.XX*a.YY - a.XY*a.YX
	inverse := raster.Affine{XX: a.YY / d, XY: -a.XY / d, X0: (a.XY*a.Y0 - a.YY*a.X0) / d, YX: -a.YX / d, YY: a.XX / d, Y0: (a.YX*a.X0 - a.XX*a.Y0) / d}
	x, y := inverse.Apply(1, 1)
	return inverse, !math.IsNaN(x+y) && !math.IsInf(x+y, 0)
}

// Lookup replaces the samples of the first bands, which must be less than the lengths of their tables.
func Lookup(m *Image, tables [][]byte, proceed Proceed) {
	for y := 0; y < m.Height && proceed(); y++ {
		row := m.Row(y)
		for band, table := range tables {
			for i := band; i < len(row); i += m.Bands {
				row[i] = uint16(table[row[i]])
			}
		}
	}
}

// WithBands drops the last band, or adds one that is full, to give the image that many.
func (m *Image) WithBands(bands int) *Image {
	if bands == m.Bands {
		return m
	}
	changed := &Image{make([]uint16, m.Width*m.Height*bands), m.Width, m.Height, bands, m.Max}
	for i := range m.Width * m.Height {
		pixel := changed.Samples[i*bands:][:bands]
		pixel[bands-1] = m.Max
		for band, v := range m.Samples[i*m.Bands:][:min(bands, m.Bands)] {
			pixel[band] = v
		}
	}
	return changed
}
