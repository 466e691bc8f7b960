package raster

// That the pixels are the JDK's is tested beside HotSpot, by tests/testdata/drawing. These tests are of what Java cannot show.

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductsRoundToTheNearest(t *testing.T) {
	for i := range uint32(1 << 16) {
		a, b := i>>8, i&255
		want := uint32(math.Round(float64(a*b) / 255))
		if mul(a, b) != want || scale(a*0x01010101, b) != want*0x01010101 {
			t.Fatalf("%d times %d", a, b)
		}
	}
}

func newSurface(format Format, width, height int, random *rand.Rand) Surface {
	s := Surface{Format: format, Width: width, Height: height, Stride: 4 * width, Pix: wordBytes(make([]uint32, width*height))}
	for i := range s.Pix {
		s.Pix[i] = byte(random.Uint32())
	}
	s.Palette = NewPalette([]uint32{0xff000000, 0xffffffff, 0x80ff0000, 0})
	return s
}

// scribble does one operation, with numbers that are often absurd.
func scribble(c *Canvas, clip Rect, random *rand.Rand) {
	number := func() float64 {
		if random.IntN(10) == 0 {
			return []float64{math.NaN(), math.Inf(1), -1e30, math.MaxInt32, math.MinInt32, 1e-30, 3e6}[random.IntN(7)]
		}
		return random.Float64()*60 - 15
	}
	point := func() Point { return Point{floor(number()), floor(number())} }
	vector := func() Vector { return Vector{number(), number()} }
	a, b := point(), point()
	r, region, pen := Rect{a.X, a.Y, b.X, b.Y}, Clip{clip, []Rect{clip}}, Pen{Pixel: random.Uint32(), Toggles: random.IntN(2) == 0}
	blend := Blend{Rule: Rule(1 + random.IntN(12)), Alpha: random.Float32()}
	shape := Parallelogram{vector(), vector(), vector(), number() / 40, number() / 40}
	path := &Path{Verbs: []Verb{MoveTo, CubicTo, LineTo, QuadTo, Close}}
	for range 7 {
		path.Vertices = append(path.Vertices, Vertex{float32(number()), float32(number())})
	}
	[]func(){
		func() { c.Line(pen, a, b, true, clip) },
		func() { c.Frame(pen, r, clip) },
		func() { c.FillParallelogram(pen, shape, clip) },
		func() { c.DrawParallelogram(pen, shape, clip) },
		func() { c.SmoothFill(Paint{pen.Pixel, blend}, shape, clip) },
		func() { c.SmoothDraw(Paint{pen.Pixel, blend}, shape, clip) },
		func() { c.FillPath(pen, path, clip) },
		func() { c.DrawPath(pen, path, clip) },
		func() { c.Blit(Transfer{Mode: TransferMode(random.IntN(4))}, r, a.X/2, a.Y/2, region) },
		func() { c.MaskBlit(blend, false, r, a.X/2, a.Y/2, region, Mask{}) },
		func() { c.Scale(Transfer{}, r, number(), number(), number(), number(), region) },
		func() {
			inverse := Affine{number() / 20, number() / 20, number(), float64(random.IntN(2)) * number() / 20, number() / 20, number()}
			c.Warp(Warp{Inverse: inverse, From: r, Interpolation: Interpolation(1 + random.IntN(3)), Blend: blend}, region, nil)
		},
		func() {
			s := &Shape{Scanner: Scanner{Clip: clip}, Snap: true}
			s.Add(MoveTo, path.Vertices[:1])
			s.Add(CubicTo, path.Vertices[1:4])
			s.Add(Close, nil)
			c.FillSpans(pen, &s.Scanner)
		},
	}[random.IntN(13)]()
}

func staysInClip(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	formats := []Format{IntArgb, IntArgbPre, IntRgb, FourByteAbgr, ThreeByteBgr, Ushort565Rgb, UshortGray, ByteGray, ByteIndexed, ByteBinary2Bit}
	c := &Canvas{Dst: newSurface(formats[random.IntN(len(formats))], 24, 20, random), Src: newSurface(formats[random.IntN(len(formats))], 9, 7, random)}
	before, clip := c.Dst, Rect{3, 2, 21, 17}
	before.Pix = slices.Clone(before.Pix)
	scribble(c, clip, random)
	for i := range 24 * 20 {
		if x, y := i%24, i/24; !clip.has(x, y) && c.Dst.raw(x, y) != before.raw(x, y) {
			t.Fatalf("seed %d drew at %d, %d", seed, x, y)
		}
	}
}

func TestNothingIsDrawnOutsideTheClip(t *testing.T) {
	for seed := range uint64(4000) {
		staysInClip(t, seed)
	}
}

func FuzzDrawing(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(staysInClip)
}

func TestPixelsMayMoveInAPause(t *testing.T) {
	const side = 600
	all := Rect{0, 0, side, side}
	clip, blend := Clip{all, []Rect{all}}, Blend{OnlySrcOver, SrcOver, 0.5}
	for name, draw := range map[string]func(*Canvas){
		"fill":  func(c *Canvas) { c.Fill(Pen{Pixel: 5}, all) },
		"tint":  func(c *Canvas) { c.MaskFill(Paint{0x80123456, blend}, all, Mask{}) },
		"blit":  func(c *Canvas) { c.MaskBlit(blend, false, all, 0, 0, clip, Mask{}) },
		"scale": func(c *Canvas) { c.Scale(Transfer{}, Rect{0, 0, 99, 99}, 0, 0, side, side, clip) },
		"warp": func(c *Canvas) {
			c.Warp(Warp{Inverse: Affine{XX: 0.5, YY: 0.5}, From: all, Interpolation: Bilinear, Blend: blend}, clip, nil)
		},
	} {
		random := rand.New(rand.NewPCG(1, 0))
		dst, src := newSurface(IntArgb, side, side, random), newSurface(IntRgb, side, side, random)
		result := func(pause func(*Canvas) bool) []byte {
			c := &Canvas{Dst: dst, Src: src}
			c.Dst.Pix, c.Src.Pix, c.Pause = slices.Clone(dst.Pix), slices.Clone(src.Pix), func() bool { return pause(c) }
			draw(c)
			return c.Dst.Pix
		}
		still, stopped := result(func(*Canvas) bool { return true }), result(func(*Canvas) bool { return false })
		moved := result(func(c *Canvas) bool {
			oldDst, oldSrc := c.Dst.Pix, c.Src.Pix
			c.Dst.Pix, c.Src.Pix = slices.Clone(oldDst), slices.Clone(oldSrc)
			clear(oldDst)
			clear(oldSrc)
			return true
		})
		if !bytes.Equal(still, moved) || bytes.Equal(still, stopped) {
			t.Errorf("%s: survives a move: %t; can be stopped: %t", name, bytes.Equal(still, moved), !bytes.Equal(still, stopped))
		}
	}
}
