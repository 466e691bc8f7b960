package zip

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/zlib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// An Inflater's stream lives in off-heap memory, and Java holds its address.

const inflaterSize = int32(unsafe.Sizeof(zlib.Inflater{}))

func inflaterAt(e *binding.Env, stream int64) *zlib.Inflater {
	return (*zlib.Inflater)(unsafe.Pointer(&offHeap(e, stream, inflaterSize)[0]))
}

func registerInflater(c binding.Binder) {
	c.Setup("initIDs")
	c.Bind("init", "(Z)J", binding.Func1(newInflater))
	c.Bind("reset", "(J)V", binding.Proc1(func(e *binding.Env, stream int64) error {
		f := inflaterAt(e, stream)
		f.Reset(f.Raw())
		return nil
	}))
	c.Bind("end", "(J)V", binding.Proc1(func(e *binding.Env, stream int64) error {
		e.Host.Memory.Free(host.Address(stream))
		return nil
	}))
	c.Bind("getAdler", "(J)I", binding.Func1(func(e *binding.Env, stream int64) (int32, error) {
		return int32(inflaterAt(e, stream).Adler()), nil
	}))
	registerDictionary(c, func(e *binding.Env, stream int64, dictionary []byte) error {
		return inflaterAt(e, stream).SetDictionary(dictionary)
	})

	c.Bind("inflateBytesBytes", "(J[BII[BII)J", binding.Func8(
		func(e *binding.Env, this object.Handle, stream int64, in object.Handle, inAt, inLength int32, out object.Handle, outAt, outLength int32) (int64, error) {
			return inflate(e, this, stream, onHeap(in, inAt, inLength), onHeap(out, outAt, outLength))
		}))
	c.Bind("inflateBytesBuffer", "(J[BIIJI)J", binding.Func7(
		func(e *binding.Env, this object.Handle, stream int64, in object.Handle, inAt, inLength int32, out int64, outLength int32) (int64, error) {
			return inflate(e, this, stream, onHeap(in, inAt, inLength), offHeap(e, out, outLength))
		}))
	c.Bind("inflateBufferBytes", "(JJI[BII)J", binding.Func7(
		func(e *binding.Env, this object.Handle, stream, in int64, inLength int32, out object.Handle, outAt, outLength int32) (int64, error) {
			return inflate(e, this, stream, offHeap(e, in, inLength), onHeap(out, outAt, outLength))
		}))
	c.Bind("inflateBufferBuffer", "(JJIJI)J", binding.Func6(
		func(e *binding.Env, this object.Handle, stream, in int64, inLength int32, out int64, outLength int32) (int64, error) {
			return inflate(e, this, stream, offHeap(e, in, inLength), offHeap(e, out, outLength))
		}))
}

func newInflater(e *binding.Env, raw bool) (int64, error) {
	stream := int64(e.Host.Memory.Allocate(int64(inflaterSize)))
	if stream == 0 {
		return 0, throw.Bare(throw.OutOfMemory)
	}
	inflaterAt(e, stream).Reset(raw)
	return stream, nil
}

func inflate(e *binding.Env, this object.Handle, stream int64, in, out []byte) (int64, error) {
	p, err := inflaterAt(e, stream).Inflate(in, out)
	if err != nil {
		object.SetField(this.Get(), known.InflaterInputConsumed, int32(p.Consumed))
		object.SetField(this.Get(), known.InflaterOutputConsumed, int32(p.Produced))
		return 0, throw.New("java/util/zip/DataFormatException", "%v", err)
	}
	return pack(p), nil
}
