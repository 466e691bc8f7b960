package desktop

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/filter"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A filter returns 1 if it has worked. After 0, Java uses code of its own or throws an ImagingOpException.

// operands are the two sides of a filter, or nil where it cannot be done.
type operands struct {
	caller
	src, dst     *samples
	alphaBands   int // 1 if the source's last band is alpha
	isIndexed    bool
	clearedIndex uint16
}

func registerFilters(r *binding.Registry) {
	c := r.Class("sun/awt/image/ImagingLib")
	c.Bind("init", "()Z", constant(true))
	for _, side := range []struct {
		suffix, class string
		open          func(o *operands, src, dst handle, keepsIndexes bool)
	}{
		{"BI", "Ljava/awt/image/BufferedImage;", (*operands).openImages},
		{"Raster", "Ljava/awt/image/Raster;", (*operands).openRasters},
	} {
		open := func(e *env, src, dst handle, keepsIndexes bool) *operands {
			o := &operands{caller: caller{env: e}}
			side.open(o, src, dst, keepsIndexes)
			return o
		}
		both := "(" + side.class + side.class
		c.Bind("convolve"+side.suffix, both+"Ljava/awt/image/Kernel;I)I", binding.Func4(func(e *env, src, dst, kernel handle, edges int32) (int32, error) {
			const edgeNoOp = 1
			return open(e, src, dst, false).convolve(kernel, edges == edgeNoOp)
		}))
		c.Bind("transform"+side.suffix, both+"[DI)I", binding.Func4(func(e *env, src, dst, matrix handle, how int32) (int32, error) {
			return open(e, src, dst, raster.Interpolation(how) == raster.Nearest).transform(matrix, raster.Interpolation(how))
		}))
		c.Bind("lookupByte"+side.suffix, both+"[[B)I", binding.Func3(func(e *env, src, dst, tables handle) (int32, error) {
			return open(e, src, dst, false).lookup(tables)
		}))
	}
}

func (o *operands) openRasters(src, dst handle, _ bool) {
	o.src, o.dst = o.samplesOf(src), o.samplesOf(dst)
	if o.src != nil && o.dst != nil && o.src.Bands != o.dst.Bands {
		o.dst = nil
	}
}

// openImages works on the samples as they are if both images have colours of one kind and depth, and else on sRGB.
func (o *operands) openImages(src, dst handle, keepsIndexes bool) {
	const indexModel = "java/awt/image/IndexColorModel"
	type side struct {
		model, space handle
		*samples
		isDirect, isStandard bool
	}
	describe := func(image handle) (s side) {
		s.model = o.object(image, "getColorModel", "Ljava/awt/image/ColorModel;")
		s.space = o.object(s.model, "getColorSpace", "Ljava/awt/color/ColorSpace;")
		s.samples = o.samplesOf(o.object(image, "getRaster", "Ljava/awt/image/WritableRaster;"))
		s.isDirect = s.samples != nil && s.Max >= 255 && s.access.get != "getPixels" && !isA(s.model, indexModel)
		s.isStandard = s.isDirect && s.Max == 255 && o.call(s.space, "isCS_sRGB", "()Z").Bool() && !o.call(s.model, "isAlphaPremultiplied", "()Z").Bool()
		return s
	}
	from, to := describe(src), describe(dst)
	o.src, o.dst = from.samples, to.samples
	switch {
	case keepsIndexes && isA(from.model, indexModel) && o.call(from.model, "equals", "(Ljava/lang/Object;)Z", to.model.Value()).Bool():
		o.isIndexed, o.clearedIndex = true, uint16(max(o.number(to.model, "getTransparentPixel"), 0))
		return
	case from.isDirect && to.isDirect && o.number(from.space, "getType") == o.number(to.space, "getType"):
		o.alphaBands = from.Bands - o.number(from.space, "getNumComponents")
		return
	}
	if !from.isStandard {
		o.src = o.coloursOf(src)
	}
	if !to.isStandard {
		o.dst = o.coloursOf(dst)
	}
	o.alphaBands = o.src.Bands - 3
}

// run filters copies of the pixels, and so can let the VM go on meanwhile.
func (o *operands) run(isPossible bool, apply func(proceed filter.Proceed)) (int32, error) {
	if o.err != nil || !isPossible {
		return 0, o.err
	}
	o.load(o.src)
	o.load(o.dst)
	if o.err == nil {
		apply(func() bool {
			o.err = pause(o.env)
			return o.err == nil
		})
	}
	o.store(o.dst)
	return 1, o.err
}

func (o *operands) haveOneDepth() bool {
	return o.src != nil && o.dst != nil && (o.src.Max > 255) == (o.dst.Max > 255)
}

func (o *operands) convolve(kernel handle, keepEdges bool) (int32, error) {
	k := filter.Kernel{Width: o.number(kernel, "getWidth"), Height: o.number(kernel, "getHeight")}
	k.Weights = slices.Clone(object.Elements[float32](kernel.Get().Field(known.KernelData)))
	isPossible := o.haveOneDepth() && k.Width > 0 && k.Height > 0 && len(k.Weights)/k.Width >= k.Height && slices.Max(k.Weights) < 1<<15
	return o.run(isPossible, func(proceed filter.Proceed) {
		filter.Convolve(o.src.WithBands(o.dst.Bands), &o.dst.Image, k, keepEdges, proceed)
	})
}

func (o *operands) transform(matrix handle, how raster.Interpolation) (int32, error) {
	m := elements[float64](matrix)
	inverse, exists := filter.Invert(raster.Affine{XX: m[0], YX: m[1], XY: m[2], YY: m[3], X0: m[4], Y0: m[5]})
	return o.run(o.haveOneDepth() && exists, func(proceed filter.Proceed) {
		for i := 0; o.isIndexed && i < len(o.dst.Samples); i++ {
			o.dst.Samples[i] = o.clearedIndex
		}
		filter.Transform(o.src.WithBands(o.dst.Bands), &o.dst.Image, inverse, how, proceed)
	})
}

func (o *operands) lookup(array handle) (int32, error) {
	if o.src == nil || o.dst == nil || o.dst.Max != 255 || o.src.Width != o.dst.Width || o.src.Height != o.dst.Height {
		return 0, o.err
	}
	var tables [][]byte
	for i := range min(int(array.Get().Length()), o.src.Bands) {
		table := array.Get().Element(i)
		if table.IsNull() || table.Length() <= int32(o.src.Max) {
			return 0, o.err
		}
		tables = append(tables, slices.Clone(table.Bytes()))
	}
	if len(tables) == 1 {
		tables = slices.Repeat(tables, o.src.Bands-o.alphaBands)
	}
	return o.run(true, func(proceed filter.Proceed) {
		filter.Lookup(&o.src.Image, tables, proceed)
		o.src.Max = 255
		o.dst.Samples = o.src.WithBands(o.dst.Bands).Samples
	})
}
