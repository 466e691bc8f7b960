package desktop

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// place is a field whose offset is looked up once. A drawing call reads a dozen fields, and may fill only a few pixels.
type place struct {
	binding.Field
	offset atomic.Uint32
}

func (p *place) in(o object.Object) object.Offset {
	at := p.offset.Load()
	if at == 0 {
		at = uint32(p.In(o))
		p.offset.Store(at)
	}
	return object.Offset(at)
}

type field[T object.Primitive] struct{ place }

func (f *field[T]) of(o object.Object) T     { return object.Get[T](o, f.in(o)) }
func (f *field[T]) set(o object.Object, v T) { object.Set(o, f.in(o), v) }

type reference struct{ place }

func (f *reference) of(o object.Object) object.Object { return o.Object(f.in(o)) }

// fields are those that drawing reads.
type fields struct {
	primitive struct{ loop field[int64] }
	graphics  struct {
		pixel, colour, strokeHint, textContrast field[int32]
		clip, composite                         reference
	}
	alpha struct {
		rule  field[int32]
		extra field[float32]
	}
	xor    struct{ pixel, alphaMask field[int32] }
	region struct {
		x0, y0, x1, y1, end field[int32]
		bands               reference
	}
	regionIterator struct {
		region       reference
		index, pairs field[int32]
	}
	surface struct {
		layout             field[int64]
		image, colourModel reference
	}
	image  struct{ raster reference }
	raster struct {
		width, height field[int32]
		data          [storages]reference
		stride        [storages]field[int32]
	}
	palette struct {
		colours reference
		size    field[int32]
		isGray  field[bool]
	}
	path struct {
		verbs, coordinates reference
		count, rule        field[int32]
	}
	shape     struct{ number field[int64] }
	glyphList struct {
		x, y                        field[float32]
		images, positions           reference
		usePositions, isRGB, isFine field[bool]
	}
}

func (f *fields) name() {
	var class string
	name := func(p *place, name string) { p.Field = binding.Field{Class: class, Name: name} }

	class = loops + "GraphicsPrimitive"
	name(&f.primitive.loop.place, "pNativePrim")
	class = "sun/java2d/SunGraphics2D"
	name(&f.graphics.pixel.place, "pixel")
	name(&f.graphics.colour.place, "eargb")
	name(&f.graphics.strokeHint.place, "strokeHint")
	name(&f.graphics.textContrast.place, "lcdTextContrast")
	name(&f.graphics.clip.place, "clipRegion")
	name(&f.graphics.composite.place, "composite")
	class = "java/awt/AlphaComposite"
	name(&f.alpha.rule.place, "rule")
	name(&f.alpha.extra.place, "extraAlpha")
	class = loops + "XORComposite"
	name(&f.xor.pixel.place, "xorPixel")
	name(&f.xor.alphaMask.place, "alphaMask")
	class = "sun/java2d/pipe/Region"
	name(&f.region.x0.place, "lox")
	name(&f.region.y0.place, "loy")
	name(&f.region.x1.place, "hix")
	name(&f.region.y1.place, "hiy")
	name(&f.region.end.place, "endIndex")
	name(&f.region.bands.place, "bands")
	class = "sun/java2d/pipe/RegionIterator"
	name(&f.regionIterator.region.place, "region")
	name(&f.regionIterator.index.place, "curIndex")
	name(&f.regionIterator.pairs.place, "numXbands")
	class = "sun/java2d/SurfaceData"
	name(&f.surface.layout.place, "pData")
	name(&f.surface.colourModel.place, "colorModel")
	class = imageSurface
	name(&f.surface.image.place, "bufImg")
	class = "java/awt/image/BufferedImage"
	name(&f.image.raster.place, "raster")
	class = "java/awt/image/Raster"
	name(&f.raster.width.place, "width")
	name(&f.raster.height.place, "height")
	for s := range storages {
		class = s.class()
		name(&f.raster.data[s].place, "data")
		name(&f.raster.stride[s].place, "scanlineStride")
	}
	class = "java/awt/image/IndexColorModel"
	name(&f.palette.colours.place, "rgb")
	name(&f.palette.size.place, "map_size")
	name(&f.palette.isGray.place, "allgrayopaque")
	class = "java/awt/geom/Path2D"
	name(&f.path.verbs.place, "pointTypes")
	name(&f.path.count.place, "numTypes")
	name(&f.path.rule.place, "windingRule")
	class = "java/awt/geom/Path2D$Float"
	name(&f.path.coordinates.place, "floatCoords")
	class = shapeIterator
	name(&f.shape.number.place, "pData")
	class = "sun/font/GlyphList"
	name(&f.glyphList.x.place, "x")
	name(&f.glyphList.y.place, "y")
	name(&f.glyphList.images.place, "images")
	name(&f.glyphList.positions.place, "positions")
	name(&f.glyphList.usePositions.place, "usePositions")
	name(&f.glyphList.isRGB.place, "lcdRGBOrder")
	name(&f.glyphList.isFine.place, "lcdSubPixPos")
}
