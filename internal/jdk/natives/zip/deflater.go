package zip

import (
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/zlib"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// deflaters holds a VM's Deflater streams, which are Go values, under the numbers that Java holds.
type deflaters struct {
	last    atomic.Int64
	streams sync.Map  // of int64 to *zlib.Deflater
	ended   sync.Pool // servers make a Deflater for each response, and its tables take 256 KiB
}

// deflaterCost is what a stream takes of Go's heap, with its pending output.
const deflaterCost = 384 << 10

func (t *deflaters) get(stream int64) *zlib.Deflater {
	d, _ := t.streams.Load(stream)
	return d.(*zlib.Deflater)
}

func (t *deflaters) save() map[int64]*zlib.Deflater {
	all := map[int64]*zlib.Deflater{}
	for stream, d := range t.streams.Range {
		all[stream.(int64)] = d.(*zlib.Deflater)
	}
	return all
}

func (t *deflaters) restore(_ *binding.Env, all map[int64]*zlib.Deflater) {
	for stream, d := range all {
		t.streams.Store(stream, d)
		t.last.Store(max(t.last.Load(), stream))
	}
}

func (t *deflaters) register(c binding.Binder) {
	c.Bind("init", "(IIZ)J", binding.Func3(t.open))
	c.Bind("reset", "(J)V", binding.Proc1(func(_ *binding.Env, stream int64) error {
		t.get(stream).Reset()
		return nil
	}))
	c.Bind("end", "(J)V", binding.Proc1(func(e *binding.Env, stream int64) error {
		e.Host.Guard.Refund(policy.OffHeap, deflaterCost)
		d, _ := t.streams.LoadAndDelete(stream)
		t.ended.Put(d)
		return nil
	}))
	c.Bind("getAdler", "(J)I", binding.Func1(func(_ *binding.Env, stream int64) (int32, error) {
		return int32(t.get(stream).Adler()), nil
	}))
	registerDictionary(c, func(_ *binding.Env, stream int64, dictionary []byte) error {
		return t.get(stream).SetDictionary(dictionary)
	})

	c.Bind("deflateBytesBytes", "(J[BII[BIIII)J", binding.Func10(
		func(_ *binding.Env, _ object.Handle, stream int64, in object.Handle, inAt, inLength int32, out object.Handle, outAt, outLength, flush, change int32) (int64, error) {
			return t.deflate(stream, onHeap(in, inAt, inLength), onHeap(out, outAt, outLength), flush, change)
		}))
	c.Bind("deflateBytesBuffer", "(J[BIIJIII)J", binding.Func9(
		func(e *binding.Env, _ object.Handle, stream int64, in object.Handle, inAt, inLength int32, out int64, outLength, flush, change int32) (int64, error) {
			return t.deflate(stream, onHeap(in, inAt, inLength), offHeap(e, out, outLength), flush, change)
		}))
	c.Bind("deflateBufferBytes", "(JJI[BIIII)J", binding.Func9(
		func(e *binding.Env, _ object.Handle, stream, in int64, inLength int32, out object.Handle, outAt, outLength, flush, change int32) (int64, error) {
			return t.deflate(stream, offHeap(e, in, inLength), onHeap(out, outAt, outLength), flush, change)
		}))
	c.Bind("deflateBufferBuffer", "(JJIJIII)J", binding.Func8(
		func(e *binding.Env, _ object.Handle, stream, in int64, inLength int32, out int64, outLength, flush, change int32) (int64, error) {
			return t.deflate(stream, offHeap(e, in, inLength), offHeap(e, out, outLength), flush, change)
		}))
}

func (t *deflaters) open(e *binding.Env, level, strategy int32, raw bool) (int64, error) {
	if e.Host.Guard.Charge(policy.OffHeap, deflaterCost) != nil {
		return 0, e.AwaitExhaustion()
	}
	d, reused := t.ended.Get().(*zlib.Deflater)
	if !reused {
		d = new(zlib.Deflater)
	}
	if err := d.Init(int(level), zlib.Strategy(strategy), raw); err != nil {
		e.Host.Guard.Refund(policy.OffHeap, deflaterCost)
		return 0, illegalArgument(err)
	}
	stream := t.last.Add(1)
	t.streams.Store(stream, d)
	return stream, nil
}

// In change, bit 0 says that there is one, bits 1 and 2 are the strategy, and the rest is the level.
func (t *deflaters) deflate(stream int64, in, out []byte, flush, change int32) (int64, error) {
	d := t.get(stream)
	if change&1 == 0 {
		return pack(d.Deflate(in, out, zlib.Flush(flush))), nil
	}
	p, err := d.SetParameters(int(change>>3), zlib.Strategy(change>>1&3), in, out)
	return pack(p), err
}
