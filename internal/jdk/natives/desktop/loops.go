package desktop

// Java 2D looks up a "loop" for each operation by its source type, composite type and destination type. Where it finds
// none, it goes through an intermediate image, which rounds differently. So to give the JDK's pixels, the table here
// offers loops for the JDK's own combinations, and for others only where the result is the same.

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const loops = "sun/java2d/loops/"

// loop is what a GraphicsPrimitive holds in place of a pointer to C code.
type loop struct {
	src, dst  raster.Format
	composite compositeType
}

func (l loop) pack() int64 { return 1<<24 | int64(l.composite)<<16 | int64(l.src)<<8 | int64(l.dst) }

func unpackLoop(v int64) loop {
	return loop{src: raster.Format(v >> 8), dst: raster.Format(v), composite: compositeType(v >> 16)}
}

type compositeType uint8

const (
	srcNoEa     compositeType = iota // the source replaces the destination
	srcOverNoEa                      // with a source whose pixels are clear or opaque
	xor
	src
	srcOver
	anyAlpha
)

func (c compositeType) String() string {
	return [...]string{"SrcNoEa", "SrcOverNoEa", "Xor", "Src", "SrcOver", "AnyAlpha"}[c]
}

// anyColour is the source type of loops that draw a colour.
const anyColour = raster.Formats

func surfaceTypeName(f raster.Format) string {
	return [...]string{
		raster.IntArgb: "IntArgb", raster.IntArgbPre: "IntArgbPre", raster.IntArgbBm: "IntArgbBm", raster.IntRgb: "IntRgb",
		raster.IntBgr: "IntBgr", raster.IntRgbx: "IntRgbx", raster.AnyInt: "AnyInt",
		raster.FourByteAbgr: "FourByteAbgr", raster.FourByteAbgrPre: "FourByteAbgrPre", raster.Any4Byte: "Any4Byte",
		raster.ThreeByteBgr: "ThreeByteBgr", raster.Any3Byte: "Any3Byte",
		raster.Ushort565Rgb: "Ushort565Rgb", raster.Ushort555Rgb: "Ushort555Rgb", raster.Ushort555Rgbx: "Ushort555Rgbx",
		raster.Ushort4444Argb: "Ushort4444Argb", raster.UshortGray: "UshortGray", raster.UshortIndexed: "UshortIndexed",
		raster.Index12Gray: "Index12Gray", raster.AnyShort: "AnyShort",
		raster.ByteGray: "ByteGray", raster.ByteIndexed: "ByteIndexed", raster.ByteIndexedBm: "ByteIndexedBm",
		raster.Index8Gray: "Index8Gray", raster.AnyByte: "AnyByte",
		raster.ByteBinary4Bit: "ByteBinary4Bit", raster.ByteBinary2Bit: "ByteBinary2Bit", raster.ByteBinary1Bit: "ByteBinary1Bit",
		anyColour: "AnyColor",
	}[f]
}

// formats is a set.
type formats uint32

const (
	colour       formats = 1 << anyColour
	argb         formats = 1 << raster.IntArgb
	argbPre      formats = 1 << raster.IntArgbPre
	argbBitmask  formats = 1 << raster.IntArgbBm
	rgb          formats = 1 << raster.IntRgb
	bgr          formats = 1 << raster.IntBgr
	rgbx         formats = 1 << raster.IntRgbx
	abgrBytes    formats = 1 << raster.FourByteAbgr
	abgrPreBytes formats = 1 << raster.FourByteAbgrPre
	bgrBytes     formats = 1 << raster.ThreeByteBgr
	rgb565       formats = 1 << raster.Ushort565Rgb
	rgb555       formats = 1 << raster.Ushort555Rgb
	rgb555x      formats = 1 << raster.Ushort555Rgbx
	argb4444     formats = 1 << raster.Ushort4444Argb
	gray         formats = 1 << raster.ByteGray
	deepGray     formats = 1 << raster.UshortGray
	indexed      formats = 1 << raster.ByteIndexed
	indexedMask  formats = 1 << raster.ByteIndexedBm
	deepIndexed  formats = 1 << raster.UshortIndexed
	grayIndex8   formats = 1 << raster.Index8Gray
	grayIndex12  formats = 1 << raster.Index12Gray
	packed       formats = 1<<raster.ByteBinary1Bit | 1<<raster.ByteBinary2Bit | 1<<raster.ByteBinary4Bit
	bySize       formats = 1<<raster.AnyInt | 1<<raster.Any4Byte | 1<<raster.Any3Byte | 1<<raster.AnyShort | 1<<raster.AnyByte

	grayIndexed = grayIndex8 | grayIndex12
	dithered    = indexed | deepIndexed
	shorts      = rgb565 | rgb555 | rgb555x
	trueColour  = argb | argbPre | rgb | bgr | rgbx | abgrBytes | abgrPreBytes | bgrBytes
	direct      = trueColour | rgb565 | rgb555 | gray | deepGray
	usual       = direct | rgb555x | grayIndexed | dithered
	blendable   = usual&^rgb555x | argbBitmask
	fromBitmask = rgb | bgr | bgrBytes | rgb565 | rgb555 | gray | dithered

	itself formats = 1 << 31 // as a destination: the source's own format
)

// offer is a loop from each of some formats to each of others.
type offer struct {
	composite  compositeType
	from, onto formats
}

// offers lists the loops by the classes that run them.
func offers(yield func(classes []string, offers []offer) bool) {
	conversions := []offer{
		{srcNoEa, argb, usual | argbBitmask},
		{srcNoEa, rgb | bgrBytes | gray, usual},
		{srcNoEa, indexed, usual&^deepIndexed | argbBitmask},
		{srcNoEa, argbBitmask, fromBitmask | itself},
		{srcNoEa, grayIndex12, argb | rgb | bgr | gray | grayIndexed | dithered},
		{srcNoEa, grayIndex8, bgr | gray | grayIndexed},
		{srcNoEa, argbPre | rgbx | abgrBytes | abgrPreBytes | shorts, argb | itself},
		{srcNoEa, bgr | deepIndexed, argb | rgb | itself},
		{srcNoEa, deepGray, argb | gray | itself},
	}
	pens := []offer{{srcNoEa, colour, bySize | packed}, {xor, colour, bySize | packed}}
	for _, row := range []struct {
		classes []string
		offers  []offer
	}{
		{[]string{"Blit", "ScaledBlit"}, conversions},
		{[]string{"Blit"}, []offer{
			{srcNoEa, argb, packed}, {srcNoEa, packed, argb | itself}, {srcNoEa, argbBitmask, argb}, {srcNoEa, argb4444, itself},
			{srcOverNoEa, indexedMask, usual | argbBitmask}, {srcOverNoEa, argbBitmask, fromBitmask},
			{xor, argb, usual | argbBitmask | packed}, {xor, argbBitmask | rgb | bgr | rgbx | bgrBytes | shorts | gray | deepGray, itself},
		}},
		{[]string{"ScaledBlit"}, []offer{
			{srcNoEa, deepGray, grayIndexed},
			{srcOverNoEa, indexedMask, usual&^grayIndexed | argbBitmask}, {srcOverNoEa, argbBitmask, usual &^ (grayIndexed | argbPre)},
		}},
		{[]string{"BlitBg"}, []offer{{srcNoEa, indexedMask, usual | argbBitmask}, {srcNoEa, argbBitmask, fromBitmask}}},
		{[]string{"MaskBlit"}, []offer{
			{anyAlpha, argb, blendable | packed}, {anyAlpha, argbPre, blendable}, {anyAlpha, rgb, blendable &^ argbBitmask},
			{anyAlpha, packed, argb}, {anyAlpha, bgr, itself},
			{srcOver, argb, direct | grayIndexed | argb4444}, {srcOver, argbPre, direct | grayIndexed}, {srcOver, argb4444, rgb565},
			// The JDK copies these sources to ARGB first, except from one premultiplied format to the other.
			{anyAlpha, abgrBytes | abgrPreBytes | bgrBytes | gray, trueColour}, {srcOver, abgrBytes | abgrPreBytes | bgrBytes | gray, trueColour},
		}},
		{[]string{"MaskFill"}, []offer{{anyAlpha, colour, blendable | packed}, {src, colour, direct}, {srcOver, colour, direct | grayIndexed}}},
		{[]string{"TransformHelper"}, []offer{{srcNoEa, trueColour | argbBitmask | gray | grayIndexed | indexed | indexedMask, argbPre}}},
		{[]string{"FillRect", "FillSpans", "FillPath", "DrawLine", "DrawRect", "DrawPolygons", "DrawPath", "DrawGlyphList"}, pens},
		{[]string{"FillParallelogram", "DrawParallelogram"}, []offer{{srcNoEa, colour, bySize}}},
		{[]string{"DrawGlyphListAA"}, []offer{{srcNoEa, colour, usual | argbBitmask | packed}, {xor, colour, bySize | packed}}},
		{[]string{"DrawGlyphListLCD"}, []offer{{srcNoEa, colour, trueColour | argbBitmask | shorts}}},
	} {
		if !yield(row.classes, row.offers) {
			return
		}
	}
}

func (s formats) all(yield func(raster.Format) bool) {
	for ; s != 0 && yield(raster.Format(bits.TrailingZeros32(uint32(s)))); s &= s - 1 {
	}
}

type namedLoop struct {
	class string
	loop
}

func allLoops() (all []namedLoop) {
	for classes, list := range offers {
		for _, o := range list {
			for from := range o.from.all {
				onto := o.onto
				if onto&itself != 0 {
					onto = onto&^itself | 1<<from
				}
				for to := range onto.all {
					for _, class := range classes {
						all = append(all, namedLoop{class, loop{from, to, o.composite}})
					}
				}
			}
		}
	}
	return all
}

func registerLoops(e *env) error {
	surfaceTypes, err := e.Class(loops + "SurfaceType")
	if err != nil {
		return err
	}
	compositeTypes, err := e.Class(loops + "CompositeType")
	if err != nil {
		return err
	}
	static := func(c *object.Class, name string) object.Value {
		return e.Handle(c.Mirror().Get().Object(c.FieldOffset(c.Name(), name))).Value()
	}
	primitives, err := e.Keep(binding.NewArrayOf(e, loops+"GraphicsPrimitive", allLoops(), func(l namedLoop) (object.Object, error) {
		primitive, err := e.New(loops+l.class, "(JL"+loops+"SurfaceType;L"+loops+"CompositeType;L"+loops+"SurfaceType;)V", object.Long(l.pack()),
			static(surfaceTypes, surfaceTypeName(l.src)), static(compositeTypes, l.composite.String()), static(surfaceTypes, surfaceTypeName(l.dst)))
		return got(primitive, err)
	}))
	if err != nil {
		return err
	}
	_, err = e.CallStatic(loops+"GraphicsPrimitiveMgr", "register", "([L"+loops+"GraphicsPrimitive;)V", primitives.Value())
	return err
}
