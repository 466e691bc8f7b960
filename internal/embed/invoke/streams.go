package invoke

import (
	"errors"
	"fmt"
	"io"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// streamChunk is the most that crosses between Go and Java in one call.
const streamChunk = 64 << 10

// bufferFor makes an array for a stream, which must be of that class.
func bufferFor(t *Thread, stream object.Handle, class string, size int) (object.Handle, error) {
	c, err := t.Class(class)
	if err != nil {
		return object.Handle{}, err
	}
	if !stream.Get().IsInstanceOf(c) {
		return object.Handle{}, fmt.Errorf("bromo: %s is not a %s", stream.Class().SourceName(), c)
	}
	return t.Keep(t.NewPrimitiveArray(classfile.Byte, min(size, streamChunk)))
}

// Read reads from an InputStream.
func Read(t *Thread, stream object.Handle, p []byte) (int, error) {
	buffer, err := bufferFor(t, stream, "java/io/InputStream", len(p))
	if err != nil {
		return 0, err
	}
	size := buffer.Get().Length()
	count, err := t.Call(stream, "read", "([BII)I", buffer.Value(), object.Int(0), object.Int(size))
	switch {
	case err != nil:
		return 0, err
	case count.Int() < 0:
		return 0, io.EOF
	case count.Int() > size:
		return 0, errors.New("bromo: the stream claims to have read more than it was asked to")
	default:
		return copy(p, buffer.Get().Bytes()[:count.Int()]), nil
	}
}

// Write writes the start of p to an OutputStream.
func Write(t *Thread, stream object.Handle, p []byte) (int, error) {
	buffer, err := bufferFor(t, stream, "java/io/OutputStream", len(p))
	if err != nil {
		return 0, err
	}
	n := copy(buffer.Get().Bytes(), p)
	if _, err := t.Call(stream, "write", "([BII)V", buffer.Value(), object.Int(0), object.Int(int32(n))); err != nil {
		return 0, err
	}
	return n, nil
}
