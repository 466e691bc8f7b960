package raster

// sampler finds premultiplied colours along a walk through a part of the source. Beyond that part's edge, the last
// pixel repeats. A walk along a row, as in any plain scaling, reads whole lines, and keeps them for the next.
type sampler struct {
	*Canvas
	from          Rect
	interpolation Interpolation
	cubic         *cubicWeights
}

// sourceLine is a run of the source, premultiplied.
type sourceLine struct {
	x, y   int
	pixels []uint32
}

const halfPixel = 1 << 31

func (s *sampler) start() {
	for i := range s.lines {
		s.lines[i].pixels = s.lines[i].pixels[:0]
	}
	if s.interpolation == Bicubic {
		s.cubic = newCubicWeights()
	}
}

func (s *sampler) at(x, y int) uint32 {
	f := s.from
	return s.Src.premultipliedAt(min(max(f.X0+x, f.X0), f.X1-1), min(max(f.Y0+y, f.Y0), f.Y1-1))
}

// line returns n pixels from x on, which may reach over the edges.
func (s *sampler) line(x, y, n int) []uint32 {
	f := s.from
	y = min(max(y, 0), f.Y1-f.Y0-1)
	l := &s.lines[y%len(s.lines)]
	if l.x != x || l.y != y || len(l.pixels) != n {
		l.x, l.y, l.pixels = x, y, sized(&l.pixels, n)
		start, end := max(-x, 0), min(f.X1-f.X0-x, n)
		s.Src.loadPremultiplied(f.X0+x+start, f.Y0+y, l.pixels[start:end])
		fill(l.pixels[:start], l.pixels[start])
		fill(l.pixels[end:], l.pixels[end-1])
	}
	return l.pixels
}

func (s *sampler) sample(w walk, out []uint32) {
	if s.interpolation != Nearest {
		w.x, w.y = w.x-halfPixel, w.y-halfPixel
	}
	const sparse = 6 << 32 // reading whole lines does not pay beyond this step
	if w.dy == 0 && -sparse < w.dx && w.dx < sparse {
		s.sampleRow(w, out)
		return
	}
	for i := range out {
		x, y := int(w.x>>32), int(w.y>>32)
		switch s.interpolation {
		case Nearest:
			out[i] = s.at(x, y)
		case Bilinear:
			out[i] = bilinear(s.at(x, y), s.at(x+1, y), s.at(x, y+1), s.at(x+1, y+1), fraction(w.x), fraction(w.y))
		default:
			var block [4][4]uint32
			for row := range block {
				block[row] = [4]uint32{s.at(x-1, y+row-1), s.at(x, y+row-1), s.at(x+1, y+row-1), s.at(x+2, y+row-1)}
			}
			out[i] = s.cubic.mix([4]*[4]uint32{&block[0], &block[1], &block[2], &block[3]}, fraction(w.x), fraction(w.y))
		}
		w.x, w.y = w.x+w.dx, w.y+w.dy
	}
}

func (s *sampler) sampleRow(w walk, out []uint32) {
	first, last := int(w.x>>32), int(w.after(len(out)-1).x>>32)
	left, y, down := min(first, last)-1, int(w.y>>32), fraction(w.y)
	n := max(first, last) + 3 - left
	x, dx := w.x-int64(left)<<32, w.dx
	switch s.interpolation {
	case Nearest:
		line := s.line(left, y, n)
		for i := range out {
			out[i] = line[x>>32]
			x += dx
		}
	case Bilinear:
		bilinearRow(s.line(left, y, n), s.line(left, y+1, n), out, x, dx, down)
	default:
		a, b, c, d := s.line(left, y-1, n), s.line(left, y, n), s.line(left, y+1, n), s.line(left, y+2, n)
		for i := range out {
			at := x>>32 - 1
			rows := [4]*[4]uint32{(*[4]uint32)(a[at:]), (*[4]uint32)(b[at:]), (*[4]uint32)(c[at:]), (*[4]uint32)(d[at:])}
			out[i] = s.cubic.mix(rows, fraction(x), down)
			x += dx
		}
	}
}

// fraction is how far a position is into its pixel, in 256ths.
func fraction(position int64) uint64 { return uint64(position) >> 24 & 255 }

const wideLanes = 0x0000ffff0000ffff

func bilinearRow(above, below, out []uint32, x, dx int64, down uint64) {
	below = below[:len(above)]
	for i := range out {
		at, across := x>>32, fraction(x)
		top := spread(above[at])*(256-across) + spread(above[at+1])*across
		bottom := spread(below[at])*(256-across) + spread(below[at+1])*across
		out[i] = mixRows(top, bottom, down)
		x += dx
	}
}

func bilinear(topLeft, topRight, bottomLeft, bottomRight uint32, across, down uint64) uint32 {
	top := spread(topLeft)*(256-across) + spread(topRight)*across
	bottom := spread(bottomLeft)*(256-across) + spread(bottomRight)*across
	return mixRows(top, bottom, down)
}

// mixRows mixes lanes that are full, and so takes them two at a time.
func mixRows(top, bottom, down uint64) uint32 {
	const half = 0x0000800000008000
	even := top&wideLanes*(256-down) + bottom&wideLanes*down + half
	odd := top>>16&wideLanes*(256-down) + bottom>>16&wideLanes*down + half
	return gather(even>>16&0x000000ff000000ff | odd&0x00ff000000ff0000)
}

// cubicWeights are, for each fraction, the weights of four neighbours in Catmull and Rom's spline, in 256ths.
type cubicWeights [256][4]int64

func newCubicWeights() *cubicWeights {
	near := func(distance int) int64 {
		t := float64(distance) / 256
		return int64(((1.5*t-2.5)*t*t + 1) * 256)
	}
	far := func(distance int) int64 {
		t := float64(distance) / 256
		return int64((((-0.5*t+2.5)*t-4)*t + 2) * 256)
	}
	weights := new(cubicWeights)
	for i := range weights {
		// The farthest neighbour takes what rounding leaves, so that the sum is exact.
		w := [4]int64{0, near(i), near(256 - i), 0}
		switch rest := 256 - w[1] - w[2]; {
		case i < 128:
			w[0] = far(256 + i)
			w[3] = rest - w[0]
		case i > 128:
			w[3] = far(512 - i)
			w[0] = rest - w[3]
		default:
			w[0], w[3] = rest/2, rest/2
		}
		weights[i] = w
	}
	return weights
}

// mix sums two channels in each word. A negative lane borrows from the one above, which is undone at the end.
func (c *cubicWeights) mix(rows [4]*[4]uint32, across, down uint64) uint32 {
	const pair = 0x000000ff000000ff
	wx, wy := &c[across&255], &c[down&255]
	even, odd := int64(1<<47|1<<15), int64(1<<47|1<<15)
	for j, row := range rows {
		p0, p1, p2, p3 := int64(spread(row[0])), int64(spread(row[1])), int64(spread(row[2])), int64(spread(row[3]))
		even += wy[j] * (p0&pair*wx[0] + p1&pair*wx[1] + p2&pair*wx[2] + p3&pair*wx[3])
		odd += wy[j] * (p0>>16&pair*wx[0] + p1>>16&pair*wx[1] + p2>>16&pair*wx[2] + p3>>16&pair*wx[3])
	}
	b, r := int32(even), int32(odd)
	g, a := int32((even-int64(b))>>32), int32((odd-int64(r))>>32)
	a = min(max(a>>16, 0), 255)
	limit := func(v int32) uint32 { return uint32(min(max(v>>16, 0), a)) }
	return uint32(a)<<24 | limit(r)<<16 | limit(g)<<8 | limit(b)
}
