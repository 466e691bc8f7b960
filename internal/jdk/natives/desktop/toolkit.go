package desktop

// The decoders and the consumer behind Toolkit.createImage and ImageIcon.

import (
	"compress/lzw"
	"io"
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jpeg"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerToolkitImages(r *binding.Registry) {
	c := r.Class("sun/awt/image/JPEGImageDecoder")
	c.Bind("initIDs", "(Ljava/lang/Class;)V", binding.Proc1(func(*env, handle) error { return nil }))
	c.Bind("readImage", "(Ljava/io/InputStream;[B)V", binding.Proc3(func(e *env, this, stream, _ handle) error {
		return explain(produceJPEG(e, this, stream), "sun/awt/image/ImageFormatException")
	}))
	c = r.Class("sun/awt/image/GifImageDecoder")
	c.Setup("initIDs")
	c.Bind("parseImage", "(IIIIZI[B[BLjava/awt/image/IndexColorModel;)Z", binding.Func10(produceGIF))
	c = r.Class("sun/awt/image/ImageRepresentation")
	c.Setup("initIDs")
	c.Bind("setICMpixels", "(IIII[I[BIILsun/awt/image/IntegerComponentRaster;)Z", binding.Func10(expandIndexes))
	c.Bind("setDiffICM", "(IIII[IIILjava/awt/image/IndexColorModel;[BIILsun/awt/image/ByteComponentRaster;I)Z", binding.Func14(mapIndexes))
}

func produceJPEG(e *env, this, stream handle) error {
	s := &source{codec: codec{caller: caller{env: e}, this: stream}, method: "read"}
	defer s.release()
	d := &jpeg.Decoder{Source: s}
	_, err := d.ReadHeader()
	if err == nil {
		err = d.Start()
	}
	for err == nil && d.HasScans() && !d.IsComplete() {
		err = d.ReadScan()
	}
	if err != nil {
		return err
	}
	size, kind, descriptor := d.Channels(), classfile.Int, "([II)Z"
	if size < 3 {
		kind, descriptor = classfile.Byte, "([BI)Z"
	}
	isWanted := s.call(this, "sendHeaderInfo", "(IIZZZ)Z", append(ints(d.Width, d.Height), object.Bool(size < 3), object.Bool(false), object.Bool(false))...).Bool()
	row, array := make([]byte, d.Width*size), s.newArray(kind, d.Width)
	for y := 0; y < d.Height && isWanted && s.err == nil; y++ {
		s.err = d.ReadRow(y, row)
		for x := range d.Width {
			if size < 3 {
				elements[byte](array)[x] = row[x*size]
			} else {
				elements[int32](array)[x] = packRGB(row[x*size:][:size])
			}
		}
		isWanted = s.call(this, "sendPixels", descriptor, array.Value(), object.Int(int32(y))).Bool()
	}
	return s.err
}

// packRGB takes red, green and blue, or inks as Adobe's programs store them, where 255 is none.
func packRGB(pixel []byte) (rgb int32) {
	for _, v := range pixel[:3] {
		level := int32(v)
		if len(pixel) == 4 {
			level = level * int32(pixel[3]) / 255
		}
		rgb = rgb<<8 | level
	}
	return rgb
}

// gifBlocks joins the blocks of a frame. Each starts with its length, and the last is empty.
type gifBlocks struct {
	*caller
	decoder, buffer handle
	unread          []byte
	isEnded         bool
}

func (b *gifBlocks) next(n int) []byte {
	missing := b.call(b.decoder, "readBytes", "([BII)I", b.buffer.Value(), object.Int(0), object.Int(int32(n))).Int()
	if b.err != nil {
		return nil
	}
	return elements[byte](b.buffer)[:n-int(missing)]
}

func (b *gifBlocks) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if b.isEnded {
			return 0, io.EOF
		}
		length := b.next(1)
		b.isEnded = len(length) == 0 || length[0] == 0
		if !b.isEnded {
			b.unread = slices.Clone(b.next(int(length[0])))
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// produceGIF sends a frame's rows, as many as can be decoded, and tells whether anyone still wants the image.
func produceGIF(e *env, this handle, x, y, width, height int32, interlaced bool, codeSize int32, buffer, line, model handle) (bool, error) {
	c := &caller{env: e}
	blocks := &gifBlocks{caller: c, decoder: this, buffer: buffer}
	pixels := lzw.NewReader(blocks, lzw.LSB, max(int(codeSize), 2))
	defer pixels.Close()
	// An early pass of an interlaced frame also stands in for the rows that are to come.
	type pass struct{ first, step, height int32 }
	passes, row := []pass{{0, 1, 1}}, make([]byte, width)
	if interlaced {
		passes = []pass{{0, 8, 8}, {4, 8, 4}, {2, 4, 2}, {1, 2, 1}}
	}
	for _, p := range passes {
		for at := p.first; at < height && width > 0; at += p.step {
			if _, err := io.ReadFull(pixels, row); err != nil {
				break
			}
			copy(elements[byte](line), row)
			args := append(ints(int(x), int(y+at), int(width), int(min(p.height, height-at))), line.Value(), model.Value())
			consumers := c.call(this, "sendPixels", "(IIII[BLjava/awt/image/ColorModel;)I", args...).Int()
			if consumers <= 0 {
				return false, c.err
			}
		}
	}
	_, _ = io.Copy(io.Discard, blocks) // it fails only as c does
	return true, c.err
}

// copyIndexes maps a rectangle of indexes into a raster of bytes or ints. It returns false if the rectangle does not fit.
func copyIndexes[T byte | int32](raster object.Object, s storage, first, x, y, width, height int32, in []byte, offset, stride int32, mapped *[256]T) bool {
	out, outStride, step := object.Elements[T](s.data(raster)), s.stride(raster), 1
	if s == inBytes {
		step = int(intField(raster, known.ByteComponentRasterPixelStride))
	}
	inAt := func(row int) int { return int(offset) + row*int(stride) }
	outAt := func(column, row int) int { return int(first) + (int(y)+row)*outStride + (int(x)+column)*step }
	last := int(height) - 1
	if min(x, y) < 0 || min(width, height) < 1 || min(inAt(0), inAt(last)) < 0 || max(inAt(0), inAt(last))+int(width) > len(in) ||
		outAt(0, 0) < 0 || outAt(int(width)-1, last) >= len(out) {
		return false
	}
	for row := range int(height) {
		for column, index := range in[inAt(row):][:width] {
			out[outAt(column, row)] = mapped[index]
		}
	}
	return true
}

func expandIndexes(_ *env, _ handle, x, y, width, height int32, colours, in handle, offset, stride int32, raster handle) (bool, error) {
	if colours.IsNull() || in.IsNull() || raster.IsNull() {
		return false, throw.Bare(throw.NullPointer)
	}
	var mapped [256]int32
	copy(mapped[:], elements[int32](colours))
	first := object.Elements[int32](raster.Get().Field(known.IntegerComponentRasterDataOffsets))[0]
	return copyIndexes(raster.Get(), inInts, first, x, y, width, height, elements[byte](in), offset, stride, &mapped), nil
}

// mapIndexes stores pixels that have another palette, if the image's palette has their colours or room for them.
func mapIndexes(_ *env, this handle, x, y, width, height int32, colours handle, clearIndex, count int32,
	model, in handle, offset, stride int32, raster handle, first int32) (bool, error) {
	if colours.IsNull() || in.IsNull() {
		return false, throw.Bare(throw.NullPointer)
	}
	size := intField(model.Get(), known.IndexColorModelMapSize)
	if count < 0 || max(count, size) > 256 {
		return false, nil
	}
	palette := slices.Clone(elements[int32](colours)[:count])
	var mapped [256]byte
	for i, argb := range object.Elements[int32](model.Get().Field(known.IndexColorModelRgb))[:size] {
		isClear, index := argb>>24 == 0, slices.Index(palette, argb)
		switch {
		case i < len(palette) && palette[i] == argb:
			index = i
		case isClear && clearIndex >= 0:
			index = int(clearIndex)
		case index < 0:
			index, palette = len(palette), append(palette, argb)
		}
		if isClear && clearIndex < 0 {
			clearIndex = int32(index)
		}
		mapped[i] = byte(index)
	}
	if len(palette) > min(256, len(elements[int32](colours))) {
		return false, nil
	}
	copy(elements[int32](colours), palette)
	object.SetField(this.Get(), known.ImageRepresentationNumSrcLUT, int32(len(palette)))
	object.SetField(this.Get(), known.ImageRepresentationSrcLUTtransIndex, clearIndex)
	return copyIndexes(raster.Get(), inBytes, first, x, y, width, height, elements[byte](in), offset, stride, &mapped), nil
}
