package raster

// sampler finds premultiplied colours along a walk through a part of the source. Beyond that part's edge, the last
// pixel repeats. A walk along a row, as in any plain scaling, reads whole lines, and keeps them for the next.
type sampler struct {
	*Canvas
	from          Rect
	interpolation Interpolation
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
	if s.interpolation == Bicubic && s.cubic == nil {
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
			var columns [4]cubicColumn
			down := &s.cubic[fraction(w.y)]
			for j := range columns {
				columns[j] = down.mixDown(s.at(x+j-1, y-1), s.at(x+j-1, y), s.at(x+j-1, y+1), s.at(x+j-1, y+2))
			}
			out[i] = s.cubic[fraction(w.x)].mixAcross(&columns)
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
		columns, weights := sized(&s.cubicColumns, n), &s.cubic[down]
		for i := range columns {
			columns[i] = weights.mixDown(a[i], b[i], c[i], d[i])
		}
		for i := range out {
			out[i] = s.cubic[fraction(x)].mixAcross((*[4]cubicColumn)(columns[x>>32-1:]))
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

// spline is the weights of four neighbours in Catmull and Rom's spline, in 256ths.
type spline [4]int64

// cubicWeights has one for each fraction.
type cubicWeights [256]spline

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
		w := spline{0, near(i), near(256 - i), 0}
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

// cubicColumn is four pixels, weighted and summed. Each word has two channels. A negative low one borrows from the high
// one, which is undone at the end.
type cubicColumn struct{ blueGreen, redAlpha int64 }

func (w *spline) mixDown(p0, p1, p2, p3 uint32) cubicColumn {
	const pair = 0x000000ff000000ff
	v0, v1, v2, v3 := int64(p0)<<24|int64(p0), int64(p1)<<24|int64(p1), int64(p2)<<24|int64(p2), int64(p3)<<24|int64(p3)
	return cubicColumn{v0&pair*w[0] + v1&pair*w[1] + v2&pair*w[2] + v3&pair*w[3],
		v0>>16&pair*w[0] + v1>>16&pair*w[1] + v2>>16&pair*w[2] + v3>>16&pair*w[3]}
}

func (w *spline) mixAcross(c *[4]cubicColumn) uint32 {
	const half = 1<<47 | 1<<15
	even := half + c[0].blueGreen*w[0] + c[1].blueGreen*w[1] + c[2].blueGreen*w[2] + c[3].blueGreen*w[3]
	odd := half + c[0].redAlpha*w[0] + c[1].redAlpha*w[1] + c[2].redAlpha*w[2] + c[3].redAlpha*w[3]
	const overflows = 0xff000000ff000000
	if uint64(even|odd)&overflows == 0 && odd>>48 == 255 { // opaque, and every channel in range
		return gather(uint64(even)>>16&0x000000ff000000ff | uint64(odd)&0x00ff000000ff0000)
	}
	b, r := int32(even), int32(odd)
	g, a := int32((even-int64(b))>>32), int32((odd-int64(r))>>32)
	a = min(max(a>>16, 0), 255)
	limit := func(v int32) uint32 { return uint32(min(max(v>>16, 0), a)) }
	return uint32(a)<<24 | limit(r)<<16 | limit(g)<<8 | limit(b)
}
