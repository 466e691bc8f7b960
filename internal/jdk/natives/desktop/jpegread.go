package desktop

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jpeg"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	quantizersType = "[Ljavax/imageio/plugins/jpeg/JPEGQTable;"
	codesType      = "[Ljavax/imageio/plugins/jpeg/JPEGHuffmanTable;"
	imageIOFailure = "javax/imageio/IIOException"
)

// codec serves a decoder or an encoder for the length of one native call.
type codec struct {
	caller
	this   handle
	buffer handle // for bytes to and from Java
	blocks host.Address
}

const codecBufferSize = 4096

func (c *codec) Pause() error { return pause(c.env) }

func (c *codec) Blocks(n int) ([]jpeg.Block, error) {
	size := int64(n) * int64(unsafe.Sizeof(jpeg.Block{}))
	var err error
	c.blocks, err = allocate(c.env, size, "a progressive JPEG image")
	if err != nil {
		return nil, err
	}
	return recast[jpeg.Block](c.Host.Memory.Bytes(c.blocks, int(size))), nil
}

func (c *codec) release() {
	if c.blocks != 0 {
		c.Host.Memory.Free(c.blocks)
	}
}

// explain turns the codec's own errors into exceptions.
func explain(err error, class string) error {
	if bad, isCodecs := errors.AsType[jpeg.Error](err); isCodecs {
		return throw.New(class, "%s", string(bad))
	}
	return err
}

// source reads through a method like InputStream.read. Only an ImageReader hears of damage.
type source struct {
	codec
	method   string
	chunk    []byte
	isReader bool
}

func (s *source) Next() ([]byte, error) {
	if s.buffer == (handle{}) {
		s.buffer = s.newArray(classfile.Byte, codecBufferSize)
	}
	n := s.call(s.this, s.method, "([BII)I", s.buffer.Value(), object.Int(0), object.Int(codecBufferSize)).Int()
	switch {
	case s.err != nil:
		return nil, s.err
	case n <= 0:
		return nil, io.EOF
	}
	s.chunk = append(s.chunk[:0], elements[byte](s.buffer)[:min(n, codecBufferSize)]...)
	return s.chunk, nil
}

func (s *source) Truncated() error {
	const noEndOfImage = 0
	if s.isReader {
		s.call(s.this, "warningOccurred", "(I)V", object.Int(noEndOfImage))
	}
	return s.err
}

func (s *source) Warn(message string) error {
	if s.isReader {
		s.call(s.this, "warningWithMessage", "(Ljava/lang/String;)V", s.text(message).Value())
	}
	return s.err
}

// reader is the peer of a JPEGImageReader. Java reads the header again before each image, so only the tables need to last.
type reader struct {
	Tables  jpeg.Tables
	decoder *jpeg.Decoder
	aborted atomic.Bool
}

type readers struct{ table[reader] }

func (t *readers) register(r *binding.Registry) {
	t.keep(r)
	c := r.Class("com/sun/imageio/plugins/jpeg/JPEGImageReader")
	c.Bind("initReaderIDs", "(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;)V", binding.Proc3(func(_ *env, _, _, _ handle) error { return nil }))
	c.Bind("initJPEGImageReader", "()J", binding.Func1(func(*env, handle) (int64, error) { return t.add(new(reader)), nil }))
	c.Bind("disposeReader", "(J)V", binding.Proc1(func(_ *env, number int64) error {
		t.remove(number)
		return nil
	}))
	bind := func(name string, change func(*reader)) {
		c.Bind(name, "(J)V", binding.Proc2(func(_ *env, _ handle, number int64) error { return t.with(number, change) }))
	}
	bind("setSource", func(r *reader) { r.decoder = nil })
	bind("resetLibraryState", func(*reader) {}) // each header starts afresh
	bind("abortRead", func(r *reader) { r.aborted.Store(true) })
	bind("clearNativeReadAbortFlag", func(r *reader) { r.aborted.Store(false) })
	bind("resetReader", func(r *reader) {
		r.Tables, r.decoder = jpeg.Tables{}, nil
		r.aborted.Store(false)
	})
	c.Bind("setOutColorSpace", "(JI)V", binding.Proc3(func(_ *env, _ handle, number int64, space int32) error {
		return t.with(number, func(r *reader) { r.open().Output = jpeg.Space(space) })
	}))
	c.Bind("readImageHeader", "(JZZ)Z", binding.Func4(t.readHeader))
	c.Bind("readImage", "(IJ[BI[I[IIIIIII"+quantizersType+codesType+codesType+"IIZ)Z", binding.FuncOf(t.readImage))
}

func (r *reader) open() *jpeg.Decoder {
	if r.decoder == nil {
		r.decoder = &jpeg.Decoder{Tables: r.Tables}
	}
	return r.decoder
}

// decode lends the decoder a source for one call.
func (r *reader) decode(e *env, this handle, use func(*jpeg.Decoder, *source) error) error {
	d, s := r.open(), &source{codec: codec{caller: caller{env: e}, this: this}, method: "readInputData", isReader: true}
	defer s.release()
	d.Source = s
	err := use(d, s)
	d.Source, r.Tables = nil, d.Tables
	return explain(err, imageIOFailure)
}

// giveBack leaves the stream just after what was decoded.
func (s *source) giveBack(d *jpeg.Decoder) error {
	if n := d.Unread(); n > 0 {
		s.call(s.this, "pushBack", "(I)V", object.Int(int32(n)))
	}
	return s.err
}

func (t *readers) readHeader(e *env, this handle, number int64, hasMoved, _ bool) (onlyTables bool, err error) {
	r, err := t.get(number)
	if err != nil {
		return false, err
	}
	err = r.decode(e, this, func(d *jpeg.Decoder, s *source) error {
		if hasMoved {
			d.Unread()
		}
		isImage, err := d.ReadHeader()
		if err != nil {
			return err
		}
		if !isImage {
			onlyTables = true
			return s.giveBack(d)
		}
		profile, err := d.Profile()
		array := e.Handle(object.Object{})
		if profile != nil {
			array, err = e.Keep(e.NewBytes(profile))
		}
		if err != nil {
			return err
		}
		s.call(this, "setImageData", "(IIIII[B)V", append(ints(d.Width, d.Height, int(d.Space), int(d.Output), len(d.Components)), array.Value())...)
		return s.err
	})
	return onlyTables, err
}

type readCall struct {
	this                         handle
	index                        int32
	number                       int64
	row                          handle
	bandCount                    int32
	bands, _                     handle
	x, y, width, height          int32
	stepX, stepY                 int32
	quantizers, dcCodes, acCodes handle
	firstPass, lastPass          int32
	wantsUpdates                 bool
}

func (t *readers) readImage(e *env, c *readCall) (aborted bool, err error) {
	r, err := t.get(c.number)
	if err != nil {
		return false, err
	}
	err = r.decode(e, c.this, func(d *jpeg.Decoder, s *source) error {
		given := tablesOf(c.quantizers, c.dcCodes, c.acCodes)
		if d.Quantizers[0] == (jpeg.Quantizer{}) && !c.quantizers.IsNull() {
			d.Quantizers = given.Quantizers
		}
		if d.Codes[0][0].Symbols == nil && !c.dcCodes.IsNull() {
			d.Codes = given.Codes
		}
		if !c.fits(d) {
			return jpeg.Error("Invalid argument to native readImage")
		}
		if err := d.Start(); err != nil {
			return err
		}
		return r.readPasses(d, s, c)
	})
	return r.aborted.Load(), err
}

func (c *readCall) fits(d *jpeg.Decoder) bool {
	bands := elements[int32](c.bands)
	return !c.row.IsNull() && int(c.bandCount) == d.Channels() && len(bands) >= d.Channels() && len(bands) > 0 &&
		slices.Min(bands) >= 0 && slices.Max(bands) < c.bandCount && min(c.x, c.y, c.firstPass) >= 0 && c.lastPass >= c.firstPass &&
		min(c.width, c.height, c.stepX, c.stepY) > 0 && int(c.x)+int(c.width) <= d.Width && int(c.y)+int(c.height) <= d.Height
}

// readPasses makes pixels after each scan only if someone is watching.
func (r *reader) readPasses(d *jpeg.Decoder, s *source, c *readCall) error {
	for pass, isLast := c.firstPass, false; !isLast && !r.aborted.Load(); pass++ {
		if c.wantsUpdates {
			s.call(c.this, "passStarted", "(I)V", object.Int(pass))
		}
		if d.HasScans() && s.err == nil {
			s.err = d.ReadScan()
		}
		isLast = !d.HasScans() || d.IsComplete() || pass >= c.lastPass
		if isLast || c.wantsUpdates {
			r.readRows(d, s, c)
		}
		if c.wantsUpdates {
			s.call(c.this, "passComplete", "()V")
		}
		if s.err != nil {
			return s.err
		}
	}
	if r.aborted.Load() || int(c.y+c.height) < d.Height {
		return nil
	}
	if err := d.Finish(); err != nil {
		return err
	}
	if s.giveBack(d) == nil && !d.IsComplete() {
		s.call(c.this, "skipPastImage", "(I)V", object.Int(c.index))
	}
	return s.err
}

func (r *reader) readRows(d *jpeg.Decoder, s *source, c *readCall) {
	size := d.Channels()
	row, bands := make([]byte, d.Width*size), slices.Clone(elements[int32](c.bands)[:size])
	wanted := row[int(c.x)*size:][:int(c.width)*size]
	isPlain := c.stepX == 1 && slices.Equal(bands, []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}[:size])
	for line, y := 0, int(c.y); y < int(c.y+c.height) && s.err == nil && !r.aborted.Load(); line, y = line+1, y+int(c.stepY) {
		s.err = d.ReadRow(y, row)
		out := elements[byte](c.row)
		if isPlain {
			copy(out, wanted)
		}
		for at := 0; !isPlain && at < len(wanted) && len(out) >= size; at, out = at+int(c.stepX)*size, out[size:] {
			for i, band := range bands {
				out[i] = wanted[at+int(band)]
			}
		}
		s.call(c.this, "acceptPixels", "(IZ)V", object.Int(int32(line)), object.Bool(d.HasScans()))
	}
}

// tablesOf copies arrays of tables, any of which may be null.
func tablesOf(quantizers, dcCodes, acCodes handle) (t jpeg.Tables) {
	each := func(array handle, visit func(i int, table object.Object)) {
		for i := 0; !array.IsNull() && i < min(int(array.Get().Length()), len(t.Quantizers)); i++ {
			if table := array.Get().Element(i); !table.IsNull() {
				visit(i, table)
			}
		}
	}
	each(quantizers, func(i int, table object.Object) {
		convert(object.Elements[int32](table.Field(known.JPEGQTableQTable)), t.Quantizers[i][:])
	})
	for class, array := range []handle{dcCodes, acCodes} {
		each(array, func(i int, table object.Object) {
			code, symbols := &t.Codes[class][i], object.Elements[int16](table.Field(known.JPEGHuffmanTableValues))
			code.Symbols = make([]uint8, len(symbols))
			convert(object.Elements[int16](table.Field(known.JPEGHuffmanTableLengths)), code.Counts[:])
			convert(symbols, code.Symbols)
		})
	}
	return t
}
