package desktop

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const imageSurface = "sun/awt/image/BufImgSurfaceData"

// painter binds Java 2D's loops. A surface has no state outside the Java heap.
type painter struct {
	strokes  sync.Pool // of *stroke
	palettes cache[string, *raster.Palette]
	stripes  cache[int32, *raster.Stripes]
	shapes   table[shape]
}

func (p *painter) register(r *binding.Registry) {
	const class = "Ljava/lang/Class;"
	c := r.Class(loops + "GraphicsPrimitiveMgr")
	c.Bind("initIDs", "("+class+class+class+class+class+class+class+class+class+class+class+")V",
		binding.Proc11(func(e *env, _, _, _, _, _, _, _, _, _, _, hints handle) error {
			return e.Resolver.Initialize(e.Thread, hints.Mirrored()) // Java counts on that side effect of JNI's look-ups
		}))
	c.Bind("registerNativeLoops", "()V", binding.Proc0(registerLoops))
	ignoreClasses := binding.Proc2(func(*env, handle, handle) error { return nil })
	r.Class(clipRenderer).Bind("initIDs", "("+class+class+")V", ignoreClasses)
	c = r.Class(imageSurface)
	c.Bind("initIDs", "("+class+class+")V", ignoreClasses)
	c.Bind("initRaster", "(Ljava/lang/Object;IIIIIILjava/awt/image/IndexColorModel;)V", binding.Proc9(p.initRaster))
	r.Class("sun/java2d/SurfaceData").Bind("isOpaqueGray", "(Ljava/awt/image/IndexColorModel;)Z",
		binding.Func1(func(_ *env, model handle) (bool, error) {
			return !model.IsNull() && object.GetField[bool](model.Get(), known.IndexColorModelAllgrayopaque), nil
		}))
	p.registerFills(r)
	p.registerBlits(r)
	p.registerShapes(r)
	p.registerText(r)
}

// storage is a class of raster.
type storage uint8

const (
	inBytes storage = iota
	inShorts
	inInts
	inBits
)

func (s storage) data(raster object.Object) object.Object {
	return raster.Field([...]known.Field{known.ByteComponentRasterData, known.ShortComponentRasterData,
		known.IntegerComponentRasterData, known.BytePackedRasterData}[s])
}

// stride is in elements.
func (s storage) stride(raster object.Object) int {
	return int(intField(raster, [...]known.Field{known.ByteComponentRasterScanlineStride, known.ShortComponentRasterScanlineStride,
		known.IntegerComponentRasterScanlineStride, known.BytePackedRasterScanlineStride}[s]))
}

func (s storage) elementSize() int { return [...]int{1, 2, 4, 1}[s] }

// layout is where a surface's first pixel is. It is kept in place of the pointer to C's record of the surface.
type layout int64

func newLayout(s storage, firstByte uint32, firstBit int32) layout {
	return layout(firstByte)<<8 | layout(firstBit)<<3 | layout(s)<<1 | 1
}

func (l layout) storage() storage { return storage(l >> 1 & 3) }
func (l layout) firstBit() int    { return int(l >> 3 & 7) }
func (l layout) firstByte() int   { return int(l >> 8) }

func (p *painter) initRaster(_ *env, this, array handle, firstByte, firstBit, _, _, pixelSize, _ int32, _ handle) error {
	s := inBytes
	switch {
	case pixelSize == 0:
		s = inBits
	case array.Class().Name() == "[S":
		s = inShorts
	case array.Class().Name() == "[I":
		s = inInts
	}
	object.SetField(this.Get(), known.SurfaceDataPData, int64(newLayout(s, uint32(firstByte), firstBit)))
	return nil
}

// stroke is one call of a loop.
type stroke struct {
	raster.Canvas
	*painter
	loop
	e                *env
	dstData, srcData handle
	hasSource        bool
	err              error

	parts  []raster.Rect
	sides  []int32
	points []raster.Point
	figure raster.Path
	glyphs []placedGlyph
}

// begin starts a call. If srcData is nil, the loop has no source.
func (p *painter) begin(e *env, primitive, dstData handle, srcData *handle) (*stroke, error) {
	s, reused := p.strokes.Get().(*stroke)
	if !reused {
		s = &stroke{painter: p}
		s.Pause = s.pause
	}
	s.e, s.loop, s.dstData, s.err = e, unpackLoop(object.GetField[int64](primitive.Get(), known.GraphicsPrimitivePNativePrim)), dstData, nil
	s.Reset()
	s.hasSource = srcData != nil
	if s.hasSource {
		s.srcData = *srcData
		if err := p.view(&s.Src, s.src, s.srcData); err != nil {
			return nil, err
		}
	}
	return s, p.view(&s.Dst, s.dst, dstData)
}

func (s *stroke) end() error {
	err := s.err
	s.e, s.Dst, s.Src = nil, raster.Surface{}, raster.Surface{}
	s.strokes.Put(s)
	return err
}

func (s *stroke) pause() bool {
	s.err = pause(s.e)
	s.Dst.Pix = pixelsOf(s.dstData.Get())
	if s.hasSource {
		s.Src.Pix = pixelsOf(s.srcData.Get())
	}
	return s.err == nil
}

func rasterOf(surface object.Object) object.Object {
	return surface.Field(known.BufImgSurfaceDataBufImg).Field(known.BufferedImageRaster)
}

func pixelsOf(surface object.Object) []byte {
	l := layout(object.GetField[int64](surface, known.SurfaceDataPData))
	array := object.Elements[byte](l.storage().data(rasterOf(surface)))
	return unsafe.Slice(unsafe.SliceData(array), len(array)*l.storage().elementSize())[l.firstByte():]
}

func (p *painter) view(s *raster.Surface, format raster.Format, data handle) error {
	if data.IsNull() {
		return throw.New(throw.NullPointer, "surfaceData")
	}
	surface := data.Get()
	l := layout(object.GetField[int64](surface, known.SurfaceDataPData))
	if l == 0 {
		return throw.New("sun/java2d/InvalidPipeException", "invalid data")
	}
	r := rasterOf(surface)
	*s = raster.Surface{Format: format, Pix: pixelsOf(surface), FirstBit: l.firstBit(),
		Stride: l.storage().stride(r) * l.storage().elementSize(),
		Width:  int(intField(r, known.RasterWidth)), Height: int(intField(r, known.RasterHeight))}
	if format.IsIndexed() {
		s.Palette = p.paletteOf(surface.Field(known.SurfaceDataColorModel))
	}
	return nil
}

func (p *painter) paletteOf(model object.Object) *raster.Palette {
	colours := recast[uint32](object.Elements[int32](model.Field(known.IndexColorModelRgb))[:intField(model, known.IndexColorModelMapSize)])
	key := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(colours))), 4*len(colours))
	return p.palettes.get(key, func() (string, *raster.Palette) { return strings.Clone(key), raster.NewPalette(slices.Clone(colours)) })
}

func rect(x0, y0, x1, y1 int32) raster.Rect {
	return raster.Rect{X0: int(x0), Y0: int(y0), X1: int(x1), Y1: int(y1)}
}

func box(x, y, width, height int32) raster.Rect {
	return rect(0, 0, width, height).Add(int(x), int(y))
}

func boundsOf(region object.Object) raster.Rect {
	return rect(intField(region, known.RegionLox), intField(region, known.RegionLoy), intField(region, known.RegionHix), intField(region, known.RegionHiy))
}

// bandsOf is empty for a rectangle.
func bandsOf(region object.Object) raster.Bands {
	end := intField(region, known.RegionEndIndex)
	if end == 0 {
		return nil
	}
	return object.Elements[int32](region.Field(known.RegionBands))[:end]
}

// clipTo is the part of r that is on the destination and in a region. Null is the region that holds everything.
func (s *stroke) clipTo(region handle, r raster.Rect) raster.Clip {
	r = r.Intersect(s.Dst.Bounds())
	var bands raster.Bands
	if !region.IsNull() {
		r, bands = r.Intersect(boundsOf(region.Get())), bandsOf(region.Get())
	}
	switch {
	case r.IsEmpty():
		s.parts = s.parts[:0]
	case bands == nil:
		s.parts = append(s.parts[:0], r)
	default:
		s.parts, _ = bands.Append(s.parts[:0], r)
	}
	return raster.Clip{Bounds: r, Parts: s.parts}
}

// clipOf is the bounds of a Graphics2D's clip. Java takes the clip away while it draws on an intermediate image.
func clipOf(graphics handle) raster.Rect {
	region := graphics.Get().Field(known.SunGraphics2DClipRegion)
	if region.IsNull() {
		return rect(0, 0, math.MaxInt32, math.MaxInt32)
	}
	return boundsOf(region)
}

func toggler(composite object.Object) raster.Pen {
	return raster.Pen{Pixel: uint32(intField(composite, known.XORCompositeXorPixel)), Toggles: true, Protected: uint32(intField(composite, known.XORCompositeAlphaMask))}
}

func (s *stroke) penOf(graphics handle) raster.Pen {
	var pen raster.Pen
	if s.composite == xor {
		pen = toggler(graphics.Get().Field(known.SunGraphics2DComposite))
	}
	pen.Pixel ^= uint32(intField(graphics.Get(), known.SunGraphics2DPixel))
	return pen
}

// blendOf reads an AlphaComposite.
func (s *stroke) blendOf(composite handle) raster.Blend {
	switch s.composite {
	case src:
		return raster.Blend{Formula: raster.OnlySrc, Rule: raster.Src}
	case srcOver:
		return raster.Blend{Formula: raster.OnlySrcOver, Rule: raster.SrcOver, Alpha: object.GetField[float32](composite.Get(), known.AlphaCompositeExtraAlpha)}
	}
	return raster.Blend{Rule: raster.Rule(intField(composite.Get(), known.AlphaCompositeRule)), Alpha: object.GetField[float32](composite.Get(), known.AlphaCompositeExtraAlpha)}
}

func maskOf(array handle, offset, stride int32) raster.Mask {
	if array.IsNull() {
		return raster.Mask{}
	}
	return raster.Mask{Pix: elements[byte](array)[offset:], Stride: int(stride)}
}
