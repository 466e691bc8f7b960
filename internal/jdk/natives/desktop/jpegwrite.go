package desktop

import (
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jpeg"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// writer is the peer of a JPEGImageWriter. It is 1 once the writer has been told to abort.
type writer struct{ Aborted int32 }

type writers struct{ table[writer] }

func (t *writers) register(r *binding.Registry) {
	t.keep(r)
	c := r.Class("com/sun/imageio/plugins/jpeg/JPEGImageWriter")
	c.Bind("initWriterIDs", "(Ljava/lang/Class;Ljava/lang/Class;)V", binding.Proc2(func(*env, handle, handle) error { return nil }))
	c.Bind("initJPEGImageWriter", "()J", binding.Func1(func(*env, handle) (int64, error) { return t.add(new(writer)), nil }))
	c.Bind("disposeWriter", "(J)V", binding.Proc1(func(_ *env, number int64) error {
		t.remove(number)
		return nil
	}))
	setAborted := func(aborted int32) binding.Function {
		return binding.Proc2(func(_ *env, _ handle, number int64) error {
			return t.with(number, func(w *writer) { atomic.StoreInt32(&w.Aborted, aborted) })
		})
	}
	c.Bind("setDest", "(J)V", setAborted(0))
	c.Bind("resetWriter", "(J)V", setAborted(0))
	c.Bind("abortWrite", "(J)V", setAborted(1))
	c.Bind("writeTables", "(J"+quantizersType+codesType+codesType+")V", binding.Proc5(t.writeTables))
	c.Bind("writeImage", "(J[BIII[IIIIII"+quantizersType+"Z"+codesType+codesType+"ZZZI[I[I[I[I[IZI)Z", binding.FuncOf(t.writeImage))
}

type sink struct{ codec }

func newSink(e *env, this handle) *sink {
	s := &sink{codec{caller: caller{env: e}, this: this}}
	s.buffer = s.newArray(classfile.Byte, codecBufferSize)
	return s
}

func (s *sink) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, codecBufferSize) {
		if s.err != nil {
			break
		}
		copy(elements[byte](s.buffer), chunk)
		s.call(s.this, "writeOutputData", "([BII)V", s.buffer.Value(), object.Int(0), object.Int(int32(len(chunk))))
	}
	return len(data), s.err
}

func (t *writers) writeTables(e *env, this handle, number int64, quantizers, dcCodes, acCodes handle) error {
	_, err := t.get(number)
	if err == nil {
		tables := tablesOf(quantizers, dcCodes, acCodes)
		_, err = newSink(e, this).Write(tables.Stream())
	}
	return err
}

type writeCall struct {
	this                             handle
	number                           int64
	row                              handle
	input, space, bandCount          int32
	bandSizes                        handle
	_, width, height, stepX, stepY   int32
	quantizers                       handle
	withQuantizers                   bool
	dcCodes, acCodes                 handle
	withCodes, optimize, progressive bool
	scanCount                        int32
	scans, ids, hs, vs, selectors    handle
	hasMetadata                      bool
	restartInterval                  int32
}

func (c *writeCall) options() jpeg.Options {
	o := jpeg.Options{Width: int(c.width), Height: int(c.height), Input: jpeg.Space(c.input), Space: jpeg.Space(c.space),
		Tables: tablesOf(c.quantizers, c.dcCodes, c.acCodes), WithQuantizers: c.withQuantizers, WithCodes: c.withCodes,
		Optimize: c.optimize, Progressive: c.progressive, RestartInterval: int(c.restartInterval)}
	for i := range c.bandCount {
		at := func(array handle) int { return int(elements[int32](array)[i]) }
		o.Components = append(o.Components, jpeg.Component{ID: uint8(at(c.ids)), H: at(c.hs), V: at(c.vs), Quantizer: at(c.selectors)})
	}
	const scanSize = 9 // a count, room for four components, and the four parameters
	for v := range slices.Chunk(elements[int32](c.scans)[:c.scanCount*scanSize], scanSize) {
		s := jpeg.Scan{First: int(v[5]), Last: int(v[6]), High: int(v[7]), Low: int(v[8])}
		for _, component := range v[1:][:min(max(v[0], 0), 4)] {
			s.Components = append(s.Components, int(component))
		}
		o.Scans = append(o.Scans, s)
	}
	return o
}

func (t *writers) writeImage(e *env, c *writeCall) (aborted bool, err error) {
	w, err := t.get(c.number)
	if err != nil {
		return false, err
	}
	sizes := slices.Clone(elements[int32](c.bandSizes)[:c.bandCount])
	if len(sizes) == 0 || slices.Min(sizes) < 1 || slices.Max(sizes) > 8 {
		return false, explain(jpeg.Error("Invalid Image"), imageIOFailure)
	}
	s := newSink(e, c.this)
	defer s.release()
	encoder, err := jpeg.NewEncoder(s, c.options())
	if err != nil {
		return false, explain(err, imageIOFailure)
	}
	if c.hasMetadata {
		s.call(c.this, "writeMetadata", "()V")
	}
	row, isPlain := make([]byte, int(c.width)*len(sizes)), c.stepX == 1 && slices.Min(sizes) == 8
	for y := int32(0); y < c.height && s.err == nil && atomic.LoadInt32(&w.Aborted) == 0; y++ {
		s.call(c.this, "grabPixels", "(I)V", object.Int(y*c.stepY))
		if isPlain {
			copy(row, elements[byte](c.row))
		} else {
			widenSamples(elements[byte](c.row), int(c.stepX), sizes, row)
		}
		if s.err == nil {
			s.err = encoder.WriteRow(row)
		}
	}
	return atomic.SwapInt32(&w.Aborted, 0) != 0, explain(s.err, imageIOFailure)
}

// widenSamples takes every nth pixel, and scales its samples to 8 bits.
func widenSamples(in []byte, step int, sizes []int32, out []byte) {
	for x := 0; x*len(sizes) < len(out) && x*step*len(sizes) < len(in); x++ {
		for band, size := range sizes {
			largest := 1<<size - 1
			out[x*len(sizes)+band] = byte((int(in[x*step*len(sizes)+band])*255 + largest/2) / largest)
		}
	}
}
