package icc

import (
	"math"
	"slices"
)

// curve maps one channel. It is either samples with straight lines between them, or a formula.
type curve struct {
	samples []float32
	formula func(float64) float64
	inverse func(float64) float64 // of the formula
}

func unit(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

// toWord rounds to the 16 bits that a profile's tables have. That keeps what a table maps to itself from drifting.
func toWord(v float32) float32 { return float32(int32(unit(v)*65535+0.5)) * (1.0 / 65535) }

func (c *curve) at(v float32) float32 {
	if c.samples == nil {
		return float32(c.formula(float64(v)))
	}
	position := toWord(v) * float32(len(c.samples)-1)
	i := min(int(position), len(c.samples)-2)
	return toWord(c.samples[i] + (position-float32(i))*(c.samples[i+1]-c.samples[i]))
}

// readSamples reads n fractions of size bytes each.
func readSamples(d data, n, size int) []float32 {
	if n > len(d) {
		fail("a tag is too short")
	}
	d = d.part(0, n*size)
	samples := make([]float32, n)
	for i := range samples {
		if size == 1 {
			samples[i] = float32(d[i]) / 255
		} else {
			samples[i] = float32(int(d[2*i])<<8|int(d[2*i+1])) / 65535
		}
	}
	return samples
}

// readCurve also returns the curve's size in bytes.
func readCurve(d data) (curve, int) {
	switch d.signature(0) {
	case "curv":
		n := d.i32(8)
		switch {
		case n < 0 || n > 1<<16:
			fail("a curve has %d points", n)
		case n == 0:
			return power(1, 1, 0, 0, 0, 0, 0), 12
		case n == 1:
			return power(float64(d.u16(12))/256, 1, 0, 0, 0, 0, 0), 14
		}
		return curve{samples: readSamples(d.from(12), n, 2)}, 12 + 2*n
	case "para":
		return readFormula(d)
	}
	fail("a curve has the type %q", d.signature(0))
	return curve{}, 0
}

func readFormula(d data) (curve, int) {
	kind := d.u16(8)
	if kind > 4 {
		fail("a curve has formula %d", kind)
	}
	count := [...]int{1, 3, 4, 5, 7}[kind]
	p := [7]float64{1: 1}
	for i := range count {
		p[i] = d.fixed(12 + 4*i)
	}
	g, a, b, c, start, e, f := p[0], p[1], p[2], p[3], p[4], p[5], p[6]
	if kind == 1 || kind == 2 { // level until the power rises from zero
		c, start, e, f = 0, -b/a, c, c
	}
	return power(g, a, b, c, start, e, f), 12 + 4*count
}

// power is the curve that is c*x + f before start, and (a*x + b)^g + e from there on.
func power(g, a, b, c, start, e, f float64) curve {
	if g == 1 && a == 1 && b == 0 && start == 0 && e == 0 {
		same := func(x float64) float64 { return x }
		return curve{formula: same, inverse: same}
	}
	upper := func(x float64) float64 { return math.Pow(max(a*x+b, 0), g) + e }
	knee := upper(start)
	return curve{
		formula: func(x float64) float64 {
			if x < start {
				return c*x + f
			}
			return upper(x)
		},
		inverse: func(y float64) float64 {
			switch {
			case y >= knee:
				return (math.Pow(y-e, 1/g) - b) / a
			case c == 0:
				return start
			}
			return (y - f) / c
		},
	}
}

// inverted undoes a curve. Where the curve is level, it takes the end from which the curve moves on.
func (c curve) inverted() curve {
	if c.samples == nil {
		return curve{formula: c.inverse, inverse: c.formula}
	}
	rising, last := c.samples, len(c.samples)-1
	falls := rising[0] > rising[last]
	if falls {
		rising = slices.Clone(rising)
		slices.Reverse(rising)
	}
	const steps = 4095
	inverse := make([]float32, steps+1)
	below := last - 1
	for i := steps; i >= 0; i-- {
		y := float32(i) / steps
		for below > 0 && rising[below] > y {
			below--
		}
		part := float32(1)
		if rise := rising[below+1] - rising[below]; rise > 0 {
			part = unit((y - rising[below]) / rise)
		}
		inverse[i] = toWord((float32(below) + part) / float32(last))
		if falls {
			inverse[i] = 1 - inverse[i]
		}
	}
	return curve{samples: inverse}
}

// tabulate gives the curve's values at n+1 even steps.
func (c *curve) tabulate(n int) []float32 {
	table := make([]float32, n+1)
	for i := range table {
		table[i] = c.at(float32(i) / float32(n))
	}
	return table
}
