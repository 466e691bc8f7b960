package desktop

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/filter"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// samples is the way in and out of a raster of any kind, which is through Java, some rows at a time.
type samples struct {
	filter.Image
	x, y   int
	owner  handle
	access access
	shifts []int32 // of each band, for a pixel that is packed into an int
}

// access is a pair of methods, and the array that they take.
type access struct {
	get, set, array string
	kind            classfile.Kind
}

func (a access) isRGB() bool { return a.get == "getRGB" }

// samplesOf returns nil for samples of more than 16 bits, or that are signed.
func (c *caller) samplesOf(r handle) *samples {
	const typeByte, typeUShort, typeInt = 0, 1, 3
	model := c.object(r, "getSampleModel", "Ljava/awt/image/SampleModel;")
	s := &samples{owner: r, x: c.number(r, "getMinX"), y: c.number(r, "getMinY"), access: access{"getPixels", "setPixels", "[I", classfile.Int}}
	s.Width, s.Height, s.Bands = c.number(r, "getWidth"), c.number(r, "getHeight"), c.number(r, "getNumBands")
	transfer, perPixel := c.number(r, "getTransferType"), c.number(r, "getNumDataElements")
	sizes := slices.Clone(elements[int32](c.object(model, "getSampleSize", "[I")))
	if c.err != nil || slices.Max(sizes) > 16 || transfer != typeByte && transfer != typeUShort && transfer != typeInt {
		return nil
	}
	s.Max = uint16(1<<slices.Max(sizes) - 1)
	whole := access{"getDataElements", "setDataElements", "Ljava/lang/Object;", classfile.Int}
	switch isPacked := isA(model, "java/awt/image/SinglePixelPackedSampleModel"); {
	case isPacked && transfer == typeInt && slices.Min(sizes) == 8 && s.Max == 255:
		s.access, s.shifts = whole, slices.Clone(elements[int32](c.object(model, "getBitOffsets", "[I")))
	case isPacked || perPixel != s.Bands:
	case transfer == typeByte:
		s.access, s.access.kind = whole, classfile.Byte
	case transfer == typeUShort:
		s.access, s.access.kind = whole, classfile.Short
	}
	return s
}

// coloursOf reaches an image as red, green, blue and alpha, whatever its colour model.
func (c *caller) coloursOf(image handle) *samples {
	return &samples{owner: image, access: access{"getRGB", "setRGB", "[I", classfile.Int}, shifts: []int32{16, 8, 0, 24},
		Image: filter.Image{Width: c.number(image, "getWidth"), Height: c.number(image, "getHeight"), Bands: 4, Max: 255}}
}

// strips visits the raster, with a Java array and the arguments with which to get or set it.
func (c *caller) strips(s *samples, visit func(part []uint16, array handle, descriptor string, args []object.Value)) {
	const stripSize = 1 << 15
	rows, perPixel := min(max(stripSize/s.Width, 1), s.Height), s.Bands
	if s.shifts != nil {
		perPixel = 1
	}
	array := c.newArray(s.access.kind, rows*s.Width*perPixel)
	for y := 0; y < s.Height && c.err == nil; y += rows {
		n, height := min(rows, s.Height-y), c.Handles()
		descriptor, args := "(IIII"+s.access.array, append(ints(s.x, s.y+y, s.Width, n), array.Value())
		if s.access.isRGB() {
			descriptor, args = descriptor+"II", append(args, ints(0, s.Width)...)
		}
		visit(s.Samples[y*s.Width*s.Bands:][:n*s.Width*s.Bands], array, descriptor+")", args)
		if c.err == nil {
			c.ReleaseHandles(height)
		}
	}
}

func convert[From, To byte | int16 | uint16 | int32](from []From, to []To) {
	for i := range min(len(from), len(to)) {
		to[i] = To(from[i])
	}
}

func (c *caller) load(s *samples) {
	size := int64(s.Width) * int64(s.Height) * int64(s.Bands)
	if c.err == nil {
		c.err = checkSize(c.env, size, "a filter")
	}
	if c.err != nil {
		return
	}
	s.Samples = make([]uint16, size)
	c.strips(s, func(part []uint16, array handle, descriptor string, args []object.Value) {
		c.call(s.owner, s.access.get, descriptor+s.access.array, args...)
		switch {
		case s.access.kind == classfile.Byte:
			convert(elements[byte](array), part)
		case s.access.kind == classfile.Short:
			convert(elements[int16](array), part)
		case s.shifts == nil:
			convert(elements[int32](array), part)
		}
		for band, shift := range s.shifts {
			for i, pixel := range elements[int32](array)[:len(part)/s.Bands] {
				part[i*s.Bands+band] = uint16(pixel>>shift) & 255
			}
		}
	})
}

func (c *caller) store(s *samples) {
	c.strips(s, func(part []uint16, array handle, descriptor string, args []object.Value) {
		switch {
		case s.access.kind == classfile.Byte:
			convert(part, elements[byte](array))
		case s.access.kind == classfile.Short:
			convert(part, elements[int16](array))
		case s.shifts == nil:
			convert(part, elements[int32](array))
		default:
			pixels := elements[int32](array)[:len(part)/s.Bands]
			clear(pixels)
			for band, shift := range s.shifts {
				for i := range pixels {
					pixels[i] |= int32(part[i*s.Bands+band]&255) << shift
				}
			}
		}
		c.call(s.owner, s.access.set, descriptor+"V", args...)
	})
}
