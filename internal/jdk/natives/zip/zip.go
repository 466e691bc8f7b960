// Package zip implements the natives of java.util.zip.
//
// They work on Java's arrays in place, so a collection waits for the call, as it does on HotSpot.
//
// Reaches: Memory.
package zip

import (
	"hash/crc32"
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/zlib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerInflater(r.Class("java/util/zip/Inflater"))
	streams := new(deflaters)
	streams.register(r.Class("java/util/zip/Deflater"))
	binding.Keep(r, streams.save, streams.restore)
	registerChecksum(r.Class("java/util/zip/Adler32"), "", zlib.Adler32)
	registerChecksum(r.Class("java/util/zip/CRC32"), "0", func(sum uint32, p []byte) uint32 {
		return crc32.Update(sum, crc32.IEEETable, p)
	})
}

// onHeap and offHeap view the two kinds of buffer. Java has checked the bounds.
func onHeap(array object.Handle, offset, length int32) []byte {
	return object.Elements[byte](array.Get())[offset:][:length]
}

func offHeap(e *binding.Env, address int64, length int32) []byte {
	return e.Host.Memory.Bytes(host.Address(address), int(length))
}

// pack encodes a call's outcome as Inflater and Deflater decode it.
func pack(p zlib.Progress) int64 {
	packed := int64(p.Consumed) | int64(p.Produced)<<31
	if p.Finished {
		packed |= 1 << 62
	}
	if p.NeedsDictionary || p.Incomplete {
		packed |= math.MinInt64
	}
	return packed
}

func registerDictionary(c binding.Binder, set func(e *binding.Env, stream int64, dictionary []byte) error) {
	c.Bind("setDictionary", "(J[BII)V", binding.Proc4(func(e *binding.Env, stream int64, array object.Handle, offset, length int32) error {
		return illegalArgument(set(e, stream, onHeap(array, offset, length)))
	}))
	c.Bind("setDictionaryBuffer", "(JJI)V", binding.Proc3(func(e *binding.Env, stream, address int64, length int32) error {
		return illegalArgument(set(e, stream, offHeap(e, address, length)))
	}))
}

func illegalArgument(err error) error {
	if err != nil {
		return throw.Bare(throw.IllegalArgument)
	}
	return nil
}

func registerChecksum(c binding.Binder, suffix string, update func(uint32, []byte) uint32) {
	c.Bind("update", "(II)I", binding.Func2(func(_ *binding.Env, sum, b int32) (int32, error) {
		return int32(update(uint32(sum), []byte{byte(b)})), nil
	}))
	c.Bind("updateBytes"+suffix, "(I[BII)I", binding.Func4(func(_ *binding.Env, sum int32, array object.Handle, offset, length int32) (int32, error) {
		return int32(update(uint32(sum), onHeap(array, offset, length))), nil
	}))
	c.Bind("updateByteBuffer"+suffix, "(IJII)I", binding.Func4(func(e *binding.Env, sum int32, address int64, offset, length int32) (int32, error) {
		return int32(update(uint32(sum), offHeap(e, address+int64(offset), length))), nil
	}))
}
