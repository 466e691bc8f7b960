package bromo

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// streamChunk is the most that crosses between Go and Java in one call.
const streamChunk = 64 << 10

// Reader returns a java.io.InputStream as a Go reader, whose calls use ctx.
func (o *Object) Reader(ctx context.Context) io.ReadCloser { return &javaStream{ctx, o} }

// Writer returns a java.io.OutputStream as a Go writer, whose calls use ctx. It does not flush.
func (o *Object) Writer(ctx context.Context) io.WriteCloser { return &javaStream{ctx, o} }

type javaStream struct {
	ctx    context.Context
	stream *Object
}

// transfer runs body with the stream, which must be of that class, and a new array.
func (s *javaStream) transfer(class string, size int, body func(t *thread, stream, buffer object.Handle) error) error {
	return s.stream.with(s.ctx, func(t *thread, self object.Handle) error {
		c, err := t.Class(class)
		if err != nil {
			return err
		}
		if !self.Get().IsInstanceOf(c) {
			return fmt.Errorf("bromo: %s is not a %s", self.Class().SourceName(), c)
		}
		buffer, err := t.Keep(t.NewPrimitiveArray(classfile.Byte, size))
		if err != nil {
			return err
		}
		return body(t, self, buffer)
	})
}

func (s *javaStream) Read(p []byte) (n int, err error) {
	size := min(len(p), streamChunk)
	err = s.transfer(inputStream, size, func(t *thread, stream, buffer object.Handle) error {
		switch count, err := t.Call(stream, "read", "([BII)I", buffer.Value(), object.Int(0), object.Int(int32(size))); {
		case err != nil:
			return err
		case count.Int() < 0:
			return io.EOF
		case int(count.Int()) > size:
			return errors.New("bromo: the stream claims to have read more than it was asked to")
		default:
			n = copy(p, buffer.Get().Bytes()[:count.Int()])
			return nil
		}
	})
	return n, err
}

func (s *javaStream) Write(p []byte) (n int, err error) {
	for err == nil && n < len(p) {
		size := min(len(p)-n, streamChunk)
		err = s.transfer(outputStream, size, func(t *thread, stream, buffer object.Handle) error {
			copy(buffer.Get().Bytes(), p[n:])
			_, err := t.Call(stream, "write", "([BII)V", buffer.Value(), object.Int(0), object.Int(int32(size)))
			if err == nil {
				n += size
			}
			return err
		})
	}
	return n, err
}

func (s *javaStream) Close() error {
	_, err := s.stream.Call(s.ctx, "close")
	return err
}
