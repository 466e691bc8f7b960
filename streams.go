package bromo

import (
	"context"
	"io"

	"github.com/bromovm/bromo/internal/embed/invoke"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Reader returns a java.io.InputStream as a Go reader, whose calls use ctx.
func (o *Object) Reader(ctx context.Context) io.ReadCloser { return &javaStream{ctx, o} }

// Writer returns a java.io.OutputStream as a Go writer, whose calls use ctx. It does not flush.
func (o *Object) Writer(ctx context.Context) io.WriteCloser { return &javaStream{ctx, o} }

type javaStream struct {
	ctx    context.Context
	stream *Object
}

func (s *javaStream) Read(p []byte) (n int, err error) {
	err = s.stream.with(s.ctx, func(_ *VM, t *thread, self object.Handle) (err error) {
		n, err = invoke.Read(t, self, p)
		return err
	})
	return n, err
}

func (s *javaStream) Write(p []byte) (n int, err error) {
	for err == nil && n < len(p) {
		err = s.stream.with(s.ctx, func(_ *VM, t *thread, self object.Handle) error {
			written, err := invoke.Write(t, self, p[n:])
			n += written
			return err
		})
	}
	return n, err
}

func (s *javaStream) Close() error {
	_, err := s.stream.Call(s.ctx, "close")
	return err
}
