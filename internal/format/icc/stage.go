package icc

import "math"

const (
	mostChannels = 15
	batchSize    = 128
)

// batch is some pixels, a channel at a time.
type batch struct {
	channels [mostChannels][batchSize]float32
	n        int
}

type stage interface{ apply(*batch) }

// curves has one for each channel.
type curves []curve

func (s curves) apply(b *batch) {
	for c := range s {
		values := b.channels[c][:b.n]
		for i, v := range values {
			values[i] = s[c].at(v)
		}
	}
}

// matrix has a row for each of three channels: three factors and an offset.
type matrix [3][4]float64

func diagonal(x, y, z float64) matrix { return matrix{{x}, {1: y}, {2: z}} }

func (m matrix) apply(b *batch) {
	var f [3][4]float32
	for i := range 12 {
		f[i/4][i%4] = float32(m[i/4][i%4])
	}
	xs, ys, zs := b.channels[0][:b.n], b.channels[1][:b.n], b.channels[2][:b.n]
	for i, x := range xs {
		y, z := ys[i], zs[i]
		xs[i] = f[0][0]*x + f[0][1]*y + f[0][2]*z + f[0][3]
		ys[i] = f[1][0]*x + f[1][1]*y + f[1][2]*z + f[1][3]
		zs[i] = f[2][0]*x + f[2][1]*y + f[2][2]*z + f[2][3]
	}
}

func (m matrix) then(next matrix) (product matrix) {
	for i := range 3 {
		product[i][3] = next[i][3]
		for j := range 4 {
			product[i][j] += next[i][0]*m[0][j] + next[i][1]*m[1][j] + next[i][2]*m[2][j]
		}
	}
	return product
}

// inverted takes a matrix with no offsets.
func (m matrix) inverted() (inverse matrix) {
	cofactor := func(i, j int) float64 {
		return m[(i+1)%3][(j+1)%3]*m[(i+2)%3][(j+2)%3] - m[(i+1)%3][(j+2)%3]*m[(i+2)%3][(j+1)%3]
	}
	determinant := m[0][0]*cofactor(0, 0) + m[0][1]*cofactor(0, 1) + m[0][2]*cofactor(0, 2)
	if math.Abs(determinant) < 1e-6 {
		fail("its primaries do not span a space")
	}
	for i := range 9 {
		inverse[i/3][i%3] = cofactor(i%3, i/3) / determinant
	}
	return inverse
}

// xyzRange is the largest value of X, Y or Z.
const xyzRange = 1 + 32767.0/32768

// The white of the connection space, D50, as fractions.
const whiteX, whiteY, whiteZ = 0.9642 / xyzRange, 1 / xyzRange, 0.8249 / xyzRange

// labKnee is where Lab's cube root gives way to a straight line.
const labKnee = 6.0 / 29

type labToXYZ struct{}

func (labToXYZ) apply(b *batch) {
	cube := func(t float32) float32 {
		if t > labKnee {
			return t * t * t
		}
		return 3 * labKnee * labKnee * (t - 4.0/29)
	}
	ls, as, bs := b.channels[0][:b.n], b.channels[1][:b.n], b.channels[2][:b.n]
	for i, l := range ls {
		y := (100*l + 16) / 116
		ls[i], as[i], bs[i] = whiteX*cube(y+(255*as[i]-128)/500), whiteY*cube(y), whiteZ*cube(y-(255*bs[i]-128)/200)
	}
}

type xyzToLab struct{}

func (xyzToLab) apply(b *batch) {
	root := func(t float32) float32 {
		if t > labKnee*labKnee*labKnee {
			return float32(math.Cbrt(float64(t)))
		}
		return t/(3*labKnee*labKnee) + 4.0/29
	}
	xs, ys, zs := b.channels[0][:b.n], b.channels[1][:b.n], b.channels[2][:b.n]
	for i := range xs {
		x, y, z := root(xs[i]/whiteX), root(ys[i]/whiteY), root(zs[i]/whiteZ)
		xs[i], ys[i], zs[i] = (116*y-16)/100, (500*(x-y)+128)/255, (200*(y-z)+128)/255
	}
}

// grid is a table with an axis for each channel that comes in. The last three axes are interpolated in a tetrahedron,
// whose long edge is the gray axis, and any others linearly. Lab's gray is no such diagonal, so it is linear throughout.
type grid struct {
	sizes, strides []int
	outputs        int
	values         []float32
	isLinear       bool
}

// cell is where a pixel falls in a grid.
type cell struct {
	fractions [mostChannels]float32
	sum       [mostChannels]float32
}

func (g *grid) apply(b *batch) {
	var c cell
	for i := range b.n {
		corner := 0
		for axis, size := range g.sizes {
			position := toWord(b.channels[axis][i]) * float32(size-1)
			index := min(int(position), size-2)
			corner, c.fractions[axis] = corner+index*g.strides[axis], position-float32(index)
		}
		c.sum = [mostChannels]float32{}
		g.accumulate(&c, 0, corner, 1)
		for channel, v := range c.sum[:g.outputs] {
			b.channels[channel][i] = toWord(v)
		}
	}
}

func (g *grid) accumulate(c *cell, axis, corner int, weight float32) {
	switch left := len(g.sizes) - axis; {
	case weight == 0:
	case left == 0:
		for i, v := range g.values[corner:][:g.outputs] {
			c.sum[i] += weight * v
		}
	case left == 3 && !g.isLinear:
		g.addTetrahedron(c, axis, corner, weight)
	default:
		g.accumulate(c, axis+1, corner, weight*(1-c.fractions[axis]))
		g.accumulate(c, axis+1, corner+g.strides[axis], weight*c.fractions[axis])
	}
}

// addTetrahedron walks from a corner to the opposite one, along the axes in the order of their fractions.
func (g *grid) addTetrahedron(c *cell, axis, corner int, weight float32) {
	first, second, third := axis, axis+1, axis+2
	f := &c.fractions
	if f[first] < f[second] {
		first, second = second, first
	}
	if f[second] < f[third] {
		second, third = third, second
	}
	if f[first] < f[second] {
		first, second = second, first
	}
	v0 := g.values[corner:][:g.outputs]
	v1 := g.values[corner+g.strides[first]:][:len(v0)]
	v2 := g.values[corner+g.strides[first]+g.strides[second]:][:len(v0)]
	v3 := g.values[corner+g.strides[first]+g.strides[second]+g.strides[third]:][:len(v0)]
	for i, v := range v0 {
		c.sum[i] += weight * (v + f[first]*(v1[i]-v) + f[second]*(v2[i]-v1[i]) + f[third]*(v3[i]-v2[i]))
	}
}
